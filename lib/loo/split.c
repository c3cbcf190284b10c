#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "fit/fit.h"
#include "loo/loo.h"
#include "loo/partition.h"
#include "models/build.h"
#include "table/result.h"

#include <bayescat/split.h>
#include <string.h>

/* Which fit predicts an observation: that to all the data, to its part, or to the other parts. */
enum { COMBINED, SEPARATE, HELD_OUT, PREDICTORS };

struct bcat_split {
    bcat__arena arena;
    bcat__observations observations;
    bcat__partition partition;
    bcat_fit *combined, *fits[BCAT_MAX_PARTS];
    bool doubtful[BCAT_MAX_PARTS]; /* A refit that scores the part cannot be trusted. */
    /* In the order of the partition's members. */
    bcat__score *scores[PREDICTORS];
    double *counts;
};

typedef struct refitting {
    bcat_split *split;
    uint64_t seed;
    const bcat_control *control;
    size_t step, steps; /* A step is one fit or one scoring. */
} refitting;

static bcat_control next_step(refitting *r)
{
    double done = (double)r->step++, steps = (double)r->steps;
    return bcat__stage(r->control, done / steps, (done + 1) / steps);
}

/* The rows of a part, or of all the other parts. */
static bcat_status take_rows(const bcat_split *split, size_t part, bool others, bcat_dataset **out,
                             bcat_error *err)
{
    const bcat__partition *partition = &split->partition;
    const bcat_dataset *data = split->combined->model->data;
    uint32_t *rows = bcat__alloc(data->rows, sizeof *rows);
    if (!rows)
        return bcat__out_of_memory(err);
    size_t count = 0;
    for (size_t k = 0; k < partition->start[partition->parts]; k++) {
        if ((k >= partition->start[part] && k < partition->start[part + 1]) == others)
            continue;
        const uint32_t *start = split->observations.start + partition->members[k];
        for (size_t at = start[0]; at < start[1]; at++)
            rows[count++] = split->observations.rows[at];
    }
    bcat_status status = bcat__dataset_take(data, count, rows, out, err);
    free(rows);
    return status;
}

static bcat_status refit(refitting *r, size_t part, bool others, bcat_fit **out, bcat_error *err)
{
    bcat__random seeds = bcat__stream(r->seed, BCAT_STREAM_SPLIT, 2 * part + others);
    bcat_control control = next_step(r);
    bcat_dataset *data = nullptr;
    bcat_model *model = nullptr;
    bcat_status status = take_rows(r->split, part, others, &data, err);
    if (status == BCAT_OK)
        status = bcat__model_rebind(r->split->combined->model, data, &model, err);
    if (status == BCAT_OK)
        status = bcat_fit_sample(model, bcat__random_bits(&seeds), &control, out, err);
    bcat_model_free(model);
    bcat_dataset_free(data);
    return status;
}

static bcat_status score_part(refitting *r, size_t part, const bcat_fit *fit, int predictor,
                              bcat_error *err)
{
    bcat_split *split = r->split;
    bool trusted;
    BCAT_TRY(bcat_draws_diagnose(fit->draws, &trusted, nullptr, err));
    split->doubtful[part] |= !trusted;
    bcat_control control = next_step(r);
    bcat_loo *loo;
    BCAT_TRY(bcat__loo_of(fit, split->fits[part]->model->data, predictor == HELD_OUT, &control,
                          &loo, err));
    for (size_t i = 0; i < loo->observations; i++)
        split->scores[predictor][split->partition.start[part] + i] = *bcat__loo_at(loo, i);
    bcat_loo_free(loo);
    return BCAT_OK;
}

static bcat_status score_held_out(refitting *r, size_t part, bcat_error *err)
{
    if (r->split->partition.parts == 2)
        return score_part(r, part, r->split->fits[1 - part], HELD_OUT, err);
    bcat_fit *others;
    BCAT_TRY(refit(r, part, true, &others, err));
    bcat_status status = score_part(r, part, others, HELD_OUT, err);
    bcat_fit_free(others);
    return status;
}

static bcat_status score_combined(refitting *r, bcat_error *err)
{
    bcat_split *split = r->split;
    bcat_control control = next_step(r);
    bcat_loo *loo;
    BCAT_TRY(bcat_loo_from_fit(split->combined, &control, &loo, err));
    for (size_t k = 0; k < loo->observations; k++) {
        split->scores[COMBINED][k] = *bcat__loo_at(loo, split->partition.members[k]);
        split->counts[k] = loo->counts[split->partition.members[k]];
    }
    bcat_loo_free(loo);
    return BCAT_OK;
}

static bcat_status run(refitting *r, const char *column, size_t parts, bcat_error *err)
{
    bcat_split *split = r->split;
    const bcat_model *model = split->combined->model;
    bcat__arena *arena = &split->arena;
    BCAT_TRY(bcat__find_observations(model->data, model->spec->coding, arena, &split->observations,
                                     err));
    BCAT_TRY(bcat__partition_by(model->data, &split->observations, column, parts, arena,
                                &split->partition, err));
    for (int predictor = 0; predictor < PREDICTORS; predictor++)
        split->scores[predictor] =
            bcat__take(arena, split->observations.count, sizeof(bcat__score));
    split->counts = bcat__doubles(arena, split->observations.count);
    if (arena->failed)
        return bcat__out_of_memory(err);

    parts = split->partition.parts;
    r->steps = 1 + parts * (parts == 2 ? 3 : 4);
    BCAT_TRY(score_combined(r, err));
    for (size_t part = 0; part < parts; part++) {
        BCAT_TRY(refit(r, part, false, &split->fits[part], err));
        BCAT_TRY(score_part(r, part, split->fits[part], SEPARATE, err));
    }
    for (size_t part = 0; part < parts; part++)
        BCAT_TRY(score_held_out(r, part, err));
    return BCAT_OK;
}

bcat_status bcat_split_new(const bcat_fit *fit, const char *column, size_t parts, uint64_t seed,
                           const bcat_control *control, bcat_split **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "a split", err));
    bcat_split *split = bcat__alloc(1, sizeof *split);
    if (!split)
        return bcat__out_of_memory(err);
    split->combined = bcat__fit_retain(fit);
    refitting r = {.split = split, .seed = seed, .control = control};
    bcat_status status = run(&r, column, parts, err);
    if (status == BCAT_OK)
        *out = split;
    else
        bcat_split_free(split);
    return status;
}

/* The index after the last part stands for all of them. */
static void add_part_name(const bcat_split *split, size_t part, bcat__result *result)
{
    char number[24];
    bcat__format(number, sizeof number, "%zu", part + 1);
    bcat__result_text(result, part < split->partition.parts ? number : "all");
}

static double events_of(const bcat_dataset *data)
{
    double events = 0;
    for (size_t row = 0; row < data->rows; row++)
        events += data->outcome[row] == BCAT_EVENT ? data->count[row] : 0;
    return events;
}

/* Adds the cells from `from` to `note`, for parts `first` to `last`. */
static void add_scores(const bcat_split *split, size_t first, size_t last, bcat__result *result)
{
    const bcat__partition *partition = &split->partition;
    size_t start = partition->start[first], count = partition->start[last + 1] - start;
    bcat_loo views[PREDICTORS];
    for (int predictor = 0; predictor < PREDICTORS; predictor++)
        views[predictor] = (bcat_loo){.observations = count,
                                      .scores = split->scores[predictor] + start,
                                      .counts = split->counts + start};
    double events = 0;
    bool doubtful = false;
    for (size_t part = first; part <= last; part++) {
        events += events_of(split->fits[part]->model->data);
        doubtful |= split->doubtful[part];
    }
    bcat__reliability combined = bcat__loo_reliability(&views[COMBINED]);
    double unreliable =
        fmax(combined.unreliable, bcat__loo_reliability(&views[SEPARATE]).unreliable);

    bcat__result_text(result, partition->from[first]);
    bcat__result_text(result, partition->to[last]);
    bcat__result_number(result, combined.observations);
    bcat__result_number(result, events);
    bcat__result_number(result, bcat__loo_total(&views[COMBINED], nullptr).sum);
    for (int predictor = SEPARATE; predictor < PREDICTORS; predictor++) {
        bcat__total gain = bcat__loo_total(&views[predictor], &views[COMBINED]);
        bcat__result_number(result, bcat__loo_total(&views[predictor], nullptr).sum);
        bcat__result_numbers(result, 2, (double[]){gain.sum, gain.se});
    }
    bcat__result_number(result, unreliable);

    char missing[96];
    size_t left_out = first < last ? split->observations.count - count : 0;
    bcat__format(missing, sizeof missing, "a missing cell left %zu of %zu in no part", left_out,
                 split->observations.count);
    const char *note = left_out > 0 ? missing : nullptr;
    if (doubtful)
        note = "a refit cannot be trusted: diagnose its draws";
    else if (!note && unreliable > 0)
        note = "Pareto k is undefined or too high for some observations";
    bcat__result_text(result, note);
}

bcat_status bcat_split_scores(const bcat_split *split, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(split);
    bcat__result *result = bcat__result_new(
        "$part,$from,$to,observations,events,elpd_combined,elpd_separate,separate_diff,separate_se,"
        "elpd_held_out,held_out_diff,held_out_se,unreliable,$note");
    size_t parts = split->partition.parts;
    for (size_t part = 0; part <= parts; part++) {
        add_part_name(split, part, result);
        add_scores(split, part < parts ? part : 0, bcat__min(part, parts - 1), result);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_split_estimates(const bcat_split *split, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(split);
    const bcat_model *model = split->combined->model;
    size_t parts = split->partition.parts;
    size_t most = bcat__max(split->combined->posterior.draws, split->fits[0]->posterior.draws);
    double *values = bcat__alloc(most, sizeof *values), cells[BCAT_INTERVAL_CELLS];
    if (!values)
        return bcat__out_of_memory(err);
    bcat__result *result = bcat__result_new("$variable,$part,mean,sd,q5,q50,q95");
    for (size_t parameter = 0; parameter < model->spec->variable_count; parameter++) {
        for (size_t part = 0; part <= parts; part++) {
            const bcat_fit *fit = part < parts ? split->fits[part] : split->combined;
            memcpy(values, fit->posterior.variables[parameter],
                   fit->posterior.draws * sizeof *values);
            bcat__interval(fit->posterior.draws, values, cells);
            bcat__result_text(result, model->spec->variables[parameter].name);
            add_part_name(split, part, result);
            bcat__result_numbers(result, BCAT_INTERVAL_CELLS, cells);
        }
    }
    free(values);
    return bcat__result_finish(result, out, err);
}

const bcat_fit *bcat_split_fit(const bcat_split *split, size_t part)
{
    return split && part < split->partition.parts ? split->fits[part] : nullptr;
}

void bcat_split_free(bcat_split *split)
{
    if (!split)
        return;
    for (size_t part = 0; part < BCAT_MAX_PARTS; part++)
        bcat_fit_free(split->fits[part]);
    bcat_fit_free(split->combined);
    bcat__arena_release(&split->arena);
    free(split);
}
