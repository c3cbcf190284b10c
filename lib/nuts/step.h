/* The step size: how it is tuned, and the dynamics that follow from it. */
#ifndef BCAT_NUTS_STEP_H
#define BCAT_NUTS_STEP_H

#include "nuts/tree.h"

/* What is known of the posterior in whitened coordinates. {0} is nothing. */
typedef struct bcat__shape {
    double curvature; /* The mean second derivative of minus the log-density. */
    double widest;    /* The greatest variance. */
} bcat__shape;

bcat__dynamics bcat__dynamics_for(double step_size, bcat__shape shape, size_t max_depth);

/* A step size no greater, at which no tree sweeps much further than it must. */
double bcat__step_rounded(double step_size, bcat__shape shape);

/* The greatest step size that is of use. */
double bcat__step_limit(bcat__shape shape);

/* One chain's search for the step size whose transitions have a target error. */
typedef struct bcat__step {
    double size;
    double reversals, last_change;
    double cubes, errors; /* Sums over a window, to pool with other chains'. */
    size_t stumbles;
} bcat__step;

void bcat__step_update(bcat__step *step, double error, double target, double limit);

/* Doubles or halves the size until single steps are accepted about as often as not. */
bcat_status bcat__step_search(bcat__step *step, bcat__tree *tree, uint64_t *gradients);

#endif
