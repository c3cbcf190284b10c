/* Scalar special functions that stay accurate in the tails and never reach GSL's handler. */
#ifndef BCAT_CORE_SPECIAL_H
#define BCAT_CORE_SPECIAL_H

#include <math.h>
#include <stddef.h>

/* The 95% and 97.5% quantiles of the standard normal. */
constexpr double BCAT_Z_95 = 1.6448536269514722;
constexpr double BCAT_Z_975 = 1.959963984540054;

/* log(1 + exp(x)) */
static inline double bcat__softplus(double x)
{
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static inline double bcat__logistic(double x)
{
    return 1 / (1 + exp(-x));
}

static inline double bcat__logit(double p)
{
    return log(p) - log1p(-p);
}

/* count * value, where no count of an infinite log is still 0. */
static inline double bcat__times(double count, double value)
{
    return count == 0 ? 0 : count * value;
}

/* Unlike lgamma, writes no global. */
double bcat__log_gamma(double x);

/* The chance that a chi-square with whole degrees of freedom exceeds x. */
double bcat__chi_square_tail(double x, size_t df);

/* log P(Z > z) for a standard normal Z, and its inverse. */
double bcat__normal_log_tail(double z);
double bcat__normal_log_tail_inverse(double log_tail);

#endif
