/* Tests of fit. Each scores the data and the replicates alike, so its p-value is a rank. */
#include "checks/as_modelled.h"
#include "checks/proportionality.h"
#include "checks/replicates.h"
#include "core/error.h"
#include "core/special.h"
#include "core/text.h"
#include "fit/fit.h"
#include "table/result.h"

#include <bayescat/predictive.h>

enum { MAX_BINS = 32 };
constexpr double MISFIT_LEVEL = 0.01;
constexpr double DRIFT_LEVEL = 0.04; /* Shared among the inputs. */
/* Scores this close are tied: where a test has nothing to go on, they hold only rounding. */
constexpr double SAME_SCORE = 1e-6;

typedef struct place {
    double gap;
    const char *group, *cause;
    double from, time, observed, expected;
} place;

typedef struct test {
    double scores[BCAT_SAMPLES];
    place worst;
} test;

typedef struct verdict {
    test hazard, survival;
    double *drifts; /* Each input's p-value, or NaN. */
    double drift_level;
} verdict;

/* Ends the bins at quantiles of the events: more events get both more bins and fuller ones. */
static size_t choose_bins(const bcat__life_table *table, double last_time, double ends[MAX_BINS])
{
    double events = 0, passed = 0;
    for (size_t k = 0; k < table->steps; k++)
        events += table->ended[k];
    double bins = fmin(floor(pow(events, 0.4)), MAX_BINS), filled = 0;
    size_t count = 0;
    for (size_t k = 0; k < table->steps && (passed += table->ended[k]) < events; k++) {
        double full = floor(passed * bins / events);
        if (full > filled && table->time[k] > 0)
            ends[count++] = table->time[k];
        filled = full;
    }
    ends[count++] = last_time;
    return count;
}

static void consider(test *of, const bcat__replicates *replicates, size_t bin, place found)
{
    if (of->worst.group && !(found.gap > of->worst.gap))
        return;
    found.group = replicates->data->schema->grouping.names[replicates->cohort->group];
    found.from = bin ? replicates->times[bin - 1] : 0;
    found.time = replicates->times[bin];
    of->worst = found;
}

/* Over the first `samples` samples. */
static double pooled_hazard(const bcat__replicates *replicates, size_t samples, size_t cause,
                            size_t bin)
{
    double events = 0, exposure = 0;
    for (size_t sample = 0; sample < samples; sample++) {
        events += bcat__measures_of(replicates, sample, cause)[bin].events;
        exposure += bcat__measures_of(replicates, sample, cause)[bin].exposure;
    }
    return exposure > 0 ? events / exposure : 0;
}

static double poisson_deviance(double events, double expected)
{
    if (!(expected > 0))
        return 0;
    return 2 * (bcat__times(events, log(events / expected)) - events + expected);
}

/* Scores the hazard's shape, with each sample at its own level. The model fits the level to the
 * data but not to the replicates, so scoring that would make the data look too good. */
static void score_hazard(test *hazard, const bcat__replicates *replicates, size_t cause)
{
    double shape[MAX_BINS];
    for (size_t bin = 0; bin < replicates->count; bin++)
        shape[bin] = pooled_hazard(replicates, BCAT_SAMPLES, cause, bin);
    for (size_t sample = 0; sample < BCAT_SAMPLES; sample++) {
        const bcat__sample_point *bins = bcat__measures_of(replicates, sample, cause);
        double events = 0, expected = 0;
        for (size_t bin = 0; bin < replicates->count; bin++) {
            events += bins[bin].events;
            expected += shape[bin] * bins[bin].exposure;
        }
        for (size_t bin = 0; bin < replicates->count; bin++) {
            double deviance = poisson_deviance(bins[bin].events,
                                               shape[bin] * bins[bin].exposure * events / expected);
            hazard->scores[sample] += deviance;
            if (sample == BCAT_OBSERVED)
                consider(
                    hazard, replicates, bin,
                    (place){.gap = deviance,
                            .cause = replicates->data->schema->cause_names[cause],
                            .observed = bins[bin].events / bins[bin].exposure,
                            .expected = pooled_hazard(replicates, BCAT_REPLICATES, cause, bin)});
        }
    }
}

/* Scores the squared distance from the samples' mean, in their sds. */
static void score_survival(test *survival, const bcat__replicates *replicates, size_t bin)
{
    double shares[BCAT_SAMPLES], total = 0, variance = 0;
    for (size_t sample = 0; sample < BCAT_SAMPLES; sample++)
        total += shares[sample] = bcat__measures_of(replicates, sample, 0)[bin].survival;
    double mean = total / BCAT_SAMPLES;
    for (size_t sample = 0; sample < BCAT_SAMPLES; sample++)
        variance += (shares[sample] - mean) * (shares[sample] - mean) / BCAT_SAMPLES;
    for (size_t sample = 0; variance > 0 && sample < BCAT_SAMPLES; sample++)
        survival->scores[sample] += (shares[sample] - mean) * (shares[sample] - mean) / variance;

    double observed = shares[BCAT_OBSERVED], expected = (total - observed) / BCAT_REPLICATES;
    double gap = fabs(observed - expected) * sqrt(replicates->cohort->share);
    consider(survival, replicates, bin,
             (place){.gap = gap, .observed = observed, .expected = expected});
}

static bcat_status score_group(verdict *tests, bcat__replicates group, const bcat_control *control,
                               bcat__arena *arena, bcat_error *err)
{
    const bcat__spells *subjects = &group.cohort->subjects;
    bcat__life_table observed;
    double ends[MAX_BINS];
    BCAT_TRY(bcat__life_table_init(&observed, subjects, arena, err));
    group.observed = &observed;
    group.size = subjects->rows;
    group.count = choose_bins(&observed, group.cohort->last_time, ends);
    group.times = ends;
    BCAT_TRY(bcat__replicates_run(&group, control, arena, err));
    for (size_t cause = 0; cause < subjects->causes; cause++)
        score_hazard(&tests->hazard, &group, cause);
    for (size_t bin = 0; bin < group.count; bin++)
        score_survival(&tests->survival, &group, bin);
    return BCAT_OK;
}

static double p_value(const test *of)
{
    double as_bad = 0;
    for (size_t sample = 0; sample < BCAT_SAMPLES; sample++)
        as_bad += of->scores[sample] >= of->scores[BCAT_OBSERVED] - SAME_SCORE;
    return as_bad / BCAT_SAMPLES;
}

static bool is_tested(const test *of)
{
    double largest = 0;
    for (size_t sample = 0; sample < BCAT_SAMPLES; sample++)
        largest = fmax(largest, of->scores[sample]);
    return largest > SAME_SCORE;
}

static const char *describe(const test *of, const bcat_model *model, bcat__arena *arena)
{
    const place *worst = &of->worst;
    const char *what = worst->cause ? "hazard" : "survival curve";
    double p = p_value(of);
    if (!is_tested(of))
        return bcat__arena_format(
            arena, "The %s was not tested: the events are too few, or too heavily tied.", what);
    if (p > MISFIT_LEVEL)
        return bcat__arena_format(
            arena, "The %s%s shows no misfit (p = %.2g).", what,
            model->spec->schema->regression ? ", averaged over the covariates," : "", p);

    char when[64], group[128] = "", finding[256];
    if (model->data->schema->grouping.levels > 1)
        bcat__format(group, sizeof group, " in group \"%.100s\"", worst->group);
    if (worst->cause && worst->time != worst->from + model->spec->clock.step)
        bcat__format(when, sizeof when, "between times %g and %g", worst->from, worst->time);
    else
        bcat__format(when, sizeof when, "at time %g", worst->time);
    if (worst->cause)
        bcat__format(finding, sizeof finding,
                     "the rate of \"%.100s\" is %.3g, where it expects %.3g", worst->cause,
                     worst->observed, worst->expected);
    else
        bcat__format(finding, sizeof finding, "%.1f%% are still waiting, where it expects %.1f%%",
                     100 * worst->observed, 100 * worst->expected);
    return bcat__arena_format(arena, "The model misfits the %s (p = %.3f), most of all %s%s: %s.",
                              what, p, when, group, finding);
}

static const char *describe_drift(const verdict *tests, const bcat__spec *spec, size_t index,
                                  bcat__arena *arena)
{
    const bcat__input *input = &spec->schema->inputs[index];
    double p = tests->drifts[index];
    if (p > tests->drift_level)
        return bcat__arena_format(arena,
                                  "The effect of %s shows no clear change over time (p = %.2g).",
                                  input->column, p);
    bool has_pieces = spec->family.baseline->order && !spec->family.baseline->one_piece;
    return bcat__arena_format(
        arena,
        "The effect of %s changes over time (p = %.1g), so its ratio is only an "
        "average; allow for that with %s %s.",
        input->column, p,
        has_pieces      ? "--changing"
        : input->levels ? "--strata"
                        : "--baseline pieces --changing",
        input->column);
}

static bcat_status report(const verdict *tests, const bcat_model *model, bcat__arena *arena,
                          bcat_table **details, bcat_error *err)
{
    const bcat__schema *schema = model->spec->schema;
    bcat__result *result = bcat__result_new(
        "$quantity,p_value,$group,$cause,from,time,observed,expected,$message,$input,misfit");
    for (size_t i = 0; i < 2; i++) {
        const test *of = i ? &tests->survival : &tests->hazard;
        const place *worst = &of->worst;
        bcat__result_text(result, worst->cause ? "hazard" : "survival");
        bcat__result_number(result, p_value(of));
        bcat__result_text(result, worst->group);
        bcat__result_text(result, worst->cause);
        bcat__result_numbers(
            result, 4, (double[]){worst->from, worst->time, worst->observed, worst->expected});
        bcat__result_text(result, describe(of, model, arena));
        bcat__result_text(result, nullptr);
        bcat__result_number(result, p_value(of) <= MISFIT_LEVEL);
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        if (isnan(tests->drifts[i]))
            continue;
        bcat__result_text(result, "proportionality");
        bcat__result_number(result, tests->drifts[i]);
        bcat__result_text(result, nullptr);
        bcat__result_text(result, schema->cause_names[0]);
        bcat__result_numbers(result, 4, (double[]){NAN, NAN, NAN, NAN});
        bcat__result_text(result, describe_drift(tests, model->spec, i, arena));
        bcat__result_text(result, schema->inputs[i].column);
        bcat__result_number(result, tests->drifts[i] <= tests->drift_level);
    }
    return bcat__result_end(arena->failed ? bcat__out_of_memory(err) : BCAT_OK, result, details,
                            err);
}

static bcat_status judge(const bcat_fit *fit, const bcat_dataset *data, uint64_t seed,
                         const bcat_control *control, bcat__arena *arena, verdict *tests,
                         bcat_error *err)
{
    bcat__subjects cohorts;
    BCAT_TRY(bcat__choose_subjects(&cohorts, data, 0, seed, arena, err));
    for (size_t i = 0; i < cohorts.count; i++) {
        bcat__replicates group = {
            .posterior = &fit->posterior, .data = data, .cohort = &cohorts.groups[i], .seed = seed};
        bcat__arena scratch = {};
        bcat_status status = score_group(tests, group, control, &scratch, err);
        bcat__arena_release(&scratch);
        BCAT_TRY(status);
    }
    BCAT_TRY(bcat__test_proportionality(&fit->posterior, data, arena, &tests->drifts, err));
    double tested = 0;
    for (size_t i = 0; i < data->schema->input_count; i++)
        tested += !isnan(tests->drifts[i]);
    tests->drift_level = DRIFT_LEVEL / fmax(tested, 1);
    return BCAT_OK;
}

bcat_status bcat_predictive_verdict(const bcat_fit *fit, uint64_t seed, const bcat_control *control,
                                    bool *fits, bcat_table **details, bcat_error *err)
{
    if (details)
        *details = nullptr;
    BCAT_REQUIRE(fits);
    *fits = false;
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "a verdict", err));
    bcat_dataset *data;
    BCAT_TRY(
        bcat__data_as_modelled(fit->spec, &fit->posterior, fit->model->data, seed, &data, err));
    verdict tests = {};
    bcat__arena arena = {};
    bcat_status status = judge(fit, data, seed, control, &arena, &tests, err);
    if (status == BCAT_OK && details)
        status = report(&tests, fit->model, &arena, details, err);
    *fits =
        status == BCAT_OK && fmin(p_value(&tests.hazard), p_value(&tests.survival)) > MISFIT_LEVEL;
    for (size_t i = 0; *fits && i < data->schema->input_count; i++)
        *fits = !(tests.drifts[i] <= tests.drift_level);
    bcat__arena_release(&arena);
    bcat_dataset_free(data);
    return status;
}
