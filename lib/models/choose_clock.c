#include "models/choose_clock.h"

#include "core/error.h"
#include "core/sort.h"

/* A continuous curve cuts through the middle of a tie. Below both of these, half a tie is within a
 * quarter of the curve's standard error, or is chance. */
#define LEAST_TIE 5
constexpr double TIE_PER_ROOT_EVENT = 0.25;

/* Times such as months in years to two decimals miss their grid by this share of a step. */
constexpr double MOST_SLACK = 0.05;
constexpr double ROUNDING = 1e-6;

enum { MOST_STEPS_PER_GAP = 12 };

/* The distinct times at which rows ended, ascending. */
typedef struct endings {
    size_t count;
    double *times;
    double total, largest_tie;
} endings;

static bcat_status list_endings(const bcat_dataset *data, bcat__arena *arena, endings *e,
                                bcat_error *err)
{
    double *times = bcat__reserve(arena, data->rows, sizeof *times);
    double *counts = bcat__reserve(arena, data->rows, sizeof *counts);
    uint32_t *order = bcat__reserve(arena, data->rows, sizeof *order);
    *e = (endings){.times = bcat__reserve(arena, data->rows, sizeof *times)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    size_t ended = 0;
    for (size_t row = 0; row < data->rows; row++) {
        times[ended] = bcat__end_of(data, row);
        counts[ended] = data->count[row];
        ended += data->outcome[row] != BCAT_CENSORED;
    }
    BCAT_TRY(bcat__order(ended, times, order, err));
    double tie = 0;
    for (size_t i = 0; i < ended; i++) {
        if (i == 0 || times[order[i]] > e->times[e->count - 1] * (1 + 1e-12)) {
            e->times[e->count++] = times[order[i]];
            tie = 0;
        }
        tie += counts[order[i]];
        e->total += counts[order[i]];
        e->largest_tie = tie > e->largest_tie ? tie : e->largest_tie;
    }
    return BCAT_OK;
}

/* How far the endings miss a grid, in steps. */
static double slack_of(const endings *e, double step)
{
    double slack = 0;
    for (size_t i = 0; i < e->count && slack <= MOST_SLACK; i++)
        slack = fmax(slack, fabs(e->times[i] / step - round(e->times[i] / step)));
    return slack;
}

/* The greatest common divisor, if the times are whole numbers; else 0. */
static double whole_step(const endings *e)
{
    double step = 0;
    for (size_t i = 0; i < e->count; i++) {
        if (e->times[i] != floor(e->times[i]))
            return 0;
        for (double rest = step == 1 ? 0 : e->times[i], next; rest > 0; step = rest, rest = next)
            next = fmod(step, rest);
    }
    return e->count && step == 0 ? 1 : step;
}

/* Tries the least gap and its fractions, each refined by the times as they grow. Gives 0 for none.
 */
static double fractional_step(const endings *e)
{
    double gap = INFINITY;
    for (size_t i = 0; i < e->count; i++)
        gap = e->times[i] > 0 ? fmin(gap, e->times[i] - (i ? e->times[i - 1] : 0)) : gap;
    for (size_t parts = 1; parts <= MOST_STEPS_PER_GAP; parts++) {
        double step = gap / (double)parts;
        for (size_t i = 0; i < e->count; i++)
            step = e->times[i] > 0 ? e->times[i] / round(e->times[i] / step) : step;
        if (e->times[e->count - 1] < 1e9 * step && slack_of(e, step) <= MOST_SLACK)
            return step;
    }
    return 0;
}

static bcat_status choose(const bcat_dataset *data, double step, bcat__arena *arena,
                          bcat__clock *clock, bcat_error *err)
{
    endings e;
    BCAT_TRY(list_endings(data, arena, &e, err));
    bool zeros = e.count && e.times[0] == 0;
    if (isnan(step)) {
        bool coarse =
            !data->upper && e.largest_tie >= fmax(LEAST_TIE, TIE_PER_ROOT_EVENT * sqrt(e.total));
        step = coarse ? whole_step(&e) : 0;
        step = coarse && step == 0 ? fractional_step(&e) : step;
    }
    double slack = step > 0 ? slack_of(&e, step) : 0, least = INFINITY;
    if (slack > MOST_SLACK)
        return bcat__fail(err, BCAT_ERR_DATA, "some waits do not end on a whole step of %g", step);
    for (size_t row = 0; zeros && step == 0 && row < data->rows; row++)
        least = bcat__end_of(data, row) > 0 ? fmin(least, bcat__end_of(data, row)) : least;
    *clock = (bcat__clock){.step = step,
                           .slack = step == floor(step) && slack == 0 ? 0 : slack + ROUNDING,
                           .from_zero = zeros && step > 0,
                           .instant = isfinite(least) ? least / 2 : zeros && step == 0};
    return BCAT_OK;
}

bcat_status bcat__choose_clock(const bcat_dataset *data, double step, bcat__clock *clock,
                               bcat_error *err)
{
    bcat__arena arena = {};
    bcat_status status = choose(data, step, &arena, clock, err);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__check_whole_days(const bcat_dataset *data, bcat_error *err)
{
    static const char *const names[] = {"time", "entry", "upper"};
    for (size_t row = 0; row < data->rows; row++) {
        const double times[] = {data->time[row], data->entry[row], bcat__end_of(data, row)};
        for (size_t i = 0; i < 3; i++)
            if (times[i] != floor(times[i]))
                return bcat__fail(err, BCAT_ERR_DATA,
                                  "%s: %s %.15g is not a whole number of days; the default model "
                                  "takes any times",
                                  bcat__dataset_place(data, row).text, names[i], times[i]);
        if (times[2] == 0 && data->outcome[row] != BCAT_CENSORED)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s: an event at time 0, but days are counted from 1; the default "
                              "model takes any times",
                              bcat__dataset_place(data, row).text);
    }
    return BCAT_OK;
}
