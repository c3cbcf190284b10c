#include "core/linalg.h"

#include <gsl/gsl_eigen.h>
#include <math.h>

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
