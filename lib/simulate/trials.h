/* One subject's trials, by the day or in continuous time. */
#ifndef BCAT_SIMULATE_TRIALS_H
#define BCAT_SIMULATE_TRIALS_H

#include "simulate/wear.h"

typedef struct bcat__trials {
    bool daily;
    size_t outcomes, pieces;
    const double *edges;  /* Piece k is (edges[k], edges[k + 1]]. */
    const double *chance; /* [piece][outcome]: per day, or a rate. */
    /* By outcome. One that has no wear has a constant hazard, and needs neither of the others. */
    const bcat__wear *const *wears;
    const double *shapes;
    double *lives; /* What is left. */
} bcat__trials;

/* Follows a subject from `*time` until an outcome comes or `limit`, which is finite, is
 * reached, and advances `*time`. Returns 0 for no outcome, or the outcome's index plus 1. */
size_t bcat__run_trials(const bcat__trials *trials, double *time, double limit,
                        bcat__random *random);

#endif
