/* Warm-up: windows of growing length, after each of which the chains pool what they saw. */
#include "core/error.h"
#include "nuts/metric.h"
#include "nuts/run.h"

#include <math.h>
#include <string.h>

typedef struct warmup {
    bcat__run *run;
    size_t length;
    bcat__rows sums;
    bool search;
} warmup;

static bcat_status run_window(void *context, size_t index, bcat__worker *worker)
{
    warmup *job = context;
    bcat__run *run = job->run;
    bcat__chain *chain = &run->chains[index];
    bcat__tree *tree = run->trees[worker->index];
    bool tune = run->nuts->step_size == 0;
    double *x = bcat__row(job->sums, 4 * index), *xx = x + run->width, *g = xx + run->width,
           *gg = g + run->width;
    memset(x, 0, 4 * run->width * sizeof *x);
    bcat__tree_enter(tree, &chain->point, &chain->noise, worker);
    if (job->search && tune)
        BCAT_TRY(bcat__step_search(&chain->step, tree, &chain->gradients));
    chain->step = (bcat__step){.size = chain->step.size};
    for (size_t t = 1; t <= job->length; t++) {
        bcat__dynamics dynamics =
            bcat__dynamics_for(chain->step.size, (bcat__shape){0}, run->nuts->max_depth);
        bcat__transition transition;
        BCAT_TRY(bcat__tree_move(tree, &dynamics, &transition));
        chain->gradients += transition.leapfrogs;
        if (tune)
            bcat__step_update(&chain->step, 1 - transition.acceptance, 0.15, 1e10);
        const bcat__state *state = bcat__tree_state(tree);
        for (size_t i = 0; i < run->dimension; i++) {
            double dx = state->x[i] - x[i], dg = state->gradient[i] - g[i];
            x[i] += dx / (double)t;
            g[i] += dg / (double)t;
            xx[i] += dx * (state->x[i] - x[i]);
            gg[i] += dg * (state->gradient[i] - g[i]);
        }
    }
    bcat__tree_leave(tree, &chain->point);
    return BCAT_OK;
}

bcat_status bcat__warm_up(bcat__run *run, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    warmup job = {.run = run, .sums = bcat__rows_take(4 * nuts->chains, run->width, &run->arena)};
    double *centre = bcat__doubles(&run->arena, run->width), *scale = run->metric.scale;
    if (run->arena.failed)
        return bcat__out_of_memory(err);
    bcat__density_guess(run->density, centre, scale);
    for (size_t c = 0; c < nuts->chains; c++) {
        bcat__chain *chain = &run->chains[c];
        bcat__random random = bcat__stream(nuts->seed, BCAT_STREAM_NUTS_START, c);
        BCAT_TRY(bcat__density_start(run->density, (bcat__start_search){centre, scale, c, true},
                                     &random, &chain->point, &chain->gradients, err));
        chain->step.size = nuts->step_size > 0 ? nuts->step_size : 0.5;
    }
    bcat_control control = bcat__stage(&nuts->control, 0, 0);
    static const size_t lengths[] = {5, 5, 10, 15, 25, 40, 60, 30};
    for (size_t w = 0; w < 8; w++) {
        job.length = lengths[w];
        job.search = w < 5;
        BCAT_TRY(bcat__parallel_for(&control, run->threads, nuts->chains, run_window, &job, err));
        run->warmup += job.length;
        for (size_t i = 0; i < run->dimension && w < 7; i++) {
            double xx = 0, gg = 0;
            for (size_t c = 0; c < nuts->chains; c++) {
                xx += bcat__row(job.sums, 4 * c + 1)[i];
                gg += bcat__row(job.sums, 4 * c + 3)[i];
            }
            if (isnormal(xx / gg))
                scale[i] = sqrt(sqrt(xx / gg));
        }
    }
    run->step_size = 1;
    for (size_t c = 0; c < nuts->chains; c++)
        run->step_size *= pow(run->chains[c].step.size, 1 / (double)nuts->chains);
    run->dynamics = bcat__dynamics_for(run->step_size, (bcat__shape){0}, nuts->max_depth);
    return BCAT_OK;
}
