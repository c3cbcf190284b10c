#include "nuts/modes.h"

#include "core/error.h"

#include <math.h>

/* Logs of ratios of mass. The first allows for the error of each coordinate's scale, and of a
 * short window. Below the second, a mode of the bulk's width holds under 1 draw in 1000. */
constexpr double NEGLIGIBLE_MASS = 20;
constexpr double SCALE_ERROR = 0.5;
constexpr double LEAST_LOG_RATIO = -7;
/* Between two points of one mode the log-density seldom dips at all. */
constexpr double LEAST_DIP = 1;
enum { POINTS_BETWEEN = 3 };
/* A chain is at rest if it would take this many half windows to reach the highest. */
constexpr double AT_REST = 10;

/* As a normal's would be, up to a constant. */
static double log_mass(const bcat__run *run, const bcat__window *window, size_t chain)
{
    bcat__moments moments = bcat__chain_moments(run, window, chain);
    double sum = bcat__half_mean(window, 2 * chain + 1);
    for (size_t i = 0; i < run->dimension; i++) {
        double ratio = moments.xx[i] / moments.gg[i];
        sum += isnormal(ratio) ? log(ratio) / 4 : log(run->metric.scale[i]);
    }
    return sum;
}

size_t bcat__highest_chain(const bcat__run *run, const bcat__window *window)
{
    size_t highest = 0;
    for (size_t c = 1; c < run->nuts->chains; c++)
        if (bcat__half_mean(window, 2 * c + 1) > bcat__half_mean(window, 2 * highest + 1))
            highest = c;
    return highest;
}

bool bcat__in_negligible_mode(const bcat__run *run, const bcat__window *window, size_t chain)
{
    size_t highest = bcat__highest_chain(run, window);
    double margin = NEGLIGIBLE_MASS + SCALE_ERROR * (double)run->dimension;
    double log_density = bcat__half_mean(window, 2 * chain + 1);
    double rise = log_density - bcat__half_mean(window, 2 * chain);
    double gap = bcat__half_mean(window, 2 * highest + 1) - log_density;
    return gap > margin && rise < gap / AT_REST &&
           log_mass(run, window, chain) < log_mass(run, window, highest) - margin;
}

const bcat__visit *bcat__record_visits(bcat__run *run, const bcat__visit *earlier)
{
    for (size_t c = 0; c < run->nuts->chains; c++) {
        bcat__visit *visit = bcat__take(&run->arena, 1, sizeof *visit);
        bcat__probe point = {.x = bcat__doubles(&run->arena, run->width),
                             .gradient = bcat__doubles(&run->arena, run->width)};
        if (run->arena.failed)
            break;
        bcat__copy_point(run, &run->chains[c].point, &point);
        *visit = (bcat__visit){earlier, c, point};
        earlier = visit;
    }
    return earlier;
}

static bcat_status dips_between(bcat__run *run, const bcat__probe *a, const bcat__probe *b,
                                bcat__probe *between, bool *found, bcat_error *err)
{
    *found = false;
    for (size_t k = 1; k <= POINTS_BETWEEN && !*found; k++) {
        for (size_t i = 0; i < run->dimension; i++)
            between->x[i] = a->x[i] + (b->x[i] - a->x[i]) * (double)k / (POINTS_BETWEEN + 1);
        run->chains->gradients++;
        BCAT_TRY(bcat__probe_eval(run->density, between, err));
        *found = !(between->log_density > fmin(a->log_density, b->log_density) - LEAST_DIP);
    }
    return BCAT_OK;
}

bcat_status bcat__return_to_lost_modes(bcat__run *run, const bcat__visit *visits, bcat_error *err)
{
    size_t chains = run->nuts->chains;
    bcat__probe between = bcat__probe_take(run->density, &run->arena);
    if (run->arena.failed)
        return bcat__out_of_memory(err);
    double log_density = 0;
    for (size_t c = 0; c < chains; c++)
        log_density += run->chains[c].point.log_density / (double)chains;
    for (const bcat__visit *visit = visits; visit; visit = visit->earlier) {
        bool lost =
            visit->point.log_density > log_density + LEAST_LOG_RATIO - sqrt((double)run->dimension);
        for (size_t c = 0; c < chains && lost; c++)
            BCAT_TRY(dips_between(run, &visit->point, &run->chains[c].point, &between, &lost, err));
        if (lost) {
            bcat__copy_point(run, &visit->point, &run->chains[visit->chain].point);
            break;
        }
    }
    return BCAT_OK;
}
