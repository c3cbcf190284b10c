/* Finds the sites nearest to a point. A k-d tree, read eight boxes at a time: box b of one tier
 * holds boxes 8b to 8b + 7 of the tier below, and the lowest holds runs of points. */
#ifndef BCAT_APC_TREE_H
#define BCAT_APC_TREE_H

#include "apc/metric.h"

enum { BCAT_MAX_TIERS = 10 }; /* Enough for the most rows that a table can have. */

typedef struct bcat__tree {
    const bcat__pair_kernels *kernels;
    size_t count, width;
    bcat__points points; /* The sites that have end rows, which are their mass. */
    uint32_t *sites;     /* [count] */
    double mean_mass;
    bcat__points low, high;
    size_t tiers, first_box[BCAT_MAX_TIERS], boxes[BCAT_MAX_TIERS];
} bcat__tree;

/* What a search found. Each thread has its own. */
typedef struct bcat__found {
    size_t count;
    uint32_t *sites;
    double *distances, *masses;
} bcat__found;

/* Takes O(sites log sites) time. */
bcat_status bcat__tree_build(const bcat__pair_kernels *kernels, const bcat__metric *metric,
                             const bcat__cells *cells, bcat__arena *arena, bcat__tree *tree,
                             bcat_error *err);

bcat__found bcat__found_new(size_t sites, bcat__arena *arena);

/* Finds the nearest sites that hold `rows` end rows, with those tied for the last place and any
 * within `least_distance`. Their order depends on nothing but the tree and the arguments. */
void bcat__tree_search(const bcat__tree *tree, const double *query, double rows,
                       double least_distance, bcat__found *found);

#endif
