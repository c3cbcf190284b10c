/* A chain's random numbers: uniforms from its stream, and normals made in bulk. */
#ifndef BCAT_NUTS_NOISE_H
#define BCAT_NUTS_NOISE_H

#include "core/memory.h"
#include "core/random.h"
#include "kernels/sampler_kernels.h"

typedef struct bcat__noise {
    bcat__random random;
    bcat__generators generators;
    double *normals;
    size_t capacity, unused;
} bcat__noise;

/* Serves up to `dimension` normals at a time. */
bcat__noise bcat__noise_take(size_t dimension, bcat__random random, bcat__arena *arena);
/* Valid until the next call. The array is not padded. */
const double *bcat__noise_normals(bcat__noise *noise, const bcat__sampler_kernels *kernels,
                                  size_t count);

#endif
