/* The normal approximation at the mode of a unimodal density, as a start and a first metric. */
#ifndef BCAT_NUTS_LAPLACE_H
#define BCAT_NUTS_LAPLACE_H

#include "nuts/hessian.h"

/* If it finds the mode, and the density about it is roughly normal, moves the chains to draws from
 * the approximation, sets the metric's scales and sets `adopted`. */
bcat_status bcat__try_laplace(bcat__run *run, const bcat_control *control, bcat__hessian *hessian,
                              bool *adopted, bcat_error *err);

#endif
