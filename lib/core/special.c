#include "core/special.h"

#include <gsl/gsl_cdf.h>

double bcat__log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The series that Stirling's formula adds to log gamma, and its derivative. For x >= 16 the
 * first term left out is below 1e-16. */
static double stirling_series(double x, double *slope)
{
    double r = 1 / x, s = r * r;
    *slope = -s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
    return r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188))));
}

double bcat__log_rising(double x, double n, double *slope)
{
    double product = 1;
    *slope = 0;
    /* A few factors cost less than the series, and cannot overflow. */
    while (n > 0 && (x < 16 || (n <= 8 && x < 1e30))) {
        product *= x;
        *slope += 1 / x;
        x++;
        n--;
    }
    double value = product == 1 ? 0 : log(product);
    if (n <= 0)
        return value;
    /* A difference of log gammas would cancel when x is far above n. */
    double end = x + n, growth = log1p(n / x), slope_at_x, slope_at_end;
    double series = stirling_series(end, &slope_at_end) - stirling_series(x, &slope_at_x);
    *slope += growth + 0.5 * n / (x * end) + slope_at_end - slope_at_x;
    return value + (x - 0.5) * growth + n * (log(end) - 1) + series;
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
