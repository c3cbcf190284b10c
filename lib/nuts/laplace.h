/* The normal approximation at a mode, as a place to start and a first metric. */
#ifndef BCAT_NUTS_LAPLACE_H
#define BCAT_NUTS_LAPLACE_H

#include "nuts/run.h"

typedef struct bcat__laplace {
    /* At a mode, minus the Hessian is `factor` times its transpose. No rows if none was found. */
    bcat__rows factor, inverse;
    bool adopted; /* The chains now stand at draws from the approximation. */
} bcat__laplace;

/* Seeks a mode from each chain's starting point. Only if all reach the same one, and the density
 * about it is roughly normal, does it move the chains and set the metric's scales. */
bcat_status bcat__try_laplace(bcat__run *run, bcat__laplace *laplace, bcat_error *err);

#endif
