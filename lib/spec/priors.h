/* The prior distributions, of a coefficient. */
#ifndef BCAT_SPEC_PRIORS_H
#define BCAT_SPEC_PRIORS_H

#include "core/random.h"

typedef enum bcat__distribution {
    BCAT_NO_PRIOR,
    BCAT_NORMAL,
    BCAT_STUDENT,
    BCAT_BETA, /* Of the logistic of the coefficient. */
    BCAT_GAMMA /* Of its exponential. */
} bcat__distribution;

/* The two numbers that bcat_prior describes, and the log of the normalising constant. */
typedef struct bcat__prior {
    bcat__distribution distribution;
    double first, second, constant;
    double centre; /* Of a Student's t. */
} bcat__prior;

bcat__prior bcat__prior_of(bcat__distribution distribution, double first, double second);

/* Adds its derivative to `slope`. */
double bcat__prior_log_density(const bcat__prior *prior, double x, double *slope);

double bcat__prior_draw(const bcat__prior *prior, bcat__random *random);

#endif
