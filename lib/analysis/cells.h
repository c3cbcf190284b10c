/* Reading the library's own result tables. A NULL table has no rows, and a cell that is not there
 * is missing. */
#ifndef BCAT_ANALYSIS_CELLS_H
#define BCAT_ANALYSIS_CELLS_H

#include <bayescat/waits.h>

double bcat__cell_number(const bcat_table *table, const char *column, size_t row);
const char *bcat__cell_text(const bcat_table *table, const char *column, size_t row);
bool bcat__cell_is(const bcat_table *table, const char *column, size_t row, const char *text);

/* The first row with this text, or the number of rows. */
size_t bcat__row_with(const bcat_table *table, const char *column, const char *text);

/* With its 90% interval. */
typedef struct bcat__estimate {
    double value, sd, low, high;
} bcat__estimate;

/* From the columns `mean`, `sd`, `q5` and `q95`; a quantile's value is `q50`. */
bcat__estimate bcat__estimate_in(const bcat_table *table, size_t row);

/* One of the values of a predictive comparison, widened by the error of sampling its rows. */
bcat__estimate bcat__apc_estimate(const bcat_table *table, const char *name, size_t row);

/* In a table with the columns of bcat_waits_run, a group's own answer or its difference from the
 * reference. Where there are causes, the event's comes first. */
bcat__estimate bcat__find_answer(const bcat_table *answers, const char *group, bool difference,
                                 bcat_quantity quantity, double at);

#endif
