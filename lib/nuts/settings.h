#ifndef BCAT_NUTS_SETTINGS_H
#define BCAT_NUTS_SETTINGS_H

#include "core/control.h"

#include <bayescat/nuts.h>

#define BCAT_AUTOMATIC_WARMUP SIZE_MAX
/* A warm-up of fewer iterations tunes the step size alone. */
enum { BCAT_LEAST_LEARNING = 20 };

struct bcat_nuts {
    bcat_density *density;
    bcat_control control;
    uint64_t seed;
    size_t chains, length, warmup, max_depth;
    double step_size, acceptance; /* 0 leaves them to warm-up. */

    bcat_metric metric;
    /* If the metric is fixed: its scales, or the Cholesky factor of its inverse. */
    double *fixed_metric;

    size_t kept;
    size_t *variables; /* NULL for the first `kept`. */
};

static inline bool bcat__may_be_dense(const bcat_nuts *nuts)
{
    return nuts->metric == BCAT_METRIC_AUTO || nuts->metric == BCAT_METRIC_DENSE;
}

#endif
