/* R-hat and effective sample size of chains, as Vehtari, Gelman, Simpson, Carpenter and Bürkner
 * (2021) define them. The caller splits and rank-normalises. */
#ifndef BCAT_DRAWS_SERIES_H
#define BCAT_DRAWS_SERIES_H

#include "core/memory.h"
#include "kernels/series_kernels.h"

/* Scratch for one thread, holding the chains that were last loaded. */
typedef struct bcat__series {
    const bcat__series_kernels *kernels;
    size_t chains, length;
    double *centred;    /* Each chain less its mean, then padding. */
    double *means;      /* [chains] */
    double *covariance; /* By lag, over all chains. */
    size_t known_lags;
    double *transform; /* Two arrays of `transform_size`, for lags too far to sum directly. */
    size_t transform_size;
    double within, between; /* The mean of the chains' variances; the variance of their means. */
} bcat__series;

/* Writes the halves of each chain, and after them all the middle draws of chains of odd length. */
void bcat__split_chains(size_t chains, size_t length, const double *values, double *split);

/* The arena owns the scratch, and records a failure. */
bcat__series bcat__series_new(size_t chains, size_t length, bcat__arena *arena);

/* Loads finite values, chain after chain, times `scale`: a power of two that keeps their squares
 * in range. Chains hold at least 2 draws. */
void bcat__series_load(bcat__series *series, const double *values, double scale);

/* Infinite if the chains are constant and differ, and NaN if they are constant and agree. */
double bcat__series_rhat(const bcat__series *series);

/* The autocorrelation at a lag below the length. */
double bcat__series_correlation(bcat__series *series, size_t lag);

/* At most bcat__ess_cap. NaN if all values are equal, or chains hold fewer than 3. */
double bcat__series_ess(bcat__series *series);

/* Estimates above this are too unstable to report. */
double bcat__ess_cap(size_t draws);

#endif
