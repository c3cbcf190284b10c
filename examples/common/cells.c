#include "cells.h"

#include <math.h>
#include <string.h>

bool has_column(const bcat_table *table, const char *column)
{
    size_t index;
    return bcat_table_find(table, column, &index, NULL) == BCAT_OK;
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
        return NULL;
    return bcat_table_text(table, column_of(table, column), row);
}

const bcat_table *pick_rows(const bcat_table *table, size_t count, const size_t *rows)
{
    bcat_table *selection = NULL;
    if (table)
        must(bcat_table_subset(table, count, rows, &selection, &err));
    return keep(selection);
}

static const bcat_table *select_rows(const bcat_table *table, const char *column, const char *word,
                                     double value)
{
    if (!table)
        return NULL;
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
    return select_rows(table, column, NULL, value);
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

const char *count_of(double value)
{
    const char *digits = format("%.0f", fabs(value));
    size_t length = strlen(digits);
    char *grouped = take(2 * length + 2, 1), *next = stpcpy(grouped, value <= -0.5 ? "-" : "");
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return grouped;
}

/* With as many decimals as give `size` three digits. */
static const char *rounded(double value, double size)
{
    if (!isfinite(value))
        return isnan(value) ? "-" : format("%sinfinite", value < 0 ? "-" : "");
    if (fabs(value) >= 1e9 || (size > 0 && size < 1e-5))
        return format("%.2e", value);
    if (size >= 99.95 || size == 0)
        return count_of(value);
    return format("%.*f", 2 - (int)floor(log10(size * 1.0005)), value);
}

const char *figure_of(double value)
{
    return value == round(value) && fabs(value) < 1e9 ? count_of(value)
                                                      : rounded(value, fabs(value));
}

const char *percent_of(double share)
{
    return isnan(share) ? "-" : format("%.1f%%", 100 * share);
}

/* The size that the cells of a row are rounded to. */
static double size_of(const bcat_table *table, size_t row, double scale)
{
    double low = fabs(number(table, "q5", row)), high = fabs(number(table, "q95", row));
    double size = high < 100 * low || number(table, "q5", row) <= 0 ? fmax(low, high) : low;
    return isfinite(size) ? fabs(scale) * size : 10;
}

const char *estimate_of(const bcat_table *table, size_t row, double scale)
{
    return rounded(scale * number(table, "mean", row), size_of(table, row, scale));
}

static const char *interval_of(const bcat_table *table, size_t row, double scale)
{
    double low = scale * number(table, "q5", row), high = scale * number(table, "q95", row);
    double size = size_of(table, row, scale);
    if (isnan(low) || isnan(high))
        return "-";
    return format("%s to %s", rounded(fmin(low, high), size), rounded(fmax(low, high), size));
}

const char *with_interval(const bcat_table *table, size_t row, double scale)
{
    if (!isfinite(number(table, "mean", row)))
        return figure_of(number(table, "mean", row));
    return format("%s (%s)", estimate_of(table, row, scale), interval_of(table, row, scale));
}

const char *change_of(const bcat_table *difference, double scale, const char *unit,
                      const char *more, const char *less)
{
    bool negative = scale * number(difference, "mean", 0) < 0;
    scale = negative ? -scale : scale;
    double size = 10 * size_of(difference, 0, scale); /* A sentence wants one digit fewer. */
    double low = scale * number(difference, "q5", 0), high = scale * number(difference, "q95", 0);
    return format("%s %s %s (90%% interval %s to %s)",
                  rounded(scale * number(difference, "mean", 0), size), unit,
                  negative ? less : more, rounded(fmin(low, high), size),
                  rounded(fmax(low, high), size));
}
