/* The directions in which a posterior is wider or narrower than its coordinates' scales say. */
#ifndef BCAT_NUTS_SPECTRUM_H
#define BCAT_NUTS_SPECTRUM_H

#include "nuts/window.h"

typedef struct bcat__spectrum {
    bcat__rows directions; /* Orthonormal, the most extreme first. */
    double *logs;          /* Of their variances over the bulk's, with the noise taken out. */
    double bulk;           /* The variance in every other direction. */
    double misfit;         /* What they leave: the variance of x + gradient, per coordinate. */
} bcat__spectrum;

/* Looks in a subspace of `size` directions, a padded count, of a sample that is centred and scaled.
 * Finds no direction if the sample is degenerate, or the arena fails. */
bcat__spectrum bcat__spectrum_of(const bcat__run *run, bcat__sample sample, size_t size,
                                 bcat__arena *arena);

#endif
