/* h(t) = exp(location + shape t). With a negative shape, a share waits for ever. */
#include "baselines/parametric.h"

/* Over a span in which the hazard falls by the factor exp(-x) from its peak at one end: its mean
 * over its peak, and how far from the peak its centre of mass lies, as a share of the span. */
ALWAYS_INLINE vec mean_over_peak(vec x, vec *centre)
{
    passage p = pass(x += TINY);
    vec series = 0.5 - x * (1.0 / 12 - x * x * (1.0 / 720));
    *centre = vec_select(x < 0.02, series, 1 / x - p.stay / p.leave);
    return p.leave / x;
}

ALWAYS_INLINE formulas over(vec location, vec shape, vec from, vec to)
{
    vec length = to - from, centre, mean = mean_over_peak(vec_abs(shape) * length, &centre);
    vec peak = vec_select(shape > 0, to, from), inwards = vec_select(shape > 0, -length, length);
    vec cumulative = exp_or_infinity(location + shape * peak) * (length * mean);
    return (formulas){{cumulative, cumulative, cumulative * (peak + inwards * centre)},
                      {location + shape * to, vec_fill(1), to}};
}

static void evaluate(const bcat__family *, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    over_spans(over, lanes, span, out);
}

ALWAYS_INLINE sloped row(plain_case c, bool ended)
{
    return plain_row(over(c.location, c.shape, (vec){}, c.time), ended);
}

static void plain(const bcat__plain_rows *rows)
{
    sum_plain(row, rows);
}

static double pivot(double shape, double time, double hazard, double *slope)
{
    vec centre, mean = mean_over_peak(vec_fill(fabs(shape) * time), &centre);
    *slope = -time * (shape > 0 ? 1 - centre[0] : centre[0]);
    return log(hazard / (time * mean[0])) - fmax(shape, 0) * time;
}

BCAT_DEFINE_BASELINE(gompertz) = {.name = "gompertz",
                                  .ratio = BCAT_HAZARD_RATIO,
                                  .evaluate = evaluate,
                                  .shape = "shape",
                                  .shape_is_rate = true,
                                  .shape_sd = 10,
                                  .pivot = pivot,
                                  .plain = plain};
