/* Coordinates for partially pooled intercepts that have no funnel.
 *
 * Centred levels mix badly when they have few events, and non-centred ones when they have many.
 * With n events in a level, and the baseline sampled at the levels' event-weighted mean, the levels
 * given tau are close to normal with precision I / tau^2 + diag(n) - n n' / sum(n). They are
 * sampled as z, through a square root of that covariance, so z is near standard for every tau. A
 * smooth's coefficients are the same without the last term, since its functions have no mean. */
#ifndef BCAT_MODELS_POOLING_H
#define BCAT_MODELS_POOLING_H

#include "kernels/isa.h"

typedef struct bcat__pooling {
    size_t slot; /* Of tau; the levels follow. */
    size_t levels;
    double *information; /* n */
    double events;       /* sum(n), or 0 for a smooth. */
    double baseline_sd;  /* Its prior bounds the mean of a few levels when tau is large. */
} bcat__pooling;

typedef struct bcat__pooling_kernels {
    /* Maps (log tau, z) to (tau, levels). Returns the log Jacobian, and writes the levels' mean. */
    double (*constrain)(const bcat__pooling *pooling, const double *x, double *values,
                        double *mean);
    /* The inverse, in place. Returns the levels' mean. */
    double (*unconstrain)(const bcat__pooling *pooling, double *values);
    /* Turns a gradient by (tau, levels), and a derivative by their mean, into one by `x`, adding
     * the Jacobian's. */
    void (*gradient)(const bcat__pooling *pooling, const double *x, double by_mean,
                     double *gradient);
} bcat__pooling_kernels;

BCAT_DECLARE_KERNELS(bcat__pooling_kernels)

#endif
