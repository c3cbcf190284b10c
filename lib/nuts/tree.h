/* One transition of multinomial NUTS. Nothing here adapts or allocates per step. */
#ifndef BCAT_NUTS_TREE_H
#define BCAT_NUTS_TREE_H

#include "core/parallel.h"
#include "density/density.h"
#include "nuts/noise.h"

enum { BCAT_DEEPEST_TREE = 20 };

/* What a transition does. It is exact for any values that do not depend on the state. */
typedef struct bcat__dynamics {
    double kick, drift; /* Plain leapfrog has half the step size, and the step size. */
    double sweep; /* A tree stops once its mean curvature times its states, squared, is this. */
    size_t max_depth;
} bcat__dynamics;

typedef struct bcat__transition {
    double acceptance;
    double error; /* Like 1 - acceptance on average, but a fall in energy counts too. */
    double peak;  /* The greatest rise in energy. */
    size_t depth, leapfrogs;
    bool divergent;
} bcat__transition;

/* A thread's workspace. It carries nothing from one chain to the next. */
typedef struct bcat__tree bcat__tree;

bcat__tree *bcat__tree_take(const bcat_density *density, const bcat__sampler_kernels *kernels,
                            size_t max_depth, bcat__arena *arena);

/* Takes up a chain at `point`. */
void bcat__tree_enter(bcat__tree *tree, const bcat__metric *metric, const bcat__probe *point,
                      bcat__noise *noise, bcat__worker *worker);
void bcat__tree_leave(const bcat__tree *tree, bcat__probe *point);
const bcat__state *bcat__tree_state(const bcat__tree *tree);

bcat_status bcat__tree_move(bcat__tree *tree, const bcat__dynamics *dynamics,
                            bcat__transition *transition);

#endif
