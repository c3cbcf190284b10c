/* The sampler's coordinate for a shape that multiplies the effects, as Weibull's does.
 *
 * The likelihood is concave in the shape and the effects, but against the shape's log a strong
 * effect bends it. Few events leave the shape so uncertain that only its log suits it. So the
 * coordinate is the shape itself above a knee, and goes as its log below. */
#ifndef BCAT_MODELS_SHAPE_AXIS_H
#define BCAT_MODELS_SHAPE_AXIS_H

#include "core/special.h"

static inline double bcat__shape_knee(double events)
{
    return 0.1 + 25 / ((events + 1) * (events + 1));
}

/* Returns the log shape at `x`, and writes its derivative. */
static inline double bcat__log_shape_at(double knee, double x, double *slope)
{
    double shape = knee * bcat__softplus(x / knee);
    *slope = bcat__logistic(x / knee) / shape;
    return log(shape);
}

static inline double bcat__shape_coordinate(double knee, double log_shape)
{
    return exp(log_shape) + knee * log(-expm1(-exp(log_shape) / knee));
}

/* Turns a derivative by the log shape into one by `x`, adding the log Jacobian's. */
static inline double bcat__shape_gradient(double knee, double x, double by_log_shape)
{
    double slope;
    bcat__log_shape_at(knee, x, &slope);
    return (by_log_shape - 1) * slope + bcat__logistic(-x / knee) / knee;
}

#endif
