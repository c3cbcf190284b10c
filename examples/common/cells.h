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

#endif
