/* Dense symmetric matrices of `size` rows of `size` values. Nothing here allocates, or calls a
 * BLAS, which is the host's and may end its process. */
#ifndef BCAT_CORE_LINALG_H
#define BCAT_CORE_LINALG_H

#include <stddef.h>

/* Replaces the lower triangle by L, where the matrix is L L', and gives the rank. The upper
 * triangle is neither read nor written.
 *
 * Column j is dependent if the columns before it leave no more than `floors[j]` of its diagonal
 * entry, or a value that is not finite. Its column of L is then 0, diagonal included, and its row
 * holds its loadings on the others. NULL stands for floors of 0.
 *
 * With `order`, and positive floors, the column that is furthest above its floor by ratio goes
 * next. Row and column k of L are then the matrix's `order[k]`, and the dependent ones come last.
 */
size_t bcat__cholesky_rank(size_t size, double *matrix, const double *floors, size_t *order);

/* The same for a matrix that should be positive definite. False if it is not. */
static inline bool bcat__cholesky(size_t size, double *matrix)
{
    return bcat__cholesky_rank(size, matrix, nullptr, nullptr) == size;
}

/* Replace `x` by the solution of L y = x and of L' y = x, over the first `count` rows and columns
 * of a factor of `size`. A dependent column's value is 0. */
void bcat__forward_solve(size_t size, const double *factor, size_t count, double *x);
void bcat__backward_solve(size_t size, const double *factor, size_t count, double *x);

/* Replaces `x` by the solution of L L' y = x. */
void bcat__cholesky_solve(size_t size, const double *factor, double *x);

/* Eigenvalues in descending order, with the unit eigenvector k in row k of `vectors`. Reads both
 * triangles and destroys them; `work` holds 2 * size doubles. False if an entry is not finite. */
bool bcat__symmetric_eigen(size_t size, double *matrix, double *values, double *vectors,
                           double *work);

#endif
