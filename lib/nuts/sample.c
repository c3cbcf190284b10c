/* A whole run: warm-up, then the draws that are kept. */
#include "core/error.h"
#include "draws/draws.h"
#include "nuts/matrix.h"
#include "nuts/metric.h"
#include "nuts/tree.h"
#include "nuts/warmup.h"

typedef struct sampling {
    bcat__run *run;
    double *draws, *statistics[BCAT_STAT_COUNT];
    bcat__rows values; /* A row for each thread, as far as the last variable that is kept. */
    size_t needed;
} sampling;

static size_t kept_variable(const bcat_nuts *nuts, size_t column)
{
    return nuts->variables ? nuts->variables[column] : column;
}

static bcat_status prepare(const bcat_nuts *nuts, bcat__run *run, bcat_error *err)
{
    const bcat_density *density = nuts->density;
    *run = (bcat__run){.nuts = nuts,
                       .density = density,
                       .kernels = bcat__sampler_kernels_for(bcat__best_isa()),
                       .dimension = density->shape.dimension,
                       .width = bcat__padded(density->shape.dimension),
                       .threads =
                           bcat__thread_count(&nuts->control, nuts->chains, density->calls_user)};
    bcat__arena *arena = &run->arena;
    run->metric = (bcat__metric){.scale = bcat__doubles(arena, run->width),
                                 .stretch = bcat__doubles(arena, run->width),
                                 .rows.width = run->width};
    run->chains = bcat__take(arena, nuts->chains, sizeof *run->chains);
    run->integrators = bcat__take(arena, run->threads, sizeof *run->integrators);
    for (size_t c = 0; c < nuts->chains && !arena->failed; c++) {
        run->chains[c].point = bcat__probe_take(density, arena);
        run->chains[c].noise =
            bcat__noise_take(run->dimension, bcat__stream(nuts->seed, BCAT_STREAM_NUTS, c), arena);
    }
    for (size_t t = 0; t < run->threads && !arena->failed; t++)
        run->integrators[t] = bcat__integrator_take(density, run->kernels, nuts->max_depth, arena);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status blank_draws(bcat__run *run, bcat_draws **out, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    const char **names = bcat__take(&run->arena, nuts->kept, sizeof *names);
    if (!names)
        return bcat__out_of_memory(err);
    for (size_t k = 0; k < nuts->kept; k++)
        names[k] = bcat_density_name(run->density, kept_variable(nuts, k));
    BCAT_TRY(bcat__draws_blank(nuts->chains, nuts->length, nuts->kept, names, out, err));
    for (size_t k = 0; k < nuts->kept && run->density->ops->is_fixed; k++)
        if (run->density->ops->is_fixed(run->density->self, kept_variable(nuts, k)))
            bcat__draws_allow_constant(*out, k);
    return BCAT_OK;
}

static void record_statistics(const sampling *job, size_t draw, const bcat__state *state,
                              const bcat__transition *transition)
{
    job->statistics[BCAT_STAT_LOG_DENSITY][draw] = state->log_density;
    job->statistics[BCAT_STAT_ACCEPTANCE][draw] =
        transition->acceptance / (double)transition->steps;
    job->statistics[BCAT_STAT_STEP_SIZE][draw] = job->run->dynamics.step_size;
    job->statistics[BCAT_STAT_DEPTH][draw] = (double)transition->depth;
    job->statistics[BCAT_STAT_LEAPFROGS][draw] = (double)transition->gradients;
    job->statistics[BCAT_STAT_DIVERGENT][draw] = transition->divergent;
    job->statistics[BCAT_STAT_ENERGY][draw] = state->energy;
}

static bcat_status sample_chain(void *context, size_t index, bcat__worker *worker)
{
    const sampling *job = context;
    const bcat__run *run = job->run;
    const bcat_nuts *nuts = run->nuts;
    bcat__chain *chain = &run->chains[index];
    bcat__integrator *integrator = run->integrators[worker->index];
    double *values = bcat__row(job->values, worker->index);

    bcat__integrator_enter(integrator, &run->metric, &chain->point, &chain->noise, worker);
    for (size_t i = 0; i < nuts->length; i++) {
        size_t turn = (i + 1) % run->tree_interval;
        BCAT_TRY(turn == 0
                     ? bcat__tree_move(integrator, run->dynamics, nuts->max_depth)
                     : bcat__langevin_move(integrator, run->dynamics, &run->langevin, turn == 1));
        const bcat__state *state = bcat__current_state(integrator);
        size_t draw = index * nuts->length + i;
        record_statistics(job, draw, state, &integrator->transition);
        run->density->ops->constrain(run->density->self, state->x, job->needed, values,
                                     chain->point.scratch);
        for (size_t k = 0; k < nuts->kept; k++)
            job->draws[k * nuts->chains * nuts->length + draw] = values[kept_variable(nuts, k)];
        BCAT_TRY(bcat__poll(worker, (double)(i + 1) / (double)nuts->length));
    }
    return BCAT_OK;
}

static bcat_status sample(bcat__run *run, bcat_draws *draws, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    bcat__sampling record = {.max_depth = nuts->max_depth,
                             .warmup = run->warmup,
                             .warmup_gradients = bcat__warmup_gradients(run),
                             .metric = bcat__metric_name(&run->metric),
                             .threads = nuts->control.threads};
    bcat__draws_set_sampling(draws, &record);
    bcat__draws_set_meaning(draws, run->density->meaning);

    sampling job = {.run = run, .draws = bcat__draws_variable(draws, 0)};
    for (size_t s = 0; s < BCAT_STAT_COUNT; s++)
        job.statistics[s] = bcat__draws_statistic(draws, (bcat__statistic)s);
    for (size_t k = 0; k < nuts->kept; k++)
        job.needed = bcat__max(job.needed, kept_variable(nuts, k) + 1);
    job.values = bcat__rows_take(run->threads, job.needed, &run->arena);
    if (run->arena.failed)
        return bcat__out_of_memory(err);
    bcat_control control = bcat__stage(&nuts->control, BCAT_WARMUP_SHARE, 1);
    return bcat__parallel_for(&control, run->threads, nuts->chains, sample_chain, &job, err);
}

bcat_status bcat_nuts_run(const bcat_nuts *nuts, bcat_draws **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(nuts);
    bcat__run run;
    bcat__hessian hessian = {};
    bcat_draws *draws = nullptr;
    bcat_status status = prepare(nuts, &run, err);
    if (status == BCAT_OK)
        status = blank_draws(&run, &draws, err);
    if (status == BCAT_OK)
        status = bcat__warm_up(&run, &hessian, err);
    if (status == BCAT_OK)
        status = sample(&run, draws, err);
    bcat__arena_release(&run.arena);
    bcat__arena_release(&run.metric_arena);
    bcat__arena_release(&hessian.arena);
    if (status == BCAT_OK)
        *out = draws;
    else
        bcat_draws_free(draws);
    return status;
}
