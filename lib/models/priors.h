/* The prior distributions. Each log-density adds its derivative to `slope`. */
#ifndef BCAT_MODELS_PRIORS_H
#define BCAT_MODELS_PRIORS_H

#include "core/random.h"

/* The two numbers that bcat_prior describes, and the log of the normalising constant. */
typedef struct bcat__prior {
    double first, second, constant;
} bcat__prior;

bcat__prior bcat__normal_prior(double mean, double sd);
bcat__prior bcat__student_prior(double df, double scale);
bcat__prior bcat__beta_prior(double a, double b);
bcat__prior bcat__gamma_prior(double shape, double rate);

double bcat__normal_log_density(const bcat__prior *prior, double x, double *slope);
double bcat__student_log_density(const bcat__prior *prior, double x, double *slope);
double bcat__beta_log_density(const bcat__prior *prior, double p);
double bcat__gamma_log_density(const bcat__prior *prior, double rate);

double bcat__draw_normal(const bcat__prior *prior, bcat__random *random);
double bcat__draw_student(const bcat__prior *prior, bcat__random *random);

#endif
