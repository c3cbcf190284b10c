#include "models/priors.h"

#include "core/special.h"

bcat__prior bcat__normal_prior(double mean, double sd)
{
    return (bcat__prior){mean, sd, -log(sd) - 0.5 * log(2 * M_PI)};
}

bcat__prior bcat__student_prior(double df, double scale)
{
    double ratio = bcat__log_gamma((df + 1) / 2) - bcat__log_gamma(df / 2);
    return (bcat__prior){df, scale, ratio - log(scale) - 0.5 * log(df * M_PI)};
}

bcat__prior bcat__beta_prior(double a, double b)
{
    return (bcat__prior){a, b, bcat__log_gamma(a + b) - bcat__log_gamma(a) - bcat__log_gamma(b)};
}

bcat__prior bcat__gamma_prior(double shape, double rate)
{
    return (bcat__prior){shape, rate, shape * log(rate) - bcat__log_gamma(shape)};
}

double bcat__normal_log_density(const bcat__prior *prior, double x, double *slope)
{
    double z = (x - prior->first) / prior->second;
    *slope -= z / prior->second;
    return prior->constant - 0.5 * z * z;
}

double bcat__student_log_density(const bcat__prior *prior, double x, double *slope)
{
    double df = prior->first, spread = df * prior->second * prior->second;
    *slope -= (df + 1) * x / (spread + x * x);
    return prior->constant - 0.5 * (df + 1) * log1p(x * x / spread);
}

double bcat__beta_log_density(const bcat__prior *prior, double p)
{
    return prior->constant + bcat__times(prior->first - 1, log(p)) +
           bcat__times(prior->second - 1, log1p(-p));
}

double bcat__gamma_log_density(const bcat__prior *prior, double rate)
{
    return prior->constant + bcat__times(prior->first - 1, log(rate)) - prior->second * rate;
}

double bcat__draw_normal(const bcat__prior *prior, bcat__random *random)
{
    return prior->first + prior->second * bcat__normal(random);
}

double bcat__draw_student(const bcat__prior *prior, bcat__random *random)
{
    double half_df = prior->first / 2, precision = bcat__gamma(random, half_df) / half_df;
    return prior->second * bcat__normal(random) / sqrt(precision);
}
