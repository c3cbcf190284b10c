/* Chooses a dataset's rows, and manages its life. */
#include "core/error.h"
#include "dataset/reading.h"
#include "table/result.h"

static bcat_status reserve_rows(bcat_dataset *data, size_t rows, bool subjects, bcat_error *err)
{
    bcat__arena *arena = &data->arena;
    data->rows = rows;
    data->entry = bcat__doubles(arena, rows);
    data->time = bcat__doubles(arena, rows);
    data->count = bcat__doubles(arena, rows);
    data->outcome = bcat__take(arena, rows, sizeof *data->outcome);
    data->group = bcat__take(arena, rows, sizeof *data->group);
    data->subject = subjects ? bcat__take(arena, rows, sizeof *data->subject) : NULL;
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

/* Between dates, a row with no end and no outcome is still waiting: nothing is missing. */
static bool is_still_waiting(const bcat__reading *reading, size_t time_column, size_t row)
{
    return bcat__role_of(reading->roles, BCAT_ROLE_ORIGIN) &&
           bcat__table_is_missing(reading->data->source, time_column, row) &&
           bcat__is_censored(reading, row);
}

/* Keeps the rows that have a cell for this role, and reports the others. */
static bcat_status omit_missing(bcat__reading *reading, const bcat__role *role,
                                bcat__result *omitted, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const char *time_name = bcat__role_of(reading->roles, BCAT_ROLE_TIME)->column;
    size_t column, time_column;
    BCAT_TRY(bcat_table_find(data->source, role->column, &column, err));
    BCAT_TRY(bcat_table_find(data->source, time_name, &time_column, err));
    const double *counts =
        role->kind == BCAT_ROLE_COUNT ? bcat_table_numbers(data->source, column) : NULL;

    size_t kept = 0, missing = 0, first = 0;
    for (size_t i = 0; i < data->rows; i++) {
        uint32_t row = data->source_row[i];
        if (bcat__table_is_missing(data->source, column, row) &&
            !(role->kind <= BCAT_ROLE_EVENT && is_still_waiting(reading, time_column, row)))
            first = missing++ ? first : row;
        else if (!counts || counts[row] != 0)
            data->source_row[kept++] = row;
    }
    data->rows = kept;
    if (kept == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "no row is left: column \"%s\" is %s in every one",
                          role->column, missing ? "missing" : "0");
    if (missing) {
        bcat__result_text(omitted, role->column);
        bcat__result_number(omitted, (double)missing);
        bcat__result_text(omitted, bcat__table_place(data->source, first).text);
    }
    return BCAT_OK;
}

static bcat_status choose_rows(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    data->rows = bcat_table_rows(data->source);
    data->source_row = bcat__take(&data->arena, data->rows, sizeof *data->source_row);
    if (!data->source_row)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        data->source_row[row] = (uint32_t)row;

    bcat__result *omitted = bcat__result_new("$column,rows,$first");
    for (const bcat__role *role = reading->roles->first; role; role = role->next) {
        if (!role->column || role->kind == BCAT_ROLE_INTERACTION)
            continue;
        bcat_status status = omit_missing(reading, role, omitted, err);
        if (status != BCAT_OK) {
            bcat__result_discard(omitted);
            return status;
        }
    }
    return bcat__result_finish(omitted, &data->omitted, err);
}

static bcat_status read_table(bcat__reading *reading, const bcat_table *table, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    bool subjects = bcat__role_of(reading->roles, BCAT_ROLE_SUBJECT);
    if (subjects && bcat__role_of(reading->roles, BCAT_ROLE_COUNT))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "a row cannot have both a subject and a count");
    if (bcat_table_rows(table) == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the table has no rows");
    BCAT_TRY(bcat__table_share(table, &data->source, err));
    BCAT_TRY(bcat__classify_outcomes(reading, err));
    BCAT_TRY(choose_rows(reading, err));
    BCAT_TRY(reserve_rows(data, data->rows, subjects, err));
    BCAT_TRY(bcat__read_times(reading, err));
    BCAT_TRY(bcat__read_outcomes(reading, err));
    return bcat__read_inputs(reading, err);
}

bcat_status bcat_dataset_new(const bcat_table *table, const bcat_roles *roles, bcat_dataset **out,
                             bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(roles);
    bcat__reading reading = {.roles = roles, .data = bcat__alloc(1, sizeof(bcat_dataset))};
    bcat_status status = reading.data ? read_table(&reading, table, err) : bcat__out_of_memory(err);
    bcat_table_free(reading.outcomes);
    bcat__arena_release(&reading.scratch);
    if (status == BCAT_OK)
        *out = reading.data;
    else
        bcat_dataset_free(reading.data);
    return status;
}

bcat_status bcat__dataset_take(const bcat_dataset *data, size_t count, const uint32_t *rows,
                               bcat_dataset **out, bcat_error *err)
{
    *out = NULL;
    bcat_dataset *subset = bcat__alloc(1, sizeof *subset);
    if (!subset)
        return bcat__out_of_memory(err);
    subset->parent = bcat__dataset_retain(data->parent ? data->parent : data);
    bcat__copy_members(subset, data, bcat_dataset, source);
    subset->source_row = bcat__take(&subset->arena, count, sizeof *subset->source_row);
    subset->values =
        bcat__gather_inputs(data->input_count, data->values, count, rows, &subset->arena);
    if (reserve_rows(subset, count, data->subject, err) != BCAT_OK) {
        bcat_dataset_free(subset);
        return BCAT_ERR_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        size_t row = rows[i];
        subset->source_row[i] = data->source_row[row];
        subset->entry[i] = data->entry[row];
        subset->time[i] = data->time[row];
        subset->count[i] = data->count[row];
        subset->outcome[i] = data->outcome[row];
        subset->group[i] = data->group[row];
        if (data->subject)
            subset->subject[i] = data->subject[row];
    }
    *out = subset;
    return BCAT_OK;
}

bcat_status bcat_dataset_subset(const bcat_dataset *data, size_t count, const size_t *rows,
                                bcat_dataset **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    BCAT_REQUIRE(rows);
    if (count == 0 || count > BCAT_MAX_ROWS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu; a dataset has 1 to %zu rows",
                          count, BCAT_MAX_ROWS);
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= data->rows)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "rows[%zu] is %zu, but there are %zu rows", i,
                              rows[i], data->rows);
    uint32_t *narrow = bcat__alloc(count, sizeof *narrow);
    if (!narrow)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (uint32_t)rows[i];
    bcat_status status = bcat__dataset_take(data, count, narrow, out, err);
    free(narrow);
    return status;
}

size_t bcat_dataset_rows(const bcat_dataset *data)
{
    return data ? data->rows : 0;
}

bcat_dataset *bcat__dataset_retain(const bcat_dataset *data)
{
    bcat__retain(&data->references);
    return (bcat_dataset *)data;
}

void bcat_dataset_free(bcat_dataset *data)
{
    while (data && bcat__release(&data->references)) {
        bcat_dataset *parent = data->parent;
        if (!parent) {
            bcat_table_free(data->source);
            bcat_table_free(data->omitted);
        }
        bcat__arena_release(&data->arena);
        free(data);
        data = parent;
    }
}
