#include "core/linalg.h"

#include <gsl/gsl_eigen.h>
#include <math.h>

/* With several sums in flight, since one would wait on each addition. */
static double dot(size_t count, const double *a, const double *b)
{
    double sums[8] = {0};
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (size_t k = 0; k < 8; k++)
            sums[k] += a[i + k] * b[i + k];
    for (size_t k = 1; k < 8; k++)
        sums[0] += sums[k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0];
}

/* GSL's own Cholesky calls the error handler on a matrix that is not positive definite. */
bool bcat__cholesky(size_t size, double *matrix)
{
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        for (size_t j = 0; j <= i; j++) {
            const double *other = matrix + j * size;
            double rest = row[j] - dot(j, row, other);
            if (j == i && !(rest > 0 && isfinite(rest)))
                return false;
            row[j] = j == i ? sqrt(rest) : rest / other[j];
        }
    }
    return true;
}

void bcat__cholesky_solve(size_t size, const double *factor, double *x)
{
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < i; k++)
            x[i] -= factor[i * size + k] * x[k];
        x[i] /= factor[i * size + i];
    }
    for (size_t i = size; i-- > 0;) {
        x[i] /= factor[i * size + i];
        for (size_t k = 0; k < i; k++)
            x[k] -= factor[i * size + k] * x[i];
    }
}

bool bcat__symmetric_eigen(size_t size, double *matrix, double *values, double *vectors,
                           double *work)
{
    for (size_t i = 0; i < size * size; i++)
        if (!isfinite(matrix[i]))
            return false;
    if (size == 0)
        return true;
    gsl_matrix_view input = gsl_matrix_view_array(matrix, size, size);
    gsl_matrix_view basis = gsl_matrix_view_array(vectors, size, size);
    gsl_vector_view spectrum = gsl_vector_view_array(values, size);
    gsl_eigen_symmv_workspace workspace = {
        .size = size, .d = work, .sd = work + size, .gc = work + 2 * size, .gs = work + 3 * size};
    gsl_eigen_symmv(&input.matrix, &spectrum.vector, &basis.matrix, &workspace);
    gsl_eigen_symmv_sort(&spectrum.vector, &basis.matrix, GSL_EIGEN_SORT_VAL_DESC);
    return true;
}
