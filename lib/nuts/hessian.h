/* The curvature at a point, from differences of gradients. */
#ifndef BCAT_NUTS_HESSIAN_H
#define BCAT_NUTS_HESSIAN_H

#include "nuts/run.h"

/* A Hessian costs the cube of the dimension: little up to the first of these, and up to the second
 * less than long trajectories do. */
enum { BCAT_CHEAP_HESSIAN = 512, BCAT_LARGEST_HESSIAN = 1536 };

/* Starts as {0}. */
typedef struct bcat__hessian {
    /* Minus the Hessian is `factor` times its transpose. No rows unless it is concave enough. */
    bcat__rows factor, inverse;
    double *diagonal; /* Of minus the Hessian. */
    bcat__arena arena;
} bcat__hessian;

/* Replaces `hessian` by that at `point`, where the coordinates have sds of about `scale`. */
bcat_status bcat__take_hessian(bcat__run *run, const bcat_control *control,
                               const bcat__probe *point, const double *scale,
                               bcat__hessian *hessian, bcat_error *err);

#endif
