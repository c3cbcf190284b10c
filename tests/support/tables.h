/* Reading tables in tests. Each of these fails the test rather than return an error. */
#ifndef TESTS_SUPPORT_TABLES_H
#define TESTS_SUPPORT_TABLES_H

#include "support/support.h"

bcat_table *read_reference(const char *file);
const double *numbers_of(const bcat_table *table, const char *column);
const char *text_at(const bcat_table *table, const char *column, size_t row);

/* Adds the column `name`, which is `factor` times another. */
void add_rescaled(bcat_table *table, const char *name, const char *column, double factor);

/* The first row whose text `column` holds `text`. */
size_t row_where(const bcat_table *table, const char *column, const char *text);

/* The number in `column`, in the row whose first column holds `key`. */
double value_for(const bcat_table *table, const char *key, const char *column);

#endif
