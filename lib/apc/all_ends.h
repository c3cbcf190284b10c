/* Every cell as an end, for all-pairs comparisons, laid out so that the weights of any range of
 * distinct values of u come from one pass over contiguous points. Each value has a slot. Point i is
 * the first cell with the value of slot i, and the other cells follow, slot by slot. */
#ifndef BCAT_APC_ALL_ENDS_H
#define BCAT_APC_ALL_ENDS_H

#include "apc/tree.h"

typedef struct bcat__all_ends {
    const bcat_apc *apc;
    const bcat__cells *cells;
    bcat__points points;
    size_t slots;
    double *values;         /* [slots] */
    uint32_t *slot, *point; /* [cell] */
    size_t shared;          /* The slots below this have more than one cell. */
    uint32_t *first_extra;  /* [shared + 1]: where the other cells of each of those begin. */
} bcat__all_ends;

bcat_status bcat__all_ends_build(const bcat_apc *apc, const bcat__mahalanobis *metric,
                                 const bcat__cells *cells, bcat__arena *arena, bcat__all_ends *all,
                                 bcat_error *err);

/* For each of `count` slots from `first`, the raw weight that `site`, which is at `query`, gives to
 * the rows of other sites. `scratch` has room for every cell. */
void bcat__all_ends_weigh(const bcat__all_ends *all, size_t site, const double *query, size_t first,
                          size_t count, double *scratch, double *weights);

#endif
