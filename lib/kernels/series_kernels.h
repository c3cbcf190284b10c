/* The passes over a chain that its diagnostics are made of. */
#ifndef BCAT_KERNELS_SERIES_KERNELS_H
#define BCAT_KERNELS_SERIES_KERNELS_H

#include "kernels/isa.h"

enum { BCAT_LAGS_AT_ONCE = 4, BCAT_SERIES_PADDING = 2 * BCAT_MAX_LANES };

typedef struct bcat__series_kernels {
    /* The least and the greatest of at least one value. Both are NaN if a value is. */
    void (*range)(size_t count, const double *values, double *low, double *high);
    /* Writes `scale` times each value, less the mean of those, and returns that mean. */
    double (*centre)(size_t count, const double *values, double scale, double *out);
    /* Adds to sums[k] the products of the values that lie `lag` + k apart, for each k below
     * BCAT_LAGS_AT_ONCE. BCAT_SERIES_PADDING zeros follow the values. */
    void (*add_lagged)(size_t count, const double *values, size_t lag, double *sums);
} bcat__series_kernels;

BCAT_DECLARE_KERNELS(bcat__series_kernels)

#endif
