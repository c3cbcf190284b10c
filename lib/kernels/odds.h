/* The log of one plus odds, which is what a day without an event costs. */
#ifndef BCAT_KERNELS_ODDS_H
#define BCAT_KERNELS_ODDS_H

#include "kernels/vec.h"

/* Up to these odds, log1p_of_small is exact to rounding. */
#define SMALL_ODDS 0.35

/* log(1 + z) = 2 atanh(s), for s = z / (2 + z). Daily odds are nearly always small, and for them
 * this series is several times faster than a general log. */
static inline vec log1p_of_small(vec s)
{
    vec s2 = s * s, s4 = s2 * s2;
    vec even = 2 + s4 * (2.0 / 5 + s4 * (2.0 / 9 + s4 * (2.0 / 13 + s4 * (2.0 / 17))));
    vec odd = 2.0 / 3 + s4 * (2.0 / 7 + s4 * (2.0 / 11 + s4 * (2.0 / 15)));
    return s * (even + s2 * odd);
}

static inline vec log1p_of_odds(vec odds)
{
    return vec_bits(odds > SMALL_ODDS) ? vec_log1p(odds) : log1p_of_small(odds / (2 + odds));
}

#endif
