/* H(t) = exp(location) t^shape */
#include "baselines/parametric.h"

ALWAYS_INLINE formulas at(vec location, vec log_shape, vec shape, vec log_time)
{
    vec power = shape * log_time, cumulative = exp_or_infinity(location + power);
    return (formulas){{cumulative, cumulative, cumulative * power},
                      {location + power + log_shape - log_time, vec_fill(1), 1 + power}};
}

static void evaluate(const bcat__family *, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    over_log_times(at, lanes, span, out);
}

static double time_ratio(double log_shape)
{
    return -exp(-log_shape);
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
    *slope = -exp(log_shape) * log(time);
    return log(hazard) + *slope;
}

BCAT_DEFINE_BASELINE(weibull) = {.name = "weibull",
                                 .ratio = BCAT_HAZARD_RATIO,
                                 .evaluate = evaluate,
                                 .time_ratio = time_ratio,
                                 .shape = "shape",
                                 .shape_sd = 2,
                                 .pivot = pivot,
                                 .plain = plain};
