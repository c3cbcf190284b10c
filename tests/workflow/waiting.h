/* Small data sets and fits for the tests of cross-validation. */
#ifndef TESTS_WORKFLOW_WAITING_H
#define TESTS_WORKFLOW_WAITING_H

#include "support/analysis.h"

/* A table of number columns, which follow one another in `values`. */
static inline bcat_table *table_of(size_t rows, size_t columns, const char *const *names,
                                   const double *values)
{
    bcat_table *table;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    for (size_t c = 0; c < columns; c++)
        ASSERT_OK(bcat_table_add_numbers(table, names[c], values + c * rows, &error));
    return table;
}

static inline bool has_column(const bcat_table *table, const char *name)
{
    size_t column;
    return bcat_table_find(table, name, &column, nullptr) == BCAT_OK;
}

/* Fits `days` and `event` under a Beta(1, 10) or Gamma(1, 10) prior, and releases the table. The
 * columns `entry`, `count` and `subject` take those roles where present. */
static inline bcat_fit *fit_table(bcat_table *table, bcat_coding coding)
{
    char recipe[100];
    snprintf(recipe, sizeof recipe, "time days; event event; chapter;%s%s%s",
             has_column(table, "entry") ? "entry entry;" : "",
             has_column(table, "count") ? "count count;" : "",
             has_column(table, "subject") ? "subject subject;" : "");
    return fit_of(model_of(table, coding, recipe));
}

static inline double log_beta(double a, double b)
{
    return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/* The exact log predictive density of a wait, after `events` in `exposure` days under that prior,
 * with the likelihood raised to `power`. */
static inline double log_predictive(bcat_coding coding, double events, double exposure, double days,
                                    double event, double power)
{
    double a = 1 + events, b = 10 + exposure;
    if (coding == BCAT_CODING_POISSON)
        return lgamma(a + power * event) - lgamma(a) + a * log(b) -
               (a + power * event) * log(b + power * days);
    return log_beta(a + power * event, b - events + power * (days - event)) -
           log_beta(a, b - events);
}

#endif
