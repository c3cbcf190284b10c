#include "nuts/laplace.h"

#include "core/error.h"
#include "nuts/matrix.h"
#include "nuts/optimise.h"

#include <math.h>

/* Searches and Hessians take turns. Each Hessian makes the next search nearly Newton's. */
enum { MOST_ROUNDS = 6, LEAST_BUDGET = 40 };
/* Draws that each chain may try. */
enum { TRIES = 4 };

/* In standard deviations, squared: a start drawn about such a point is as good as any. */
constexpr double AT_THE_MODE = 0.1;
/* Where the density is nearly straight, Newton's step is far too long. It may be this many times
 * the size of a coordinate. */
constexpr double NEWTON_REACH = 10;
/* A draw's gradient may differ by this much from the normal's: a mean square, once whitened. */
constexpr double TOLERABLE_MISFIT = 4;

typedef struct mode_search {
    bcat__run *run;
    bcat__probe mode, *draws; /* A draw for each chain. */
    bcat__metric metric;
    double *force;
    bool *fits;
} mode_search;

static bcat_status ascend(void *context, size_t task, bcat__worker *worker)
{
    mode_search *s = context;
    return bcat__optimise(s->run, &s->metric, LEAST_BUDGET + s->run->dimension, &s->mode,
                          &s->run->chains[task].gradients, worker);
}

/* Makes the Hessian the next search's metric, and says whether the mode has been reached. */
static bool adopt_hessian(mode_search *s, const bcat__hessian *hessian)
{
    const bcat__run *run = s->run;
    bool curved = true;
    for (size_t i = 0; i < run->dimension; i++) {
        double reach = NEWTON_REACH * (fabs(s->mode.x[i]) + s->metric.scale[i]);
        double curvature = hessian->diagonal[i], least = fabs(s->mode.gradient[i]) / reach;
        curved = curved && curvature >= least;
        if (isnormal(fmax(curvature, least)))
            s->metric.scale[i] = 1 / sqrt(fmax(curvature, least));
    }
    if (!bcat__borrow_hessian(curved ? hessian : &(bcat__hessian){}, &s->metric))
        return false;
    run->kernels->force(&s->metric, s->mode.gradient, s->force, nullptr);
    return bcat__dot(run->kernels, run->width, s->force, s->force) < AT_THE_MODE;
}

static bcat_status draw_start(void *context, size_t index, bcat__worker *worker)
{
    const mode_search *s = context;
    const bcat__run *run = s->run;
    bcat__chain *chain = &run->chains[index];
    bcat__probe *point = &s->draws[index];
    double *force = run->integrators[worker->index]->work;
    for (size_t k = 0; k < TRIES && !s->fits[index]; k++) {
        const double *normal = bcat__noise_normals(&chain->noise, run->kernels, run->dimension);
        run->kernels->velocity(&s->metric, memcpy(force, normal, run->dimension * sizeof *force),
                               point->x, nullptr);
        for (size_t i = 0; i < run->dimension; i++)
            point->x[i] += s->mode.x[i];
        chain->gradients++;
        BCAT_TRY(bcat__probe_eval(run->density, point, worker->err));
        run->kernels->force(&s->metric, point->gradient, force, nullptr);
        double misfit = 0;
        for (size_t i = 0; i < run->dimension; i++)
            misfit += pow(force[i] + normal[i], 2) / (double)run->dimension;
        s->fits[index] = isfinite(point->log_density) && misfit < TOLERABLE_MISFIT;
    }
    return BCAT_OK;
}

bcat_status bcat__try_laplace(bcat__run *run, const bcat_control *control, bcat__hessian *hessian,
                              bool *adopted, bcat_error *err)
{
    size_t width = run->width, chains = run->nuts->chains;
    bcat__arena *arena = &run->arena;
    mode_search s = {.run = run,
                     .mode = bcat__probe_take(run->density, arena),
                     .draws = bcat__take(arena, chains, sizeof *s.draws),
                     .metric.scale =
                         bcat__take_copy(arena, run->metric.scale, width, sizeof(double)),
                     .metric.rows.width = width,
                     .force = bcat__doubles(arena, width),
                     .fits = bcat__take(arena, chains, sizeof *s.fits)};
    for (size_t c = 0; c < chains && !arena->failed; c++)
        s.draws[c] = bcat__probe_take(run->density, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat__copy_point(run, &run->chains->point, &s.mode);

    bool found = false;
    for (size_t round = 0; round < MOST_ROUNDS && !found; round++) {
        BCAT_TRY(bcat__parallel_for(control, 1, 1, ascend, &s, err));
        BCAT_TRY(bcat__take_hessian(run, control, &s.mode, s.metric.scale, hessian, err));
        found = adopt_hessian(&s, hessian);
    }
    if (found)
        BCAT_TRY(bcat__parallel_for(control, run->threads, chains, draw_start, &s, err));
    for (size_t c = 0; c < chains; c++)
        if (!s.fits[c])
            return BCAT_OK;
    for (size_t c = 0; c < chains; c++)
        bcat__copy_point(run, &s.draws[c], &run->chains[c].point);
    memcpy(run->metric.scale, s.metric.scale, width * sizeof *s.metric.scale);
    *adopted = true;
    return BCAT_OK;
}
