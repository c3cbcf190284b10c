/* Leapfrog steps over a pool of states. Nothing here adapts, or allocates per step. */
#ifndef BCAT_NUTS_INTEGRATOR_H
#define BCAT_NUTS_INTEGRATOR_H

#include "core/parallel.h"
#include "density/density.h"
#include "nuts/noise.h"

/* How a step is taken. Transitions are exact for any values that do not depend on the state. */
typedef struct bcat__dynamics {
    double step_size;
    /* A longer kick and a shorter drift conserve a standard normal's energy exactly, for steps up
     * to this size. Longer steps keep its ratio, and 0 gives plain leapfrog. Below 2. */
    double exact_step;
    double momentum_sd; /* If not 0, replaces 1. The transition is then not exact. */
    size_t halvings;    /* How often a step whose error is large may be halved. */
} bcat__dynamics;

/* What happened on the way to one draw. */
typedef struct bcat__transition {
    size_t steps, gradients; /* A step that was halved took more than one gradient. */
    size_t depth;
    /* Sums over the steps. One that was halved counts as rejected. */
    double acceptance;
    double error; /* Like 1 - acceptance on average, but a fall in energy counts too. */
    bool divergent;
} bcat__transition;

/* A set of states, by their bits. A step writes into a state that is not held, so nothing is ever
 * copied. */
typedef uint64_t bcat__state_set;

static inline bcat__state_set bcat__only(unsigned state)
{
    return (bcat__state_set)1 << state;
}

/* A thread's workspace. It carries nothing from one chain to the next. */
typedef struct bcat__integrator {
    const bcat_density *density;
    const bcat__sampler_kernels *kernels;
    size_t width;
    bcat__state *states, *spare;
    bcat__rows sums; /* Of momenta, for a tree: one for the whole, then two for each depth. */
    double *work, *scratch;

    const bcat__metric *metric;
    bcat__noise *noise;
    bcat__worker *worker;
    unsigned current; /* Where the chain is. */
    unsigned until_check;

    bcat__dynamics dynamics;
    bcat__leap leap;
    double start_energy;
    bcat__transition transition;
    bcat_status status;
} bcat__integrator;

bcat__integrator *bcat__integrator_take(const bcat_density *density,
                                        const bcat__sampler_kernels *kernels, size_t max_depth,
                                        bcat__arena *arena);

/* Takes up a chain at `point`, and gives it back. */
void bcat__integrator_enter(bcat__integrator *self, const bcat__metric *metric,
                            const bcat__probe *point, bcat__noise *noise, bcat__worker *worker);
void bcat__integrator_leave(const bcat__integrator *self, bcat__probe *point);

static inline bcat__state *bcat__current_state(const bcat__integrator *self)
{
    return &self->states[self->current];
}

/* Clears the record of the transition. Steps then go forward in time, until they are reversed. */
void bcat__begin_transition(bcat__integrator *self, bcat__dynamics dynamics);
void bcat__reverse_time(bcat__integrator *self);

/* Begins a trajectory with a momentum whose correlation with the last is `persistence`. */
void bcat__refresh_momentum(bcat__integrator *self, double persistence);

/* Takes a step from the state `*at` to one that is not `held`, and gives its weight against the
 * trajectory's start. 0 if the trajectory must end: it diverged, it could not be retraced, or
 * `status` says that the run is ending. */
double bcat__take_step(bcat__integrator *self, unsigned *at, bcat__state_set held);

#endif
