/* With shrinkage k = 1 / (1 + n tau^2), its mean r and y = tau sqrt(k) z, a level is
 * y + (1 - k) mean(y) / (r + sqrt(r)). Means are weighted by the events. Then all levels
 * shift alike, so that their mean shrinks by the slack. */
#include "models/pooling.h"

#include <math.h>

static double shrinkage(const bcat__pooling *pooling, size_t level, double tau)
{
    return 1 / (1 + pooling->information[level] * tau * tau);
}

/* The share of its sd that the baseline's prior leaves to the levels' mean. */
static double slack(const bcat__pooling *pooling, double tau)
{
    double ratio = tau / pooling->baseline_sd;
    return pooling->events == 0 ? 1 : 1 / sqrt(1 + ratio * ratio / (double)pooling->levels);
}

double bcat__pooling_constrain(const bcat__pooling *pooling, const double *x, double *values,
                               double *mean)
{
    double tau = values[0] = exp(x[0]), r = 0, mean_y = 0;
    double per_event = pooling->events > 0 ? 1 / pooling->events : 0;
    double log_jacobian = (double)(pooling->levels + 1) * x[0], product = 1;
    for (size_t level = 0; level < pooling->levels; level++) {
        double k = shrinkage(pooling, level, tau), y = tau * sqrt(k) * x[1 + level];
        values[1 + level] = y;
        r += pooling->information[level] * per_event * k;
        mean_y += pooling->information[level] * per_event * y;
        /* One log for many levels. */
        product *= k;
        if (product < 1e-150) {
            log_jacobian += 0.5 * log(product);
            product = 1;
        }
    }
    *mean = 0;
    if (pooling->events == 0)
        return log_jacobian + 0.5 * log(product);
    double common = mean_y / (r + sqrt(r)), loose = mean_y / sqrt(r), f = slack(pooling, tau);
    *mean = f * loose;
    for (size_t level = 0; level < pooling->levels; level++)
        values[1 + level] += (1 - shrinkage(pooling, level, tau)) * common + (*mean - loose);
    return log_jacobian + 0.5 * log(product / r) + log(f);
}

double bcat__pooling_unconstrain(const bcat__pooling *pooling, double *values)
{
    double tau = values[0], r = pooling->events == 0, mean = 0;
    double per_event = pooling->events > 0 ? 1 / pooling->events : 0;
    for (size_t level = 0; level < pooling->levels; level++) {
        r += pooling->information[level] * per_event * shrinkage(pooling, level, tau);
        mean += pooling->information[level] * per_event * values[1 + level];
    }
    double loose = mean / slack(pooling, tau), common = loose / (1 + sqrt(r));
    for (size_t level = 0; level < pooling->levels; level++) {
        double k = shrinkage(pooling, level, tau);
        values[1 + level] =
            (values[1 + level] - (mean - loose) - (1 - k) * common) / (tau * sqrt(k));
    }
    values[0] = log(tau);
    return mean;
}

void bcat__pooling_gradient(const bcat__pooling *pooling, const double *x, double by_mean,
                            double *gradient)
{
    /* A name ending in _rate is a derivative by log tau. */
    double tau = exp(x[0]), r = pooling->events == 0, r_rate = 0, pull = 0, pull_rate = 0;
    double per_event = pooling->events > 0 ? 1 / pooling->events : 0;
    double f = slack(pooling, tau), by_shift = by_mean;
    for (size_t level = 0; level < pooling->levels; level++)
        by_shift += gradient[1 + level];
    by_mean += (f - 1) * by_shift;
    for (size_t level = 0; level < pooling->levels; level++) {
        double k = shrinkage(pooling, level, tau), k_rate = -2 * k * (1 - k);
        double slope = gradient[1 + level] += by_mean * pooling->information[level] * per_event;
        r += pooling->information[level] * per_event * k;
        r_rate += pooling->information[level] * per_event * k_rate;
        pull += slope * (1 - k);
        pull_rate -= slope * k_rate;
    }
    double gain = 1 / (r + sqrt(r)), gain_rate = -gain * gain * (1 + 0.5 / sqrt(r)) * r_rate;
    double by_log_tau = tau * gradient[0] + 1 - 0.5 * r_rate / r, mean_y = 0;
    for (size_t level = 0; level < pooling->levels; level++) {
        double k = shrinkage(pooling, level, tau), sd = tau * sqrt(k), y = sd * x[1 + level];
        double by_y = gradient[1 + level] + gain * pull * pooling->information[level] * per_event;
        gradient[1 + level] = by_y * sd;
        by_log_tau += k * (1 + by_y * y);
        mean_y += pooling->information[level] * per_event * y;
    }
    by_log_tau -= (1 - f * f) * (1 + by_shift * f * mean_y / sqrt(r));
    gradient[0] = by_log_tau + mean_y * (gain_rate * pull + gain * pull_rate);
}
