/* The curvature at a point, from differences of gradients. */
#ifndef BCAT_NUTS_HESSIAN_H
#define BCAT_NUTS_HESSIAN_H

#include "nuts/run.h"

/* A Hessian costs the cube of the dimension: little up to the first of these, and up to the second
 * less than long trajectories do. */
enum { BCAT_CHEAP_HESSIAN = 512, BCAT_LARGEST_HESSIAN = 1536 };

/* Starts as {0}. */
typedef struct bcat__hessian {
    /* Whitens the normal approximation. Dense or sparse, or neither unless it is concave enough. */
    bcat__metric metric;
    bcat__rows factor; /* If that is dense, minus the Hessian is this times its transpose. */
    double *diagonal;  /* Of minus the Hessian. */
    bcat__arena arena;
} bcat__hessian;

/* Gives `metric` the Hessian's dense or sparse factor, which it borrows. False if there is none. */
static inline bool bcat__borrow_hessian(const bcat__hessian *hessian, bcat__metric *metric)
{
    metric->rows.values = hessian->metric.rows.values;
    metric->rows.count = hessian->metric.rows.count;
    metric->dense = hessian->metric.dense;
    metric->sparse = hessian->metric.sparse;
    return !bcat__is_diagonal(metric);
}

/* Replaces `hessian` by that at `point`, where the coordinates have sds of about `scale`. */
bcat_status bcat__take_hessian(bcat__run *run, const bcat_control *control,
                               const bcat__probe *point, const double *scale,
                               bcat__hessian *hessian, bcat_error *err);

#endif
