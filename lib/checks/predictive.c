/* Bands of simulated curves, beside the observed ones. */
#include "checks/as_modelled.h"
#include "checks/replicates.h"
#include "core/error.h"
#include "core/sort.h"
#include "fit/fit.h"
#include "table/result.h"

#include <bayescat/predictive.h>

enum { USUAL_TIMES = 120, MAX_TIMES = 10000, EXAMPLES = 20 };

static bool has_whole_times(const bcat_dataset *data)
{
    for (size_t row = 0; row < data->rows; row++)
        if (data->time[row] != floor(data->time[row]))
            return false;
    return true;
}

/* Steps of 1, 2 or 5 times a power of ten. */
static bcat_status usual_times(const bcat_dataset *data, size_t *count, double times[USUAL_TIMES],
                               bcat_error *err)
{
    double horizon;
    BCAT_TRY(bcat_dataset_horizon(data, &horizon, err));
    horizon = fmax(horizon, has_whole_times(data) ? 1 : 1e-300);
    double least = fmax(horizon / USUAL_TIMES, has_whole_times(data));
    double exponent = floor(log10(least)), digit = least / pow(10, exponent);
    digit = digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10;
    /* Dividing by a power of ten gives the double nearest to the decimal. */
    double up = digit * pow(10, fmax(exponent, 0)), down = pow(10, fmax(-exponent, 0));
    for (*count = 0; *count < USUAL_TIMES && (double)*count * up / down < horizon; ++*count)
        times[*count] = (double)(*count + 1) * up / down;
    return BCAT_OK;
}

bcat_status bcat_predictive_times(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    size_t count;
    double times[USUAL_TIMES];
    BCAT_TRY(usual_times(data, &count, times, err));
    bcat__result *result = bcat__result_new("time");
    bcat__result_numbers(result, count, times);
    return bcat__result_finish(result, out, err);
}

typedef enum quantity { SURVIVAL, HAZARD, INCIDENCE } quantity;

static double value_of(const bcat__sample_point *measure, quantity which)
{
    if (which == HAZARD)
        return measure->exposure > 0 ? measure->events / measure->exposure : NAN;
    return which == SURVIVAL ? measure->survival : measure->incidence;
}

static void add_band(bcat__result *result, const bcat__replicates *replicates, quantity which,
                     size_t cause)
{
    static const char *const names[] = {"survival", "hazard", "incidence"};
    const bcat_dataset *data = replicates->data;
    for (size_t i = 0; i < replicates->count; i++) {
        double values[BCAT_REPLICATES], interval[BCAT_INTERVAL_CELLS];
        size_t defined = 0;
        for (size_t sample = 0; sample < BCAT_REPLICATES; sample++) {
            values[defined] = value_of(bcat__measures_of(replicates, sample, cause) + i, which);
            defined += isnan(values[defined]) ? 0 : 1;
        }
        double observed = value_of(bcat__measures_of(replicates, BCAT_OBSERVED, cause) + i, which);
        bcat__result_text(result, data->schema->grouping.names[replicates->cohort->group]);
        bcat__result_text(result, names[which]);
        bcat__result_text(result, which == SURVIVAL ? nullptr : data->schema->cause_names[cause]);
        bcat__result_number(result, i ? replicates->times[i - 1] : 0);
        bcat__result_number(result, replicates->times[i]);
        bcat__result_number(result, observed);
        bcat__interval(bcat__max(defined, 1), values, interval);
        bcat__result_numbers(result, BCAT_INTERVAL_CELLS, interval);
        const char *note =
            defined < BCAT_REPLICATES ? "nobody is at risk in some samples" : nullptr;
        bcat__result_text(result, isnan(observed) ? "nobody is at risk in the data" : note);
    }
}

static void add_examples(bcat__result *result, const bcat__replicates *replicates)
{
    const bcat_dataset *data = replicates->data;
    for (size_t example = 0; example < EXAMPLES; example++) {
        const bcat__sample_point *measures =
            bcat__measures_of(replicates, example * BCAT_REPLICATES / EXAMPLES, 0);
        for (size_t i = 0; i < replicates->count; i++) {
            bcat__result_text(result, data->schema->grouping.names[replicates->cohort->group]);
            bcat__result_numbers(
                result, 3,
                (double[]){(double)example + 1, replicates->times[i], measures[i].survival});
        }
    }
}

/* `plan` holds what the groups share. `examples` may be NULL. */
static bcat_status add_groups(bcat__replicates plan, const bcat_control *control,
                              bcat__arena *arena, bcat__result *bands, bcat__result *examples,
                              bcat_error *err)
{
    const bcat_dataset *data = plan.data;
    /* A small sample is drawn afresh each time, from the usual cohort. */
    bcat__subjects cohorts;
    BCAT_TRY(bcat__choose_subjects(&cohorts, data, plan.size > BCAT_USUAL_SUBJECTS ? plan.size : 0,
                                   plan.seed, arena, err));
    bcat_status status = BCAT_OK;
    for (size_t i = 0; status == BCAT_OK && i < cohorts.count; i++) {
        const bcat__group_subjects *cohort = &cohorts.groups[i];
        bcat__replicates group = plan;
        group.cohort = cohort;
        group.observed = &cohort->table;
        group.size = plan.size ? bcat__group_part(cohort, plan.size) : cohort->subjects.rows;
        bcat__arena scratch = {};
        status = bcat__replicates_run(&group, control, &scratch, err);
        if (status == BCAT_OK) {
            add_band(bands, &group, SURVIVAL, 0);
            for (size_t cause = 0; cause < data->schema->causes; cause++)
                add_band(bands, &group, HAZARD, cause);
            for (size_t cause = 0; data->schema->causes > 1 && cause < data->schema->causes;
                 cause++)
                add_band(bands, &group, INCIDENCE, cause);
            if (examples)
                add_examples(examples, &group);
        }
        bcat__arena_release(&scratch);
    }
    return status;
}

static bcat_status check(bcat__replicates plan, const bcat__posterior *fitted,
                         const bcat_control *control, bcat_table **out, bcat_table **examples,
                         bcat_error *err)
{
    if (plan.count > MAX_TIMES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "count is %zu; the most is %d", plan.count,
                          MAX_TIMES);
    BCAT_TRY(bcat__check_times(plan.count, plan.times, err));
    double times[USUAL_TIMES];
    if (plan.count == 0) {
        BCAT_TRY(usual_times(plan.data, &plan.count, times, err));
        plan.times = times;
    }
    bcat_dataset *data;
    BCAT_TRY(
        bcat__data_as_modelled(plan.posterior->spec, fitted, plan.data, plan.seed, &data, err));
    plan.data = data;
    bcat__arena arena = {};
    bcat__result *bands =
        bcat__result_new("$group,$quantity,$cause,from,time,observed,mean,sd,q5,q50,q95,$note");
    bcat__result *curves = examples ? bcat__result_new("$group,sample,time,survival") : nullptr;
    bcat_status status = add_groups(plan, control, &arena, bands, curves, err);
    bcat__arena_release(&arena);
    bcat_dataset_free(data);
    return bcat__results_end(status, bands, out, curves, examples, err);
}

bcat_status bcat_predictive_posterior(const bcat_fit *fit, size_t size, size_t count,
                                      const double *times, uint64_t seed,
                                      const bcat_control *control, bcat_table **out,
                                      bcat_table **examples, bcat_error *err)
{
    if (examples)
        *examples = nullptr;
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "a predictive check", err));
    bcat__replicates plan = {.posterior = &fit->posterior,
                             .data = fit->model->data,
                             .size = size,
                             .count = count,
                             .times = times,
                             .seed = seed};
    return check(plan, &fit->posterior, control, out, examples, err);
}

bcat_status bcat_predictive_prior(const bcat_model *model, size_t size, size_t count,
                                  const double *times, uint64_t seed, const bcat_control *control,
                                  bcat_table **out, bcat_table **examples, bcat_error *err)
{
    if (examples)
        *examples = nullptr;
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    bcat__arena arena = {};
    bcat__posterior prior;
    bcat__replicates plan = {.posterior = &prior,
                             .data = model->data,
                             .size = size,
                             .count = count,
                             .times = times,
                             .seed = seed};
    bcat_status status =
        bcat__posterior_from_prior(&prior, model->spec, BCAT_REPLICATES, seed, &arena, err);
    if (status == BCAT_OK)
        status = check(plan, nullptr, control, out, examples, err);
    bcat__arena_release(&arena);
    return status;
}
