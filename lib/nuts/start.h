#ifndef BCAT_NUTS_START_H
#define BCAT_NUTS_START_H

#include "nuts/laplace.h"

/* Places the chains, and gives them a first metric and step size. */
bcat_status bcat__start_chains(bcat__run *run, bcat__laplace *laplace, bcat_error *err);

#endif
