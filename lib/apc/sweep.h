/* Goes through the start rows of a pairing, on threads, and compares their predictions. */
#ifndef BCAT_APC_SWEEP_H
#define BCAT_APC_SWEEP_H

#include "apc/pairing.h"
#include "apc/tally.h"

/* Where the results go: one of the two pointers is NULL. */
typedef struct bcat__sweep {
    size_t fold;
    double *tallies;          /* Added to. */
    bcat__comparison *by_row; /* At each cell's first row. An unordered input's change is a root. */
} bcat__sweep;

bcat_status bcat__run_sweep(const bcat__pairing *pairing, const bcat__sweep *sweep,
                            const bcat_control *control, bcat_error *err);

#endif
