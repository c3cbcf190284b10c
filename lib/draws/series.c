#include "draws/series.h"

#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>
#include <math.h>
#include <string.h>

/* Chains that mix need a few lags, which are cheapest to sum. From about here on, a Fourier
 * transform gives all the lags for less. */
enum { DIRECT_LAGS = 512 };

static size_t stride_of(const bcat__series *series)
{
    return bcat__padded(series->length) + BCAT_SERIES_PADDING;
}

void bcat__split_chains(size_t chains, size_t length, const double *values, double *split)
{
    size_t half = length / 2;
    for (size_t c = 0; c < chains; c++, values += length) {
        memcpy(split + 2 * c * half, values, half * sizeof *split);
        memcpy(split + (2 * c + 1) * half, values + length - half, half * sizeof *split);
        if (length % 2)
            split[2 * chains * half + c] = values[half];
    }
}

bcat__series bcat__series_new(size_t chains, size_t length, bcat__arena *arena)
{
    bcat__series series = {
        .kernels = bcat__series_kernels_for(bcat__best_isa()), .chains = chains, .length = length};
    series.centred = bcat__doubles(arena, chains * stride_of(&series));
    series.means = bcat__doubles(arena, chains);
    series.covariance = bcat__doubles(arena, length + BCAT_LAGS_AT_ONCE);
    if (length > DIRECT_LAGS) {
        for (series.transform_size = 2; series.transform_size < 2 * length;)
            series.transform_size *= 2;
        series.transform = bcat__doubles(arena, 2 * series.transform_size);
    }
    return series;
}

static void sum_next_lags(bcat__series *series)
{
    double sums[BCAT_LAGS_AT_ONCE] = {};
    for (size_t c = 0; c < series->chains; c++)
        series->kernels->add_lagged(series->length, series->centred + c * stride_of(series),
                                    series->known_lags, sums);
    for (size_t k = 0; k < BCAT_LAGS_AT_ONCE; k++)
        series->covariance[series->known_lags++] =
            sums[k] / (double)(series->chains * series->length);
}

/* GSL's radix-2 transforms allocate nothing, and fail only on a size that is no power of two. */
static void transform_all_lags(bcat__series *series)
{
    size_t size = series->transform_size, length = series->length;
    double *chain = series->transform, *power = chain + size;
    memset(power, 0, size * sizeof *power);
    for (size_t c = 0; c < series->chains; c++) {
        memcpy(chain, series->centred + c * stride_of(series), length * sizeof *chain);
        memset(chain + length, 0, (size - length) * sizeof *chain);
        gsl_fft_real_radix2_transform(chain, 1, size);
        for (size_t k = 0; k < size; k++)
            power[bcat__min(k, size - k)] += chain[k] * chain[k];
    }
    gsl_fft_halfcomplex_radix2_inverse(power, 1, size);
    for (; series->known_lags < length; series->known_lags++)
        series->covariance[series->known_lags] =
            power[series->known_lags] / (double)(series->chains * length);
}

static double covariance_at(bcat__series *series, size_t lag)
{
    while (series->known_lags <= lag) {
        if (series->known_lags < DIRECT_LAGS)
            sum_next_lags(series);
        else
            transform_all_lags(series);
    }
    return series->covariance[lag];
}

void bcat__series_load(bcat__series *series, const double *values, double scale)
{
    size_t chains = series->chains, length = series->length;
    for (size_t c = 0; c < chains; c++)
        series->means[c] = series->kernels->centre(length, values + c * length, scale,
                                                   series->centred + c * stride_of(series));
    series->kernels->centre(chains, series->means, 1, series->means);
    series->between = 0;
    for (size_t c = 0; c < chains && chains > 1; c++)
        series->between += series->means[c] * series->means[c] / (double)(chains - 1);
    series->known_lags = 0;
    series->within = covariance_at(series, 0) * (double)length / (double)(length - 1);
}

static double pooled_variance(const bcat__series *series)
{
    return series->covariance[0] + series->between;
}

double bcat__series_rhat(const bcat__series *series)
{
    return sqrt(pooled_variance(series) / series->within);
}

double bcat__series_correlation(bcat__series *series, size_t lag)
{
    if (lag == 0)
        return 1;
    return 1 - (series->within - covariance_at(series, lag)) / pooled_variance(series);
}

/* Geyer's initial monotone sequence: sums the correlations in pairs while the pairs are positive,
 * letting none exceed the one before. */
static double autocorrelation_time(bcat__series *series)
{
    double time = -1, previous = INFINITY;
    for (size_t lag = 0;; lag += 2) {
        double even = bcat__series_correlation(series, lag);
        double pair = even + bcat__series_correlation(series, lag + 1);
        if (pair <= 0 || lag + 5 >= series->length)
            return time + (even > 0 || pair >= 0 ? even : 0);
        previous = fmin(pair, previous);
        time += 2 * previous;
    }
}

double bcat__ess_cap(size_t draws)
{
    return (double)draws * log10((double)draws);
}

double bcat__series_ess(bcat__series *series)
{
    size_t draws = series->chains * series->length;
    if (series->length < 3 || !(pooled_variance(series) > 0))
        return NAN;
    /* Too short for a single pair of lags: assume the correlation time that R's posterior does. */
    double time = series->length <= 5 ? 2 : autocorrelation_time(series);
    return fmin((double)draws / fmax(time, 0), bcat__ess_cap(draws));
}
