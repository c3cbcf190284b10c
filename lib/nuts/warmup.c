/* Warm-up: windows of growing length, after each of which the chains pool what they saw. */
#include "core/error.h"
#include "nuts/metric.h"
#include "nuts/start.h"

#include <math.h>

/* Iterations of each of four chains. */
enum {
    FIRST_ROUGH_WINDOW = 4,
    LONGEST_ROUGH_WINDOW = 30,
    FIRST_WINDOW = 10,
    CONCLUSIVE_WINDOW = 30,
    CONCLUSIVE_ROUND_WINDOW = 20,
    LAST_WINDOW = 50,
    LAST_ROUND_WINDOW = 25,
    MOST_ITERATIONS = 1000
};

enum { RUNAWAY_WINDOWS = 3, MANY_DIMENSIONS = 30, STEPS_WORTH_A_HESSIAN = 50 };

typedef struct warmup {
    bcat__run *run;
    bcat__laplace laplace;
    bcat__window window;
    bcat__shape shape;
    bool rough;  /* As for a window. */
    bool search; /* The step sizes may be wrong by orders of magnitude. */
    bool last;   /* The metric is final. */

    /* Of the latest window. */
    uint64_t leapfrogs;
    double steps, earlier_steps; /* For each transition; infinite in a rough window. */
    double height;               /* The chains' mean log-density. */
    size_t runaway_windows;
} warmup;

static double target_error(const warmup *w)
{
    double acceptance = w->run->nuts->acceptance;
    return acceptance > 0 ? 1 - acceptance : bcat__step_target(w->shape);
}

static bcat_status run_chain(void *context, size_t index, bcat__worker *worker)
{
    const warmup *w = context;
    const bcat_nuts *nuts = w->run->nuts;
    const bcat__window *window = &w->window;
    bcat__chain *chain = &w->run->chains[index];
    bcat__tree *tree = w->run->trees[worker->index];
    bool tune = nuts->step_size == 0, apart = window->rough && !nuts->fixed_metric;
    /* Long trajectories under a poor metric teach no more than short ones. */
    size_t depth = apart ? bcat__min(nuts->max_depth, 5 + window->length / 8) : nuts->max_depth;

    bcat__metric own = {.scale = chain->scale, .rows.width = w->run->width};
    bcat__tree_enter(tree, apart ? &own : &w->run->metric, &chain->point, &chain->noise, worker);
    if (tune && w->search)
        BCAT_TRY(bcat__step_search(&chain->step, tree, &chain->gradients));
    if (tune)
        bcat__step_restart(&chain->step, w->shape, w->last);
    for (size_t i = 0; i < window->length; i++) {
        bcat__dynamics dynamics = bcat__dynamics_for(chain->step.size, w->shape, depth);
        bcat__transition transition;
        BCAT_TRY(bcat__tree_move(tree, &dynamics, &transition));
        BCAT_TRY(bcat__poll(worker, (double)i / (double)window->length));
        chain->gradients += transition.leapfrogs;
        /* On the way down, a fall in energy is no error. */
        if (w->rough)
            transition.error = 1 - transition.acceptance;
        if (tune)
            bcat__step_update(&chain->step, &transition, target_error(w), w->shape);
        bcat__window_store(window, index, i, bcat__tree_state(tree));
    }
    bcat__window_close(window, index);
    bcat__tree_leave(tree, &chain->point);
    return BCAT_OK;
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
    uint64_t before = bcat__warmup_gradients(run);
    BCAT_TRY(bcat__parallel_for(&control, run->threads, run->nuts->chains, run_chain, w, err));
    w->leapfrogs = bcat__warmup_gradients(run) - before;
    w->earlier_steps = w->steps;
    w->steps =
        w->rough ? INFINITY : (double)w->leapfrogs / (double)(w->window.length * run->nuts->chains);
    w->search = w->rough;
    run->warmup = end;
    return BCAT_OK;
}

/* A Hessian that was too dear at the start is worth its price once trajectories prove long. */
static bcat_status reconsider_hessian(warmup *w, bcat_error *err)
{
    const bcat_nuts *nuts = w->run->nuts;
    if (w->laplace.tried || w->rough || w->steps < STEPS_WORTH_A_HESSIAN || nuts->fixed_metric ||
        !bcat__may_be_dense(nuts) || w->run->dimension > BCAT_LARGEST_HESSIAN)
        return BCAT_OK;
    double done = progress_at(nuts, w->run->warmup);
    return bcat__try_laplace(w->run, bcat__stage(&nuts->control, done, done), &w->laplace, err);
}

/* Lengths are given for four chains; fewer must make as many draws between them. */
static size_t scaled(const warmup *w, double length)
{
    return (size_t)(length * fmax(1, 4 / (double)w->run->nuts->chains));
}

/* A scale that keeps multiplying while the log-density stays level has no end in sight. */
static bcat_status check_proper(warmup *w, const bcat__fit *fit, bcat_error *err)
{
    const bcat__run *run = w->run;
    double before = w->height;
    w->height = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        w->height += run->chains[c].point.log_density / (double)run->nuts->chains;
    bool level = fabs(w->height - before) < 10 + (double)run->dimension;
    w->runaway_windows = fit->growth > 10 && level && !w->rough ? w->runaway_windows + 1 : 0;
    if (w->runaway_windows < RUNAWAY_WINDOWS && run->metric.scale[fit->grown] < 1e100)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_NUMERIC,
                      "the posterior is possibly improper: the spread of %s grows without limit",
                      bcat__coordinate_label(run->density, fit->grown).text);
}

/* In few dimensions the tails decide the efficiency, and plain leapfrog explores them better. In
 * many, most of the energy's error is a normal's. */
static bool looks_normal(const warmup *w, const bcat__fit *fit)
{
    double dimension = (double)w->run->dimension;
    return fit->misfit < (dimension < MANY_DIMENSIONS ? 0.03 * sqrt(dimension) : 1);
}

/* No coordinate is much wider than its scale, or follows its last draw more than chance explains.
 */
static bool looks_round(const warmup *w, const bcat__fit *fit)
{
    double dimension = (double)w->run->dimension, draws = (double)w->window.sample.x.count;
    double by_chance = sqrt((1 + 2 * log(dimension)) / draws);
    return fit->widest < 1.15 && fit->mixing.persistence < 0.3 + by_chance && !fit->unsure;
}

static bcat__shape shape_from(const warmup *w, const bcat__fit *fit)
{
    if (w->rough || w->run->nuts->step_size > 0 || !looks_normal(w, fit))
        return (bcat__shape){0};
    return (bcat__shape){.normal = true,
                         .round = looks_round(w, fit),
                         .skewed = fit->widest > 1.02,
                         .curvature = 1 + fit->misfit / 2};
}

/* The chains are near enough to each other, and to the bulk, to share a metric. */
static bool have_met(const bcat__fit *fit)
{
    return fit->mixing.drift < 1.5 && fit->change < 3;
}

/* The worst of many coordinates disagrees more by chance. */
static bool have_mixed(const warmup *w, const bcat__fit *fit)
{
    return fit->mixing.drift <= 0.5 &&
           fit->mixing.disagreement <= 0.4 + 0.05 * log((double)w->run->dimension);
}

/* Long trajectories across wide coordinates may come of correlations that only more draws show. */
static bool needs_more_draws(const warmup *w, const bcat__fit *fit)
{
    size_t draws = w->window.length * w->run->nuts->chains;
    return fit->unsure || (w->steps > 25 && fit->widest > 4 && draws < 3 * w->run->dimension);
}

static bool has_settled(const warmup *w, const bcat__fit *fit)
{
    size_t length = w->window.length;
    if (w->window.rough || !have_mixed(w, fit))
        return false;
    bool nothing_to_gain = w->shape.round && fit->misfit < 0.1 && w->steps < 8;
    if (nothing_to_gain)
        return length >= scaled(w, CONCLUSIVE_ROUND_WINDOW);
    bool improving = fit->change > 2 || w->steps < 0.7 * w->earlier_steps;
    return length >= scaled(w, CONCLUSIVE_WINDOW) && !improving && !needs_more_draws(w, fit);
}

static bcat_status learn_from_window(warmup *w, size_t length, bool *settled, bcat_error *err)
{
    bcat__run *run = w->run;
    bcat__arena arena = {0};
    bcat__fit fit;
    w->window = bcat__window_take(run, length, &arena);
    w->window.rough = w->rough;
    bcat_status status = arena.failed ? bcat__out_of_memory(err) : run_window(w, err);
    if (status == BCAT_OK)
        status = reconsider_hessian(w, err);
    if (status == BCAT_OK)
        status = bcat__fit_metric(run, &w->laplace, &w->window, w->leapfrogs, &fit, err);
    bcat__arena_release(&arena);
    BCAT_TRY(status);
    BCAT_TRY(check_proper(w, &fit, err));

    w->rough = w->rough && !have_met(&fit) && length < scaled(w, LONGEST_ROUGH_WINDOW);
    w->shape = shape_from(w, &fit);
    *settled = has_settled(w, &fit);
    return BCAT_OK;
}

/* Runs windows until the metric has settled, or for a fixed number of iterations. */
static bcat_status learn_metric(warmup *w, size_t iterations, bcat_error *err)
{
    bool automatic = w->run->nuts->warmup == BCAT_AUTOMATIC_WARMUP, settled = false;
    double planned = w->rough ? FIRST_ROUGH_WINDOW : FIRST_WINDOW;
    while (w->run->warmup < iterations && !(automatic && settled)) {
        size_t length = scaled(w, planned), left = iterations - w->run->warmup;
        BCAT_TRY(learn_from_window(w, left < 2 * length ? left : length, &settled, err));
        planned = w->rough ? 1.2 * planned : fmax(2 * planned, FIRST_WINDOW);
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

    bcat__step pool = {.size = 1};
    for (size_t c = 0; c < nuts->chains; c++)
        bcat__step_pool(&pool, &run->chains[c].step, nuts->chains);
    run->step_size = nuts->step_size > 0 ? nuts->step_size
                                         : bcat__step_final(&pool, target_error(w), w->shape,
                                                            nuts->acceptance == 0);
    run->dynamics = bcat__dynamics_for(run->step_size, w->shape, nuts->max_depth);
    return BCAT_OK;
}

bcat_status bcat__warm_up(bcat__run *run, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    warmup w = {.run = run, .steps = INFINITY};
    BCAT_TRY(bcat__start_chains(run, &w.laplace, err));
    w.rough = w.search = !(w.laplace.adopted && run->metric.dense);
    if (!w.rough && nuts->step_size == 0)
        w.shape = (bcat__shape){.normal = true, .round = true, .curvature = 1};

    if (nuts->warmup == BCAT_AUTOMATIC_WARMUP) {
        BCAT_TRY(learn_metric(&w, MOST_ITERATIONS, err));
        size_t least = scaled(&w, w.shape.round ? LAST_ROUND_WINDOW : LAST_WINDOW);
        return settle_step_size(&w, bcat__max(least, run->warmup / 6), err);
    }
    /* A fixed warm-up gives a fifth to the step size, or all if it is too short to learn more. */
    size_t last = nuts->warmup < 20 ? nuts->warmup : bcat__max(nuts->warmup / 5, 10);
    BCAT_TRY(learn_metric(&w, nuts->warmup - last, err));
    return settle_step_size(&w, last, err);
}
