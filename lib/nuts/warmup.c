/* Warm-up. Each chain finds the bulk alone. Then come windows of growing length, after each of
 * which the chains pool what they saw, and a last one that tunes the transitions. */
#include "nuts/warmup.h"

#include "core/error.h"
#include "nuts/laplace.h"
#include "nuts/matrix.h"
#include "nuts/modes.h"
#include "nuts/plan.h"
#include "nuts/start.h"
#include "nuts/tree.h"

#include <math.h>

/* Iterations of each of four chains. */
enum {
    LONGEST_BURN_IN = 100, /* Past this, the chains' pooled metric helps more than their own. */
    LEAST_BURN_IN = 20,    /* With fewer left, a chain is not restarted. */
    FIRST_WINDOW = 10,     /* Short, since it pays for the poorest metric. */
    CONCLUSIVE_NORMAL_WINDOW = 20, /* A normal's gradients fix its metric in a few draws. */
    CONCLUSIVE_WINDOW = 30,        /* Any other density needs enough to show its tails. */
    PATIENT_WINDOW = 80, /* Chains that still disagree will go on doing so, and R-hat will tell. */
    LEAST_LAST_WINDOW = 10, /* Fewer trees say little of their own length. */
    LAST_WINDOW = 20,       /* Enough to place the step size within about a tenth. */
    USUAL_REMAINDER = 50,   /* What progress supposes an automatic warm-up to have left. */
    MOST_ITERATIONS = 1000  /* Stan's whole warm-up. */
};
/* The last window takes one part in so many of a fixed warm-up. After an automatic one it is at
 * least one part in so many of that, since a long one shows a posterior of varied curvature. */
enum { FIXED_PARTS = 5, AUTOMATIC_PARTS = 6 };
/* A Hessian's factor takes the cube of the dimension over this, in multiply-adds of a gradient. */
constexpr double FACTOR_SAVING = 16;

/* The mean error that steps are tuned to. Learning the metric needs less care than sampling. */
constexpr double WINDOW_ERROR = 0.17;
constexpr double FINAL_ERROR = 0.1;
/* Trees may grow with the window, as the metric improves: to depth 5 in the first, 7 in the third.
 */
constexpr double FIRST_DEPTH = 4;
constexpr double DEPTH_PER_DOUBLING = 0.6;

/* Gradients for each transition. The first is a whitened density's. Past the second the next metric
 * may need quite another step, and past the third there may be correlations to find. */
constexpr double LOW_COST = 8;
constexpr double HIGH_COST = 16;
constexpr double VERY_HIGH_COST = 25;
/* Variance between chains over that within, of the log-density and of a coordinate. The worst of
 * many coordinates disagrees more by chance. */
constexpr double MOST_DRIFT = 0.5;
constexpr double MOST_DISAGREEMENT = 0.4;
constexpr double DISAGREEMENT_BY_CHANCE = 0.05;
/* The metric is still improving while a scale changes, or the cost falls, by these factors. */
constexpr double LARGE_CHANGE = 2;
constexpr double LARGE_SAVING = 0.7;
/* A whitened variance that may come of correlations, and the draws per dimension that show them. */
constexpr double WIDE = 4;
constexpr double DRAWS_FOR_CORRELATIONS = 3;
/* Draws per dimension that teach as much as a Hessian. One may cost a quarter of a window. */
constexpr double DRAWS_FOR_HESSIAN = 1.4;
constexpr double HESSIAN_SHARE = 0.25;

/* A scale that multiplies by this in so many windows running, or reaches the last, has no end. */
constexpr double RUNAWAY_GROWTH = 10;
constexpr double RUNAWAY_SCALE = 1e100;
enum { RUNAWAY_WINDOWS = 3 };
/* With the dimension, more than the log-density varies by in the bulk. */
constexpr double LEVEL = 10;

typedef struct warmup {
    bcat__run *run;
    bcat__hessian *hessian;
    const bcat__visit *visits;
    bcat__window window;
    bcat__rows scales;  /* Each chain's own, from burn-in. */
    size_t *burn_ins;   /* The iterations that each chain may take, and then those it took. */
    bool search;        /* The step sizes may be wrong by orders of magnitude. */
    bool last;          /* The metric is final. */
    double *tree_times; /* Each chain's sum over the window. */

    /* Of the latest window. */
    uint64_t gradients;
    double cost, earlier_cost; /* Gradients for each transition. */
    double log_density;        /* The chains' mean. */
    size_t runaway_windows;
    bcat__metric_fit fit;
} warmup;

static bcat_status run_chain(void *context, size_t index, bcat__worker *worker)
{
    const warmup *w = context;
    const bcat__run *run = w->run;
    const bcat_nuts *nuts = run->nuts;
    const bcat__window *window = &w->window;
    bcat__chain *chain = &run->chains[index];
    bcat__integrator *integrator = run->integrators[worker->index];
    const bcat__transition *transition = &integrator->transition;

    bcat__integrator_enter(integrator, &run->metric, &chain->point, &chain->noise, worker);
    if (nuts->step_size == 0 && w->search)
        BCAT_TRY(bcat__step_search(&chain->step.size, integrator, &chain->gradients));
    double error = w->last ? FINAL_ERROR : WINDOW_ERROR;
    bcat__step_restart(&chain->step, nuts->acceptance > 0 ? 1 - nuts->acceptance : error,
                       bcat__largest_step(run), w->last);
    size_t depth = nuts->max_depth;
    if (!w->last)
        depth = bcat__min(
            depth, (size_t)(FIRST_DEPTH + DEPTH_PER_DOUBLING * log2((double)window->length)));
    w->tree_times[index] = 0;
    for (size_t i = 0; i < window->length; i++) {
        bcat__dynamics dynamics = bcat__dynamics_for(run, chain->step.size);
        BCAT_TRY(bcat__tree_move(integrator, dynamics, depth));
        BCAT_TRY(bcat__poll(worker, (double)i / (double)window->length));
        chain->gradients += transition->gradients;
        w->tree_times[index] += dynamics.step_size * (double)((size_t)1 << transition->depth);
        bcat__step_update(&chain->step, transition, nuts->warmup < BCAT_LEAST_LEARNING);
        bcat__window_store(window, index, i, bcat__current_state(integrator));
    }
    bcat__window_close(window, index);
    bcat__integrator_leave(integrator, &chain->point);
    return BCAT_OK;
}

/* An automatic warm-up has no known end, so its progress only approaches its share. */
static bcat_control stage_of(const bcat__run *run, size_t length)
{
    const bcat_nuts *nuts = run->nuts;
    double ends[2];
    for (size_t k = 0; k < 2; k++) {
        size_t iterations = run->warmup + k * length;
        size_t whole =
            nuts->warmup == BCAT_AUTOMATIC_WARMUP ? iterations + USUAL_REMAINDER : nuts->warmup + 1;
        ends[k] = BCAT_WARMUP_SHARE * (double)iterations / (double)whole;
    }
    return bcat__stage(&nuts->control, ends[0], ends[1]);
}

static bcat_status run_window(warmup *w, size_t length, bcat__arena *arena, bcat_error *err)
{
    bcat__run *run = w->run;
    w->visits = bcat__record_visits(run, w->visits);
    w->window = bcat__window_take(run, length, arena);
    if (arena->failed || run->arena.failed)
        return bcat__out_of_memory(err);
    bcat_control control = stage_of(run, length);
    uint64_t before = bcat__warmup_gradients(run);
    BCAT_TRY(bcat__parallel_for(&control, run->threads, run->nuts->chains, run_chain, w, err));
    w->gradients = bcat__warmup_gradients(run) - before;
    w->earlier_cost = w->cost;
    w->cost = (double)w->gradients / (double)(length * run->nuts->chains);
    w->search = false;
    run->warmup += length;
    return BCAT_OK;
}

static bcat_status burn_in_chain(void *context, size_t index, bcat__worker *worker)
{
    const warmup *w = context;
    double *scale = bcat__row(w->scales, index);
    memcpy(scale, w->run->metric.scale, w->run->width * sizeof *scale);
    return bcat__burn_in(w->run, index, scale, &w->burn_ins[index], worker);
}

static bcat_status burn_in(warmup *w, bcat_error *err)
{
    bcat__run *run = w->run;
    bcat_control control = stage_of(run, 0);
    BCAT_TRY(bcat__parallel_for(&control, run->threads, run->nuts->chains, burn_in_chain, w, err));
    size_t longest = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        longest = bcat__max(longest, w->burn_ins[c]);
    run->warmup += longest;
    w->search = true;
    return BCAT_OK;
}

static size_t burn_in_limit(const bcat__run *run, size_t iterations)
{
    return bcat__min(LONGEST_BURN_IN, (iterations - run->warmup) / 2);
}

static void use_fixed_metric(bcat__run *run)
{
    const double *values = run->nuts->fixed_metric;
    bcat__metric *metric = &run->metric;
    size_t dimension = run->dimension;
    if (run->nuts->metric == BCAT_METRIC_DIAGONAL) {
        memcpy(metric->scale, values, dimension * sizeof *values);
        return;
    }
    metric->dense = true;
    metric->rows = bcat__rows_take(dimension, dimension, &run->arena);
    for (size_t i = 0; i < dimension && !run->arena.failed; i++)
        for (size_t j = 0; j <= i; j++)
            bcat__row(metric->rows, j)[i] = values[i * dimension + j];
}

static bcat_status start_chains(warmup *w, size_t iterations, bcat_error *err)
{
    bcat__run *run = w->run;
    const bcat_nuts *nuts = run->nuts;
    bcat__density_guess(run->density, w->scales.values, run->metric.scale);
    for (size_t c = 0; c < nuts->chains; c++)
        BCAT_TRY(bcat__place_chain(run, c, err));
    if (nuts->fixed_metric)
        use_fixed_metric(run);
    w->visits = bcat__record_visits(run, nullptr);
    if (run->arena.failed)
        return bcat__out_of_memory(err);
    w->search = true;
    bool adopted = false;
    bcat_control control = stage_of(run, 0);
    if (run->density->shape.unimodal && run->density->start_count == 0 && !nuts->fixed_metric &&
        nuts->warmup > 0 && run->dimension <= BCAT_CHEAP_HESSIAN)
        BCAT_TRY(bcat__try_laplace(run, &control, w->hessian, &adopted, err));
    if (adopted && bcat__may_be_dense(nuts)) {
        bcat__borrow_hessian(w->hessian, &run->metric);
        w->search = false;
    }
    if (adopted)
        return BCAT_OK;
    for (size_t c = 0; c < nuts->chains; c++)
        w->burn_ins[c] = burn_in_limit(run, iterations);
    BCAT_TRY(burn_in(w, err));
    for (size_t i = 0; i < run->dimension && !nuts->fixed_metric; i++) {
        double sum = 0;
        for (size_t c = 0; c < nuts->chains; c++)
            sum += log(bcat__row(w->scales, c)[i]);
        run->metric.scale[i] = exp(sum / (double)nuts->chains);
    }
    return BCAT_OK;
}

/* Lengths are given for four chains; fewer must make as many draws between them. */
static size_t scaled(const warmup *w, double length)
{
    return (size_t)(length * fmax(1, 4 / (double)w->run->nuts->chains));
}

/* A scale that keeps multiplying while the log-density stays level has no end in sight. */
static bcat_status check_proper(warmup *w, const bcat__metric_fit *fit, bcat_error *err)
{
    const bcat__run *run = w->run;
    double before = w->log_density;
    w->log_density = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        w->log_density += run->chains[c].point.log_density / (double)run->nuts->chains;
    bool level = fabs(w->log_density - before) < LEVEL + (double)run->dimension;
    w->runaway_windows = fit->growth > RUNAWAY_GROWTH && level ? w->runaway_windows + 1 : 0;
    if (w->runaway_windows < RUNAWAY_WINDOWS && run->metric.scale[fit->grown] < RUNAWAY_SCALE)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_NUMERIC,
                      "the posterior is possibly improper: the spread of %s grows without limit",
                      bcat__coordinate_label(run->density, fit->grown).text);
}

static bool has_settled(const warmup *w, const bcat__metric_fit *fit)
{
    size_t length = w->window.length;
    double dimension = (double)w->run->dimension, draws = (double)(length * w->run->nuts->chains);
    bool mixed =
        fit->mixing.drift <= MOST_DRIFT &&
        fit->mixing.disagreement <= MOST_DISAGREEMENT + DISAGREEMENT_BY_CHANCE * log(dimension);
    if (!mixed && length < scaled(w, PATIENT_WINDOW))
        return false;
    if (bcat__looks_normal(fit) && w->cost < LOW_COST)
        return length >= scaled(w, CONCLUSIVE_NORMAL_WINDOW);
    bool improving = fit->change > LARGE_CHANGE || w->cost < LARGE_SAVING * w->earlier_cost;
    bool needs_draws = fit->unsure || (w->cost > VERY_HIGH_COST && fit->widest > WIDE &&
                                       draws < DRAWS_FOR_CORRELATIONS * dimension);
    return length >= scaled(w, CONCLUSIVE_WINDOW) && !improving && !needs_draws;
}

/* A chain that the library started, and that came to rest in a mode of no weight, starts again:
 * once from a random place, which may find a better mode still, and then from the highest chain's.
 */
static bcat_status restart_chains(warmup *w, size_t iterations, bool *restarted, bcat_error *err)
{
    bcat__run *run = w->run;
    for (size_t c = 0; c < run->nuts->chains; c++) {
        w->burn_ins[c] = 0;
        if (run->density->start_count > 0 || burn_in_limit(run, iterations) < LEAST_BURN_IN ||
            !bcat__in_negligible_mode(run, &w->window, c))
            continue;
        w->burn_ins[c] = burn_in_limit(run, iterations);
        if (run->chains[c].restarts++ == 0)
            BCAT_TRY(bcat__place_chain(run, c, err));
        else
            bcat__copy_point(run, &run->chains[bcat__highest_chain(run, &w->window)].point,
                             &run->chains[c].point);
        *restarted = true;
    }
    return *restarted ? burn_in(w, err) : BCAT_OK;
}

static bool hessian_pays(const warmup *w)
{
    const bcat__run *run = w->run;
    double dimension = (double)run->dimension;
    double gradients = dimension + pow(dimension, 3) / FACTOR_SAVING / bcat__step_cost(run, 0);
    return !run->nuts->fixed_metric && bcat__may_be_dense(run->nuts) &&
           run->dimension <= BCAT_LARGEST_HESSIAN && w->cost >= LOW_COST &&
           (double)w->window.sample.x.count <= DRAWS_FOR_HESSIAN * dimension &&
           gradients <= HESSIAN_SHARE * (double)w->gradients;
}

/* At the mean of the draws, which a funnel's neck does not attract as it does a mode. */
static bcat_status renew_hessian(warmup *w, bcat__arena *arena, bcat_error *err)
{
    bcat__run *run = w->run;
    const bcat_nuts *nuts = run->nuts;
    bcat__probe centre = bcat__probe_take(run->density, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t c = 0; c < nuts->chains; c++)
        for (size_t i = 0; i < run->dimension; i++)
            centre.x[i] += bcat__row(w->window.means, c)[i] / (double)nuts->chains;
    run->chains->gradients++;
    BCAT_TRY(bcat__probe_eval(run->density, &centre, err));
    bcat_control control = stage_of(run, 0);
    if (!isfinite(centre.log_density))
        return BCAT_OK;
    return bcat__take_hessian(run, &control, &centre, run->metric.scale, w->hessian, err);
}

/* Runs windows until the metric has settled, or for a fixed number of iterations. */
static bcat_status learn_metric(warmup *w, size_t iterations, bcat_error *err)
{
    bcat__run *run = w->run;
    bool automatic = run->nuts->warmup == BCAT_AUTOMATIC_WARMUP, settled = false;
    double planned = FIRST_WINDOW;
    for (size_t k = 0; run->warmup < iterations && !(automatic && settled); k++) {
        size_t length = scaled(w, planned), left = iterations - run->warmup;
        bcat__arena arena = {};
        bool restarted = false;
        bcat_status status = run_window(w, left < 2 * length ? left : length, &arena, err);
        if (status == BCAT_OK && k > 0)
            status = restart_chains(w, iterations, &restarted, err);
        if (status == BCAT_OK && !restarted && hessian_pays(w))
            status = renew_hessian(w, &arena, err);
        if (status == BCAT_OK && !restarted)
            status = bcat__fit_metric(run, w->hessian, &w->window, w->gradients, &w->fit, err);
        bcat__arena_release(&arena);
        BCAT_TRY(status);
        if (restarted) {
            planned = FIRST_WINDOW;
            continue;
        }
        BCAT_TRY(check_proper(w, &w->fit, err));
        settled = has_settled(w, &w->fit);
        w->search = w->cost > HIGH_COST;
        planned *= 2;
    }
    return BCAT_OK;
}

static bcat_status tune_transitions(warmup *w, size_t length, bcat_error *err)
{
    bcat__run *run = w->run;
    const bcat_nuts *nuts = run->nuts;
    bcat__arena arena = {};
    w->last = true;
    bcat_status status = run_window(w, length, &arena, err);
    bcat__arena_release(&arena);
    BCAT_TRY(status);

    bcat__step_tuner pool = {.size = 1};
    double tree_time = 0;
    for (size_t c = 0; c < nuts->chains; c++) {
        bcat__step_pool(&pool, &run->chains[c].step, nuts->chains);
        tree_time += w->tree_times[c] / (double)(length * nuts->chains);
    }
    bcat__plan_transitions(run, &w->fit, bcat__step_final(&pool),
                           length < LEAST_LAST_WINDOW ? 0 : tree_time);
    return BCAT_OK;
}

static bcat_status run_stages(warmup *w, bcat_error *err)
{
    bcat__run *run = w->run;
    size_t total = run->nuts->warmup;
    /* A warm-up too short to learn a metric gives everything to the last window. */
    size_t iterations = total == BCAT_AUTOMATIC_WARMUP ? MOST_ITERATIONS
                        : total < BCAT_LEAST_LEARNING
                            ? 0
                            : total - bcat__max(total / FIXED_PARTS, LEAST_LAST_WINDOW);
    BCAT_TRY(start_chains(w, iterations, err));
    BCAT_TRY(learn_metric(w, iterations, err));
    size_t last = total == BCAT_AUTOMATIC_WARMUP
                      ? bcat__max(scaled(w, LAST_WINDOW), run->warmup / AUTOMATIC_PARTS)
                      : total - run->warmup;
    BCAT_TRY(tune_transitions(w, last, err));
    return run->density->shape.unimodal ? BCAT_OK : bcat__return_to_lost_modes(run, w->visits, err);
}

bcat_status bcat__warm_up(bcat__run *run, bcat__hessian *hessian, bcat_error *err)
{
    size_t chains = run->nuts->chains;
    warmup w = {.run = run,
                .hessian = hessian,
                .scales = bcat__rows_take(chains, run->width, &run->arena),
                .burn_ins = bcat__take(&run->arena, chains, sizeof *w.burn_ins),
                .tree_times = bcat__doubles(&run->arena, chains),
                .cost = INFINITY};
    return run->arena.failed ? bcat__out_of_memory(err) : run_stages(&w, err);
}
