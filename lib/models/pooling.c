/* With shrinkage k = 1 / (1 + n tau^2), its mean r and y = tau sqrt(k) z, a level is
 * y + (1 - k) mean(y) / (r + sqrt(r)). Means are weighted by the events. Then all levels
 * shift alike, so that their mean shrinks by the slack. */
#include "models/pooling.h"

#include "kernels/links.h"

/* The levels from `first`. Lanes past the last are 0, so they have no information. */
static inline vec levels_of(const bcat__pooling *pooling, const double *values, size_t first)
{
    return first + LANES <= pooling->levels
               ? vec_load(values + first)
               : vec_load_first(values + first, pooling->levels - first, 0);
}

/* A vector of levels: their shares of the events, and their shrinkage. */
typedef struct shrunk {
    vec share, k;
} shrunk;

static inline shrunk shrink(const bcat__pooling *pooling, size_t first, double tau)
{
    vec n = levels_of(pooling, pooling->information, first);
    return (shrunk){n * (pooling->events > 0 ? 1 / pooling->events : 0), 1 / (1 + n * tau * tau)};
}

/* The share of its sd that the baseline's prior leaves to the levels' mean. */
static double slack(const bcat__pooling *pooling, double tau)
{
    double ratio = tau / pooling->baseline_sd;
    return pooling->events == 0 ? 1 : 1 / sqrt(1 + ratio * ratio / (double)pooling->levels);
}

static double constrain(const bcat__pooling *pooling, const double *x, double *values, double *mean)
{
    const bcat__pooling p = *pooling;
    double tau = values[0] = exp(x[0]);
    vec rs = {}, ys = {}, logs = {}, product = vec_fill(1);
    for (size_t i = 0; i < p.levels; i += LANES) {
        shrunk s = shrink(&p, i, tau);
        vec y = tau * vec_sqrt(s.k) * levels_of(&p, x + 1, i);
        store_up_to(p.levels, values + 1, i, y);
        rs += s.share * s.k;
        ys += s.share * y;
        /* One log for many levels. */
        product *= s.k;
        if (vec_bits(product < 1e-150)) {
            logs += vec_log(product);
            product = vec_fill(1);
        }
    }
    double log_jacobian = (double)(p.levels + 1) * x[0] + 0.5 * vec_sum(logs + vec_log(product));
    *mean = 0;
    if (p.events == 0)
        return log_jacobian;
    double r = vec_sum(rs), mean_y = vec_sum(ys), f = slack(&p, tau);
    double common = mean_y / (r + sqrt(r)), loose = mean_y / sqrt(r), shift = f * loose - loose;
    *mean = f * loose;
    for (size_t i = 0; i < p.levels; i += LANES)
        store_up_to(p.levels, values + 1, i,
                    levels_of(&p, values + 1, i) + ((1 - shrink(&p, i, tau).k) * common + shift));
    return log_jacobian + log(f / sqrt(r));
}

static double unconstrain(const bcat__pooling *pooling, double *values)
{
    double tau = values[0], r = pooling->events == 0, mean = 0;
    for (size_t i = 0; i < pooling->levels; i += LANES) {
        shrunk s = shrink(pooling, i, tau);
        r += vec_sum(s.share * s.k);
        mean += vec_sum(s.share * levels_of(pooling, values + 1, i));
    }
    double loose = mean / slack(pooling, tau), common = loose / (1 + sqrt(r));
    for (size_t i = 0; i < pooling->levels; i += LANES) {
        vec k = shrink(pooling, i, tau).k;
        vec y = levels_of(pooling, values + 1, i) - (mean - loose) - (1 - k) * common;
        store_up_to(pooling->levels, values + 1, i, y / (tau * vec_sqrt(k)));
    }
    values[0] = log(tau);
    return mean;
}

/* A name ending in _rate is a derivative by log tau. */
static void gradient_of(const bcat__pooling *pooling, const double *x, double by_mean,
                        double *gradient)
{
    const bcat__pooling p = *pooling;
    vec slopes = {}, rs = {}, r_rates = {}, pulls = {}, pull_rates = {}, rates = {}, ys = {};
    for (size_t i = 0; i < p.levels; i += LANES)
        slopes += levels_of(&p, gradient + 1, i);
    double tau = exp(x[0]), f = slack(&p, tau), by_shift = by_mean + vec_sum(slopes);
    by_mean += (f - 1) * by_shift;
    for (size_t i = 0; i < p.levels; i += LANES) {
        shrunk s = shrink(&p, i, tau);
        vec k_rate = -2 * s.k * (1 - s.k);
        vec slope = levels_of(&p, gradient + 1, i) + by_mean * s.share;
        rs += s.share * s.k;
        r_rates += s.share * k_rate;
        pulls += slope * (1 - s.k);
        pull_rates -= slope * k_rate;
    }
    double r = (p.events == 0) + vec_sum(rs), r_rate = vec_sum(r_rates), pull = vec_sum(pulls);
    double gain = 1 / (r + sqrt(r)), gain_rate = -gain * gain * (1 + 0.5 / sqrt(r)) * r_rate;
    for (size_t i = 0; i < p.levels; i += LANES) {
        shrunk s = shrink(&p, i, tau);
        vec sd = tau * vec_sqrt(s.k), y = sd * levels_of(&p, x + 1, i);
        vec by_y = levels_of(&p, gradient + 1, i) + (by_mean + gain * pull) * s.share;
        store_up_to(p.levels, gradient + 1, i, by_y * sd);
        rates += s.k * (1 + by_y * y) - 1; /* Which is 0 past the last level. */
        ys += s.share * y;
    }
    double mean_y = vec_sum(ys);
    double by_log_tau =
        tau * gradient[0] + (double)(p.levels + 1) + vec_sum(rates) - 0.5 * r_rate / r;
    by_log_tau -= (1 - f * f) * (1 + by_shift * f * mean_y / sqrt(r));
    gradient[0] = by_log_tau + mean_y * (gain_rate * pull + gain * vec_sum(pull_rates));
}

BCAT_DEFINE_KERNELS(bcat__pooling_kernels) = {constrain, unconstrain, gradient_of};
