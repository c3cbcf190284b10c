/* How a built-in model presents itself as a density. */
#ifndef BCAT_DENSITY_DENSITY_H
#define BCAT_DENSITY_DENSITY_H

#include "core/memory.h"
#include "core/random.h"

#include <bayescat/density.h>

typedef struct bcat__label {
    char text[96];
} bcat__label;

/* `self` is immutable. `scratch` is the caller's, 64-byte aligned, of unspecified contents. */
typedef struct bcat__density_ops {
    /* Includes the Jacobian, and writes the whole gradient. */
    bcat_status (*eval)(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch);
    /* For a user's callback, whose log-density is marked unwritten before either call. This also
     * marks the gradient, and sets `unwritten` to any variable whose mark stays. */
    bcat_status (*eval_checked)(const void *self, const double *x, double *log_density,
                                double *gradient, double *scratch, size_t *unwritten);
    /* Writes the first `count` variables. */
    void (*constrain)(const void *self, const double *x, size_t count, double *values,
                      double *scratch);
    /* A value outside its range gives a coordinate that is not finite. */
    void (*unconstrain)(const void *self, const double *values, double *x, double *scratch);
    const char *(*name)(const void *self, size_t variable);
    /* Optional: what a coordinate stands for, and whether a variable never varies. */
    bcat__label (*label)(const void *self, size_t coordinate);
    bool (*is_fixed)(const void *self, size_t variable);
    /* Optional: a point near the posterior's bulk, and a rough sd for each coordinate. */
    void (*guess)(const void *self, double *centre, double *scale);
    void (*release)(void *self);
} bcat__density_ops;

typedef struct bcat__density_shape {
    size_t dimension;
    size_t variables;
    size_t kept; /* The sampler keeps the first `kept` variables by default; the rest are latent. */
    size_t scratch; /* Doubles that the operations need. */
    /* The model vouches for one mode and no far mass, so the sampler may take shortcuts. */
    bool unimodal;
} bcat__density_shape;

struct bcat_density {
    bcat__references references;
    const bcat__density_ops *ops;
    void *self;
    bcat__density_shape shape;
    bool calls_user;
    uint32_t meaning; /* For its draws to carry: see bcat__draws_set_meaning. */
    size_t start_count;
    double *starts; /* [start_count][variables], on the natural scale. */
};

/* A thread-safe density. Takes over one reference to `self`, even on failure. */
bcat_status bcat__density_wrap(const bcat__density_ops *ops, void *self, bcat__density_shape shape,
                               bcat_density **out, bcat_error *err);

/* Another reference, to be released with bcat_density_free. */
bcat_density *bcat__density_retain(const bcat_density *density);

/* Fails unless an array called `what` has the `expected` length. */
bcat_status bcat__density_expect(const char *what, size_t length, size_t expected, bcat_error *err);

/* For messages: the variable that a coordinate stands for, or else its index. */
bcat__label bcat__coordinate_label(const bcat_density *density, size_t coordinate);

/* Passes on the `status` of an `eval` that gave `log_density`, and describes any failure. */
bcat_status bcat__density_outcome(bcat_status status, double log_density, bcat_error *err);

/* Evaluates, and checks that a user's callback wrote every output. */
bcat_status bcat__density_eval(const bcat_density *density, const double *x, double *log_density,
                               double *gradient, double *scratch, bcat_error *err);

/* A point with its log-density and gradient, and the scratch to evaluate it in. */
typedef struct bcat__probe {
    double *x, *gradient, *scratch;
    double log_density;
} bcat__probe;

bcat__probe bcat__probe_take(const bcat_density *density, bcat__arena *arena);

static inline bcat_status bcat__probe_eval(const bcat_density *density, bcat__probe *probe,
                                           bcat_error *err)
{
    return bcat__density_eval(density, probe->x, &probe->log_density, probe->gradient,
                              probe->scratch, err);
}

/* The density's guess, or else the origin and 1. */
void bcat__density_guess(const bcat_density *density, double *centre, double *scale);

/* Where to look for a starting point. */
typedef struct bcat__start_search {
    const double *centre, *scale;
    size_t chain;
    bool mirrored; /* Takes the opposite of each random point. */
    bool needs_gradient;
} bcat__start_search;

/* Finds a point where the density is finite: the user's, or else a random one about the centre.
 * Adds the evaluations that it makes to `evaluations`. */
bcat_status bcat__density_start(const bcat_density *density, bcat__start_search search,
                                bcat__random *random, bcat__probe *probe, uint64_t *evaluations,
                                bcat_error *err);

#endif
