/* Turns the group and the covariates into inputs: numbers, or indices of levels. */
#include "core/error.h"
#include "core/text.h"
#include "dataset/reading.h"

#include <math.h>
#include <strings.h>

static bool is_input_role(const bcat__role *role)
{
    return role->kind >= BCAT_ROLE_COVARIATE;
}

static bool same_column(const bcat_table *table, const char *a, const char *b)
{
    size_t first, second;
    return bcat_table_find(table, a, &first, NULL) == BCAT_OK &&
           bcat_table_find(table, b, &second, NULL) == BCAT_OK && first == second;
}

/* Fails on a value that is not finite. `rows` may be NULL, for every row. */
static bcat_status check_numbers(const bcat_table *table, const char *column, size_t count,
                                 const uint32_t *rows, const double *values, bcat_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": the value is %s",
                              bcat__table_place(table, rows ? rows[i] : i).text, column,
                              isnan(values[i]) ? "missing" : "infinite");
    return BCAT_OK;
}

/* The levels are the values that this role and its like name, and one for all the rest. */
static bcat_status name_levels(bcat__reading *reading, const bcat__role *first,
                               const bcat_table *categories, bcat__input *input, uint32_t *index_of,
                               bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const char *rest = "other";
    for (const bcat__role *role = first; role; role = role->next) {
        if (role->kind != first->kind || !same_column(data->source, role->column, first->column))
            continue;
        uint32_t level;
        BCAT_TRY(bcat__table_require_level(categories, 0, role->value, &level, err));
        if (index_of[level] != BCAT_MISSING_LEVEL)
            continue;
        index_of[level] = (uint32_t)input->levels;
        input->names[input->levels++] = bcat__arena_format(&data->arena, "%s", role->value);
        rest = strcasecmp(role->value, "other") == 0 ? "the rest" : rest;
    }
    input->lumps = true;
    input->reference = input->levels;
    input->names[input->levels++] = rest;
    for (size_t level = 0; level < bcat_table_levels(categories, 0); level++)
        if (index_of[level] == BCAT_MISSING_LEVEL)
            index_of[level] = (uint32_t)input->reference;
    return BCAT_OK;
}

/* The levels are those that the chosen rows hold. */
static bcat_status find_levels(bcat__reading *reading, const char *reference,
                               const bcat_table *categories, bcat__input *input, uint32_t *index_of,
                               bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const uint32_t *codes = bcat__table_codes(categories, 0);
    size_t levels = bcat_table_levels(categories, 0);
    double *totals = bcat__doubles(&reading->scratch, levels);
    if (!totals)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        totals[codes[data->source_row[row]]] += data->count[row];

    uint32_t chosen = 0;
    for (uint32_t level = 0; level < levels; level++) {
        if (totals[level] == 0)
            continue;
        chosen = totals[level] > totals[chosen] ? level : chosen;
        index_of[level] = (uint32_t)input->levels;
        input->names[input->levels++] =
            bcat__arena_format(&data->arena, "%s", bcat_table_level(categories, 0, level));
    }
    if (reference)
        BCAT_TRY(bcat__table_require_level(categories, 0, reference, &chosen, err));
    if (totals[chosen] == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "every row with %s = \"%s\" has a missing cell",
                          input->column, reference);
    input->reference = index_of[chosen];
    return BCAT_OK;
}

static bcat_status read_levels(bcat__reading *reading, const bcat__role *role,
                               const bcat_table *categories, bcat__input *input,
                               const double **values, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    size_t levels = bcat_table_levels(categories, 0);
    uint32_t *index_of = bcat__take(&reading->scratch, levels, sizeof *index_of);
    double *indices = bcat__doubles(&data->arena, data->rows);
    input->names = bcat__take(&data->arena, levels + 1, sizeof *input->names);
    if (!index_of || data->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t level = 0; level < levels; level++)
        index_of[level] = BCAT_MISSING_LEVEL;
    if (role->value && role->kind != BCAT_ROLE_CATEGORY)
        BCAT_TRY(name_levels(reading, role, categories, input, index_of, err));
    else
        BCAT_TRY(find_levels(reading, role->value, categories, input, index_of, err));

    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 0; row < data->rows; row++)
        indices[row] = index_of[codes[data->source_row[row]]];
    *values = indices;
    return data->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status read_input(bcat__reading *reading, const bcat__role *role, bcat__input *input,
                              const double **values, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    size_t column;
    BCAT_TRY(bcat_table_find(data->source, role->column, &column, err));
    *input = (bcat__input){.column = bcat__arena_format(&data->arena, "%s", role->column),
                           .kind = role->kind == BCAT_ROLE_POOLED ? BCAT_INPUT_POOLED
                                                                  : BCAT_INPUT_CATEGORY,
                           .type = bcat_table_type(data->source, column)};
    bool typed_by_content = role->kind == BCAT_ROLE_COVARIATE && !role->value;
    if (typed_by_content && input->type != BCAT_COLUMN_TEXT) {
        input->kind = BCAT_INPUT_NUMBER;
        *values = bcat_table_numbers(data->source, column);
        if (data->rows < bcat_table_rows(data->source)) {
            const double **kept =
                bcat__gather_inputs(1, values, data->rows, data->source_row, &data->arena);
            *values = kept ? kept[0] : NULL;
        }
        if (data->arena.failed)
            return bcat__out_of_memory(err);
        return check_numbers(data->source, role->column, data->rows, data->source_row, *values,
                             err);
    }
    if (typed_by_content)
        BCAT_TRY(bcat__table_require_real_text(data->source, column, err));
    bcat_table *categories;
    BCAT_TRY(bcat__table_categories(data->source, column, &categories, err));
    bcat_status status = read_levels(reading, role, categories, input, values, err);
    bcat_table_free(categories);
    return status;
}

/* The first role that makes an input of this column, or NULL. */
static const bcat__role *input_role_for(const bcat__reading *reading, const char *column)
{
    const bcat__role *role = reading->roles->first;
    while (role &&
           !(is_input_role(role) && same_column(reading->data->source, role->column, column)))
        role = role->next;
    return role;
}

static bcat_status read_group(bcat__reading *reading, bcat_error *err)
{
    static const char *everyone[] = {"all"};
    bcat_dataset *data = reading->data;
    const bcat__role *role = bcat__role_of(reading->roles, BCAT_ROLE_GROUP);
    data->grouping = (bcat__input){.kind = BCAT_INPUT_CATEGORY, .levels = 1, .names = everyone};
    if (!role)
        return BCAT_OK;
    BCAT_TRY(read_input(reading, role, &data->grouping, &data->values[0], err));
    for (size_t row = 0; row < data->rows; row++)
        data->group[row] = (uint32_t)data->values[0][row];
    if (!input_role_for(reading, role->column))
        data->inputs[data->input_count++] = data->grouping;
    return BCAT_OK;
}

static bcat_status read_interaction(bcat_dataset *data, const bcat__role *role, bcat_error *err)
{
    size_t first, second;
    BCAT_TRY(bcat__dataset_find_input(data, role->column, &first, err));
    BCAT_TRY(bcat__dataset_find_input(data, role->value, &second, err));
    if (first == second || data->inputs[first].kind == BCAT_INPUT_POOLED ||
        data->inputs[second].kind == BCAT_INPUT_POOLED)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "%s:%s: an interaction needs two different columns, neither pooled",
                          role->column, role->value);
    for (size_t i = 0; i < data->interaction_count; i++) {
        const size_t *pair = data->interactions[i];
        if ((pair[0] == first && pair[1] == second) || (pair[0] == second && pair[1] == first))
            return BCAT_OK;
    }
    data->interactions[data->interaction_count][0] = first;
    data->interactions[data->interaction_count++][1] = second;
    return BCAT_OK;
}

bcat_status bcat__read_inputs(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    size_t roles = 0;
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        roles++;
    data->inputs = bcat__take(&data->arena, roles, sizeof *data->inputs);
    data->values = bcat__take(&data->arena, roles, sizeof *data->values);
    data->interactions = bcat__take(&data->arena, roles, sizeof *data->interactions);
    if (data->arena.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(read_group(reading, err));

    for (const bcat__role *role = reading->roles->first; role; role = role->next) {
        const bcat__role *first =
            is_input_role(role) ? input_role_for(reading, role->column) : NULL;
        if (first && (first->kind != role->kind || !first->value != !role->value))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "column \"%s\" is a covariate in two ways",
                              role->column);
    }
    for (const bcat__role *role = reading->roles->first; role; role = role->next) {
        if (!is_input_role(role) || input_role_for(reading, role->column) != role)
            continue;
        size_t next = data->input_count++;
        BCAT_TRY(read_input(reading, role, &data->inputs[next], &data->values[next], err));
        data->regression = true;
    }
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (role->kind == BCAT_ROLE_INTERACTION)
            BCAT_TRY(read_interaction(data, role, err));
    return BCAT_OK;
}

bcat_status bcat__dataset_find_input(const bcat_dataset *data, const char *column, size_t *input,
                                     bcat_error *err)
{
    for (*input = 0; *input < data->input_count; ++*input)
        if (same_column(data->source, data->inputs[*input].column, column))
            return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_DATA, "\"%s\" is neither a covariate nor the group", column);
}

const double **bcat__gather_inputs(size_t inputs, const double *const *values, size_t count,
                                   const uint32_t *rows, bcat__arena *arena)
{
    const double **gathered = bcat__take(arena, inputs, sizeof *gathered);
    double *cells = bcat__take(arena, inputs, count * sizeof *cells);
    if (arena->failed)
        return NULL;
    for (size_t input = 0; input < inputs; input++, cells += count) {
        for (size_t i = 0; i < count; i++)
            cells[i] = values[input][rows[i]];
        gathered[input] = cells;
    }
    return gathered;
}

static bcat_status encode_levels(const bcat__input *input, const bcat_table *table,
                                 const bcat_table *categories, bcat__arena *arena,
                                 const double **values, bcat_error *err)
{
    size_t rows = bcat_table_rows(table), levels = bcat_table_levels(categories, 0);
    double *indices = bcat__doubles(arena, rows), *index_of = bcat__doubles(arena, levels);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t level = 0; level < levels; level++)
        index_of[level] = (double)(input->lumps ? input->levels - 1 : input->levels + level);
    for (size_t known = 0; known + input->lumps < input->levels; known++) {
        uint32_t level = bcat__table_find_level(categories, 0, input->names[known]);
        if (level != BCAT_MISSING_LEVEL)
            index_of[level] = (double)known;
    }
    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 0; row < rows; row++) {
        indices[row] = codes[row] == BCAT_MISSING_LEVEL ? NAN : index_of[codes[row]];
        if (indices[row] >= (double)input->levels && input->kind != BCAT_INPUT_POOLED)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s, column \"%s\": the model has never seen the level \"%s\"",
                              bcat__table_place(table, row).text, input->column,
                              bcat_table_text(categories, 0, row));
    }
    *values = indices;
    return BCAT_OK;
}

static bcat_status encode_input(const bcat__input *input, const bcat_table *table,
                                bcat__arena *arena, const double **values, bcat_error *err)
{
    size_t column;
    BCAT_TRY(bcat_table_find(table, input->column, &column, err));
    if (input->kind == BCAT_INPUT_NUMBER) {
        BCAT_TRY(bcat__table_require(table, column, input->type, err));
        *values = bcat__take_copy(arena, bcat_table_numbers(table, column), bcat_table_rows(table),
                                  sizeof(double));
        return *values ? BCAT_OK : bcat__out_of_memory(err);
    }
    bcat_table *categories;
    BCAT_TRY(bcat__table_categories(table, column, &categories, err));
    bcat_status status = encode_levels(input, table, categories, arena, values, err);
    bcat_table_free(categories);
    return status;
}

bcat_status bcat__dataset_encode(const bcat_dataset *data, const bcat_table *table,
                                 bcat__arena *arena, const double ***values, bcat_error *err)
{
    const double **encoded = *values = bcat__take(arena, data->input_count, sizeof *encoded);
    if (!encoded)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < data->input_count; i++) {
        BCAT_TRY(encode_input(&data->inputs[i], table, arena, &encoded[i], err));
        BCAT_TRY(check_numbers(table, data->inputs[i].column, bcat_table_rows(table), NULL,
                               encoded[i], err));
    }
    return BCAT_OK;
}
