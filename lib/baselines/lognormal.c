/* log T ~ Normal(location, sigma) */
#include "baselines/parametric.h"
#include "core/special.h"

constexpr double LOG_ROOT_2PI = 0.9189385332046728;

/* The normal tail beyond a >= 0 over the density there. Times a + 4, it is smooth in
 * (a - 4) / (a + 4); this is Chebyshev's polynomial for that, good to 2e-15. */
ALWAYS_INLINE vec mills_ratio(vec a)
{
    static const double descending[] = {
        -3.126368774356563e-09,  1.6941044496128486e-08,  4.865441022034113e-08,
        -1.4192274407094445e-07, -4.0574430520271746e-07, 5.888136419758956e-07,
        2.5731047677420953e-06,  -1.504020858052661e-06,  -1.4845580970857103e-05,
        1.7576622866877578e-06,  8.8096507875331e-05,     -4.770245141370666e-06,
        -0.0005792694653014752,  0.00033424187000875746,  0.004087855699923973,
        -0.008722294934670206,   -0.018900450862729047,   0.15139176229082396,
        -0.4675409629983191,     0.970409554868127,       -1.5237709108199833,
        1.893219063308483};
    vec scale = 1 / (a + 4), q = 1 - 8 * scale, square = q * q, odd = {}, even = {};
    for (size_t i = 0; i < sizeof descending / sizeof *descending; i += 2) {
        odd = odd * square + descending[i];
        even = even * square + descending[i + 1];
    }
    return (odd * q + even) * scale;
}

ALWAYS_INLINE formulas at(vec location, vec log_sigma, vec sigma, vec log_time)
{
    vec precision = 1 / sigma, z = (log_time - location) * precision;
    vec log_density = -0.5 * z * z - LOG_ROOT_2PI, density = exp_or_infinity(log_density);
    vec ratio = mills_ratio(vec_abs(z)), tail = density * ratio;
    vec_mask late = z > 0;
    vec base = vec_select(late, ratio, 1 - tail);
    vec cumulative = -log_of_positive(base) - vec_select(late, log_density, (vec){});
    cumulative =
        vec_select(~late & (tail < 1e-4), tail * (1 + tail * (0.5 + tail / 3)), cumulative);
    vec hazard = vec_select(late, vec_fill(1), density) / base; /* Of a standard normal. */
    return (formulas){{cumulative, -hazard * precision, -hazard * z},
                      {log_density + cumulative - log_sigma - log_time, (z - hazard) * precision,
                       (z - hazard) * z - 1}};
}

static void evaluate(const bcat__family *, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out)
{
    over_log_times(at, lanes, span, out);
}

ALWAYS_INLINE sloped row(plain_case c, bool ended)
{
    if (!ended)
        return plain_row(at(c.location, c.shape, c.exp_shape, c.log_time), false);
    vec precision = 1 / c.exp_shape, z = (c.log_time - c.location) * precision;
    return (sloped){-0.5 * z * z - LOG_ROOT_2PI - c.shape - c.log_time, z * precision, z * z - 1};
}

static void plain(const bcat__plain_rows *rows)
{
    sum_plain(row, rows);
}

static double pivot(double log_sigma, double time, double hazard, double *slope)
{
    *slope = -exp(log_sigma) * bcat__normal_log_tail_inverse(-hazard);
    return log(time) + *slope;
}

BCAT_DEFINE_BASELINE(lognormal) = {.name = "lognormal",
                                   .ratio = BCAT_TIME_RATIO,
                                   .evaluate = evaluate,
                                   .shape = "sigma",
                                   .shape_sd = 2,
                                   .pivot = pivot,
                                   .plain = plain};
