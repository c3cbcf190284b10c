/* A transition of short trajectories, each of which keeps most of the last one's momentum (Horowitz
 * 1991). A tree starts at a random place in its trajectory, so it moves by half of what it computes
 * at best. This moves by all of it, and still crosses a wide tail without turning back. */
#ifndef BCAT_NUTS_LANGEVIN_H
#define BCAT_NUTS_LANGEVIN_H

#include "nuts/integrator.h"

/* A trajectory whose end is rejected goes on, for up to this many times its length in all (Campos
 * and Sanz-Serna 2015): errors in energy oscillate, and a rejection would turn the chain round. */
enum { BCAT_CHANCES = 4 };

typedef struct bcat__langevin {
    size_t trajectories; /* For each draw. */
    double steps;        /* Of a trajectory, on average. At least 1. */
    double persistence;  /* The correlation of the momentum across a refreshment. */
} bcat__langevin;

/* A `fresh` transition keeps none of the momentum that came before it. */
bcat_status bcat__langevin_move(bcat__integrator *integrator, bcat__dynamics dynamics,
                                const bcat__langevin *plan, bool fresh);

#endif
