#include "nuts/matrix.h"

#include "core/linalg.h"

#include <math.h>
#include <string.h>

bcat__rows bcat__rows_take(size_t count, size_t length, bcat__arena *arena)
{
    size_t width = bcat__padded(length);
    return (bcat__rows){bcat__take(arena, count, width * sizeof(double)), count, width};
}

double bcat__dot(const bcat__sampler_kernels *kernels, size_t width, const double *a,
                 const double *b)
{
    double sum;
    kernels->project((bcat__rows){(double *)a, 1, width}, b, &sum);
    return sum;
}

void bcat__product(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b, bcat__rows out)
{
    for (size_t i = 0; i < out.count; i++)
        kernels->combine(b, bcat__row(a, i), 1, bcat__row(out, i));
}

void bcat__product_by_rows(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b,
                           bcat__rows out)
{
    for (size_t i = 0; i < out.count; i++)
        kernels->project(b, bcat__row(a, i), bcat__row(out, i));
}

void bcat__product_by_columns(const bcat__sampler_kernels *kernels, bcat__rows a, bcat__rows b,
                              bcat__rows out)
{
    for (size_t i = 0; i < out.count; i++)
        kernels->combine(b, a.values + i, a.width, bcat__row(out, i));
}

bool bcat__factor(const bcat__sampler_kernels *kernels, bcat__rows matrix, bcat__rows inverse)
{
    size_t size = matrix.width;
    if (!bcat__cholesky(size, matrix.values))
        return false;
    for (size_t i = 0; i < size; i++) {
        double *row = bcat__row(matrix, i), *solved = bcat__row(inverse, i);
        memset(row + i + 1, 0, (size - i - 1) * sizeof *row);
        kernels->combine(bcat__first_rows(inverse, i), row, 1, solved);
        solved[i] = -1;
        for (size_t j = 0; j <= i; j++)
            solved[j] /= -row[i];
    }
    return true;
}
