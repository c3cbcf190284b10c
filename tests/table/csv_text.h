/* Tables from CSV text, for the suites of this folder. */
#ifndef TESTS_TABLE_CSV_TEXT_H
#define TESTS_TABLE_CSV_TEXT_H

#include "support/tables.h"
#include "table/table.h"

static inline bcat_table *parse_with(const bcat_csv *csv, const char *text)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_csv_parse(csv, strlen(text), text, &table, &error));
    return table;
}

static inline bcat_table *parse(const char *text)
{
    return parse_with(nullptr, text);
}

static inline void assert_place(const bcat_table *table, size_t row, const char *expected)
{
    bcat__place place = bcat__table_place(table, row);
    ck_assert_str_eq(place.text, expected);
}

static inline bool same_cell(const bcat_table *a, const bcat_table *b, size_t column, size_t row)
{
    if (bcat__table_is_missing(a, column, row) || bcat__table_is_missing(b, column, row))
        return bcat__table_is_missing(a, column, row) == bcat__table_is_missing(b, column, row);
    if (bcat_table_type(a, column) == BCAT_COLUMN_TEXT)
        return strcmp(bcat_table_text(a, column, row), bcat_table_text(b, column, row)) == 0;
    return bcat_table_numbers(a, column)[row] == bcat_table_numbers(b, column)[row];
}

static inline void assert_same_table(const bcat_table *actual, const bcat_table *expected)
{
    ck_assert_uint_eq(bcat_table_rows(actual), bcat_table_rows(expected));
    ck_assert_uint_eq(bcat_table_columns(actual), bcat_table_columns(expected));
    for (size_t column = 0; column < bcat_table_columns(expected); column++) {
        size_t found;
        ASSERT_OK(bcat_table_find(actual, bcat_table_name(expected, column), &found, &error));
        ck_assert_uint_eq(found, column);
        ck_assert_int_eq(bcat_table_type(actual, column), bcat_table_type(expected, column));
        for (size_t row = 0; row < bcat_table_rows(expected); row++)
            if (!same_cell(actual, expected, column, row))
                ck_abort_msg("column %zu differs in row %zu", column, row);
    }
}

#endif
