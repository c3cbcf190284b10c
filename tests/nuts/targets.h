/* Densities whose answers are known, and ways to sample and judge them. */
#ifndef TESTS_NUTS_TARGETS_H
#define TESTS_NUTS_TARGETS_H

#include "support/tables.h"

/* Every callback here takes the target itself as `user`. */
typedef struct target {
    bcat_density_fn fn;
    size_t dimension;
    double a, b;
} target;

typedef bcat_status target_fn(void *user, const double *x, double *log_density, double *gradient);

/* Standard normal coordinates, where neighbours have correlation a. */
target_fn autoregression;
/* Standard normal coordinates, where all pairs have correlation a. */
target_fn one_factor;
/* Normals with mean b, and sds from 10^-a to 10^a. */
target_fn badly_scaled;
/* Independent logs of gamma(a) variables. */
target_fn log_gamma;
/* Independent Student t variables with a degrees of freedom. */
target_fn student;
/* Neal's: the first coordinate, with sd a, is the log variance of the others. */
target_fn funnel;
/* An even mixture of standard normals at -a and a in every coordinate. */
target_fn two_modes;

double badly_scaled_sd(const target *self, size_t coordinate);

bcat_nuts *sampler_for(const target *self, uint64_t seed);
/* Runs the sampler, and frees it. */
bcat_draws *finish(bcat_nuts *nuts);

bool trusted(const bcat_draws *draws);
double total(const bcat_draws *draws, bcat_statistic statistic);
/* The first chain's entry in the table of bcat_draws_sampler. */
double sampler_figure(const bcat_draws *draws, const char *column);
bool uses_metric(const bcat_draws *draws, const char *name);

/* Each allows five Monte Carlo errors, and `slack` for an error of the expectation itself. */
void assert_moments(const bcat_draws *draws, size_t variable, double mean, double sd, double slack);
void assert_share_below(const bcat_draws *draws, size_t variable, double value, double share);

#endif
