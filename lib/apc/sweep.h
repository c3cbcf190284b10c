/* Goes through the start rows of a pairing, on threads, and compares their predictions. */
#ifndef BCAT_APC_SWEEP_H
#define BCAT_APC_SWEEP_H

#include "apc/pairing.h"
#include "apc/tally.h"

/* Which start rows to cover, and where their results go: one of the two pointers is NULL. */
typedef struct bcat__sweep {
    size_t share, shares, fold;
    double *tallies;           /* Added to. */
    bcat__comparison *by_cell; /* Here an unordered input's change is the root of its squares. */
} bcat__sweep;

bcat_status bcat__run_sweep(const bcat__pairing *pairing, const bcat__sweep *sweep,
                            const bcat_control *control, bcat_error *err);

#endif
