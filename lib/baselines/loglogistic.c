/* S(t) = 1 / (1 + (t / exp(location))^shape) */
#include "baselines/parametric.h"

ALWAYS_INLINE formulas at(vec location, vec log_shape, vec shape, vec log_time)
{
    vec z = shape * (log_time - location), ended, cumulative = softplus(z, &ended);
    return (formulas){
        {cumulative, -shape * ended, z * ended},
        {z - cumulative + log_shape - log_time, -shape * (1 - ended), 1 + z * (1 - ended)}};
}

static void evaluate(const bcat__family *, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    over_log_times(at, lanes, span, out);
}

ALWAYS_INLINE sloped row(plain_case c, bool ended)
{
    return plain_row(at(c.location, c.shape, c.exp_shape, c.log_time), ended);
}

static void plain(const bcat__plain_rows *rows)
{
    sum_plain(row, rows);
}

static double pivot(double log_shape, double time, double hazard, double *slope)
{
    *slope = log(expm1(hazard)) * exp(-log_shape);
    return log(time) - *slope;
}

BCAT_DEFINE_BASELINE(loglogistic) = {.name = "loglogistic",
                                     .ratio = BCAT_TIME_RATIO,
                                     .evaluate = evaluate,
                                     .shape = "shape",
                                     .shape_sd = 2,
                                     .pivot = pivot,
                                     .plain = plain};
