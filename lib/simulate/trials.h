/* One subject's luck. */
#ifndef BCAT_SIMULATE_TRIALS_H
#define BCAT_SIMULATE_TRIALS_H

#include "core/random.h"

#include <stdbool.h>

typedef struct bcat__luck {
    bool daily;
    size_t outcomes, pieces;
    const double *edges;  /* Piece k is (edges[k], edges[k + 1]]. */
    const double *chance; /* [piece][outcome]: per day, or a rate. */
} bcat__luck;

/* Lets a subject try its luck from `*time` until an outcome comes or `limit`, which is finite, is
 * reached, and advances `*time`. Returns 0 for no outcome, or the outcome's index plus 1. */
size_t bcat__try_luck(const bcat__luck *luck, double *time, double limit, bcat__random *random);

#endif
