/* Posteriors of the kinds that applied work meets, on simulated data, as unconstrained callbacks.
 */
#ifndef TESTS_BENCH_APPLIED_H
#define TESTS_BENCH_APPLIED_H

#include "core/memory.h"
#include "core/random.h"
#include "kernels/math_kernels.h"

#include <bayescat/density.h>
#include <math.h>

/* Each has a canonical or log link. The last three also have one parameter, on the log scale. */
typedef enum family { BERNOULLI, POISSON, NORMAL, NEGATIVE_BINOMIAL, WEIBULL } family;

enum { MOST_FACTORS = 4 };

typedef struct applied applied;

/* A kind of model. `prepare` simulates the data and sets the dimension. `density` adds to a
 * gradient of zeros. */
typedef struct model_kind {
    void (*prepare)(applied *self);
    double (*density)(const applied *self, const double *x, double *gradient);
} model_kind;

/* One model of a kind. Each kind says what its `variant` and `size` mean. */
typedef struct applied_settings {
    const char *name;
    const model_kind *kind;
    family family;
    int variant;
    size_t rows, terms;
    double correlation; /* Between the terms. */
    double spread;      /* The sd of the logs of their scales, and their mean in sds. */
    size_t size[MOST_FACTORS];
    double sd[MOST_FACTORS]; /* Of the true effects. */
} applied_settings;

struct applied {
    applied_settings is;
    size_t dimension;
    bcat__arena arena;
    bcat__random random;
    double *y, *event, *design;   /* The design is by columns, after a column of ones. */
    size_t *level[MOST_FACTORS];  /* Of each row. */
    double *linear, *work, *more; /* Scratch, so a model serves one thread. */
};

extern const model_kind multilevel, item_response, horseshoe, hidden_markov, dynamics, frailty,
    gaussian_process;

extern const bcat__math_kernels *math;

/* NULL for an unknown name. The result lives as long as the program. */
applied *applied_new(const char *name);
bcat_status applied_density(void *user, const double *x, double *log_density, double *gradient);

/* Simulates the design, and sets `linear` from an intercept and `active` coefficients. */
void simulate_design(applied *self, double intercept, size_t active, double effect);
/* Simulates `y` from `linear`. */
void simulate_outcomes(applied *self, double parameter);
/* Gives the rows levels of unequal sizes, and returns each level's true effect. */
const double *simulate_factor(applied *self, size_t factor);

/* Sets `linear` from the first `count` columns, and back: adds its derivatives to theirs. */
void predict(const applied *self, size_t count, const double *coefficients);
void propagate(const applied *self, size_t count, double *gradient);
/* The log-likelihood, with the prior of the family's parameter. Replaces `linear` by the
 * derivatives. */
double observe(const applied *self, const double *parameter, double *by_parameter);

static inline size_t family_parameters(const applied *self)
{
    return self->is.family >= NORMAL;
}

/* Up to a constant. */
double log_gamma_with_slope(double x, double *slope);

/* Priors. Each returns the log-density and adds its derivative to the gradient. */
double normal_prior(size_t count, const double *x, double mean, double sd, double *gradient);
/* On exp(x), with the Jacobian: half a Student's t, or half a normal if `freedom` is 0. */
double scale_prior(double x, double freedom, double scale, double *gradient);
/* The effects have mean `centre[0]` and sd exp(`log_sd[0]`). */
double centred_prior(size_t count, const double *x, size_t effects, size_t centre, size_t log_sd,
                     double *gradient);

#endif
