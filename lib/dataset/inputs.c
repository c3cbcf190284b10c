#include "dataset/inputs.h"

#include "core/error.h"
#include "core/text.h"

#include <math.h>
#include <strings.h>

static bool is_input_role(const bcat__role *role)
{
    return role->kind >= BCAT_ROLE_COVARIATE;
}

/* A column as categories, on its way to being an input. Its missing cells come after its levels. */
typedef struct leveling {
    const bcat_table *categories;
    size_t levels;
    double *totals;     /* Of the chosen rows. */
    uint32_t *index_of; /* Among the input's levels. */
} leveling;

static void add_level(bcat__reading *reading, bcat__input *input, uint32_t *index, const char *name)
{
    *index = (uint32_t)input->levels;
    input->names[input->levels++] = bcat__arena_format(&reading->schema->arena, "%s", name);
}

/* The levels are the values that this role and its like name, and one for all the rest. */
static bcat_status name_levels(bcat__reading *reading, const bcat__role *first, const leveling *l,
                               bcat__input *input, bcat_error *err)
{
    const char *rest = "other";
    for (const bcat__role *role = first; role; role = role->next) {
        if (role->kind != first->kind ||
            !bcat__same_column(reading->data->source, role->column, first->column))
            continue;
        uint32_t level;
        BCAT_TRY(bcat__table_require_level(l->categories, 0, role->value, &level, err));
        if (l->index_of[level] == BCAT_MISSING_LEVEL)
            add_level(reading, input, &l->index_of[level], role->value);
        rest = strcasecmp(role->value, "other") == 0 ? "the rest" : rest;
    }
    input->lumps = true;
    input->reference = input->levels;
    input->names[input->levels++] = rest;
    for (size_t level = 0; level < l->levels; level++)
        if (l->index_of[level] == BCAT_MISSING_LEVEL)
            l->index_of[level] = (uint32_t)input->reference;
    return BCAT_OK;
}

/* The levels are those that the chosen rows hold. */
static bcat_status find_levels(bcat__reading *reading, const char *reference, const leveling *l,
                               bcat__input *input, bcat_error *err)
{
    uint32_t chosen = (uint32_t)l->levels;
    double most = 0;
    for (uint32_t level = 0; level < l->levels; level++) {
        if (l->totals[level] == 0)
            continue;
        chosen = l->totals[level] > most ? level : chosen;
        most = reading->roles->follows_r ? INFINITY : l->totals[chosen];
        add_level(reading, input, &l->index_of[level], bcat_table_level(l->categories, 0, level));
    }
    if (reference)
        BCAT_TRY(bcat__table_require_level(l->categories, 0, reference, &chosen, err));
    if (l->totals[chosen] == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "every row with %s = \"%s\" has a missing cell",
                          input->column, reference);
    input->reference = l->index_of[chosen];
    return BCAT_OK;
}

static bcat_status read_levels(bcat__reading *reading, const bcat__role *role,
                               const bcat_table *categories, bcat__input *input,
                               const double **values, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    size_t levels = bcat_table_levels(categories, 0);
    leveling l = {categories, levels, bcat__doubles(&reading->scratch, levels + 1),
                  bcat__take(&reading->scratch, levels + 1, sizeof(uint32_t))};
    double *indices = bcat__doubles(&data->arena, data->rows);
    input->names = bcat__take(&reading->schema->arena, levels + 2, sizeof *input->names);
    if (reading->scratch.failed || !indices || !input->names)
        return bcat__out_of_memory(err);
    const uint32_t *codes = bcat__table_codes(categories, 0);
    for (size_t row = 0; row < data->rows; row++)
        l.totals[bcat__min(codes[data->source_row[row]], levels)] += data->count[row];
    for (size_t level = 0; level < levels; level++)
        l.index_of[level] = BCAT_MISSING_LEVEL;
    input->keeps_missing = l.totals[levels] > 0;
    if (input->keeps_missing)
        add_level(reading, input, &l.index_of[levels], BCAT_MISSING_NAME);
    if (role->value && role->kind != BCAT_ROLE_CATEGORY)
        BCAT_TRY(name_levels(reading, role, &l, input, err));
    else
        BCAT_TRY(find_levels(reading, role->value, &l, input, err));
    for (size_t row = 0; row < data->rows; row++)
        indices[row] = l.index_of[bcat__min(codes[data->source_row[row]], levels)];
    *values = indices;
    return BCAT_OK;
}

static bcat_status read_numbers(bcat_dataset *data, const char *name, size_t column,
                                const double **values, bcat_error *err)
{
    *values = bcat_table_numbers(data->source, column);
    if (data->rows < bcat_table_rows(data->source)) {
        const double **kept =
            bcat__gather_inputs(1, values, data->rows, data->source_row, &data->arena);
        if (!kept)
            return bcat__out_of_memory(err);
        *values = kept[0];
    }
    for (size_t row = 0; row < data->rows; row++)
        if (!isfinite((*values)[row]))
            return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": the value is %s",
                              bcat__dataset_place(data, row).text, name,
                              isnan((*values)[row]) ? "missing, and a number has no level for that"
                                                    : "infinite");
    return BCAT_OK;
}

static bcat_status read_input(bcat__reading *reading, const bcat__role *role, bcat__input *input,
                              const double **values, bcat_error *err)
{
    const bcat_table *source = reading->data->source;
    size_t column;
    BCAT_TRY(bcat_table_find(source, role->column, &column, err));
    *input =
        (bcat__input){.column = bcat__arena_format(&reading->schema->arena, "%s", role->column),
                      .kind = role->kind == BCAT_ROLE_POOLED   ? BCAT_INPUT_POOLED
                              : role->kind == BCAT_ROLE_STRATA ? BCAT_INPUT_STRATA
                                                               : BCAT_INPUT_CATEGORY,
                      .type = bcat_table_type(source, column)};
    if (reading->schema->arena.failed)
        return bcat__out_of_memory(err);
    bool smooth = role->kind == BCAT_ROLE_SMOOTH;
    bool typed_by_content = role->kind == BCAT_ROLE_COVARIATE && !role->value;
    if (smooth && input->type == BCAT_COLUMN_TEXT)
        BCAT_TRY(bcat__table_require(source, column, BCAT_COLUMN_NUMBER, err));
    if (smooth || (typed_by_content && input->type != BCAT_COLUMN_TEXT)) {
        input->kind = smooth ? BCAT_INPUT_SMOOTH : BCAT_INPUT_NUMBER;
        return read_numbers(reading->data, role->column, column, values, err);
    }
    if (typed_by_content)
        BCAT_TRY(bcat__table_require_real_text(source, column, err));
    bcat_table *categories;
    BCAT_TRY(bcat__table_categories(source, column, &categories, err));
    bcat_status status = read_levels(reading, role, categories, input, values, err);
    bcat_table_free(categories);
    return status;
}

/* The role that makes an input of this column, or NULL. A smooth takes the place of a covariate. */
static const bcat__role *input_role_for(const bcat__reading *reading, const char *column)
{
    const bcat__role *found = nullptr;
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (is_input_role(role) &&
            (!found || (role->kind == BCAT_ROLE_SMOOTH && found->kind != role->kind)) &&
            bcat__same_column(reading->data->source, role->column, column))
            found = role;
    return found;
}

static bcat_status read_group(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    bcat__schema *schema = reading->schema;
    const bcat__role *role = bcat__role_of(reading->roles, BCAT_ROLE_GROUP);
    if (!role)
        return BCAT_OK;
    BCAT_TRY(read_input(reading, role, &schema->grouping, &data->values[0], err));
    for (size_t row = 0; row < data->rows; row++)
        data->group[row] = (uint32_t)data->values[0][row];
    if (!input_role_for(reading, role->column))
        schema->inputs[schema->input_count++] = schema->grouping;
    return BCAT_OK;
}

static bool may_interact(const bcat__input *input)
{
    return input->kind == BCAT_INPUT_NUMBER || input->kind == BCAT_INPUT_CATEGORY;
}

static bcat_status read_interaction(bcat__schema *schema, const bcat__role *role, bcat_error *err)
{
    size_t first, second;
    BCAT_TRY(bcat__find_input(schema, role->column, &first, err));
    BCAT_TRY(bcat__find_input(schema, role->value, &second, err));
    if (first == second || !may_interact(&schema->inputs[first]) ||
        !may_interact(&schema->inputs[second]))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "%s:%s: an interaction needs two different columns, neither pooled, "
                          "smooth nor strata",
                          role->column, role->value);
    for (size_t i = 0; i < schema->interaction_count; i++) {
        const size_t *pair = schema->interactions[i];
        if ((pair[0] == first && pair[1] == second) || (pair[0] == second && pair[1] == first))
            return BCAT_OK;
    }
    schema->interactions[schema->interaction_count][0] = first;
    schema->interactions[schema->interaction_count++][1] = second;
    return BCAT_OK;
}

bcat_status bcat__read_inputs(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    bcat__schema *schema = reading->schema;
    size_t roles = 0;
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        roles++;
    schema->inputs = bcat__take(&schema->arena, roles, sizeof *schema->inputs);
    schema->interactions = bcat__take(&schema->arena, roles, sizeof *schema->interactions);
    data->values = bcat__take(&data->arena, roles, sizeof *data->values);
    if (schema->arena.failed || data->arena.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(read_group(reading, err));

    for (const bcat__role *role = reading->roles->first; role; role = role->next) {
        const bcat__role *first =
            is_input_role(role) ? input_role_for(reading, role->column) : nullptr;
        bool replaced =
            first && first->kind == BCAT_ROLE_SMOOTH && role->kind == BCAT_ROLE_COVARIATE;
        if (first && ((first->kind != role->kind && !replaced) || !first->value != !role->value))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "column \"%s\" is a covariate in two ways",
                              role->column);
        if (first != role)
            continue;
        size_t next = schema->input_count++;
        BCAT_TRY(read_input(reading, role, &schema->inputs[next], &data->values[next], err));
        schema->regression = true;
    }
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (role->kind == BCAT_ROLE_INTERACTION)
            BCAT_TRY(read_interaction(schema, role, err));
    return schema->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}
