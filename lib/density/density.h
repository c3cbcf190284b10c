/* How a built-in model presents itself as a density. */
#ifndef BCAT_DENSITY_DENSITY_H
#define BCAT_DENSITY_DENSITY_H

#include <bayescat/density.h>

/* `self` is immutable. `scratch` is the caller's, 64-byte aligned, of unspecified contents. */
typedef struct bcat__density_ops {
    /* Includes the Jacobian, and writes the whole gradient. */
    bcat_status (*eval)(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch);
    /* Writes the first `count` variables. */
    void (*constrain)(const void *self, const double *x, size_t count, double *values,
                      double *scratch);
    /* A value outside its range gives a coordinate that is not finite. */
    void (*unconstrain)(const void *self, const double *values, double *x, double *scratch);
    const char *(*name)(const void *self, size_t variable);
    /* Optional: a point near the posterior's bulk, and a rough sd for each coordinate. */
    void (*guess)(const void *self, double *centre, double *scale);
    void (*release)(void *self);
} bcat__density_ops;

typedef struct bcat__density_shape {
    size_t dimension;
    size_t variables;
    size_t kept; /* The sampler keeps the first `kept` variables by default; the rest are latent. */
    size_t scratch; /* Doubles that the operations need. */
} bcat__density_shape;

/* A thread-safe density. Takes over one reference to `self`, even on failure. */
bcat_status bcat__density_wrap(const bcat__density_ops *ops, void *self, bcat__density_shape shape,
                               bcat_density **out, bcat_error *err);

#endif
