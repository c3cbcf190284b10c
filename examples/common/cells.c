#include "cells.h"

#include <math.h>
#include <string.h>

bool has_column(const bcat_table *table, const char *column)
{
    size_t index;
    return bcat_table_find(table, column, &index, nullptr) == BCAT_OK;
}

size_t column_of(const bcat_table *table, const char *column)
{
    size_t index;
    must(bcat_table_find(table, column, &index, &err));
    return index;
}

double number(const bcat_table *table, const char *column, size_t row)
{
    if (row >= bcat_table_rows(table))
        return NAN;
    return bcat_table_numbers(table, column_of(table, column))[row];
}

const char *text(const bcat_table *table, const char *column, size_t row)
{
    if (row >= bcat_table_rows(table))
        return nullptr;
    return bcat_table_text(table, column_of(table, column), row);
}

const bcat_table *pick_rows(const bcat_table *table, size_t count, const size_t *rows)
{
    bcat_table *selection = nullptr;
    if (table)
        must(bcat_table_subset(table, count, rows, &selection, &err));
    return keep(selection);
}

static const bcat_table *select_rows(const bcat_table *table, const char *column, const char *word,
                                     double value)
{
    if (!table)
        return nullptr;
    size_t index = column_of(table, column), count = 0;
    size_t *rows = take(bcat_table_rows(table), sizeof *rows);
    const double *numbers = bcat_table_numbers(table, index);
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const char *cell = bcat_table_text(table, index, row);
        bool same_text = cell && word ? strcmp(cell, word) == 0 : cell == word;
        if (numbers ? numbers[row] == value : same_text)
            rows[count++] = row;
    }
    return pick_rows(table, count, rows);
}

const bcat_table *where(const bcat_table *table, const char *column, const char *value)
{
    return select_rows(table, column, value, NAN);
}

const bcat_table *where_number(const bcat_table *table, const char *column, double value)
{
    return select_rows(table, column, nullptr, value);
}

static size_t extreme_row(const bcat_table *table, const char *column, double sign)
{
    size_t best = 0;
    for (size_t row = 1; row < bcat_table_rows(table); row++)
        if (isnan(number(table, column, best)) ||
            sign * number(table, column, row) > sign * number(table, column, best))
            best = row;
    return best;
}

size_t least_row(const bcat_table *table, const char *column)
{
    return extreme_row(table, column, -1);
}

size_t greatest_row(const bcat_table *table, const char *column)
{
    return extreme_row(table, column, 1);
}
