/* Predictive comparisons of wavy(), by a double loop over rows that follows the definition. It
 * codes every level by an indicator and inverts the covariance through its eigenvalues. */
#ifndef TESTS_APC_PLAIN_H
#define TESTS_APC_PLAIN_H

#include "apc/fixtures.h"

typedef struct plain_options {
    bcat_pairing pairing;
    size_t nearest;
    double constant;
    bool raw;
    size_t draw;
    const bool *is_start; /* NULL for every row. */
} plain_options;

/* [rows][rows], to be freed. */
double *plain_distances(const bcat_table *inputs, size_t input);

void plain_apc(const bcat_table *inputs, size_t input, const double *distances,
               plain_options options, double measures[MEASURES]);

#endif
