/* Goes through the start rows of a pairing, on threads, and compares their predictions. */
#ifndef BCAT_APC_SWEEP_H
#define BCAT_APC_SWEEP_H

#include "apc/pairing.h"
#include "apc/tally.h"

bcat_status bcat__run_sweep(const bcat__pairing *pairing, const bcat__sweep *sweep,
                            const bcat_control *control, bcat_error *err);

#endif
