/* Tests a matching against the rows that are truly nearest. If u differs more between partners than
 * between those, the fit has missed some of the way in which u depends on v.
 *
 * The mean difference is a fair test of the whole distribution: it is least when a partner's u has
 * just the distribution of the start's, and exceeds that by half their energy distance. */
#ifndef BCAT_APC_MISMATCH_H
#define BCAT_APC_MISMATCH_H

#include "apc/neighbours.h"

typedef struct bcat__mismatch {
    double ratio;     /* Of the partners' mean difference in u to the nearest rows'. */
    bool significant; /* The nearest rows do better, beyond doubt. */
    double
        stretch[2]; /* For each kind of partner, its mean difference in u over that in residuals. */
} bcat__mismatch;

/* The cells are in sorted order. */
bcat_status bcat__measure_mismatch(const bcat__neighbours *partners,
                                   const bcat__neighbours *nearest, bcat__mismatch *mismatch,
                                   bcat_error *err);

#endif
