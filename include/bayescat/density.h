/** @file
 * Log-densities with gradients: a user's own, or a built-in model's.
 */
#ifndef BAYESCAT_DENSITY_H
#define BAYESCAT_DENSITY_H

#include <bayescat/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A log-density over unconstrained coordinates, with the map from them to named variables on
 * their natural scale.
 */
typedef struct bcat_density bcat_density;

/**
 * Computes a log-density, up to a constant, and its gradient.
 * A log-density of -INFINITY or NaN rejects the point; any status but ::BCAT_OK ends the run.
 */
typedef bcat_status (*bcat_density_fn)(void *user, const double *x, double *log_density,
                                       double *gradient);

/** Create a density from a callback. Release it with bcat_density_free(). @since 0.1 */
BCAT_API bcat_status bcat_density_new(size_t dimension, bcat_density_fn fn, void *user,
                                      bcat_density **out, bcat_error *err);

/** The number of unconstrained coordinates. @since 0.1 */
BCAT_API size_t bcat_density_dimension(const bcat_density *density);

/** The number of natural-scale variables, which may exceed the dimension. @since 0.1 */
BCAT_API size_t bcat_density_variables(const bcat_density *density);

/** A variable's name, or NULL if out of range. Valid while the density lives. @since 0.1 */
BCAT_API const char *bcat_density_name(const bcat_density *density, size_t variable);

/** Evaluate at unconstrained @p x, Jacobian included. @p gradient may be NULL. @since 0.1 */
BCAT_API bcat_status bcat_density_eval(const bcat_density *density, size_t dimension,
                                       const double *x, double *log_density, double *gradient,
                                       bcat_error *err);

/** Map unconstrained @p x to one natural-scale value per variable. @since 0.1 */
BCAT_API bcat_status bcat_density_constrain(const bcat_density *density, size_t dimension,
                                            const double *x, size_t variables, double *values,
                                            bcat_error *err);

/** Map one natural-scale value per variable to unconstrained @p x. @since 0.1 */
BCAT_API bcat_status bcat_density_unconstrain(const bcat_density *density, size_t variables,
                                              const double *values, size_t dimension, double *x,
                                              bcat_error *err);

/** Release a density. @since 0.1 */
BCAT_API void bcat_density_free(bcat_density *density);

#ifdef __cplusplus
}
#endif
#endif
