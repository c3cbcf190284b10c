#include "support/tables.h"

bcat_table *read_reference(const char *file)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_read_csv(reference_path(file), &table, &error));
    return table;
}

static size_t column_of(const bcat_table *table, const char *name)
{
    size_t column = 0;
    ASSERT_OK(bcat_table_find(table, name, &column, &error));
    return column;
}

const double *numbers_of(const bcat_table *table, const char *column)
{
    const double *numbers = bcat_table_numbers(table, column_of(table, column));
    if (!numbers)
        ck_abort_msg("column %s holds no numbers", column);
    return numbers;
}

const char *text_at(const bcat_table *table, const char *column, size_t row)
{
    return bcat_table_text(table, column_of(table, column), row);
}

void add_rescaled(bcat_table *table, const char *name, const char *column, double factor)
{
    double *values = calloc(bcat_table_rows(table), sizeof *values);
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        values[row] = factor * numbers_of(table, column)[row];
    ASSERT_OK(bcat_table_add_numbers(table, name, values, &error));
    free(values);
}

size_t row_where(const bcat_table *table, const char *column, const char *text)
{
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const char *cell = text_at(table, column, row);
        if (cell && strcmp(cell, text) == 0)
            return row;
    }
    ck_abort_msg("no row has %s = %s", column, text);
    return 0;
}

double value_for(const bcat_table *table, const char *key, const char *column)
{
    return numbers_of(table, column)[row_where(table, bcat_table_name(table, 0), key)];
}
