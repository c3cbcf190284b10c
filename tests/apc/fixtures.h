/* Tables, predictors and runs that the suites of predictive comparisons share. */
#ifndef TESTS_APC_FIXTURES_H
#define TESTS_APC_FIXTURES_H

#include "support/tables.h"

enum { MOST_COLUMNS = 8, MEASURES = 4 };

/* per_unit_signed, per_unit_absolute, impact_signed, impact_absolute */
extern const char *const measure_names[MEASURES];

/* Columns a, b, c..., all correlated, of the kinds that `kinds` spells: n normal, r rounded to
 * tenths, w a few whole numbers, b two levels, t five levels, m many levels, k constant, and
 * c three times the column before. */
bcat_table *random_inputs(const char *kinds, size_t rows, uint64_t seed);

/* Number columns u and v. */
bcat_table *table_of_uv(size_t rows, const double *u, const double *v);

/* A cell as a predictor sees it. */
double input_at(const bcat_table *table, size_t column, size_t row);

/* Neither additive nor monotone, and different in each draw. */
double wavy(size_t width, const double *x, size_t draw);

/* Compares wavy(). */
bcat_apc *wavy_apc(const bcat_table *inputs, bcat_pairing pairing);

/* f = uv */
bcat_status predict_product(void *user, size_t draw, size_t rows, const double *const *inputs,
                            double *prediction);

void use_threads(bcat_apc *apc, size_t threads);

/* The result lasts until the test ends. */
const bcat_table *run(const bcat_apc *apc);

/* A measure's column with an ending such as "_sd". */
double measure_at(const bcat_table *result, size_t row, size_t measure, const char *ending);

/* Each pair of numbers agrees to `tolerance`, relative to 1 or more, or both are NaN. */
void assert_same_numbers(const bcat_table *actual, const bcat_table *expected, double tolerance);

#endif
