/* The search for a step size whose transitions have a target error. */
#ifndef BCAT_NUTS_STEP_H
#define BCAT_NUTS_STEP_H

#include "nuts/integrator.h"

typedef struct bcat__step_tuner {
    double size;
    double target, largest;
    double reversals, last_change;
    /* Sums over a window, to pool with other chains'. */
    double transitions, cubes, errors;
} bcat__step_tuner;

/* Begins a window. A `gentle` search expects the size to be about right already. */
void bcat__step_restart(bcat__step_tuner *tuner, double target, double largest, bool gentle);
/* For a chain that is `descending` to the bulk, a fall in energy is no error. */
void bcat__step_update(bcat__step_tuner *tuner, const bcat__transition *transition,
                       bool descending);

/* Doubles or halves the size until single steps are just accepted. */
bcat_status bcat__step_search(double *size, bcat__integrator *integrator, uint64_t *gradients);

/* Adds a chain's sums to `pool`, whose size becomes the geometric mean over all `chains`. */
void bcat__step_pool(bcat__step_tuner *pool, const bcat__step_tuner *tuner, size_t chains);

/* The size to sample with. */
double bcat__step_final(const bcat__step_tuner *pool);

#endif
