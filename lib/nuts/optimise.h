/* Climbs towards a mode by L-BFGS. */
#ifndef BCAT_NUTS_OPTIMISE_H
#define BCAT_NUTS_OPTIMISE_H

#include "nuts/run.h"

/* Moves `point` uphill, in the coordinates that a diagonal or dense `metric` whitens, until little
 * is left to gain or about `budget` evaluations are spent. Adds those to `gradients`. */
bcat_status bcat__optimise(const bcat__run *run, const bcat__metric *metric, size_t budget,
                           bcat__probe *point, uint64_t *gradients, bcat__worker *worker);

#endif
