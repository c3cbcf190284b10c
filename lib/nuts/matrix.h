/* Matrices with padded rows, multiplied by the kernels. */
#ifndef BCAT_NUTS_MATRIX_H
#define BCAT_NUTS_MATRIX_H

#include "core/memory.h"
#include "kernels/sampler_kernels.h"

/* Zeroed rows with room for `length` values. */
bcat__rows bcat__rows_take(size_t count, size_t length, bcat__arena *arena);

static inline bcat__rows bcat__first_rows(bcat__rows rows, size_t count)
{
    return (bcat__rows){rows.values, count, rows.width};
}

double bcat__dot(const bcat__sampler_kernels *kernels, size_t width, const double *a,
                 const double *b);

/* out = a b, a b' and a' b. */
void bcat__product(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b,
                   bcat__rows out);
void bcat__product_by_rows(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b,
                           bcat__rows out);
void bcat__product_by_columns(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b,
                              bcat__rows out);

/* Replaces a matrix that is as high as it is wide by its Cholesky factor, and writes the factor's
 * inverse. False unless it is positive definite. */
bool bcat__factor(const bcat__sampler_kernels *kernels, bcat__rows matrix, bcat__rows inverse);

#endif
