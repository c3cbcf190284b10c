/* Who is paired with whom, and with what weight, for one input. */
#ifndef BCAT_APC_PAIRING_H
#define BCAT_APC_PAIRING_H

#include "apc/all_ends.h"
#include "apc/tree.h"

typedef enum bcat__partner_source {
    BCAT_FROM_OWN_SITE,
    BCAT_FROM_TREE,
    BCAT_FROM_ALL_ENDS
} bcat__partner_source;

typedef struct bcat__pairing {
    const bcat_apc *apc;
    size_t input;
    bcat__cells cells;
    bcat__mahalanobis metric;
    bcat__partner_source source;
    bcat__kd_tree tree;
    bool in_tree_order; /* Site i is point i. */
    bcat__all_ends all_ends;
    size_t nearest;
    double least_distance;
    bcat__arena arena, ends_arena;
} bcat__pairing;

/* Samples the start rows, and takes all the end rows or their whole sample. `first_alike` is as for
 * bcat__cells_build. Close the pairing even if this fails. */
bcat_status bcat__pairing_open(const bcat_apc *apc, size_t input, uint32_t *first_alike,
                               bcat__pairing *pairing, bcat_error *err);

/* Changes to one fold of the sample of end rows. */
bcat_status bcat__pairing_use_fold(bcat__pairing *pairing, size_t fold, bcat_error *err);

void bcat__pairing_close(bcat__pairing *pairing);

/* Searches the tree for the partners of each of `count` sites. */
void bcat__find_partners(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                         bcat__found *found);

/* How many of a cell's end rows are the start row itself, and so no partner of it. On average, if
 * only some of its rows were sampled. */
static inline double bcat__self(const bcat__pairing *pairing, const bcat__cell *cell)
{
    return pairing->source == BCAT_FROM_OWN_SITE ? 0 : (double)cell->ends / cell->count;
}

/* The sum of a start row's raw weights. 0 if it has no partner. */
static inline double bcat__total_weight(const bcat__pairing *pairing, const bcat__cell *cell,
                                        double own_rows, double other_weight)
{
    return other_weight + (own_rows - bcat__self(pairing, cell)) / pairing->apc->constant;
}

#endif
