/* An analysis's settings, and its choice among fits. */
#include "analysis/analysis.h"

#include "analysis/cells.h"
#include "core/error.h"
#include "core/text.h"
#include "estimands/answers.h"

#include <bayescat/loo.h>
#include <bayescat/predictive.h>

/* With more groups, curves and checks for each would take long and go unread. */
enum { MOST_GROUPS_DRAWN = 100 };
/* A curve has many points and is only looked at. */
enum { CURVE_DRAWS = 800 };

bcat_status bcat_analysis_new(const bcat_fit *fit, uint64_t seed, const bcat_control *control,
                              bcat_analysis **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "an analysis", err));
    bcat_analysis *a = *out = bcat__alloc(1, sizeof *a);
    if (!a)
        return bcat__out_of_memory(err);
    a->seed = seed;
    a->control = bcat__control(control);
    a->fits[a->fit_count++] = bcat__fit_retain(fit);
    return BCAT_OK;
}

static bcat_status require_unstarted(const bcat_analysis *analysis, bcat_error *err)
{
    BCAT_REQUIRE(analysis);
    if (analysis->fit)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the analysis has already answered, so its settings stay");
    return BCAT_OK;
}

bcat_status bcat_analysis_add_fit(bcat_analysis *analysis, const bcat_fit *fit, bcat_error *err)
{
    BCAT_TRY(require_unstarted(analysis, err));
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "an analysis", err));
    if (analysis->fit_count == BCAT_MOST_FITS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "an analysis compares at most %d fits",
                          BCAT_MOST_FITS);
    analysis->fits[analysis->fit_count++] = bcat__fit_retain(fit);
    return BCAT_OK;
}

bcat_status bcat_analysis_set_horizon(bcat_analysis *analysis, double horizon, bcat_error *err)
{
    BCAT_TRY(require_unstarted(analysis, err));
    if (!(horizon > 0 && isfinite(horizon)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "horizon is %g; it must be positive and finite",
                          horizon);
    analysis->given_horizon = horizon;
    return BCAT_OK;
}

bcat_status bcat_analysis_set_unit(bcat_analysis *analysis, const char *unit, bcat_error *err)
{
    BCAT_TRY(require_unstarted(analysis, err));
    BCAT_REQUIRE(unit);
    const char *name = bcat__arena_format(&analysis->arena, "%s", unit);
    return name ? bcat__named_unit(analysis->fits[0]->spec->schema, name, &analysis->unit, err)
                : bcat__out_of_memory(err);
}

bcat_status bcat_analysis_add_quantile(bcat_analysis *analysis, double share, bcat_error *err)
{
    BCAT_TRY(require_unstarted(analysis, err));
    if (!(share > 0 && share < 1))
        return bcat__fail(
            err, BCAT_ERR_ARGUMENT,
            "a quantile's share is %g; it must lie between 0 and 1, as 0.1 for the B10 life",
            share);
    if (analysis->quantile_count == BCAT_MOST_QUANTILES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "an analysis adds at most %d quantiles",
                          BCAT_MOST_QUANTILES);
    analysis->quantiles[analysis->quantile_count++] = share;
    return BCAT_OK;
}

const char *bcat__model_label(const bcat__spec *spec)
{
    static const char *const codings[] = {"geometric",         "poisson",  "imputation",
                                          "imputation-pinned", "observed", "beta-geometric"};
    return spec->coding == BCAT_CODING_AUTO ? spec->family.baseline->name : codings[spec->coding];
}

/* Fits of one family are told apart by their place among the fits. */
static void label_fits(const bcat_analysis *a, char labels[][32], const char **names)
{
    for (size_t i = 0; i < a->fit_count; i++) {
        names[i] = bcat__model_label(a->fits[i]->spec);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(names[earlier], names[i]) == 0) {
                bcat__format(labels[i], sizeof *labels, "%s %zu", names[i], i + 1);
                names[i] = labels[i];
            }
    }
}

bcat_status bcat__compare_fits(const bcat_analysis *a, size_t *best, bcat_table **out,
                               bcat_error *err)
{
    bcat_loo *scores[BCAT_MOST_FITS] = {};
    const char *names[BCAT_MOST_FITS];
    char labels[BCAT_MOST_FITS][32];
    label_fits(a, labels, names);
    bcat_status status = BCAT_OK;
    double count = (double)a->fit_count;
    for (size_t i = 0; i < a->fit_count && status == BCAT_OK; i++) {
        bcat_control stage = bcat__stage(&a->control, (double)i / count, (double)(i + 1) / count);
        status = bcat_loo_from_fit(a->fits[i], &stage, &scores[i], err);
    }
    if (status == BCAT_OK)
        status = bcat_loo_compare(a->fit_count, names, (const bcat_loo *const *)scores, out, err);
    for (size_t i = 0; i < a->fit_count; i++) {
        if (status == BCAT_OK && bcat__cell_is(*out, "model", 0, names[i]))
            *best = i;
        bcat_loo_free(scores[i]);
    }
    return status;
}

static bcat_status describe_data(bcat_analysis *a, bcat_error *err)
{
    size_t groups = a->schema->grouping.levels;
    a->horizon = a->given_horizon;
    if (a->horizon == 0)
        BCAT_TRY(bcat_dataset_horizon(a->data, &a->horizon, err));
    if (!a->unit.name)
        a->unit = bcat__known_unit(a->schema, a->horizon);
    a->follow_ups = bcat__doubles(&a->arena, groups);
    if (!a->follow_ups)
        return bcat__out_of_memory(err);
    bcat__follow_up(a->data, true, a->follow_ups);
    if (!a->km)
        BCAT_TRY(bcat_km_new(a->data, true, &a->km, err));
    return groups > MOST_GROUPS_DRAWN ? BCAT_OK : bcat_predictive_times(a->data, &a->times, err);
}

bcat_status bcat__analysis_start(bcat_analysis *a, bcat_error *err)
{
    if (a->fit)
        return BCAT_OK;
    size_t best = 0;
    bcat_table *scores = nullptr;
    if (a->fit_count > 1)
        BCAT_TRY(bcat__compare_fits(a, &best, &scores, err));
    a->spec = a->fits[best]->spec;
    a->schema = a->spec->schema;
    a->data = a->fits[best]->model->data;
    bcat_status status = describe_data(a, err);
    if (status != BCAT_OK) {
        bcat_table_free(scores);
        return status;
    }
    a->fit = a->fits[best];
    a->tables[BCAT_LOO] = scores;
    a->made[BCAT_LOO] = scores;
    if (a->quantile_count == 0 && bcat__is_parametric(a))
        a->quantiles[a->quantile_count++] = 0.1;
    return BCAT_OK;
}

bcat_status bcat_analysis_fit(bcat_analysis *analysis, const bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(analysis);
    BCAT_TRY(bcat__analysis_start(analysis, err));
    *out = analysis->fit;
    return BCAT_OK;
}

double bcat__analysis_follow_up(const bcat_analysis *a, const char *group)
{
    for (size_t i = 0; group && i < a->schema->grouping.levels; i++)
        if (strcmp(a->schema->grouping.names[i], group) == 0)
            return a->follow_ups[i];
    return a->spec->follow_up;
}

static bcat_status make_population(bcat_analysis *a, bool adjusted, bcat_error *err)
{
    bcat__arena *arena = &a->population_arenas[adjusted];
    bcat__selection selection = {.contrast = BCAT_NO_INDEX};
    size_t input;
    if (adjusted)
        BCAT_TRY(bcat__find_input(a->schema, a->schema->grouping.column, &input, err));
    bcat_status status =
        adjusted ? bcat__select_contrast(a->fit, input, arena, &selection, err) : BCAT_OK;
    if (status == BCAT_OK)
        status = bcat__population_new(a->fit, &selection, arena, &a->populations[adjusted], err);
    if (status != BCAT_OK) {
        a->populations[adjusted].count = 0;
        bcat__arena_release(arena);
    }
    return status;
}

bcat_status bcat__analysis_ask(bcat_analysis *a, bcat__asking asking, bcat_table **out,
                               bcat_error *err)
{
    bcat_fit *thinned = nullptr;
    bcat_waits *waits = nullptr;
    if (a->populations[asking.adjusted].count == 0)
        BCAT_TRY(make_population(a, asking.adjusted, err));
    if (asking.thinned)
        BCAT_TRY(bcat_fit_thin(a->fit, CURVE_DRAWS, &thinned, err));
    bcat_status status = bcat_waits_new(thinned ? thinned : a->fit, &waits, err);
    if (status == BCAT_OK) {
        bcat__waits_set_population(waits, &a->populations[asking.adjusted]);
        status = bcat_waits_set_control(waits, &a->control, err);
    }
    if (status == BCAT_OK)
        status = asking.count == 0 ? bcat_waits_summary(waits, a->horizon, out, err)
                 : asking.quantities
                     ? bcat_waits_ask(waits, asking.count, asking.quantities, asking.at, out, err)
                     : bcat_waits_run(waits, asking.quantity, asking.count, asking.at, out, err);
    bcat_waits_free(waits);
    bcat_fit_free(thinned);
    return status;
}

void bcat_analysis_free(bcat_analysis *analysis)
{
    if (!analysis)
        return;
    for (size_t i = 0; i < BCAT_OUTPUT_TABLES; i++)
        bcat_table_free(analysis->tables[i]);
    for (size_t i = 0; i < analysis->fit_count; i++)
        bcat_fit_free(analysis->fits[i]);
    for (size_t i = 0; i < 2; i++)
        bcat__arena_release(&analysis->population_arenas[i]);
    bcat_table_free(analysis->times);
    bcat_km_free(analysis->km);
    bcat__arena_release(&analysis->arena);
    free(analysis);
}
