#include "analysis/headline.h"

#include "analysis/analysis.h"
#include "analysis/cells.h"
#include "core/error.h"
#include "core/special.h"
#include "estimands/questions.h"
#include "nonparametric/km.h"
#include "table/result.h"

enum { MOST_HORIZONS = 8 };
/* A standard error from fewer subjects is too often near 0. */
enum { FEWEST_SUBJECTS = 5 };

bool bcat__curves_misfit(const bcat_table *verdict)
{
    for (size_t row = 0; row < bcat_table_rows(verdict); row++)
        if (!bcat__cell_text(verdict, "input", row) &&
            bcat__cell_number(verdict, "misfit", row) == 1)
            return true;
    return false;
}

/* Whether the covariates all but determine the group, so that its adjusted effect is far vaguer
 * than its events would make it, and too vague to be of use. */
static bool is_confounded(const bcat_analysis *a, const bcat_table *effects,
                          const bcat_table *groups)
{
    const char *column = a->schema->grouping.column;
    double fewest = INFINITY;
    for (size_t row = 0; row < bcat_table_rows(groups); row++)
        fewest = fmin(fewest, bcat__cell_number(groups, "events", row));
    for (size_t row = 0; row < bcat_table_rows(effects) && !bcat__interacts(a->schema, column);
         row++)
        if (bcat__cell_is(effects, "input", row, column) &&
            isnan(bcat__cell_number(effects, "from", row)) &&
            bcat__cell_is(effects, "cause", row, a->schema->cause_names[0]) &&
            bcat__cell_number(effects, "log_sd", row) > fmax(1, 3 * sqrt(2 / fewest)))
            return true;
    return false;
}

/* A model with a fixed shape must pass its checks to be quoted. A flexible one that adjusts is
 * quoted even if it misfits, since the data's own figures would then be confounded. */
bcat_status bcat__headline_basis(bcat_analysis *a, bcat__basis *out, bcat_error *err)
{
    const bcat_table *verdict, *effects, *groups;
    BCAT_TRY(bcat__analysis_extra(a, BCAT_VERDICT, &verdict, err));
    BCAT_TRY(bcat__analysis_extra(a, BCAT_EFFECTS, &effects, err));
    BCAT_TRY(bcat__analysis_extra(a, BCAT_GROUPS, &groups, err));
    bool adjusts = bcat__can_adjust(a) && !is_confounded(a, effects, groups);
    bool fixed = a->spec->coding != BCAT_CODING_AUTO || bcat__is_parametric(a);
    bool misfits = bcat__curves_misfit(verdict) || a->spec->coding == BCAT_CODING_OBSERVED;
    if (fixed ? misfits || !verdict : misfits && !adjusts)
        *out = BCAT_FROM_DATA;
    else
        *out = adjusts ? BCAT_FROM_ADJUSTED : BCAT_FROM_MODEL;
    return BCAT_OK;
}

/* Ascending: the horizon, and the groups' follow-ups that end before it. Where those are many, each
 * is the first that lies well past the one before. */
static size_t choose_horizons(const bcat_analysis *a, double horizons[MOST_HORIZONS])
{
    size_t count = 0;
    for (double after = 0; count + 1 < MOST_HORIZONS; count++) {
        double next = a->horizon;
        for (size_t group = 0; group < a->schema->grouping.levels; group++)
            if (a->follow_ups[group] > after)
                next = fmin(next, a->follow_ups[group]);
        if (next == a->horizon)
            break;
        horizons[count] = next;
        after = a->schema->grouping.levels < MOST_HORIZONS
                    ? next
                    : next + (a->horizon - next) / (double)(MOST_HORIZONS - count);
    }
    horizons[count] = a->horizon;
    return count + 1;
}

static void add_figure(bcat__result *result, const char *group, const char *versus,
                       const char *cause, bcat_quantity quantity, double at, bcat__estimate e)
{
    bcat__result_text(result, group);
    bcat__result_text(result, versus);
    bcat__result_text(result, bcat__quantity_name(quantity));
    bcat__result_text(result, bcat__is_per_cause(quantity) ? cause : nullptr);
    bcat__result_numbers(result, 6, (double[]){at, e.value, e.sd, e.low, e.value, e.high});
    bcat__result_text(result, "without a model");
}

static bcat__estimate normal_estimate(double value, double sd, double least, double most)
{
    return (bcat__estimate){value, sd,
                            value - BCAT_Z_95 * sd < least ? least : value - BCAT_Z_95 * sd,
                            value + BCAT_Z_95 * sd > most ? most : value + BCAT_Z_95 * sd};
}

/* One quantity for each group, from columns of a table that gives each group as many rows. */
static void add_groups(const bcat_analysis *a, bcat__result *result, bcat_quantity quantity,
                       double at, const bcat_table *table, const char *value, const char *se)
{
    const bcat__km_group *groups = a->km->groups;
    size_t stride = bcat_table_rows(table) / a->km->count, largest = 0;
    for (size_t i = 0; i < a->km->count; i++)
        largest = groups[i].rows > groups[largest].rows ? i : largest;
    for (size_t i = 0; i < a->km->count; i++) {
        bcat__estimate both[2];
        for (size_t side = 0; side < 2; side++) {
            size_t group = side ? largest : i;
            bool has_error = !a->data->upper && groups[group].rows >= FEWEST_SUBJECTS;
            both[side] =
                normal_estimate(bcat__cell_number(table, value, group * stride),
                                has_error ? bcat__cell_number(table, se, group * stride) : NAN, 0,
                                quantity == BCAT_QUANTITY_MEAN ? at : 1);
        }
        const char *event = a->schema->cause_names[0];
        add_figure(result, groups[i].name, nullptr, event, quantity, at, both[0]);
        if (i != largest)
            add_figure(result, groups[i].name, groups[largest].name, event, quantity, at,
                       normal_estimate(both[0].value - both[1].value, hypot(both[0].sd, both[1].sd),
                                       -INFINITY, INFINITY));
    }
}

static bcat_status add_time(const bcat_analysis *a, bcat__result *result, double time, bool medians,
                            bcat_error *err)
{
    bcat_table *curve = nullptr, *summary = nullptr;
    bool recurs = a->spec->recurs;
    bcat_status status =
        (recurs ? bcat_km_survival : bcat_km_incidence)(a->km, 1, &time, &curve, err);
    if (status == BCAT_OK && recurs)
        add_groups(a, result, BCAT_QUANTITY_EVENTS, time, curve, "cumulative_hazard", "");
    else if (status == BCAT_OK)
        status = bcat_km_summary(a->km, time, &summary, err);
    if (summary) {
        add_groups(a, result, BCAT_QUANTITY_INCIDENCE, time, curve, "incidence", "se");
        add_groups(a, result, BCAT_QUANTITY_MEAN, time, summary, "restricted_mean",
                   "restricted_mean_se");
    }
    for (size_t i = 0; medians && i < bcat_table_rows(summary); i++)
        add_figure(result, a->km->groups[i].name, nullptr, nullptr, BCAT_QUANTITY_QUANTILE, 0.5,
                   (bcat__estimate){bcat__cell_number(summary, "median", i), NAN,
                                    bcat__cell_number(summary, "median_lower", i),
                                    bcat__cell_number(summary, "median_upper", i)});
    bcat_table_free(curve);
    bcat_table_free(summary);
    return status;
}

bcat_status bcat__figures_without_model(const bcat_analysis *a, size_t count, const double *times,
                                        bcat_table **out, bcat_error *err)
{
    bcat__result *result = bcat__result_new(BCAT_ANSWER_COLUMNS);
    bcat_status status = BCAT_OK;
    for (size_t i = 0; i < count && status == BCAT_OK; i++)
        status = add_time(a, result, times[i], i == 0, err);
    return bcat__result_end(status, result, out, err);
}

bcat_status bcat__headline_figures(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    bcat__basis basis;
    BCAT_TRY(bcat__headline_basis(a, &basis, err));
    double at[2 * MOST_HORIZONS + 1];
    bcat_quantity quantities[2 * MOST_HORIZONS + 1], main = bcat__main_quantity(a);
    size_t horizons = choose_horizons(a, at), count = horizons;
    if (basis == BCAT_FROM_DATA)
        return bcat__figures_without_model(a, horizons, at, out, err);
    for (size_t i = 0; i < horizons; i++)
        quantities[i] = main;
    for (size_t i = 0; main == BCAT_QUANTITY_MEAN && i <= horizons; i++, count++) {
        quantities[count] = i < horizons ? BCAT_QUANTITY_INCIDENCE : BCAT_QUANTITY_QUANTILE;
        at[count] = i < horizons ? at[i] : 0.5;
    }
    bcat__asking asking = {.adjusted = basis == BCAT_FROM_ADJUSTED,
                           .count = count,
                           .quantities = quantities,
                           .at = at};
    return bcat__analysis_ask(a, asking, out, err);
}
