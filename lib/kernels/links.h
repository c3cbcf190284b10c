/* The steps between log odds, odds, rates and chances, accurate at both ends. */
#ifndef BCAT_KERNELS_LINKS_H
#define BCAT_KERNELS_LINKS_H

#include "kernels/vec.h"

#include <math.h>

/* Up to these odds, log1p_of_small is exact to rounding. */
constexpr double SMALL_ODDS = 0.35;

/* Keeps a product of an infinite hazard and no time, or the log of no hazard, a number. */
constexpr double TINY = 1e-300;
constexpr double HUGE_RATE = 1e300;

/* Infinite above 700, so that such a point is rejected rather than misjudged. */
static inline vec exp_or_infinity(vec x)
{
    return vec_select(x < 700, vec_exp_moderate(vec_max(x, vec_fill(-700))), vec_fill(INFINITY));
}

/* log(1 + z) = 2 atanh(s), for s = z / (2 + z). Daily odds are nearly always small, and for them
 * this series is several times faster than a general log. */
static inline vec log1p_of_small(vec s)
{
    vec s2 = s * s, s4 = s2 * s2;
    vec even = 2 + s4 * (2.0 / 5 + s4 * (2.0 / 9 + s4 * (2.0 / 13 + s4 * (2.0 / 17))));
    vec odd = 2.0 / 3 + s4 * (2.0 / 7 + s4 * (2.0 / 11 + s4 * (2.0 / 15)));
    return s * (even + s2 * odd);
}

/* For finite values from TINY up. It is inline, and so several times faster than vec_log. */
static inline vec log_of_positive(vec x)
{
    typedef uint64_t bits __attribute__((vector_size(sizeof(vec))));
    const bits twos = ((bits)x + ((bits)vec_fill(1) - (bits)vec_fill(M_SQRT1_2))) >> 52;
    vec rest = (vec)((bits)x - ((twos - 1023) << 52));
    vec power = (vec)(twos | (bits)vec_fill(0x1p52)) - (0x1p52 + 1023);
    return power * M_LN2 + log1p_of_small((rest - 1) / (rest + 1)) + 0 * x; /* NaN stays NaN. */
}

static inline vec log1p_of_odds(vec odds)
{
    vec_mask large = odds > SMALL_ODDS;
    vec small = log1p_of_small(odds / (2 + odds));
    if (!vec_bits(large))
        return small;
    return vec_select(large, vec_select(odds < INFINITY, log_of_positive(1 + odds), odds), small);
}

/* log(1 + exp(x)), with its derivative. */
static inline vec softplus(vec x, vec *logistic)
{
    vec odds = vec_select(vec_abs(x) < 700, vec_exp_moderate(-vec_abs(x)), (vec){});
    *logistic = vec_select(x < 0, odds, vec_fill(1)) / (1 + odds);
    /* Halving 1 + odds brings it within reach of the series. */
    vec_mask halved = odds > M_SQRT2 - 1;
    vec s =
        vec_select(halved, odds - 1, odds) / (odds + vec_select(halved, vec_fill(3), vec_fill(2)));
    return vec_select(x < 0, (vec){}, x) + vec_select(halved, vec_fill(M_LN2), (vec){}) +
           log1p_of_small(s);
}

/* The shares that stay and that leave under a cumulative hazard. */
typedef struct passage {
    vec stay, leave;
} passage;

static inline passage pass(vec x)
{
    vec stay = vec_select(x < 700, vec_exp_moderate(-x), (vec){});
    /* Where 1 - stay cancels. */
    vec few = x * (1 - x * (1.0 / 2 - x * (1.0 / 6 - x * (1.0 / 24 - x * (1.0 / 120)))));
    return (passage){stay, vec_select(x < 4e-3, few, 1 - stay)};
}

static inline void store_up_to(size_t count, double *out, size_t i, vec value)
{
    if (i + LANES <= count)
        vec_store(out + i, value);
    else
        vec_store_first(out + i, count - i, value);
}

#endif
