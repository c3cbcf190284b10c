/* Where the chains start, and how each finds the posterior's bulk on its own. */
#ifndef BCAT_NUTS_START_H
#define BCAT_NUTS_START_H

#include "nuts/run.h"

/* Puts a chain at the user's point or a random one. Each restart has another. */
bcat_status bcat__place_chain(const bcat__run *run, size_t index, bcat_error *err);

/* Runs a chain under scales of its own, which start as `scale` and end in it, until its log-density
 * and its scales have stopped growing or `*iterations` are spent. Leaves there how many were. */
bcat_status bcat__burn_in(const bcat__run *run, size_t index, double *scale, size_t *iterations,
                          bcat__worker *worker);

#endif
