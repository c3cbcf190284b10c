/* Each subject has its own chance per day, from Beta(a, b), and that chance is integrated out:
 * S(d) = B(a, b + d) / B(a, b). The shape is a, and the location log(a / b), the log odds of the
 * mean chance, which the data fix far better than they fix b. It has no hazard between days. */
#include "baselines/parametric.h"

/* Stirling's series is exact to rounding from this far up. */
enum { SHIFT = 12 };

/* What that series adds to log gamma, and its derivative. */
ALWAYS_INLINE vec stirling(vec x, vec *slope)
{
    vec r = 1 / x, s = r * r;
    *slope = -s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
    return r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188))));
}

/* log gamma(x + n) - log gamma(x), with its derivatives by x and by n. */
ALWAYS_INLINE vec log_rising(vec x, vec n, vec *by_x, vec *by_n)
{
    vec growth = vec_fill(1), below = {}, above = {};
    for (int i = vec_bits(x < (double)SHIFT) ? 0 : SHIFT; i < SHIFT; i++, x += 1) {
        vec low = 1 / x, high = 1 / (x + n);
        growth *= x * high;
        below += n * low * high;
        above += high;
    }
    /* A difference of log gammas would cancel when x is far above n. */
    vec end = x + n, ratio = log1p_of_odds(n / x), log_end = vec_log(end), at_x, at_end;
    vec series = stirling(end, &at_end) - stirling(x, &at_x);
    *by_x = ratio + 0.5 * n / x / end + at_end - at_x + below;
    *by_n = log_end - 0.5 / end + at_end - above;
    return (x - 0.5) * ratio + n * (log_end - 1) + series + vec_log(growth + TINY);
}

ALWAYS_INLINE formulas over(vec location, vec log_a, vec from, vec to)
{
    vec a = exp_or_infinity(log_a), b = exp_or_infinity(log_a - location), days = to - from;
    /* The hazard is symmetric in a and the days. Rising by the lesser cancels least. */
    vec lesser = vec_min(a, days), greater = vec_max(a, days), by_x[2], by_n[2];
    vec cumulative = log_rising(b + from + greater, lesser, &by_x[1], &by_n[1]) -
                     log_rising(b + from, lesser, &by_x[0], &by_n[0]);
    vec by_a = vec_select(a < days, by_n[1] - by_n[0], by_x[1]), by_b = by_x[1] - by_x[0];
    return (formulas){.cumulative = {vec_select(cumulative < 0, (vec){}, cumulative), -b * by_b,
                                     a * by_a + b * by_b}};
}

static void evaluate(const bcat__family *, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    over_spans(over, lanes, span, out);
}

/* The sum over the days telescopes, but for a removable singularity at a = 1. */
static double area(double location, double log_a, double from, double to, double survival)
{
    double a = exp(log_a), b = exp(log_a - location) + from, days = to - from;
    if (isinf(to))
        return a > 1 ? (a + b - 1) / (a - 1) : INFINITY;
    if (fabs(a - 1) > 1e-7)
        return (a + b - 1 - (a + b + days - 1) * survival) / (a - 1);
    vec harmonic, unused;
    log_rising(vec_fill(b), vec_fill(days), &harmonic, &unused);
    return b * harmonic[0];
}

/* The prior runs from very unlike subjects to nearly alike ones. */
BCAT_DEFINE_BASELINE(beta_geometric) = {.name = "beta-geometric",
                                        .ratio = BCAT_ODDS_RATIO,
                                        .evaluate = evaluate,
                                        .shape = "a",
                                        .shape_mean = 1.5,
                                        .shape_sd = 2,
                                        .area = area};
