#include "core/special.h"

#include <gsl/gsl_cdf.h>

double bcat__log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

double bcat__chi_square_tail(double x, size_t df)
{
    if (!(x > 0))
        return 1;
    double tail = df % 2 ? erfc(sqrt(x / 2)) : 0;
    for (size_t k = df % 2; k < df; k += 2) /* Each term takes two degrees further. */
        tail += exp((double)k / 2 * log(x / 2) - x / 2 - bcat__log_gamma((double)k / 2 + 1));
    return fmin(tail, 1);
}

static double normal_log_density(double z)
{
    return -0.5 * (z * z + log(2 * M_PI));
}

double bcat__normal_log_tail(double z)
{
    if (z < 0)
        return log1p(-0.5 * erfc(-z * M_SQRT1_2));
    if (z < 35)
        return log(0.5 * erfc(z * M_SQRT1_2));
    double s = 1 / (z * z); /* Mills' ratio, where erfc is about to underflow. */
    return normal_log_density(z) - log(z) + log1p(-s * (1 - 3 * s * (1 - 5 * s * (1 - 7 * s))));
}

double bcat__normal_log_tail_inverse(double log_tail)
{
    if (!(log_tail < 0 && isfinite(log_tail)))
        return NAN;
    if (log_tail > -M_LN2)
        return gsl_cdf_ugaussian_Pinv(-expm1(log_tail));
    if (log_tail > -600)
        return gsl_cdf_ugaussian_Qinv(exp(log_tail));
    double z = sqrt(-2 * log_tail);
    for (int step = 0; step < 6; step++)
        z += (bcat__normal_log_tail(z) - log_tail) / (z + 1 / z);
    return z;
}
