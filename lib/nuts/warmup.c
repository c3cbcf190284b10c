/* Warm-up: windows of growing length, after each of which the chains pool what they saw. */
#include "core/error.h"
#include "nuts/metric.h"

#include <math.h>

enum { MOST_ITERATIONS = 1000, RUNAWAY_WINDOWS = 3 };

typedef struct warmup {
    bcat__run *run;
    bcat__laplace laplace;
    bcat__window window;
    bcat__shape shape;
    double target; /* The error that the step size aims at. */
    bool rough;    /* The chains may still be far from the posterior's bulk. */
    bool last, search;
    double height;
    uint64_t leapfrogs; /* In the latest window. */
    double previous_steps;
    size_t runaway_windows;
    size_t transitions, divergences;
} warmup;

static bcat_status run_chain(void *context, size_t index, bcat__worker *worker)
{
    const warmup *w = context;
    const bcat__run *run = w->run;
    bcat__chain *chain = &run->chains[index];
    bcat__tree *tree = run->trees[worker->index];
    bool tune = run->nuts->step_size == 0;
    size_t depth = w->window.rough ? bcat__min(run->nuts->max_depth, 5 + w->window.length / 8)
                                   : run->nuts->max_depth;
    double limit = bcat__step_limit(w->shape);

    bcat__metric own = {.scale = chain->scale, .rows.width = run->width};
    bcat__tree_enter(tree, w->window.rough ? &own : &run->metric, &chain->point, &chain->noise,
                     worker);
    bcat__step *step = &chain->step;
    if (tune && w->search)
        BCAT_TRY(bcat__step_search(step, tree, &chain->gradients));
    *step = (bcat__step){.size = tune ? fmin(step->size, limit) : step->size,
                         .reversals = w->last ? 3 : 0};
    for (size_t i = 0; i < w->window.length; i++) {
        bcat__dynamics dynamics = bcat__dynamics_for(step->size, w->shape, depth);
        bcat__transition transition;
        BCAT_TRY(bcat__tree_move(tree, &dynamics, &transition));
        BCAT_TRY(bcat__poll(worker, (double)i / (double)w->window.length));
        chain->gradients += transition.leapfrogs;
        step->stumbles += transition.peak > 6;
        if (tune)
            bcat__step_update(step, w->rough ? 1 - transition.acceptance : transition.error,
                              w->target, limit);
        if (w->window.stored > 0)
            bcat__window_store(&w->window, index, i, bcat__tree_state(tree));
    }
    bcat__tree_leave(tree, &chain->point);
    return BCAT_OK;
}

static uint64_t gradients_so_far(const bcat__run *run)
{
    uint64_t sum = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        sum += run->chains[c].gradients;
    return sum;
}

/* An automatic warm-up has no known end, so its progress only approaches its share. */
static double progress_at(const bcat_nuts *nuts, size_t iterations)
{
    size_t whole = nuts->warmup == BCAT_AUTOMATIC_WARMUP ? iterations + 50 : nuts->warmup + 1;
    return BCAT_WARMUP_SHARE * (double)iterations / (double)whole;
}

static bcat_status run_window(warmup *w, bcat_error *err)
{
    bcat__run *run = w->run;
    size_t end = run->warmup + w->window.length;
    bcat_control control = bcat__stage(&run->nuts->control, progress_at(run->nuts, run->warmup),
                                       progress_at(run->nuts, end));
    uint64_t before = gradients_so_far(run);
    BCAT_TRY(bcat__parallel_for(&control, run->threads, run->nuts->chains, run_chain, w, err));
    w->leapfrogs = gradients_so_far(run) - before;
    run->warmup = end;
    w->search = w->rough;
    return BCAT_OK;
}

static size_t scaled(const warmup *w, double length)
{
    return (size_t)(length * fmax(1, 4 / (double)w->run->nuts->chains));
}

static bool has_settled(warmup *w, const bcat__fit *fit, double drift)
{
    const bcat__run *run = w->run;
    size_t length = w->window.length, draws = length * run->nuts->chains;
    double steps = (double)w->leapfrogs / (double)draws, previous = w->previous_steps;
    w->previous_steps = w->rough ? INFINITY : steps;
    bool mixed = drift < 0.5 && fit->disagreement < 0.4 + 0.05 * log((double)run->dimension);
    bool steady = fit->change < 2 && steps > 0.7 * previous;
    if (fit->misfit < 0.1 && fit->shape.widest < 1.15 && steps < 8)
        return mixed && length >= scaled(w, 20);
    bool enough = length >= scaled(w, 50) && (steps < 25 || draws >= 3 * run->dimension);
    return mixed && steady && enough && !fit->unsure;
}

static bcat_status check_proper(warmup *w, const bcat__fit *fit, bcat_error *err)
{
    double height = 0, before = w->height;
    for (size_t c = 0; c < w->run->nuts->chains; c++)
        height += w->run->chains[c].point.log_density / (double)w->run->nuts->chains;
    w->height = height;
    bool level = fabs(height - before) < 10 + (double)w->run->dimension;
    w->runaway_windows = fit->growth > 10 && !w->rough && level ? w->runaway_windows + 1 : 0;
    if (w->runaway_windows < RUNAWAY_WINDOWS && w->run->metric.scale[fit->grown] < 1e100)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_NUMERIC,
                      "the posterior is possibly improper: the spread of %s grows without limit",
                      bcat__coordinate_label(w->run->density, fit->grown).text);
}

static bcat_status learn_from_window(warmup *w, size_t length, bool *settled, bcat_error *err)
{
    bcat__run *run = w->run;
    bcat__arena arena = {0};
    bcat__fit fit;
    w->window = bcat__window_take(run, length, &arena);
    w->window.rough = w->rough;
    bcat_status status = arena.failed ? bcat__out_of_memory(err) : run_window(w, err);
    double drift = status == BCAT_OK ? bcat__window_drift(run, &w->window) : 0;
    if (status == BCAT_OK)
        status = bcat__fit_metric(run, &w->laplace, &w->window, w->leapfrogs, &fit, err);
    bcat__arena_release(&arena);
    BCAT_TRY(status);
    BCAT_TRY(check_proper(w, &fit, err));
    double allowed =
        0.3 + sqrt((1 + 2 * log((double)run->dimension)) / (double)w->window.sample.x.count);
    if (fit.unsure || (fit.persistence > allowed && !w->rough))
        fit.shape.widest = INFINITY;
    *settled = has_settled(w, &fit, drift);
    w->rough = w->rough && length < 30 && !(drift < 1.5 && fit.change < 3);
    bool normal = fit.misfit < 0.1 || (fit.misfit < 1 && run->dimension >= 30);
    w->shape = normal && !w->rough && run->nuts->step_size == 0 ? fit.shape : (bcat__shape){0};
    return BCAT_OK;
}

/* Runs windows until the metric has settled, or a fixed number of iterations are spent. */
static bcat_status learn_metric(warmup *w, size_t iterations, bcat_error *err)
{
    bool automatic = w->run->nuts->warmup == BCAT_AUTOMATIC_WARMUP, settled = false;
    double planned = w->rough ? 4 : 10;
    while (w->run->warmup < iterations && !(automatic && settled)) {
        size_t length = scaled(w, planned), left = iterations - w->run->warmup;
        BCAT_TRY(learn_from_window(w, left < 2 * length ? left : length, &settled, err));
        planned *= w->rough ? 1.2 : 2;
        if (!w->rough)
            planned = fmax(planned, 10);
    }
    return BCAT_OK;
}

static bcat_status settle_step_size(warmup *w, size_t length, bcat_error *err)
{
    bcat__run *run = w->run;
    const bcat_nuts *nuts = run->nuts;
    w->last = true;
    w->window = (bcat__window){.length = length};
    BCAT_TRY(run_window(w, err));
    double stumbles = 0, cubes = 0, errors = 0, logs = 0;
    for (size_t c = 0; c < nuts->chains; c++) {
        cubes += run->chains[c].step.cubes;
        stumbles += (double)run->chains[c].step.stumbles / (double)(length * nuts->chains);
        errors += run->chains[c].step.errors;
        logs += log(run->chains[c].step.size) / (double)nuts->chains;
    }
    if (nuts->acceptance == 0)
        w->target /= fmin(1 + 50 * stumbles, 4);
    double pooled = fmin(cbrt(w->target * cubes / errors), 1.5 * exp(logs));
    run->step_size =
        nuts->step_size > 0 ? nuts->step_size : fmin(pooled, bcat__step_limit(w->shape));
    run->step_size = bcat__step_rounded(run->step_size, w->shape);
    run->dynamics = bcat__dynamics_for(run->step_size, w->shape, nuts->max_depth);
    return BCAT_OK;
}

static bcat_status start_chains(bcat__run *run, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    double *centre = bcat__doubles(&run->arena, run->width), *scale = run->metric.scale;
    if (!centre)
        return bcat__out_of_memory(err);
    bcat__density_guess(run->density, centre, scale);
    for (size_t c = 0; c < nuts->chains; c++) {
        bcat__chain *chain = &run->chains[c];
        bcat__random random = bcat__stream(nuts->seed, BCAT_STREAM_NUTS_START, c);
        BCAT_TRY(bcat__density_start(run->density, (bcat__start_search){centre, scale, c, true},
                                     &random, &chain->point, &chain->gradients, err));
        chain->scale = bcat__take_copy(&run->arena, scale, run->width, sizeof *scale);
        if (!chain->scale)
            return bcat__out_of_memory(err);
        chain->step.size = nuts->step_size > 0 ? nuts->step_size : 0.5;
    }
    return BCAT_OK;
}

bcat_status bcat__warm_up(bcat__run *run, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    warmup w = {.run = run,
                .target = nuts->acceptance > 0 ? 1 - nuts->acceptance : 0.13,
                .rough = true,
                .search = true,
                .previous_steps = INFINITY};
    bool automatic = nuts->warmup == BCAT_AUTOMATIC_WARMUP;
    BCAT_TRY(start_chains(run, err));
    if (nuts->fixed_metric) {
        BCAT_TRY(bcat__fix_metric(run, err));
        return settle_step_size(&w, automatic ? 150 : nuts->warmup, err);
    }
    if (nuts->warmup > 0 && 1)
        BCAT_TRY(bcat__try_laplace(run, &w.laplace, err));
    if (w.laplace.adopted && bcat__may_be_dense(nuts)) {
        run->metric.rows = w.laplace.inverse;
        run->metric.dense = true;
        w.rough = w.search = false;
        if (nuts->step_size == 0)
            w.shape = (bcat__shape){1, 1};
    }
    size_t last = automatic           ? 0
                  : nuts->warmup < 20 ? nuts->warmup
                                      : bcat__max(nuts->warmup / 6, 10);
    BCAT_TRY(learn_metric(&w, (automatic ? MOST_ITERATIONS : nuts->warmup) - last, err));
    return settle_step_size(
        &w,
        automatic ? bcat__max(scaled(&w, w.shape.curvature > 0 ? 25 : 50), run->warmup / 6) : last,
        err);
}
