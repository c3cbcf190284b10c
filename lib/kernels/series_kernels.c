#include "kernels/series_kernels.h"

#include "kernels/vec.h"

#include <math.h>

enum { SUMS = 4, STRIDE = SUMS * LANES }; /* Enough sums in flight to hide the latency. */

static void range(size_t count, const double *values, double *low, double *high)
{
    vec least = vec_fill(values[0]), most = least;
    vec_mask undefined = {};
    for (size_t i = 0; i < count; i += LANES) {
        vec value = i + LANES <= count ? vec_load(values + i)
                                       : vec_load_first(values + i, count - i, values[0]);
        least = vec_min(least, value);
        most = vec_max(most, value);
        undefined |= value != value; // NOLINT(misc-redundant-expression): true for NaN.
    }
    *low = *high = values[0];
    for (size_t lane = 0; lane < LANES; lane++) {
        if (undefined[lane]) {
            *low = *high = NAN;
            return;
        }
        *low = least[lane] < *low ? least[lane] : *low;
        *high = most[lane] > *high ? most[lane] : *high;
    }
}

static double centre(size_t count, const double *values, double scale, double *out)
{
    /* Sums are taken from the first value, so that a large offset costs no digits and a constant
     * chain gives exact zeros. */
    double origin = values[0] * scale;
    vec sums[SUMS] = {{}};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE)
        for (size_t k = 0; k < SUMS; k++)
            sums[k] += vec_load(values + i + k * LANES) * scale - origin;
    double sum = vec_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += values[i] * scale - origin;

    double shift = sum / (double)count;
    for (i = 0; i + LANES <= count; i += LANES)
        vec_store(out + i, (vec_load(values + i) * scale - origin) - shift);
    for (; i < count; i++)
        out[i] = (values[i] * scale - origin) - shift;
    return origin + shift;
}

static void add_lagged(size_t count, const double *values, size_t lag, double *sums)
{
    vec products[BCAT_LAGS_AT_ONCE] = {{}};
    for (size_t i = 0; i + lag < count; i += LANES) {
        vec value = vec_load(values + i);
        for (size_t k = 0; k < BCAT_LAGS_AT_ONCE; k++)
            products[k] += value * vec_load(values + i + lag + k);
    }
    for (size_t k = 0; k < BCAT_LAGS_AT_ONCE; k++)
        sums[k] += vec_sum(products[k]);
}

BCAT_DEFINE_KERNELS(bcat__series_kernels) = {
    .range = range, .centre = centre, .add_lagged = add_lagged};
