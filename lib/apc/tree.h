/* Finds the sites nearest to a point. A k-d tree, read eight boxes at a time: box b of one tier
 * holds boxes 8b to 8b + 7 of the tier below, and the lowest holds runs of points. */
#ifndef BCAT_APC_TREE_H
#define BCAT_APC_TREE_H

#include "apc/mahalanobis.h"

enum { BCAT_MAX_TIERS = 10 }; /* Enough for the most rows that a table can have. */

/* Where the rows lie: by a metric, or else at values[k][row] * scales[k]. */
typedef struct bcat__space {
    const bcat__mahalanobis *metric;
    size_t dimension;
    const double *const *values;
    const double *scales;
} bcat__space;

/* Room for `count` points, and for their masses if `weighted`. */
bcat__points bcat__points_new(const bcat__space *space, size_t count, bool weighted,
                              bcat__arena *arena);

#define BCAT_NO_POINT UINT32_MAX

typedef struct bcat__kd_tree {
    const bcat__pair_kernels *kernels;
    size_t count, width;
    bcat__points points; /* The sites that have end rows, which are their mass. */
    uint32_t *sites;     /* [count] */
    uint32_t *point_of;  /* [site], in a space without a metric. */
    double mean_mass;
    bool flat; /* Set where boxes rule out too little: searches then scan every point. */
    bcat__points low, high;
    size_t tiers, first_box[BCAT_MAX_TIERS], boxes[BCAT_MAX_TIERS];
} bcat__kd_tree;

/* A search, and what it found. */
typedef struct bcat__found {
    double *query;
    double rows, least_distance;
    uint32_t skipped; /* A point to leave out, or BCAT_NO_POINT. */

    size_t count, room; /* A search that outgrows the room stops, with a count of SIZE_MAX. */
    uint32_t *sites;    /* Indices of points, while it runs. */
    double *distances, *masses;
    bool guessing;    /* The bound is a guess, which may prove too near. */
    size_t measured;  /* How many distances it took. */
    double bound;     /* Nothing further away is wanted. */
    size_t next_trim; /* How many may be found before it is lowered; SIZE_MAX once it is final. */
} bcat__found;

/* Takes O(sites log sites) time. */
bcat_status bcat__tree_build(const bcat__pair_kernels *kernels, const bcat__space *space,
                             const bcat__cells *cells, bcat__arena *arena, bcat__kd_tree *tree,
                             bcat_error *err);

/* An array of `count` searches, or NULL. */
bcat__found *bcat__found_new(const bcat__kd_tree *tree, size_t count, size_t room,
                             bcat__arena *arena);

/* For each of `count` queries, finds the nearest sites that hold `rows` end rows, with those tied
 * for the last place and any within `least_distance`. Their order depends on nothing but the tree
 * and that query. */
void bcat__tree_search(const bcat__kd_tree *tree, size_t count, bcat__found *found);

#endif
