#include "table/storage.h"

#include "core/error.h"

bcat__column *bcat__column_new(bcat_column_type type, size_t rows)
{
    bcat__column *column = bcat__alloc(1, sizeof *column);
    if (!column)
        return NULL;
    column->type = type;
    if (type == BCAT_COLUMN_TEXT)
        column->codes = bcat__resize_dense(NULL, rows, sizeof *column->codes);
    else
        column->numbers = bcat__resize_dense(NULL, rows, sizeof *column->numbers);
    if (column->codes || column->numbers)
        return column;
    free(column);
    return NULL;
}

void bcat__column_release(bcat__column *column)
{
    if (!column || !bcat__release(&column->references))
        return;
    bcat__levels_release(column->levels);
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
    *out = status == BCAT_OK ? table : NULL;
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
    char *copy = column && make_room(table) ? bcat__copy_text(name) : NULL;
    if (!copy) {
        bcat__column_release(column);
        return bcat__out_of_memory(err);
    }
    table->columns[table->count++] = (bcat__named_column){copy, column};
    return BCAT_OK;
}

bcat_status bcat__table_check_column(const bcat_table *table, size_t column, bcat_error *err)
{
    if (column >= table->count)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "column is %zu, but the table has %zu columns",
                          column, table->count);
    return BCAT_OK;
}
