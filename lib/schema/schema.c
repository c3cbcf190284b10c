#include "schema/schema.h"

#include "core/error.h"
#include "core/text.h"
#include "table/unicode.h"
#include "table/words.h"

#include <math.h>

bcat__schema *bcat__schema_new(void)
{
    static const char *everyone[] = {"all"};
    bcat__schema *schema = bcat__alloc(1, sizeof *schema);
    if (schema)
        schema->grouping =
            (bcat__input){.kind = BCAT_INPUT_CATEGORY, .levels = 1, .names = everyone};
    return schema;
}

const bcat__schema *bcat__schema_retain(const bcat__schema *schema)
{
    bcat__retain(&schema->references);
    return schema;
}

void bcat__schema_release(const bcat__schema *schema)
{
    bcat__schema *owned = (bcat__schema *)schema;
    if (!owned || !bcat__release(&owned->references))
        return;
    bcat__arena_release(&owned->arena);
    free(owned);
}

bcat_status bcat__find_input(const bcat__schema *schema, const char *column, size_t *input,
                             bcat_error *err)
{
    for (*input = 0; *input < schema->input_count; ++*input)
        if (strcmp(schema->inputs[*input].column, column) == 0)
            return BCAT_OK;
    for (*input = 0; *input < schema->input_count; ++*input)
        if (bcat__same_words(schema->inputs[*input].column, column))
            return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_DATA, "\"%s\" is neither a covariate nor the group", column);
}

bcat_status bcat__categories_of(const bcat_table *table, const char *name, bcat_table **out,
                                bcat_error *err)
{
    size_t column;
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    return bcat__table_categories(table, column, out, err);
}

const double **bcat__gather_inputs(size_t inputs, const double *const *values, size_t count,
                                   const uint32_t *rows, bcat__arena *arena)
{
    const double **gathered = bcat__take(arena, inputs, sizeof *gathered);
    double *cells = bcat__reserve(arena, inputs, count * sizeof *cells);
    if (arena->failed)
        return nullptr;
    for (size_t input = 0; input < inputs; input++, cells += count) {
        for (size_t i = 0; i < count; i++)
            cells[i] = values[input][rows[i]];
        gathered[input] = cells;
    }
    return gathered;
}

bcat_status bcat__distinct_cases(size_t inputs, const double *const *values, size_t rows,
                                 size_t extras, const bcat__key *extra_keys, bcat__arena *arena,
                                 bcat__kinds *kinds, bcat_error *err)
{
    bcat__key *keys = bcat__take(arena, inputs + extras, sizeof *keys);
    if (!keys)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < inputs + extras; i++)
        keys[i] = i < inputs ? (bcat__key){.numbers = values[i]} : extra_keys[i - inputs];
    return bcat__distinct(rows, inputs + extras, keys, arena, kinds, err);
}

const char *bcat__fault_in(const bcat__input *input, const char *what, bcat__arena *arena)
{
    return bcat__arena_format(arena, "\"%s\" is %s", input->column, what);
}

bcat_status bcat__index_levels(const bcat__input *input, const bcat_table *categories,
                               bcat__arena *arena, double **out, bcat_error *err)
{
    size_t levels = bcat_table_levels(categories, 0);
    double *index_of = *out = bcat__doubles(arena, levels + 1);
    uint32_t *name_of = bcat__take(arena, levels, sizeof *name_of);
    if (arena->failed)
        return bcat__out_of_memory(err);
    size_t first = input->keeps_missing, named = input->levels - first - input->lumps;
    BCAT_TRY(bcat__table_match_levels(categories, 0, named, input->names + first, input->lumps,
                                      name_of, err));
    index_of[levels] = input->keeps_missing ? 0 : NAN;
    for (size_t level = 0; level < levels; level++) {
        const char *label = bcat_table_level(categories, 0, level);
        if (name_of[level] != BCAT_MISSING_LEVEL)
            index_of[level] = (double)(first + name_of[level]);
        else if (bcat__spells_missing(label) || (first && strcmp(label, BCAT_MISSING_NAME) == 0))
            index_of[level] = index_of[levels];
        else
            index_of[level] = (double)(input->levels - input->lumps);
    }
    return BCAT_OK;
}

static bcat_status encode_levels(const bcat__input *input, const bcat_table *categories,
                                 bcat__arena *arena, const double **values, const char **faults,
                                 bcat_error *err)
{
    size_t rows = bcat_table_rows(categories), levels = bcat_table_levels(categories, 0);
    double *indices = bcat__doubles(arena, rows), *index_of;
    const char **fault_of = bcat__take(arena, levels + 1, sizeof *fault_of);
    BCAT_TRY(bcat__index_levels(input, categories, arena, &index_of, err));
    for (size_t level = 0; level <= levels; level++) {
        if (isnan(index_of[level]))
            fault_of[level] = bcat__fault_in(input, "missing", arena);
        else if (index_of[level] == (double)input->levels && input->kind != BCAT_INPUT_POOLED)
            fault_of[level] =
                bcat__arena_format(arena, "the model has never seen %s = \"%s\"", input->column,
                                   bcat_table_level(categories, 0, level));
        index_of[level] = fault_of[level] ? 0 : index_of[level];
    }
    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 0; row < rows; row++) {
        size_t level = bcat__min(codes[row], levels);
        indices[row] = index_of[level];
        faults[row] = faults[row] ? faults[row] : fault_of[level];
    }
    *values = indices;
    return BCAT_OK;
}

/* Such a column does not show its type. */
static bool is_blank(const bcat_table *table, size_t column)
{
    const double *cells = bcat_table_numbers(table, column);
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        if (cells ? !isnan(cells[row]) : bcat_table_text(table, column, row) != nullptr)
            return false;
    return true;
}

static bcat_status encode_numbers(const bcat__input *input, const bcat_table *table, size_t column,
                                  bcat__arena *arena, const double **values, const char **faults,
                                  bcat_error *err)
{
    const char *reasons[] = {bcat__fault_in(input, "infinite", arena),
                             bcat__fault_in(input, "missing", arena)};
    size_t rows = bcat_table_rows(table);
    if (is_blank(table, column)) {
        *values = bcat__doubles(arena, rows);
        for (size_t row = 0; row < rows; row++)
            faults[row] = faults[row] ? faults[row] : reasons[1];
        return BCAT_OK;
    }
    BCAT_TRY(bcat__table_require(table, column, input->type, err));
    const double *cells = *values = bcat_table_numbers(table, column);
    double *mended = nullptr;
    for (size_t row = 0; row < rows; row++) {
        if (isfinite(cells[row]))
            continue;
        if (!mended && !(*values = mended = bcat__take_copy(arena, cells, rows, sizeof *cells)))
            return bcat__out_of_memory(err);
        mended[row] = 0;
        faults[row] = faults[row] ? faults[row] : reasons[isnan(cells[row]) != 0];
    }
    return BCAT_OK;
}

bcat_status bcat__encode(const bcat__schema *schema, const bcat_table *table, bcat__arena *arena,
                         bcat__encoded *out, bcat_error *err)
{
    out->values = bcat__take(arena, schema->input_count, sizeof *out->values);
    out->faults = bcat__take(arena, bcat_table_rows(table), sizeof *out->faults);
    for (size_t i = 0; i < schema->input_count && !arena->failed; i++) {
        const bcat__input *input = &schema->inputs[i];
        size_t column;
        BCAT_TRY(bcat_table_find(table, input->column, &column, err));
        if (input->levels == 0) {
            BCAT_TRY(
                encode_numbers(input, table, column, arena, &out->values[i], out->faults, err));
            continue;
        }
        bcat_table *categories;
        BCAT_TRY(bcat__table_categories(table, column, &categories, err));
        bcat_status status =
            encode_levels(input, categories, arena, &out->values[i], out->faults, err);
        bcat_table_free(categories);
        BCAT_TRY(status);
    }
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}
