#ifndef BCAT_MODELS_BETA_GEOMETRIC_H
#define BCAT_MODELS_BETA_GEOMETRIC_H

#include "core/special.h"

/* Group g has a at parameter 2 g, and b at 2 g + 1. */

/* The log of the share still waiting after whole `days`, with its derivatives by a and b. Those who
 * have waited w days are beta-geometric again, with b + w. */
static inline double bcat__beta_geometric_log_survival(double a, double b, double days,
                                                       double slopes[2])
{
    double by_b, by_both;
    double value = bcat__log_rising(b, days, &by_b) - bcat__log_rising(a + b, days, &by_both);
    slopes[0] = -by_both;
    slopes[1] = by_b - by_both;
    return value;
}

#endif
