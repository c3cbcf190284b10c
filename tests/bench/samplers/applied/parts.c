/* What the applied models share: simulated designs, likelihoods and priors. */
#include "applied.h"

#include "core/special.h"

const bcat__math_kernels *math;

void simulate_design(applied *self, double intercept, size_t active, double effect)
{
    size_t rows = self->is.rows;
    double r = self->is.correlation, *standard = self->work;
    for (size_t i = 0; i < rows; i++) {
        self->design[i] = 1;
        self->linear[i] = intercept;
        standard[i] = bcat__normal(&self->random);
    }
    for (size_t k = 1; k <= self->is.terms; k++) {
        double scale = exp(self->is.spread * bcat__normal(&self->random));
        double coefficient = k <= active ? effect * bcat__normal(&self->random) : 0;
        for (size_t i = 0; i < rows; i++) {
            standard[i] = r * standard[i] + sqrt(1 - r * r) * bcat__normal(&self->random);
            self->design[k * rows + i] = scale * (standard[i] + self->is.spread);
            self->linear[i] += coefficient * standard[i];
        }
    }
}

static double poisson_draw(bcat__random *random, double mean)
{
    double count = 0;
    while ((mean -= bcat__exponential(random)) > 0)
        count++;
    return count;
}

void simulate_outcomes(applied *self, double parameter)
{
    bcat__random *random = &self->random;
    for (size_t i = 0; i < self->is.rows; i++) {
        double linear = self->linear[i], *y = &self->y[i];
        if (self->is.family == BERNOULLI) {
            *y = bcat__uniform(random) < bcat__logistic(linear);
        } else if (self->is.family == POISSON) {
            *y = poisson_draw(random, exp(linear));
        } else if (self->is.family == NORMAL) {
            *y = linear + parameter * bcat__normal(random);
        } else if (self->is.family == NEGATIVE_BINOMIAL) {
            *y = poisson_draw(random, exp(linear) * bcat__gamma(random, parameter) / parameter);
        } else { /* The log of the time. */
            double wait = (log(bcat__exponential(random)) - linear) / parameter;
            *y = fmin(wait, log(8 * bcat__uniform(random)));
            self->event[i] = *y == wait;
        }
    }
}

const double *simulate_factor(applied *self, size_t factor)
{
    size_t levels = self->is.size[factor], rows = self->is.rows;
    double *effects = bcat__doubles(&self->arena, levels);
    self->level[factor] = bcat__take(&self->arena, rows, sizeof(size_t));
    for (size_t i = 0; i < rows; i++)
        self->level[factor][i] =
            i < levels ? i : (size_t)((double)levels * pow(bcat__uniform(&self->random), 2));
    for (size_t j = 0; j < levels; j++)
        effects[j] = self->is.sd[factor] * bcat__normal(&self->random);
    return effects;
}

void predict(const applied *self, size_t count, const double *coefficients)
{
    size_t rows = self->is.rows;
    double *restrict linear = memset(self->linear, 0, rows * sizeof *linear);
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < rows; i++)
            linear[i] += coefficients[k] * self->design[k * rows + i];
}

void propagate(const applied *self, size_t count, double *gradient)
{
    for (size_t k = 0; k < count; k++)
        gradient[k] += math->dot(self->is.rows, self->linear, self->design + k * self->is.rows);
}

static double sum_of(const applied *self, const double *values)
{
    double sums[4] = {};
    for (size_t i = 0; i < self->is.rows; i++)
        sums[i % 4] += values[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* A Bernoulli outcome is one of one trial, and a negative binomial one is y of y + `failures`. */
static double observe_odds(const applied *self, double trials_per_y, double failures,
                           double *log_failure)
{
    size_t rows = self->is.rows;
    double *linear = self->linear, *odds = self->work, *logs = self->more;
    double sum = math->dot(rows, self->y, linear);
    for (size_t i = 0; i < rows; i++)
        odds[i] = -fabs(linear[i]);
    math->exp(rows, odds, odds);
    for (size_t i = 0; i < rows; i++)
        logs[i] = 1 + odds[i];
    math->log(rows, logs, logs);
    for (size_t i = 0; i < rows; i++) {
        double chance = 0.5 + copysign(1 / (1 + odds[i]) - 0.5, linear[i]);
        logs[i] += (linear[i] + fabs(linear[i])) / 2;
        linear[i] = self->y[i] - (trials_per_y * self->y[i] + failures) * chance;
    }
    *log_failure = -sum_of(self, logs);
    return sum + failures * *log_failure - trials_per_y * math->dot(rows, self->y, logs);
}

static double observe_overdispersed(const applied *self, double log_size, double *by_log_size)
{
    double size = exp(log_size), log_failure, slope;
    for (size_t i = 0; i < self->is.rows; i++)
        self->linear[i] -= log_size;
    double sum = observe_odds(self, 1, size, &log_failure);
    double base_slope, base = log_gamma_with_slope(size, &base_slope);
    *by_log_size += size * log_failure - sum_of(self, self->linear);
    for (size_t i = 0; i < self->is.rows; i++) {
        sum += log_gamma_with_slope(size + self->y[i], &slope) - base;
        *by_log_size += size * (slope - base_slope);
    }
    return sum + normal_prior(1, &log_size, 0, 2, by_log_size);
}

/* Poisson counts, and events with their cumulative hazards. */
static double observe_counts(const applied *self, const double *counts)
{
    size_t rows = self->is.rows;
    double sum = math->dot(rows, counts, self->linear);
    math->exp(rows, self->linear, self->work);
    for (size_t i = 0; i < rows; i++)
        self->linear[i] = counts[i] - self->work[i];
    return sum - sum_of(self, self->work);
}

double observe(const applied *self, const double *parameter, double *by_parameter)
{
    size_t rows = self->is.rows;
    double *linear = self->linear;
    if (self->is.family == BERNOULLI)
        return observe_odds(self, 0, 1, &(double){});
    if (self->is.family == POISSON)
        return observe_counts(self, self->y);
    if (self->is.family == NEGATIVE_BINOMIAL)
        return observe_overdispersed(self, *parameter, by_parameter);
    if (self->is.family == WEIBULL) {
        double shape = exp(*parameter), events = sum_of(self, self->event);
        for (size_t i = 0; i < rows; i++)
            linear[i] += shape * self->y[i];
        double sum = observe_counts(self, self->event) + events * *parameter;
        *by_parameter += events + shape * math->dot(rows, linear, self->y);
        return sum + normal_prior(1, parameter, 0, 1, by_parameter);
    }
    double precision = exp(-2 * *parameter);
    for (size_t i = 0; i < rows; i++)
        linear[i] = (self->y[i] - linear[i]) * precision;
    double squares = math->dot(rows, linear, linear) / precision;
    *by_parameter += squares - (double)rows;
    return scale_prior(*parameter, 3, 2.5, by_parameter) - squares / 2 - (double)rows * *parameter;
}

double normal_prior(size_t count, const double *x, double mean, double sd, double *gradient)
{
    double sum = 0, precision = 1 / (sd * sd);
    for (size_t i = 0; i < count; i++) {
        gradient[i] -= (x[i] - mean) * precision;
        sum += (x[i] - mean) * (x[i] - mean);
    }
    return -sum * precision / 2;
}

double scale_prior(double x, double freedom, double scale, double *gradient)
{
    double square = exp(2 * x) / (scale * scale);
    *gradient += 1 - (freedom > 0 ? (freedom + 1) * square / (freedom + square) : square);
    return x - (freedom > 0 ? (freedom + 1) * log(freedom + square) : square) / 2;
}

double centred_prior(size_t count, const double *x, size_t effects, size_t centre, size_t log_sd,
                     double *gradient)
{
    double sd = exp(x[log_sd]);
    double sum = normal_prior(count, x + effects, x[centre], sd, gradient + effects);
    for (size_t i = 0; i < count; i++)
        gradient[centre] += (x[effects + i] - x[centre]) / (sd * sd);
    gradient[log_sd] -= 2 * sum + (double)count;
    return sum - (double)count * x[log_sd];
}

/* By Stirling's series, from 10 or beyond. */
double log_gamma_with_slope(double x, double *slope)
{
    double product = 1;
    *slope = 0;
    while (x < 10) {
        product *= x;
        *slope -= 1 / x++;
    }
    double log_x = log(x), r = 1 / x;
    *slope += log_x - r / 2 - r * r / 12 + r * r * r * r / 120;
    return (x - 0.5) * log_x - x + r / 12 - r * r * r / 360 - log(product);
}
