#ifndef BCAT_NUTS_WARMUP_H
#define BCAT_NUTS_WARMUP_H

#include "nuts/hessian.h"

/* The share of the progress that warm-up reports. */
constexpr double BCAT_WARMUP_SHARE = 0.2;

/* Starts the chains, and tunes the metric and the transitions. */
/* The metric may borrow from `hessian`, which must outlive it. */
bcat_status bcat__warm_up(bcat__run *run, bcat__hessian *hessian, bcat_error *err);

#endif
