#include "analysis/over_time.h"

#include "analysis/analysis.h"
#include "analysis/cells.h"
#include "core/error.h"

#include <bayescat/effects.h>

enum { MOST_ROWS_DRAWN = 2000, MOST_TICKS = 7, PROBABILITY_POINTS = 40 };
/* The second fit is only looked at. */
enum { REFIT_ROWS = 10000, REFIT_LENGTH = 250, MOST_CHANGING = 4 };

bcat_status bcat__km_curves(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    size_t count = a->data->rows > MOST_ROWS_DRAWN ? bcat_table_rows(a->times) : 0;
    bool competing = bcat__curve_quantity(a) == BCAT_QUANTITY_INCIDENCE;
    if (!a->times)
        return BCAT_OK;
    return (competing ? bcat_km_incidence
                      : bcat_km_survival)(a->km, count, bcat_table_numbers(a->times, 0), out, err);
}

/* At times that are round in the account's unit. */
bcat_status bcat__numbers_at_risk(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    double last =
        bcat__cell_number(a->times, "time", bcat_table_rows(a->times) - 1) * a->unit.per_time;
    if (!(last > 0) || a->data->upper)
        return BCAT_OK;
    double power = pow(10, floor(log10(last / MOST_TICKS))), ticks[MOST_TICKS];
    double step = power * (last < 2 * power * MOST_TICKS   ? 2
                           : last < 5 * power * MOST_TICKS ? 5
                                                           : 10);
    size_t count = 0;
    for (; count < MOST_TICKS && (double)count * step <= last; count++)
        ticks[count] = (double)count * step / a->unit.per_time;
    return bcat_km_survival(a->km, count, ticks, out, err);
}

static bcat_status trace(bcat_analysis *a, bcat_quantity quantity, bool adjusted, bcat_table **out,
                         bcat_error *err)
{
    const double *times = bcat_table_numbers(a->times, 0);
    if (!times)
        return BCAT_OK;
    /* A hazard belongs to the step that ends at its time, and no step ends at 0. */
    size_t skipped = quantity == BCAT_QUANTITY_HAZARD && times[0] == 0;
    bcat__asking asking = {.adjusted = adjusted,
                           .thinned = true,
                           .count = bcat_table_rows(a->times) - skipped,
                           .quantity = quantity,
                           .at = times + skipped};
    return asking.count ? bcat__analysis_ask(a, asking, out, err) : BCAT_OK;
}

bcat_status bcat__model_curves(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    return trace(a, bcat__curve_quantity(a), false, out, err);
}

bcat_status bcat__adjusted_curves(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    return bcat__can_adjust(a) ? trace(a, bcat__curve_quantity(a), true, out, err) : BCAT_OK;
}

bcat_status bcat__hazard_curves(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    return trace(a, BCAT_QUANTITY_HAZARD, false, out, err);
}

bcat_status bcat__probability_curves(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    double first = INFINITY, last = bcat__last_time(a->data), times[PROBABILITY_POINTS];
    for (size_t row = 0; row < a->data->rows; row++)
        if (a->data->outcome[row] == BCAT_EVENT && bcat__end_of(a->data, row) > 0)
            first = fmin(first, bcat__end_of(a->data, row));
    if (!a->times || !bcat__is_parametric(a) || bcat__curve_quantity(a) != BCAT_QUANTITY_SURVIVAL ||
        !(first < last))
        return BCAT_OK;
    for (size_t i = 0; i < PROBABILITY_POINTS; i++)
        times[i] = first * pow(last / first, (double)i / (PROBABILITY_POINTS - 1));
    bcat__asking asking = {.thinned = true,
                           .count = PROBABILITY_POINTS,
                           .quantity = BCAT_QUANTITY_SURVIVAL,
                           .at = times};
    return bcat__analysis_ask(a, asking, out, err);
}

static bcat_status refit(const bcat_analysis *a, const bcat_model_options *options,
                         bcat_table **out, bcat_error *err)
{
    bcat_dataset *sample;
    bcat_model *model = nullptr;
    bcat_fit *fit = nullptr;
    BCAT_TRY(bcat__dataset_thin(a->data, REFIT_ROWS, &sample, err));
    bcat_status status = bcat_model_new(sample, BCAT_CODING_AUTO, options, &model, err);
    if (status == BCAT_OK) {
        model->rough = true;
        status = bcat_fit_sample(model, a->seed, &a->control, &fit, err);
    }
    if (status == BCAT_OK)
        status = bcat_fit_effects(fit, out, err);
    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_dataset_free(sample);
    return status;
}

bcat_status bcat__effects_over_time(bcat_analysis *a, bcat_table **out, bcat_error *err)
{
    const bcat_table *verdict;
    bcat_model_options *options;
    BCAT_TRY(bcat__analysis_extra(a, BCAT_VERDICT, &verdict, err));
    BCAT_TRY(bcat_model_options_new(&options, err));
    bcat_status status = bcat_model_options_set_length(options, REFIT_LENGTH, err);
    size_t changing = 0;
    for (size_t row = 0;
         row < bcat_table_rows(verdict) && changing < MOST_CHANGING && status == BCAT_OK; row++) {
        const char *column = bcat__cell_text(verdict, "input", row);
        size_t input;
        if (!column || bcat__cell_number(verdict, "misfit", row) == 0 ||
            bcat__find_input(a->schema, column, &input, nullptr) != BCAT_OK ||
            a->schema->inputs[input].kind == BCAT_INPUT_SMOOTH)
            continue;
        status = bcat_model_options_add_changing(options, column, err);
        changing++;
    }
    if (status == BCAT_OK && changing > 0)
        status = refit(a, options, out, err);
    bcat_model_options_free(options);
    return status;
}
