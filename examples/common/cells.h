/* Picking cells and rows out of the library's results. A NULL table has no rows. */
#ifndef EXAMPLES_CELLS_H
#define EXAMPLES_CELLS_H

#include "program.h"

bool has_column(const bcat_table *table, const char *column);
size_t column_of(const bcat_table *table, const char *column);

/* NaN or NULL past the last row, so that a selection that came up empty reads as missing. */
double number(const bcat_table *table, const char *column, size_t row);
const char *text(const bcat_table *table, const char *column, size_t row);

const bcat_table *pick_rows(const bcat_table *table, size_t count, const size_t *rows);

/* The rows whose cell equals `value`; NULL selects the missing cells. */
const bcat_table *where(const bcat_table *table, const char *column, const char *value);
const bcat_table *where_number(const bcat_table *table, const char *column, double value);

/* The first row with the least, or the greatest, number. */
size_t least_row(const bcat_table *table, const char *column);
size_t greatest_row(const bcat_table *table, const char *column);

/* About three significant digits, with thousands grouped. NaN is a dash. */
const char *figure_of(double value);
const char *count_of(double value);
const char *percent_of(double share);

/* A row's mean, multiplied by `scale`. */
const char *estimate_of(const bcat_table *table, size_t row, double scale);

/* Such as "3.1 days longer (2.0 to 4.2)", from the first row, whose sign the words carry. */
const char *change_of(const bcat_table *difference, double scale, const char *unit,
                      const char *more, const char *less);

/* The mean with its interval from q5 to q95, as "1.5 (1.2 to 1.9)". */
const char *with_interval(const bcat_table *table, size_t row, double scale);

#endif
