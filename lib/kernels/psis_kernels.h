/* The passes that Pareto smoothing makes over one observation's draws. */
#ifndef BCAT_KERNELS_PSIS_KERNELS_H
#define BCAT_KERNELS_PSIS_KERNELS_H

#include "kernels/isa.h"

/* Exponents are held within this, so that neither a result nor its reciprocal leaves the range. */
enum { BCAT_MAX_EXPONENT = 600 };

typedef struct bcat__psis_kernels {
    /* Writes exp(scale * (value - shift)) for each value, and returns their sum. */
    double (*exponentiate)(size_t count, const double *values, double shift, double scale,
                           double *out);
    /* Copies the values up to `bound` to `out`, and counts them. Fast when they are few. */
    size_t (*gather)(size_t count, const double *values, double bound, double *out);
    /* The sum of 1 / values[i] where keys[i] exceeds `bound`. */
    double (*sum_reciprocals)(size_t count, const double *values, const double *keys, double bound);
    /* For each of `grid` thetas, the sum over x of log(1 - theta x). No product of `block` such
     * factors leaves the range. `thetas` and `sums` are padded. */
    void (*sum_logs)(size_t grid, const double *thetas, size_t count, const double *x, size_t block,
                     double *sums);
} bcat__psis_kernels;

BCAT_DECLARE_KERNELS(bcat__psis_kernels)

#endif
