#include "nuts/spectrum.h"

#include "core/linalg.h"
#include "nuts/matrix.h"

#include <math.h>
#include <string.h>

/* The subspace need only hold the extreme directions, which stand well apart. */
enum { POWER_STEPS = 3 };

/* Keeps a covariance of too few draws positive definite. */
constexpr double RIDGE = 1e-8;
/* The log of a variance that is not worth a direction. */
constexpr double SLIGHT = 0.01;

static void orthonormalise(const bcat__sampler_kernels *kernels, bcat__rows basis,
                           const double *minus_ones, double *work)
{
    for (size_t r = 0; r < basis.count; r++) {
        double *row = bcat__row(basis, r);
        for (size_t pass = 0; pass < 2; pass++)
            kernels->stretch(bcat__first_rows(basis, r), minus_ones, row, row, work);
        double factor = 1 / sqrt(bcat__dot(kernels, basis.width, row, row));
        for (size_t i = 0; i < basis.width; i++)
            row[i] = isfinite(factor) ? row[i] * factor : 0;
    }
}

/* The scatter of the draws equals that of the gradients under the best metric, so the power method
 * on their difference finds the wide and the narrow directions together. */
static bcat__rows find_subspace(const bcat__run *run, bcat__sample sample, size_t size,
                                bcat__arena *arena)
{
    const bcat__sampler_kernels *kernels = run->kernels;
    size_t count = sample.x.count;
    bcat__rows basis = bcat__rows_take(size, run->width, arena);
    double *weights = bcat__doubles(arena, count), *minus_ones = bcat__doubles(arena, size);
    double *wide = bcat__doubles(arena, run->width), *narrow = bcat__doubles(arena, run->width);
    if (arena->failed)
        return basis;
    for (size_t r = 0; r < size; r++) {
        minus_ones[r] = -1;
        if (size == run->width)
            bcat__row(basis, r)[r] = 1;
        else
            memcpy(bcat__row(basis, r), bcat__row(sample.x, r * count / size),
                   run->width * sizeof *wide);
    }
    for (size_t step = 0; step < POWER_STEPS && size < run->width; step++) {
        for (size_t r = 0; r < size; r++) {
            double *row = bcat__row(basis, r);
            kernels->project(sample.x, row, weights);
            kernels->combine(sample.x, weights, 1, wide);
            kernels->project(sample.gradient, row, weights);
            kernels->combine(sample.gradient, weights, 1, narrow);
            for (size_t i = 0; i < run->width; i++)
                row[i] = wide[i] - narrow[i];
        }
        orthonormalise(kernels, basis, minus_ones, weights);
    }
    return basis;
}

/* Writes the covariance within the subspace, and gives the variance that lies outside it. */
static double covariance_in(const bcat__sampler_kernels *kernels, bcat__rows basis, bcat__rows rows,
                            double unit, bcat__rows projected, bcat__rows covariance)
{
    bcat__product_by_rows(kernels, rows, basis, projected);
    bcat__product_by_columns(kernels, projected, projected, covariance);
    double outside = bcat__dot(kernels, rows.count * rows.width, rows.values, rows.values) / unit;
    for (size_t i = 0; i < covariance.count * covariance.width; i++)
        covariance.values[i] /= unit;
    for (size_t i = 0; i < covariance.count; i++) {
        outside -= bcat__row(covariance, i)[i];
        bcat__row(covariance, i)[i] += RIDGE;
    }
    return fmax(outside, 0);
}

typedef struct eigen {
    double *values;
    bcat__rows vectors; /* In rows. */
    double trace;       /* Of the matrix times the gradients' covariance. */
} eigen;

/* The covariance S that minimises Fisher's divergence solves S G S = C. With G = L L', it is
 * L^-T (L' C L)^(1/2) L^-1. Destroys both matrices. */
static bool solve(const bcat__sampler_kernels *kernels, bcat__rows c, bcat__rows g, eigen *out,
                  bcat__arena *arena)
{
    size_t size = c.count;
    bcat__rows inverse = bcat__rows_take(size, size, arena), t = bcat__rows_take(size, size, arena);
    double *work = bcat__doubles(arena, 2 * size);
    *out = (eigen){bcat__doubles(arena, size), bcat__rows_take(size, size, arena), 0};
    if (arena->failed || !bcat__factor(kernels, g, inverse))
        return false;
    bcat__product(kernels, c, g, t);
    bcat__product_by_columns(kernels, g, t, c);
    if (!bcat__symmetric_eigen(size, c.values, out->values, out->vectors.values, work))
        return false;
    bcat__product(kernels, out->vectors, inverse, t);
    for (size_t k = 0; k < size; k++) {
        double root = sqrt(fmax(out->values[k], RIDGE * RIDGE));
        out->trace += root;
        for (size_t i = 0; i < size; i++)
            bcat__row(t, k)[i] *= sqrt(root);
    }
    bcat__product_by_columns(kernels, t, t, c);
    return bcat__symmetric_eigen(size, c.values, out->values, out->vectors.values, work) &&
           out->values[size - 1] > 0;
}

/* How far chance alone spreads the logs of the variances: the edge of Wigner's semicircle. */
static double noise_edge(const bcat__run *run, size_t draws, double misfit)
{
    /* A draw of warm-up is worth about a third of an independent one. */
    double ratio = 3 * (double)run->dimension / (double)draws;
    return asinh(sqrt(2 * misfit * ratio) + sqrt(misfit) * ratio / 2);
}

bcat__spectrum bcat__spectrum_of(const bcat__run *run, bcat__sample sample, size_t size,
                                 bcat__arena *arena)
{
    const bcat__sampler_kernels *kernels = run->kernels;
    size_t count = sample.x.count;
    bcat__spectrum spectrum = {.directions.width = run->width, .bulk = 1};
    bcat__rows basis = find_subspace(run, sample, size, arena);
    bcat__rows projected = bcat__rows_take(count, size, arena);
    bcat__rows c = bcat__rows_take(size, size, arena), g = bcat__rows_take(size, size, arena);
    bcat__rows directions = bcat__rows_take(size, run->width, arena);
    spectrum.logs = bcat__doubles(arena, size);
    double dimension = (double)run->dimension;
    double unit = -bcat__dot(kernels, count * run->width, sample.x.values, sample.gradient.values) /
                  dimension;
    if (arena->failed || !(unit > 0))
        return spectrum;

    double wide = covariance_in(kernels, basis, sample.x, unit, projected, c);
    double narrow = covariance_in(kernels, basis, sample.gradient, unit, projected, g);
    eigen found;
    if (!solve(kernels, c, g, &found, arena))
        return spectrum;
    if (size < run->width && isnormal(wide / narrow))
        spectrum.bulk = sqrt(wide / narrow);
    double fitted = (double)bcat__min(size, run->dimension) / (double)count;
    spectrum.misfit =
        fmax(2 * (found.trace + sqrt(wide * narrow)) / dimension - 2, 0) / (1 - fitted);

    double edge = noise_edge(run, count, spectrum.misfit);
    size_t rank = 0;
    for (size_t top = 0, bottom = size; top < bottom; rank++) {
        double high = log(found.values[top] / spectrum.bulk);
        double low = log(found.values[bottom - 1] / spectrum.bulk), extreme = fmax(high, -low);
        if (extreme <= edge + SLIGHT)
            break;
        size_t k = high >= -low ? top++ : --bottom;
        spectrum.logs[rank] = copysign(sqrt(extreme * extreme - edge * edge), high + low);
        double *direction = bcat__row(directions, rank);
        kernels->combine(basis, bcat__row(found.vectors, k), 1, direction);
        memset(direction + run->dimension, 0, (run->width - run->dimension) * sizeof *direction);
    }
    spectrum.directions = bcat__first_rows(directions, rank);
    return spectrum;
}
