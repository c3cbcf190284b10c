/** @file
 * Quantities that a callback derives from each draw.
 */
#ifndef BAYESCAT_DERIVED_H
#define BAYESCAT_DERIVED_H

#include <bayescat/draws.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One draw's own stream of random numbers. Valid during the callback that is given it. */
typedef struct bcat_random bcat_random;

/** 64 random bits, which can seed a generator of your own. @since 0.2 */
BCAT_API uint64_t bcat_random_bits(bcat_random *random);

/** A uniform number strictly between 0 and 1. @since 0.2 */
BCAT_API double bcat_random_uniform(bcat_random *random);

/** A standard normal number. @since 0.2 */
BCAT_API double bcat_random_normal(bcat_random *random);

/** A gamma number of rate 1, or NaN unless @p shape is finite and positive. @since 0.2 */
BCAT_API double bcat_random_gamma(bcat_random *random, double shape);

/**
 * Computes the derived quantities of one draw.
 * @param user        As given to bcat_draws_derive().
 * @param variables   The draw's value of each variable.
 * @param random      For predictions and replicates.
 * @param[out] values Every element of every quantity, in order.
 * @return Any status but ::BCAT_OK ends the call with that status.
 */
typedef bcat_status (*bcat_derived_fn)(void *user, const double *variables, bcat_random *random,
                                       double *values);

/**
 * Copy draws, and add variables that a callback computes. Release them with bcat_draws_free().
 *
 * The copy keeps the sampler's statistics and the control. @p fn runs on the calling thread unless
 * bcat_draws_set_control() has set a thread count.
 * @param draws    From any sampler or fit.
 * @param count    The number of quantities.
 * @param names    A name for each.
 * @param sizes    The elements of each, or NULL for 1. A quantity `y` of several elements gives the
 *                 variables `y[1]`, `y[2]` and so on.
 * @param fn       Called once for each draw.
 * @param user     Passed to @p fn.
 * @param seed     One seed gives the same values on any number of threads.
 * @param[out] out The variables of @p draws, then the new ones.
 * @param[out] err May be NULL.
 * @retval BCAT_ERR_CALLBACK @p fn left a value unwritten; the message names it.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.2
 */
BCAT_API bcat_status bcat_draws_derive(const bcat_draws *draws, size_t count,
                                       const char *const *names, const size_t *sizes,
                                       bcat_derived_fn fn, void *user, uint64_t seed,
                                       bcat_draws **out, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
