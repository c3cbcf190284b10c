/* The fast path: an answer as a fixed, monotone function of one index.
 *
 * Under each draw, the index is linear in a row's features. Where it is nearly normal, its mean and
 * sd, which cost no pass over the draws, give the answer's posterior. How far all that holds is
 * measured when the index is made, and a row outside those limits is left to the draws. */
#ifndef BCAT_SCORER_INDEX_H
#define BCAT_SCORER_INDEX_H

#include "estimands/questions.h"
#include "scorer/features.h"

enum { BCAT_INDEX_NODES = 2048, BCAT_NODES_PER_STRETCH = 16, BCAT_NORMAL_NODES = 24 };

/* What holds in one stretch of the index, in its units. */
typedef struct bcat__stretch_limits {
    double widest;       /* The largest sd over which the function is nearly a parabola. */
    double bias, misfit; /* The mean and the rms by which the index misses the draws' answers. */
} bcat__stretch_limits;

typedef struct bcat__index {
    /* The function at even steps. It may be used from node `first` to node `last`. */
    double origin, per_step, first, last;
    double values[BCAT_INDEX_NODES];
    bcat__stretch_limits limits[BCAT_INDEX_NODES / BCAT_NODES_PER_STRETCH];
    double normal_weights[BCAT_NORMAL_NODES];

    /* The index is its mean plus uncorrelated components of variance 1. Each of these has a weight
     * for each feature, and then a constant. Component k has none for the features before k - 1. */
    size_t features, components; /* There is an even number of components. */
    double *mean, *loadings;
    double *departures;       /* Of each component from the normal, on the scale of a skewness. */
    double largest_departure; /* No row's is larger. */
} bcat__index;

/* Gives NULL where no index serves. The arena owns the result. */
bcat_status bcat__index_new(const bcat__posterior *posterior, const bcat__row_features *features,
                            size_t baseline, const bcat__question *question, bcat__arena *arena,
                            const bcat__index **out, bcat_error *err);

/* The place of one of `normal_weights`, in sds. */
static inline double bcat__normal_node(size_t node)
{
    return ((double)node - (BCAT_NORMAL_NODES - 1) / 2.0) / 4;
}

/* The function at a place that counts in nodes, by the cubic through the four nearest. */
static inline double bcat__index_value(const bcat__index *index, double place)
{
    int node = (int)place;
    const double *y = index->values + node;
    double f = place - node, before = y[0] - y[-1], own = y[1] - y[0], after = y[2] - y[1];
    return y[0] +
           f * (own + (f - 1) * (1.0 / 6) * ((own - before) * (2 - f) + (after - own) * (1 + f)));
}

typedef struct bcat__index_kernels {
    /* Answers those of the `wanted` rows that it can, and returns their bits. Writes a row's mean
     * at `out[row * stride]`, followed with `intervals` by the other cells of bcat__interval. */
    uint32_t (*answer)(const bcat__index *index, const bcat__feature_block *block, uint32_t wanted,
                       bool intervals, double *out, size_t stride);
} bcat__index_kernels;

BCAT_DECLARE_KERNELS(bcat__index_kernels)

#endif
