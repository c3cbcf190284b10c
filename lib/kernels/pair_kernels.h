/* The loops over pairs of rows behind predictive comparisons. Every array may be read, and every
 * output written, up to BCAT_PAIR_SLACK elements past its end. */
#ifndef BCAT_KERNELS_PAIR_KERNELS_H
#define BCAT_KERNELS_PAIR_KERNELS_H

#include "kernels/isa.h"

#include <stdint.h>

enum {
    BCAT_PAIR_SLACK = 64,
    BCAT_LEAF_POINTS = 64, /* One bit each in a word. */
    BCAT_BRANCHES = 8,
    BCAT_FEW_VALUES = BCAT_MAX_LANES
};

/* Points, stored by columns. The distance between two is the sum of the squared differences of
 * their coordinates. If `has_level`, two more columns follow, a level and its remoteness: between
 * points of different levels, both remotenesses are added. A query is one point, contiguous. */
typedef struct bcat__points {
    double *columns;
    size_t stride, dimension;
    bool has_level;
    double *mass; /* NULL means 1 for all. */
} bcat__points;

typedef struct bcat__split {
    double mass;         /* Of the values up to the pivot. */
    double below, above; /* The last of those and the first of the others, or infinite. */
} bcat__split;

/* Weighted sums over one row's partners, which change its input by du and its prediction by df. */
typedef struct bcat__sums {
    double signed_change; /* df * sign(du) */
    double change;        /* |df| */
    double span;          /* |du| */
    double weight;
} bcat__sums;

typedef struct bcat__pair_kernels {
    /* mass / (constant + distance) for `count` points from `first`. */
    void (*weigh)(const bcat__points *points, const double *query, size_t first, size_t count,
                  double constant, double *weights);
    /* Lists those of BCAT_LEAF_POINTS points that are within `bound` and have a bit in `wanted`,
     * and counts them. */
    size_t (*within)(const bcat__points *points, const double *query, size_t first, uint64_t wanted,
                     double bound, double *distances, uint32_t *indices);
    /* The least distance into each of BCAT_BRANCHES boxes, given by their corners. */
    void (*reach)(const bcat__points *low, const bcat__points *high, const double *query,
                  size_t first, double *distances);
    /* `mass` may be NULL. */
    bcat__split (*split)(size_t count, const double *values, const double *mass, double pivot);
    /* The least value with `need` mass up to it, or infinity. Takes O(count^2) time. */
    double (*select)(size_t count, const double *values, const double *mass, double need);
    void (*fill)(size_t count, double value, double *out); /* To a whole number of vectors. */
    double (*sum)(size_t count, const double *values);
    /* Where u equals own_u, f must equal own_f. */
    bcat__sums (*compare)(size_t count, const double *weights, const double *u, const double *f,
                          double own_u, double own_f);
    /* The same over every ordered pair of BCAT_FEW_VALUES values, weighted by both. */
    bcat__sums (*compare_few)(const double *weights, const double *u, const double *f);
} bcat__pair_kernels;

BCAT_DECLARE_KERNELS(bcat__pair_kernels)

#endif
