#include "table/storage.h"

#include "core/error.h"
#include "core/text.h"

bcat__column *bcat__column_new(bcat_column_type type, size_t rows)
{
    bcat__column *column = bcat__alloc(1, sizeof *column);
    if (!column)
        return nullptr;
    column->type = type;
    if (type == BCAT_COLUMN_TEXT)
        column->codes = bcat__resize_dense(nullptr, rows, sizeof *column->codes);
    else
        column->numbers = bcat__resize_dense(nullptr, rows, sizeof *column->numbers);
    if (column->codes || column->numbers)
        return column;
    free(column);
    return nullptr;
}

void bcat__column_release(bcat__column *column)
{
    if (!column || !bcat__release(&column->references))
        return;
    bcat__levels_release(column->levels);
    if (!column->borrowed)
        free(column->numbers);
    free(column->zeros);
    free(column->codes);
    free(column);
}

bcat_status bcat__check_rows(size_t rows, bcat_error *err)
{
    if (rows > BCAT_MAX_ROWS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "a table of %zu rows is too long; the most is %zu",
                          rows, BCAT_MAX_ROWS);
    return BCAT_OK;
}

bcat_status bcat_table_new(size_t rows, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_TRY(bcat__check_rows(rows, err));
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    (*out)->rows = rows;
    return BCAT_OK;
}

void bcat_table_free(bcat_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->count; i++) {
        free(table->columns[i].name);
        bcat__column_release(table->columns[i].data);
    }
    bcat__column_release(table->lines);
    free(table->columns);
    free(table);
}

bcat_status bcat__table_deliver(bcat_status status, bcat_table *table, bcat_table **out)
{
    if (status != BCAT_OK)
        bcat_table_free(table);
    *out = status == BCAT_OK ? table : nullptr;
    return status;
}

static bool make_room(bcat_table *table)
{
    if (table->count < table->capacity)
        return true;
    size_t capacity = 2 * table->count + 16;
    bcat__named_column *columns = bcat__resize(table->columns, capacity, sizeof *columns);
    if (!columns)
        return false;
    table->columns = columns;
    table->capacity = capacity;
    return true;
}

bcat_status bcat__table_adopt(bcat_table *table, const char *name, bcat__column *column,
                              bcat_error *err)
{
    char *copy = column && make_room(table) ? bcat__copy_text(name) : nullptr;
    if (!copy) {
        bcat__column_release(column);
        return bcat__out_of_memory(err);
    }
    table->columns[table->count++] = (bcat__named_column){copy, column};
    return BCAT_OK;
}

/* Enters a name in `seen`, and says whether it was new. */
static bcat_status enter_name(bcat__spellings *seen, const char *name, bool *is_new,
                              bcat_error *err)
{
    size_t before = seen->count;
    uint32_t code;
    BCAT_TRY(bcat__spellings_add(seen, name, strlen(name), &code, err));
    *is_new = seen->count > before;
    return BCAT_OK;
}

static bcat_status name_columns(bcat_table *table, size_t count, const char *const *names,
                                const char *header, bcat__spellings *seen, bcat_error *err)
{
    bool is_new;
    for (size_t i = 0; i < count; i++) {
        BCAT_TRY(enter_name(seen, names[i], &is_new, err));
        if (*names[i] && !is_new)
            return bcat__fail(err, BCAT_ERR_DATA, "%s has a duplicate column name, \"%s\"", header,
                              names[i]);
    }
    for (size_t i = 0; i < count; i++) {
        char invented[32];
        is_new = *names[i] != '\0';
        for (size_t number = i + 1; !is_new; number += count) {
            bcat__format(invented, sizeof invented, "column_%zu", number);
            BCAT_TRY(enter_name(seen, invented, &is_new, err));
        }
        BCAT_TRY(bcat__table_adopt(table, *names[i] ? names[i] : invented,
                                   bcat__alloc(1, sizeof(bcat__column)), err));
    }
    return BCAT_OK;
}

bcat_status bcat__table_name_columns(bcat_table *table, size_t count, const char *const *names,
                                     const char *header, bcat_error *err)
{
    bcat__spellings seen = {};
    bcat_status status = name_columns(table, count, names, header, &seen, err);
    bcat__spellings_release(&seen);
    return status;
}

bcat__column *bcat__table_renew_column(bcat_table *table, size_t column, bcat_column_type type)
{
    bcat__column_release(table->columns[column].data);
    return table->columns[column].data = bcat__column_new(type, table->rows);
}

bcat_status bcat__table_check_column(const bcat_table *table, size_t column, bcat_error *err)
{
    if (column >= table->count)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "column is %zu, but the table has %zu columns",
                          column, table->count);
    return BCAT_OK;
}
