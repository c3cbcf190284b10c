/* Learns the metric from draws and their gradients. */
#ifndef BCAT_NUTS_METRIC_H
#define BCAT_NUTS_METRIC_H

#include "nuts/hessian.h"
#include "nuts/window.h"

/* What a window showed. */
typedef struct bcat__metric_fit {
    bcat__mixing mixing;

    /* Under the new metric. */
    double misfit; /* The variance of x + gradient per coordinate: 0 for a standard normal. */
    double widest; /* The greatest variance of a coordinate. */
    bool unsure;   /* A very wide direction was found in too few draws to place it well. */

    double change; /* The greatest ratio of a new scale to the old, or its inverse. */
    size_t grown;  /* The coordinate whose scale grew most, */
    double growth; /* and by what factor. */
} bcat__metric_fit;

/* Replaces the run's metric unless it is fixed. Destroys the window, which cost `leapfrogs`. */
bcat_status bcat__fit_metric(bcat__run *run, const bcat__hessian *hessian, bcat__window *window,
                             uint64_t leapfrogs, bcat__metric_fit *fit, bcat_error *err);

/* The multiply-adds of one step under a metric of this rank. */
double bcat__step_cost(const bcat__run *run, size_t rank);

/* Whether the whitened draws were close to a standard normal's. */
bool bcat__looks_normal(const bcat__metric_fit *fit);

const char *bcat__metric_name(const bcat__metric *metric);

#endif
