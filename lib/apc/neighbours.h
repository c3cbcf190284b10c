/* A rule that gives each site its partners among the others, with the tree that finds them. */
#ifndef BCAT_APC_NEIGHBOURS_H
#define BCAT_APC_NEIGHBOURS_H

#include "apc/matching.h"
#include "apc/tree.h"

typedef struct bcat__neighbours {
    const bcat_apc *apc;
    const bcat__cells *cells;
    const bcat__mahalanobis *metric; /* Gives the distance, or else the matching does, */
    const bcat__matching *matching;
    size_t dimension; /* in this many of its coordinates. */
    size_t nearest;
    double least_distance;

    bcat__kd_tree tree;
    bool in_tree_order; /* Site i is point i. */
    bcat__arena arena;
} bcat__neighbours;

/* Builds the tree anew, from the cells' end rows. */
bcat_status bcat__neighbours_build(bcat__neighbours *neighbours, bcat_error *err);

/* Searches for the partners of each of `count` sites. A site may be among its own results. */
void bcat__find_partners(const bcat__neighbours *neighbours, size_t count, const uint32_t *sites,
                         bcat__found *found);

#endif
