/* What a scorer takes, and why it cannot take a row. */
#include "core/error.h"
#include "core/text.h"
#include "scorer/scorer.h"

enum { IS_MISSING, IS_OTHER };

static const bcat__input *input_of(const bcat_scorer *scorer, size_t input)
{
    return input < bcat_scorer_inputs(scorer) ? &scorer->fit->spec->schema->inputs[input] : nullptr;
}

size_t bcat_scorer_inputs(const bcat_scorer *scorer)
{
    return scorer ? scorer->fit->spec->schema->input_count : 0;
}

const char *bcat_scorer_input(const bcat_scorer *scorer, size_t input)
{
    return input_of(scorer, input) ? input_of(scorer, input)->column : nullptr;
}

size_t bcat_scorer_levels(const bcat_scorer *scorer, size_t input)
{
    return input_of(scorer, input) ? input_of(scorer, input)->levels : 0;
}

const char *bcat_scorer_level(const bcat_scorer *scorer, size_t input, size_t level)
{
    return level < bcat_scorer_levels(scorer, input) ? input_of(scorer, input)->names[level]
                                                     : nullptr;
}

bcat_status bcat_scorer_find_levels(const bcat_scorer *scorer, size_t input, size_t count,
                                    const char *const *labels, double *indices, bcat_error *err)
{
    BCAT_REQUIRE(scorer);
    BCAT_REQUIRE(labels);
    BCAT_REQUIRE(indices);
    if (bcat_scorer_levels(scorer, input) == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "input %zu is not a category", input);
    bcat__arena arena = {};
    bcat_table *table;
    double *index_of;
    BCAT_TRY(bcat_table_new(count, &table, err));
    bcat_status status = bcat_table_add_text(table, "labels", labels, err);
    if (status == BCAT_OK)
        status = bcat__index_levels(input_of(scorer, input), table, &arena, &index_of, err);
    for (size_t row = 0; status == BCAT_OK && row < count; row++)
        indices[row] =
            index_of[bcat__min(bcat__table_codes(table, 0)[row], bcat_table_levels(table, 0))];
    bcat__arena_release(&arena);
    bcat_table_free(table);
    return status;
}

void bcat__describe_faults(bcat_scorer *scorer)
{
    scorer->faults = bcat__take(&scorer->arena, bcat_scorer_inputs(scorer), sizeof *scorer->faults);
    for (size_t i = 0; scorer->faults && i < bcat_scorer_inputs(scorer); i++) {
        const bcat__input *input = input_of(scorer, i);
        scorer->faults[i][IS_MISSING] = bcat__fault_in(input, "missing", &scorer->arena);
        scorer->faults[i][IS_OTHER] = bcat__fault_in(
            input, input->levels ? "not a level that the model has seen" : "infinite",
            &scorer->arena);
    }
}

const char *bcat_scorer_reason(const bcat_scorer *scorer, const double *const *inputs,
                               const double *waited, size_t row)
{
    for (size_t i = 0; inputs && i < bcat_scorer_inputs(scorer); i++) {
        const bcat__input *input = input_of(scorer, i);
        double value = inputs[i] ? inputs[i][row] : NAN;
        double end = (double)(input->levels + (input->kind == BCAT_INPUT_POOLED));
        if (input->levels ? !(value >= 0 && value < end && value == (uint32_t)value)
                          : !isfinite(value))
            return scorer->faults[i][isnan(value) ? IS_MISSING : IS_OTHER];
    }
    return waited ? bcat__fault_in_waited(waited[row]) : nullptr;
}
