/* Scores a fit on the rows of another table. */
#include "core/error.h"
#include "core/text.h"
#include "fit/fit.h"
#include "table/unicode.h"
#include "validation/risks.h"
#include "validation/scores.h"

#include <bayescat/validation.h>

static bcat_status check_outcomes(const bcat__schema *fitted, const bcat__schema *given,
                                  bcat_error *err)
{
    if ((fitted->causes > 1) != (given->causes > 1))
        return bcat__fail(err, BCAT_ERR_DATA,
                          "other outcomes compete with the event in the %s, but not in the %s; "
                          "give both the same roles",
                          fitted->causes > 1 ? "fit" : "held-out rows",
                          fitted->causes > 1 ? "held-out rows" : "fit");
    /* Under another column's name, the same event may well have another code. */
    if (fitted->event_value && given->event_value &&
        bcat__same_words(fitted->event_column, given->event_column) &&
        !bcat__same_words(fitted->event_value, given->event_value) &&
        (bcat__truth(fitted->event_value) < 0 ||
         bcat__truth(fitted->event_value) != bcat__truth(given->event_value)))
        return bcat__fail(err, BCAT_ERR_DATA,
                          "the event is \"%s\" in the fit, but \"%s\" in the held-out rows",
                          fitted->event_value, given->event_value);
    return BCAT_OK;
}

/* Reads the fit's inputs from the dataset's table, and keeps the rows that have them all. */
static bcat_status take_rows(bcat__held_out *held, const bcat__schema *schema,
                             const bcat_dataset *data, bcat_error *err)
{
    bcat__arena *arena = &held->arena;
    bcat__encoded encoded;
    BCAT_TRY(check_outcomes(schema, data->schema, err));
    BCAT_TRY(bcat__encode(schema, data->source, arena, &encoded, err));
    uint32_t *kept = bcat__take(arena, data->rows, sizeof *kept);
    if (!kept)
        return bcat__out_of_memory(err);
    size_t count = 0, first_fault = 0;
    for (size_t row = data->rows; row-- > 0;)
        first_fault = encoded.faults[data->source_row[row]] ? row : first_fault;
    for (uint32_t row = 0; row < data->rows; row++)
        if (!encoded.faults[data->source_row[row]])
            kept[count++] = row;
    bcat__place place = bcat__dataset_place(data, first_fault);
    const char *fault = encoded.faults[data->source_row[first_fault]];
    if (count == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "no row can be predicted; on %s, %s", place.text,
                          fault);
    if (count < data->rows)
        held->note = bcat__arena_format(arena, "%zu of the rows cannot be predicted: on %s, %s",
                                        data->rows - count, place.text, fault);
    BCAT_TRY(bcat__dataset_take(data, count, kept, &held->data, err));
    held->values = bcat__gather_inputs(schema->input_count, encoded.values, count,
                                       held->data->source_row, arena);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status predict(bcat__held_out *held, const bcat_fit *fit, const bcat_dataset *data,
                           double horizon, const bcat_control *control, bcat_error *err)
{
    if (!data || (fit->model && data == fit->model->data)) {
        BCAT_TRY(bcat__require_rows(fit, "validation without held-out rows", err));
        held->data = bcat__dataset_retain(fit->model->data);
        held->values = held->data->values;
        held->note = "the fit has seen these rows, so this flatters it";
    } else {
        BCAT_TRY(take_rows(held, fit->spec->schema, data, err));
    }
    held->starts[held->parts = 1] = held->data->rows;
    held->inputs = fit->spec->schema->input_count;
    BCAT_TRY(bcat__follow_held_out(held, horizon, err));
    return bcat__predict_part(held, 0, &fit->posterior, control, err);
}

bcat_status bcat_fit_validate(const bcat_fit *fit, const bcat_dataset *data, double horizon,
                              const bcat_control *control, bcat_table **scores,
                              bcat_table **calibration, bcat_error *err)
{
    BCAT_TRY(bcat__begin_validation(horizon, scores, calibration, err));
    BCAT_REQUIRE(fit);
    bcat__held_out held = {};
    bcat_status status = predict(&held, fit, data, horizon, control, err);
    if (status == BCAT_OK)
        status = bcat__score_held_out(&held, scores, calibration, err);
    bcat__held_out_release(&held);
    return status;
}
