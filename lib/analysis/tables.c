/* Which tables an analysis has, and how each is made. A maker leaves `out` NULL where its table
 * does not apply. */
#include "analysis/analysis.h"
#include "analysis/cells.h"
#include "analysis/headline.h"
#include "analysis/over_time.h"
#include "core/error.h"
#include "estimands/questions.h"
#include "nonparametric/km.h"
#include "table/result.h"
#include "validation/cross_validate.h"

#include <bayescat/effects.h>
#include <bayescat/predictive.h>
#include <bayescat/validation.h>

enum { MOST_KM_TIMES = 20000 };

#define MAKER(name) static bcat_status name(bcat_analysis *a, bcat_table **out, bcat_error *err)

MAKER(groups)
{
    return bcat_dataset_summary(a->data, out, err);
}

MAKER(omitted)
{
    return bcat_dataset_omitted(a->data, out, err);
}

MAKER(km)
{
    return bcat__km_outline(a->km, false, MOST_KM_TIMES, out, err);
}

MAKER(km_summary)
{
    return a->spec->recurs ? BCAT_OK : bcat_km_summary(a->km, a->horizon, out, err);
}

MAKER(km_incidence)
{
    return a->schema->causes > 1 ? bcat__km_outline(a->km, true, MOST_KM_TIMES, out, err) : BCAT_OK;
}

MAKER(log_rank)
{
    bcat_status status = bcat_km_log_rank(a->km, out, err);
    return status == BCAT_ERR_ARGUMENT ? BCAT_OK : status;
}

MAKER(summary)
{
    return bcat_draws_summary(a->fit->draws, out, err);
}

MAKER(sampler)
{
    return bcat_draws_statistic(a->fit->draws, BCAT_STAT_DIVERGENT)
               ? bcat_draws_sampler(a->fit->draws, out, err)
               : BCAT_OK;
}

MAKER(diagnosis)
{
    return bcat_draws_diagnose(a->fit->draws, &a->trusted, out, err);
}

MAKER(unidentified)
{
    return bcat_model_diagnose(a->fit->model, &a->control, out, err);
}

MAKER(approximation)
{
    return a->fit->approximation.attempts > 0 ? bcat_fit_approximation(a->fit, out, err) : BCAT_OK;
}

MAKER(effects)
{
    return a->spec->per_group ? BCAT_OK : bcat_fit_effects(a->fit, out, err);
}

MAKER(smooths)
{
    return a->spec->term_count > a->spec->fixed_terms ? bcat_fit_smooths(a->fit, out, err)
                                                      : BCAT_OK;
}

MAKER(cure)
{
    return a->spec->family.cure ? bcat_fit_cure(a->fit, out, err) : BCAT_OK;
}

MAKER(waits)
{
    return bcat__analysis_ask(a, (bcat__asking){}, out, err);
}

MAKER(contrast)
{
    return bcat__can_adjust(a) ? bcat__analysis_ask(a, (bcat__asking){.adjusted = true}, out, err)
                               : BCAT_OK;
}

MAKER(quantiles)
{
    bcat__asking asking = {
        .count = a->quantile_count, .quantity = BCAT_QUANTITY_QUANTILE, .at = a->quantiles};
    return asking.count && !a->spec->recurs ? bcat__analysis_ask(a, asking, out, err) : BCAT_OK;
}

static bcat_status simulate(const bcat_analysis *a, size_t size, bcat_table **out, bcat_error *err)
{
    return a->times ? bcat_predictive_posterior(a->fit, size, bcat_table_rows(a->times),
                                                bcat_table_numbers(a->times, 0), a->seed,
                                                &a->control, out, nullptr, err)
                    : BCAT_OK;
}

MAKER(predictive)
{
    return simulate(a, 0, out, err);
}

MAKER(predictive_1000)
{
    return simulate(a, 1000, out, err);
}

MAKER(predictive_100)
{
    return simulate(a, 100, out, err);
}

MAKER(prior_curves)
{
    bcat_table *bands = nullptr;
    if (a->times)
        BCAT_TRY(bcat_predictive_prior(a->fit->model, 1000, bcat_table_rows(a->times),
                                       bcat_table_numbers(a->times, 0), a->seed, &a->control,
                                       &bands, out, err));
    bcat_table_free(bands);
    return BCAT_OK;
}

MAKER(verdict)
{
    return a->times
               ? bcat_predictive_verdict(a->fit, a->seed, &a->control, &(bool){false}, out, err)
               : BCAT_OK;
}

MAKER(loo)
{
    return bcat__compare_fits(a, &(size_t){}, out, err);
}

/* Fewer subjects cannot fill the folds. */
static bcat_status unless_too_few(bcat_status status)
{
    return status == BCAT_ERR_DATA ? BCAT_OK : status;
}

MAKER(validation)
{
    if (!a->schema->regression)
        return BCAT_OK;
    return unless_too_few(bcat_fit_cross_validate(a->fit, a->given_horizon, 0, a->seed, &a->control,
                                                  out, &a->tables[BCAT_CALIBRATION], err));
}

/* It comes with the scores. */
MAKER(calibration)
{
    (void)out;
    return bcat__analysis_extra(a, BCAT_VALIDATION, &(const bcat_table *){nullptr}, err);
}

MAKER(validation_in_sample)
{
    if (!a->schema->regression)
        return BCAT_OK;
    return unless_too_few(
        bcat__validate_in_sample(a->fit, a->given_horizon, a->seed, &a->control, out, err));
}

static bcat_status compare_predictions(const bcat_analysis *a, bcat_quantity quantity,
                                       bcat_table **out, bcat_error *err)
{
    bcat_apc *apc;
    if (!a->schema->regression)
        return BCAT_OK;
    BCAT_TRY(bcat_fit_apc(a->fit, quantity, a->horizon, &apc, err));
    bcat_status status = bcat_apc_set_control(apc, &a->control, err);
    if (status == BCAT_OK)
        status = bcat_apc_set_seed(apc, a->seed, err);
    if (status == BCAT_OK)
        status = bcat_apc_run(apc, out, err);
    bcat_apc_free(apc);
    return status;
}

MAKER(apc)
{
    return compare_predictions(a, a->spec->recurs ? BCAT_QUANTITY_EVENTS : BCAT_QUANTITY_MEAN, out,
                               err);
}

MAKER(apc_incidence)
{
    return a->spec->recurs ? BCAT_OK : compare_predictions(a, BCAT_QUANTITY_INCIDENCE, out, err);
}

MAKER(question)
{
    static const char *const bases[] = {"model", "adjusted", "no model"};
    bcat__basis basis;
    BCAT_TRY(bcat__headline_basis(a, &basis, err));
    bcat__result *result =
        bcat__result_new("$model,$event,$group,$curve,$headline,$unit,per_time,horizon");
    const char *texts[] = {bcat__model_label(a->spec),
                           a->schema->cause_names[0],
                           a->schema->grouping.column,
                           bcat__quantity_name(bcat__curve_quantity(a)),
                           bases[basis],
                           a->unit.name};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        bcat__result_text(result, texts[i]);
    bcat__result_numbers(result, 2, (double[]){a->unit.per_time, a->horizon});
    return bcat__result_finish(result, out, err);
}

static const struct {
    const char *name;
    bcat_status (*make)(bcat_analysis *a, bcat_table **out, bcat_error *err);
} TABLES[BCAT_OUTPUT_TABLES] = {
    [BCAT_GROUPS] = {"groups", groups},
    [BCAT_OMITTED] = {"omitted", omitted},
    [BCAT_KM] = {"km", km},
    [BCAT_KM_SUMMARY] = {"km_summary", km_summary},
    [BCAT_KM_INCIDENCE] = {"km_incidence", km_incidence},
    [BCAT_KM_CURVES] = {"km_curves", bcat__km_curves},
    [BCAT_AT_RISK] = {"at_risk", bcat__numbers_at_risk},
    [BCAT_LOG_RANK] = {"log_rank", log_rank},
    [BCAT_SUMMARY] = {"summary", summary},
    [BCAT_SAMPLER] = {"sampler", sampler},
    [BCAT_DIAGNOSIS] = {"diagnosis", diagnosis},
    [BCAT_UNIDENTIFIED] = {"unidentified", unidentified},
    [BCAT_APPROXIMATION] = {"approximation", approximation},
    [BCAT_EFFECTS] = {"effects", effects},
    [BCAT_SMOOTHS] = {"smooths", smooths},
    [BCAT_CURE] = {"cure", cure},
    [BCAT_WAITS] = {"waits", waits},
    [BCAT_CONTRAST] = {"contrast", contrast},
    [BCAT_QUANTILES] = {"quantiles", quantiles},
    [BCAT_CURVES] = {"curves", bcat__model_curves},
    [BCAT_CONTRAST_CURVES] = {"contrast_curves", bcat__adjusted_curves},
    [BCAT_HAZARD] = {"hazard", bcat__hazard_curves},
    [BCAT_PROBABILITY] = {"probability", bcat__probability_curves},
    [BCAT_PREDICTIVE] = {"predictive", predictive},
    [BCAT_PREDICTIVE_1000] = {"predictive_1000", predictive_1000},
    [BCAT_PREDICTIVE_100] = {"predictive_100", predictive_100},
    [BCAT_PRIOR_CURVES] = {"prior_curves", prior_curves},
    [BCAT_VERDICT] = {"verdict", verdict},
    [BCAT_EFFECTS_OVER_TIME] = {"effects_over_time", bcat__effects_over_time},
    [BCAT_LOO] = {"loo", loo},
    [BCAT_VALIDATION] = {"validation", validation},
    [BCAT_CALIBRATION] = {"calibration", calibration},
    [BCAT_VALIDATION_IN_SAMPLE] = {"validation_in_sample", validation_in_sample},
    [BCAT_APC] = {"apc", apc},
    [BCAT_APC_INCIDENCE] = {"apc_incidence", apc_incidence},
    [BCAT_HEADLINE] = {"headline", bcat__headline_figures},
    [BCAT_QUESTION] = {"question", question},
};

/* Whether a failure says nothing about the table, so that asking again may work. */
static bool is_passing(bcat_status status)
{
    return status == BCAT_ERR_MEMORY || status == BCAT_ERR_CANCELLED || status == BCAT_ERR_CALLBACK;
}

static bcat_status make_once(bcat_analysis *a, bcat__output_table which, const bcat_table **out,
                             bcat_error *err)
{
    bcat_error *failure = &a->failures[which];
    *out = nullptr;
    BCAT_TRY(bcat__analysis_start(a, err));
    if (!a->made[which]) {
        failure->status = TABLES[which].make(a, &a->tables[which], failure);
        a->made[which] = !is_passing(failure->status);
    }
    *out = a->tables[which];
    if (err && failure->status != BCAT_OK)
        *err = *failure;
    return failure->status;
}

bcat_status bcat__analysis_extra(bcat_analysis *a, bcat__output_table which, const bcat_table **out,
                                 bcat_error *err)
{
    bcat_status status = make_once(a, which, out, err);
    return a->made[which] ? BCAT_OK : status;
}

const char *bcat_analysis_table_name(size_t index)
{
    return index < BCAT_OUTPUT_TABLES ? TABLES[index].name : nullptr;
}

bcat_status bcat_analysis_table(bcat_analysis *analysis, const char *name, const bcat_table **out,
                                bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(analysis);
    BCAT_REQUIRE(name);
    for (bcat__output_table i = 0; i < BCAT_OUTPUT_TABLES; i++)
        if (strcmp(name, TABLES[i].name) == 0)
            return make_once(analysis, i, out, err);
    return bcat__fail(err, BCAT_ERR_ARGUMENT, "an analysis has no table \"%.60s\"", name);
}
