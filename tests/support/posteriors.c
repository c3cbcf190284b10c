#include "support/posteriors.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/special.h"
#include "kernels/math_kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const posterior_names[POSTERIOR_COUNT] = {
    "kidiq",    "earnings",      "kilpisjarvi", "sblrc",   "ark",
    "diamonds", "eight_schools", "garch",       "mixture",
};

/* Student's t, which is normal if `freedom` is 0, and flat if `scale` is. */
typedef struct prior {
    double freedom, location, scale;
} prior;

typedef enum intercept { INTERCEPT_NONE, INTERCEPT_FIRST, INTERCEPT_LAST_CENTRED } intercept;

typedef struct regression {
    intercept intercept;
    prior intercept_prior, slope_prior, sigma_prior;
} regression;

/* In the order of posterior_names. */
static const regression regressions[] = {
    {INTERCEPT_FIRST, {0, 0, 0}, {0, 0, 0}, {1, 0, 2.5}},
    {INTERCEPT_FIRST, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}},
    {INTERCEPT_FIRST, {0, 9.31290322580645, 100}, {0, 0, 1.0 / 30}, {0, 0, 0}},
    {INTERCEPT_NONE, {0, 0, 0}, {0, 0, 10}, {0, 0, 10}},
    {INTERCEPT_FIRST, {0, 0, 10}, {0, 0, 10}, {1, 0, 2.5}},
    {INTERCEPT_LAST_CENTRED, {3, 8, 10}, {0, 0, 1}, {3, 0, 10}},
};

enum { MAX_TERMS = POSTERIOR_MAX_DIMENSION - 1, MIXTURE_BLOCK = 256 };

typedef struct loaded_posterior {
    posterior base;
    bcat_table *table;
    size_t rows;
    const double *y, *y_sd;
    const bcat__math_kernels *math;
    /* A regression's priors, and its sufficient statistics about the least-squares fit. */
    prior priors[POSTERIOR_MAX_DIMENSION];
    double gram[MAX_TERMS * MAX_TERMS], fit[MAX_TERMS], fit_squares;
} loaded_posterior;

/* Returns the log-density and adds its derivative to `slope`. */
static double add_prior(prior p, double value, double *slope)
{
    if (p.scale == 0)
        return 0;
    double precision = 1 / (p.scale * p.scale), gap = value - p.location;
    double square = gap * gap * precision;
    if (p.freedom == 0) {
        *slope -= gap * precision;
        return -0.5 * square;
    }
    *slope -= (p.freedom + 1) * gap * precision / (p.freedom + square);
    return -0.5 * (p.freedom + 1) * log(p.freedom + square);
}

/* The same for a positive value that is sampled as its log, with the Jacobian. */
static double add_scale_prior(prior p, double value, double log_value, double *slope_of_log)
{
    double slope = 0, log_density = add_prior(p, value, &slope);
    *slope_of_log += slope * value + 1;
    return log_density + log_value;
}

/* x: the coefficients, then log sigma. */
static bcat_status regression_density(void *user, const double *x, double *log_density,
                                      double *gradient)
{
    const loaded_posterior *self = user;
    size_t terms = self->base.dimension - 1;
    double sigma = exp(x[terms]), precision = 1 / (sigma * sigma);
    double gap[MAX_TERMS], squares = self->fit_squares, sum = 0;
    for (size_t i = 0; i < terms; i++)
        gap[i] = x[i] - self->fit[i];
    for (size_t i = 0; i < terms; i++) {
        double pull = self->math->dot(terms, self->gram + i * terms, gap);
        squares += pull * gap[i];
        gradient[i] = -pull * precision;
        sum += add_prior(self->priors[i], x[i], &gradient[i]);
    }
    gradient[terms] = squares * precision - (double)self->rows;
    sum += add_scale_prior(self->priors[terms], sigma, x[terms], &gradient[terms]);
    *log_density = sum - 0.5 * squares * precision - (double)self->rows * x[terms];
    return BCAT_OK;
}

static void regression_constrain(const void *user, const double *x, double *variables)
{
    size_t terms = ((const posterior *)user)->dimension - 1;
    memcpy(variables, x, terms * sizeof *x);
    variables[terms] = exp(x[terms]);
}

static void summarise_design(loaded_posterior *self, size_t terms, const double *design)
{
    size_t rows = self->rows;
    double factor[MAX_TERMS * MAX_TERMS];
    for (size_t i = 0; i < terms; i++) {
        self->fit[i] = self->math->dot(rows, design + i * rows, self->y);
        for (size_t j = 0; j < terms; j++)
            self->gram[i * terms + j] = self->math->dot(rows, design + i * rows, design + j * rows);
    }
    memcpy(factor, self->gram, sizeof factor);
    bcat__cholesky(terms, factor);
    bcat__cholesky_solve(terms, factor, self->fit);
    for (size_t row = 0; row < rows; row++) {
        double residual = self->y[row];
        for (size_t i = 0; i < terms; i++)
            residual -= design[i * rows + row] * self->fit[i];
        self->fit_squares += residual * residual;
    }
}

static bcat_status prepare_regression(loaded_posterior *self, const regression *spec,
                                      bcat_error *err)
{
    size_t rows = self->rows, slopes = bcat_table_columns(self->table) - 1;
    size_t terms = slopes + (spec->intercept != INTERCEPT_NONE);
    size_t intercept_at = spec->intercept == INTERCEPT_FIRST ? 0 : slopes;
    double *design = terms <= MAX_TERMS ? calloc(terms * rows, sizeof *design) : nullptr;
    if (!design)
        return bcat__fail(err, BCAT_ERR_LIMIT, "no room for %zu terms", terms);
    for (size_t i = 0, column = 1; i < terms; i++) {
        const double *values =
            i == intercept_at ? nullptr : bcat_table_numbers(self->table, column++);
        double centre = 0;
        if (values && spec->intercept == INTERCEPT_LAST_CENTRED)
            for (size_t row = 0; row < rows; row++)
                centre += values[row] / (double)rows;
        for (size_t row = 0; row < rows; row++)
            design[i * rows + row] = values ? values[row] - centre : 1;
        self->priors[i] = values ? spec->slope_prior : spec->intercept_prior;
    }
    self->priors[terms] = spec->sigma_prior;
    self->base = (posterior){terms + 1, regression_density, regression_constrain};
    summarise_design(self, terms, design);
    free(design);
    return BCAT_OK;
}

/* x: the schools' standardised effects, mu, log tau. */
static bcat_status schools_density(void *user, const double *x, double *log_density,
                                   double *gradient)
{
    const loaded_posterior *self = user;
    double mu = x[8], tau = exp(x[9]), by_mu = 0, by_tau = 0, sum = 0;
    for (size_t i = 0; i < 8; i++) {
        double gap = self->y[i] - mu - tau * x[i];
        double pull = gap / (self->y_sd[i] * self->y_sd[i]);
        sum -= 0.5 * (gap * pull + x[i] * x[i]);
        gradient[i] = pull * tau - x[i];
        by_mu += pull;
        by_tau += pull * x[i];
    }
    gradient[8] = by_mu;
    gradient[9] = by_tau * tau;
    *log_density = sum + add_prior((prior){0, 0, 5}, mu, &gradient[8]) +
                   add_scale_prior((prior){1, 0, 5}, tau, x[9], &gradient[9]);
    return BCAT_OK;
}

static void schools_constrain(const void *, const double *x, double *variables)
{
    variables[8] = x[8];
    variables[9] = exp(x[9]);
    for (size_t i = 0; i < 8; i++)
        variables[i] = x[8] + variables[9] * x[i];
}

/* x: mu, log alpha0, logit alpha1, logit of beta1 / (1 - alpha1). */
static void garch_constrain(const void *, const double *x, double *variables)
{
    variables[0] = x[0];
    variables[1] = exp(x[1]);
    variables[2] = bcat__logistic(x[2]);
    variables[3] = bcat__logistic(x[3]) * (1 - variables[2]);
}

static bcat_status garch_density(void *user, const double *x, double *log_density, double *gradient)
{
    const loaded_posterior *self = user;
    double mu = x[0], alpha0 = exp(x[1]), alpha1 = bcat__logistic(x[2]);
    double share = bcat__logistic(x[3]), beta1 = share * (1 - alpha1);
    /* `by` holds derivatives of the log-likelihood, and `variance_by` of the current variance. */
    double variance = 0.25, variance_by[4] = {}, by[4] = {}, sum = 0, product = 1;
    for (size_t t = 0; t < self->rows; t++) {
        double gap = self->y[t] - mu, precision = 1 / variance, square = gap * gap;
        double by_variance = 0.5 * precision * (square * precision - 1);
        const double direct[4] = {-2 * alpha1 * gap, 1, square, variance};
        for (size_t k = 0; k < 4; k++) {
            by[k] += by_variance * variance_by[k];
            variance_by[k] = direct[k] + beta1 * variance_by[k];
        }
        by[0] += gap * precision;
        sum += square * precision;
        product *= variance;
        if (product > 1e100 || product < 1e-100) { /* One log serves many rows. */
            sum += log(product);
            product = 1;
        }
        variance = alpha0 + alpha1 * square + beta1 * variance;
    }
    *log_density =
        -0.5 * (sum + log(product)) + x[1] + log(alpha1 * (1 - alpha1) * beta1 * (1 - share));
    gradient[0] = by[0];
    gradient[1] = by[1] * alpha0 + 1;
    gradient[2] = (by[2] - by[3] * share) * alpha1 * (1 - alpha1) + 1 - 3 * alpha1;
    gradient[3] = by[3] * beta1 * (1 - share) + 1 - 2 * share;
    return BCAT_OK;
}

/* x: mu[1], log(mu[2] - mu[1]), log sigma[1], log sigma[2], logit theta. */
static void mixture_constrain(const void *, const double *x, double *variables)
{
    variables[0] = x[0];
    variables[1] = x[0] + exp(x[1]);
    variables[2] = exp(x[2]);
    variables[3] = exp(x[3]);
    variables[4] = bcat__logistic(x[4]);
}

/* A normal component, with sums over its shares of the rows' standard scores z. */
typedef struct component {
    double mean, inverse_sd, log_weight;
    double rows, sum_z, sum_z2;
} component;

/* Returns the log-likelihood of a block of rows, and shares them among the components. */
static double share_block(const bcat__math_kernels *math, size_t count, const double *y,
                          component parts[restrict 2])
{
    double z[2][MIXTURE_BLOCK], lead[MIXTURE_BLOCK], odds[MIXTURE_BLOCK], sum = 0, product = 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 2; k++)
            z[k][i] = (y[i] - parts[k].mean) * parts[k].inverse_sd;
        double first = parts[0].log_weight - 0.5 * z[0][i] * z[0][i];
        double second = parts[1].log_weight - 0.5 * z[1][i] * z[1][i];
        lead[i] = first - second;
        odds[i] = -fabs(lead[i]);
        sum += first > second ? first : second;
    }
    math->exp(count, odds, odds);
    for (size_t i = 0; i < count; i++) {
        double excess = copysign(1 / (1 + odds[i]) - 0.5, lead[i]);
        const double share[2] = {0.5 + excess, 0.5 - excess};
        product *= 1 + odds[i];
        for (size_t k = 0; k < 2; k++) {
            parts[k].rows += share[k];
            parts[k].sum_z += share[k] * z[k][i];
            parts[k].sum_z2 += share[k] * z[k][i] * z[k][i];
        }
    }
    return sum + log(product);
}

static bcat_status mixture_density(void *user, const double *x, double *log_density,
                                   double *gradient)
{
    const loaded_posterior *self = user;
    const prior normal = {0, 0, 2};
    double v[5], by_mean[2];
    mixture_constrain(user, x, v);
    double log_theta = -bcat__softplus(-x[4]), log_rest = log_theta - x[4];
    double sum = x[1] + 5 * (log_theta + log_rest);
    component parts[2] = {{v[0], 1 / v[2], log_theta - x[2], 0, 0, 0},
                          {v[1], 1 / v[3], log_rest - x[3], 0, 0, 0}};
    for (size_t row = 0; row < self->rows; row += MIXTURE_BLOCK) {
        size_t count = self->rows - row < MIXTURE_BLOCK ? self->rows - row : MIXTURE_BLOCK;
        sum += share_block(self->math, count, self->y + row, parts);
    }
    for (size_t k = 0; k < 2; k++) {
        by_mean[k] = parts[k].sum_z * parts[k].inverse_sd;
        gradient[2 + k] = parts[k].sum_z2 - parts[k].rows;
        sum += add_prior(normal, v[k], &by_mean[k]) +
               add_scale_prior(normal, v[2 + k], x[2 + k], &gradient[2 + k]);
    }
    gradient[0] = by_mean[0] + by_mean[1];
    gradient[1] = by_mean[1] * (v[1] - v[0]) + 1;
    gradient[4] = (parts[0].rows + 5) * (1 - v[4]) - (parts[1].rows + 5) * v[4];
    *log_density = sum;
    return BCAT_OK;
}

static bcat_status prepare(loaded_posterior *self, const char *name, bcat_error *err)
{
    self->rows = bcat_table_rows(self->table);
    self->y = bcat_table_numbers(self->table, 0);
    self->y_sd = bcat_table_numbers(self->table, 1);
    self->math = bcat__math_kernels_for(bcat__best_isa());
    for (size_t i = 0; i < sizeof regressions / sizeof *regressions; i++)
        if (strcmp(name, posterior_names[i]) == 0)
            return prepare_regression(self, &regressions[i], err);
    if (strcmp(name, "eight_schools") == 0)
        self->base = (posterior){10, schools_density, schools_constrain};
    else if (strcmp(name, "garch") == 0)
        self->base = (posterior){4, garch_density, garch_constrain};
    else if (strcmp(name, "mixture") == 0)
        self->base = (posterior){5, mixture_density, mixture_constrain};
    else
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "no posterior is called %s", name);
    return BCAT_OK;
}

bcat_status posterior_load(const char *name, posterior **out, bcat_error *err)
{
    *out = nullptr;
    loaded_posterior *self = calloc(1, sizeof *self);
    if (!self)
        return bcat__fail(err, BCAT_ERR_MEMORY, "no room for %s", name);
    char path[4096];
    const char *folder = getenv("BAYESCAT_DATA");
    snprintf(path, sizeof path, "%s/posteriordb/%s.csv", folder ? folder : "", name);
    bcat_status status = bcat_table_read_csv(path, &self->table, err);
    if (status == BCAT_OK)
        status = prepare(self, name, err);
    if (status == BCAT_OK)
        *out = &self->base;
    else
        posterior_free(&self->base);
    return status;
}

void posterior_free(posterior *loaded)
{
    if (loaded)
        bcat_table_free(((loaded_posterior *)loaded)->table);
    free(loaded);
}
