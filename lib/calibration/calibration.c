/* Runs the trials of simulation-based calibration. */
#include "calibration/prior_data.h"
#include "calibration/ranks.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/unwritten.h"
#include "draws/estimate.h"

#include <bayescat/calibration.h>
#include <bayescat/nuts.h>

enum { MIN_TRIALS = 20, MAX_TRIALS = 1000000, SHORT_CHAIN = 100, LONG_CHAIN = 1600 };

struct bcat_calibration {
    bcat__arena arena;
    bcat_control control;
    size_t variables;
    /* Either a user's trials, */
    size_t bytes;
    bcat_trial_fn fn;
    void *user;
    /* or a model's. */
    bcat_model *model;
    bcat__prior_data plan;
};

bcat_status bcat_calibration_new(size_t variables, size_t bytes, bcat_trial_fn fn, void *user,
                                 bcat_calibration **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fn);
    if (variables == 0 || variables > INT32_MAX)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "variables is %zu; it is from 1 to %d", variables,
                          INT32_MAX);
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    **out = (bcat_calibration){.variables = variables, .bytes = bytes, .fn = fn, .user = user};
    return BCAT_OK;
}

bcat_status bcat_calibration_from_model(const bcat_model *model, size_t size,
                                        bcat_calibration **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    bcat_calibration *calibration = bcat__alloc(1, sizeof *calibration);
    if (!calibration)
        return bcat__out_of_memory(err);
    calibration->model = bcat__model_retain(model);
    calibration->variables = model->spec->variable_count;
    bcat_status status =
        bcat__prior_data_init(&calibration->plan, model, size, &calibration->arena, err);
    if (status == BCAT_OK)
        *out = calibration;
    else
        bcat_calibration_free(calibration);
    return status;
}

bcat_status bcat_calibration_set_control(bcat_calibration *calibration, const bcat_control *control,
                                         bcat_error *err)
{
    BCAT_REQUIRE(calibration);
    calibration->control = bcat__control(control);
    return BCAT_OK;
}

void bcat_calibration_free(bcat_calibration *calibration)
{
    if (!calibration)
        return;
    bcat_model_free(calibration->model);
    bcat__arena_release(&calibration->arena);
    free(calibration);
}

typedef struct run {
    const bcat_calibration *calibration;
    uint64_t seed;
    bcat__arena arena;    /* While trials run, only the first takes from it. */
    bcat__ranks ranks;    /* Its last variable is the score. */
    atomic_bool unscored; /* Some trial has no score. */
} run;

typedef struct trial {
    const bcat_calibration *calibration;
    bcat__random random;
    bcat__arena arena;
    double *truth; /* The variables, then the score. */
    bcat_model *model;
    bcat_density *density;
    bcat_nuts *nuts;
    bcat_draws *draws;
} trial;

static bcat_status set_up(trial *self, bcat_error *err)
{
    const bcat_calibration *source = self->calibration;
    void *data = bcat__take(&self->arena, source->bytes, 1);
    self->truth = bcat__doubles(&self->arena, source->variables + 1);
    if (self->arena.failed)
        return bcat__out_of_memory(err);
    if (source->model) {
        BCAT_TRY(bcat__prior_data_draw(&source->plan, source->model, &self->random, self->truth,
                                       &self->model, err));
        return bcat_model_density(self->model, &self->density, err);
    }
    uint64_t seed = bcat__random_bits(&self->random);
    bcat__mark_unwritten(source->variables, self->truth);
    bcat_status status = source->fn(source->user, seed, data, self->truth, &self->density);
    if (status != BCAT_OK)
        return bcat__fail(err, status, "the callback failed with status %d", (int)status);
    if (!self->density || self->density->shape.kept < source->variables)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the callback gave no density of %zu variables",
                          source->variables);
    size_t unwritten = bcat__first_unwritten(source->variables, self->truth);
    if (unwritten < source->variables)
        return bcat__fail(err, BCAT_ERR_CALLBACK,
                          "the callback left the true value of %s unwritten",
                          bcat_density_name(self->density, unwritten));
    for (size_t v = 0; v < source->variables; v++)
        if (!isfinite(self->truth[v]))
            return bcat__fail(err, BCAT_ERR_NUMERIC, "the true value of %s is %g",
                              bcat_density_name(self->density, v), self->truth[v]);
    return BCAT_OK;
}

/* Draws that depend on each other would pile the ranks up at both ends. */
static bcat_status sample_enough(trial *self, bcat__worker *worker, bcat_error *err)
{
    bcat_control inner = {.threads = 1, .progress = bcat__poll_worker, .user = worker};
    BCAT_TRY(bcat_nuts_new(self->density, &self->nuts, err));
    BCAT_TRY(bcat_nuts_set_control(self->nuts, &inner, err));
    BCAT_TRY(bcat_nuts_set_seed(self->nuts, bcat__random_bits(&self->random), err));
    bool enough = false;
    for (size_t length = SHORT_CHAIN; !enough && length <= LONG_CHAIN; length *= 4) {
        bcat_draws_free(self->draws);
        self->draws = nullptr;
        BCAT_TRY(bcat_nuts_set_length(self->nuts, length, err));
        BCAT_TRY(bcat_nuts_run(self->nuts, &self->draws, err));
        const bcat__chain_summary *estimates;
        BCAT_TRY(bcat__estimate_all(self->draws, &self->arena, &estimates, err));
        enough = true;
        for (size_t v = 0; v < self->calibration->variables; v++)
            enough &= !(estimates[v].ess_bulk < BCAT_RANKED_DRAWS);
    }
    return BCAT_OK;
}

static bool has_score(const trial *self)
{
    return self->model || self->density->shape.variables == self->calibration->variables;
}

/* Puts the score after the variables. `x` has room for the density's coordinates. */
static bcat_status add_score(const trial *self, double *values, double *x, bcat_error *err)
{
    size_t count = self->calibration->variables, dimension = self->density->shape.dimension;
    if (self->model)
        return bcat_model_eval(self->model, count, values, &values[count], nullptr, err);
    if (!has_score(self))
        return BCAT_OK;
    BCAT_TRY(bcat_density_unconstrain(self->density, count, values, dimension, x, err));
    return bcat_density_eval(self->density, dimension, x, &values[count], nullptr, err);
}

static bcat_status rank_truth(trial *self, bcat__ranks *ranks, size_t index, bcat_error *err)
{
    size_t count = self->calibration->variables;
    size_t total = bcat_draws_chains(self->draws) * bcat_draws_length(self->draws);
    double *values = bcat__doubles(&self->arena, count + 1);
    double *ties = bcat__doubles(&self->arena, count + 1);
    double *x = bcat__doubles(&self->arena, self->density->shape.dimension);
    if (self->arena.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(add_score(self, self->truth, x, err));
    for (size_t k = 0; k < BCAT_RANKED_DRAWS; k++) {
        for (size_t v = 0; v < count; v++)
            values[v] = bcat_draws_values(self->draws, v)[k * total / BCAT_RANKED_DRAWS];
        BCAT_TRY(add_score(self, values, x, err));
        for (size_t v = 0; v <= count; v++) {
            ranks->ranks[v * ranks->trials + index] += values[v] < self->truth[v];
            ties[v] += values[v] == self->truth[v];
        }
    }
    for (size_t v = 0; v <= count; v++) {
        ranks->ranks[v * ranks->trials + index] += (ties[v] + 1) * bcat__uniform(&self->random);
        ranks->truths[v * ranks->trials + index] = self->truth[v];
    }
    const double *divergent = bcat_draws_statistic(self->draws, BCAT_STAT_DIVERGENT);
    for (size_t draw = 0; draw < total; draw++)
        ranks->divergences[index] += divergent[draw];
    return BCAT_OK;
}

static bcat_status play_trial(run *all, trial *self, size_t index, bcat__worker *worker,
                              bcat_error *err)
{
    BCAT_TRY(set_up(self, err));
    if (!has_score(self))
        atomic_store(&all->unscored, true);
    for (size_t v = 0; index == 0 && v < self->calibration->variables; v++)
        all->ranks.names[v] =
            bcat__arena_format(&all->arena, "%s", bcat_density_name(self->density, v));
    BCAT_TRY(sample_enough(self, worker, err));
    return rank_truth(self, &all->ranks, index, err);
}

static bcat_status run_trial(void *context, size_t index, bcat__worker *worker)
{
    run *all = context;
    trial self = {.calibration = all->calibration,
                  .random = bcat__stream(all->seed, BCAT_STREAM_CALIBRATION, index)};
    bcat_error cause = {};
    bcat_status status = play_trial(all, &self, index, worker, &cause);
    if (status != BCAT_OK)
        bcat__describe(worker->err, status, "trial %zu: %s", index + 1, cause.message);
    bcat_draws_free(self.draws);
    bcat_nuts_free(self.nuts);
    bcat_density_free(self.density);
    bcat_model_free(self.model);
    bcat__arena_release(&self.arena);
    return status;
}

static bcat_status run_trials(run *all, size_t trials, bcat_error *err)
{
    const bcat_calibration *source = all->calibration;
    size_t variables = source->variables + 1;
    all->ranks = (bcat__ranks){.trials = trials,
                               .names = bcat__take(&all->arena, variables, sizeof(char *)),
                               .truths = bcat__doubles(&all->arena, variables * trials),
                               .ranks = bcat__doubles(&all->arena, variables * trials),
                               .divergences = bcat__doubles(&all->arena, trials)};
    if (all->arena.failed)
        return bcat__out_of_memory(err);
    size_t threads = bcat__thread_count(&source->control, trials, !source->model);
    BCAT_TRY(bcat__parallel_for(&source->control, threads, trials, run_trial, all, err));
    all->ranks.names[variables - 1] = source->model ? "log_likelihood" : "log_density";
    all->ranks.variables = variables - atomic_load(&all->unscored);
    return all->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat_calibration_run(const bcat_calibration *calibration, size_t trials, uint64_t seed,
                                 bool *calibrated, bcat_table **summary, bcat_table **ranks,
                                 bcat_error *err)
{
    if (summary)
        *summary = nullptr;
    if (ranks)
        *ranks = nullptr;
    BCAT_REQUIRE(calibrated);
    *calibrated = false;
    BCAT_REQUIRE(calibration);
    if (trials < MIN_TRIALS || trials > MAX_TRIALS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "trials is %zu; it is from %d to %d", trials,
                          MIN_TRIALS, MAX_TRIALS);
    run all = {.calibration = calibration, .seed = seed};
    bcat_status status = run_trials(&all, trials, err);
    if (status == BCAT_OK)
        status = bcat__ranks_test(&all.ranks, calibrated, summary, ranks, err);
    bcat__arena_release(&all.arena);
    return status;
}
