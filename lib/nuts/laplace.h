/* The normal approximation at a mode, as a place to start and a first metric. */
#ifndef BCAT_NUTS_LAPLACE_H
#define BCAT_NUTS_LAPLACE_H

#include "nuts/run.h"

typedef struct bcat__laplace {
    /* At a mode, minus the Hessian is `factor` times its transpose. No rows if none was found. */
    bcat__rows factor, inverse;
    bool tried;
    bool adopted; /* The chains now stand at draws from the approximation. */
} bcat__laplace;

/* A Hessian costs the cube of the dimension: little up to the first of these, and up to the second
 * less than long trajectories do. */
enum { BCAT_CHEAP_HESSIAN = 512, BCAT_LARGEST_HESSIAN = 1536 };

/* Seeks a mode from the first chain's point. Before warm-up, it also moves the chains and sets the
 * metric's scales, if all chains reach that mode and the density about it is roughly normal. */
bcat_status bcat__try_laplace(bcat__run *run, bcat_control control, bcat__laplace *laplace,
                              bcat_error *err);

#endif
