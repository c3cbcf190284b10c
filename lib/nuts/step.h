/* The step size: how it is tuned, and the dynamics that follow from it. */
#ifndef BCAT_NUTS_STEP_H
#define BCAT_NUTS_STEP_H

#include "nuts/tree.h"

/* What may be assumed of the whitened posterior. Each makes sampling cheaper where it holds, and
 * slower but still exact where it does not. {0} gives plain NUTS. */
typedef struct bcat__shape {
    bool normal;      /* Most of it is near a standard normal. */
    bool round;       /* So is every coordinate. */
    bool skewed;      /* Yet some coordinate visibly departs from it. */
    double curvature; /* The mean second derivative of minus the log-density. */
} bcat__shape;

bcat__dynamics bcat__dynamics_for(double step_size, bcat__shape shape, size_t max_depth);

/* The mean error of a transition that the step size aims at, unless the user sets one. */
double bcat__step_target(bcat__shape shape);

/* One chain's search for the step size whose transitions have a target error. */
typedef struct bcat__step {
    double size;
    double reversals, last_change;
    /* Sums over a window, to pool with other chains'. */
    double transitions, cubes, errors, stumbles;
} bcat__step;

/* Begins a window. A `gentle` search expects the size to be about right already. */
void bcat__step_restart(bcat__step *step, bcat__shape shape, bool gentle);
void bcat__step_update(bcat__step *step, const bcat__transition *transition, double target,
                       bcat__shape shape);

/* Doubles or halves the size until single steps are just accepted. */
bcat_status bcat__step_search(bcat__step *step, bcat__tree *tree, uint64_t *gradients);

/* Adds a chain's sums to `pool`, whose size becomes the geometric mean over all `chains`. */
void bcat__step_pool(bcat__step *pool, const bcat__step *step, size_t chains);

/* The size to sample with. If `wary`, it is smaller after transitions that nearly diverged. */
double bcat__step_final(const bcat__step *pool, double target, bcat__shape shape, bool wary);

#endif
