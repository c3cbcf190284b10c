/** @file
 * The sampler: Hamiltonian Monte Carlo, tuned by no-U-turn trees.
 */
#ifndef BAYESCAT_NUTS_H
#define BAYESCAT_NUTS_H

#include <bayescat/density.h>
#include <bayescat/draws.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A density with the settings to sample it. By default 4 chains keep 1000 draws each. */
typedef struct bcat_nuts bcat_nuts;

/** The form of the metric that warm-up learns. Later releases may add values. */
typedef enum bcat_metric {
    BCAT_METRIC_AUTO = 0,     /**< Whichever gains most for its cost: these, or a sparse one. */
    BCAT_METRIC_DIAGONAL = 1, /**< A scale for each coordinate. */
    BCAT_METRIC_LOW_RANK = 2, /**< Those, and a few widest and narrowest directions. */
    BCAT_METRIC_DENSE = 3     /**< A full matrix, in up to 4096 dimensions. */
} bcat_metric;

/** Create a sampler. Release it with bcat_nuts_free(). @since 0.1 */
BCAT_API bcat_status bcat_nuts_new(const bcat_density *density, bcat_nuts **out, bcat_error *err);

/** Set the seed, 0 by default. One seed gives the same draws on any number of threads. @since 0.1
 */
BCAT_API bcat_status bcat_nuts_set_seed(bcat_nuts *nuts, uint64_t seed, bcat_error *err);

/** Set the number of chains, from 1 to 1024. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_chains(bcat_nuts *nuts, size_t chains, bcat_error *err);

/** Set the number of draws that each chain keeps, from 1 to 10^9. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_length(bcat_nuts *nuts, size_t length, bcat_error *err);

/**
 * Choose which variables the draws hold, and in which order.
 *
 * By default they hold all but a built-in model's latent waits. If @p names is NULL they hold the
 * first @p count: bcat_density_variables() keeps everything, and 0 restores the default.
 * @since 0.1
 */
BCAT_API bcat_status bcat_nuts_set_variables(bcat_nuts *nuts, size_t count,
                                             const char *const *names, bcat_error *err);

/**
 * Fix the warm-up iterations of each chain, from 0 to 10^9. By default warm-up ends once the
 * chains and the metric have settled.
 * @since 0.1
 */
BCAT_API bcat_status bcat_nuts_set_warmup(bcat_nuts *nuts, size_t iterations, bcat_error *err);

/** Fix the leapfrog step size, or with 0 let warm-up choose it again. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_step_size(bcat_nuts *nuts, double step_size, bcat_error *err);

/**
 * Set the mean acceptance probability that the step size is tuned to, strictly between 0 and 1.
 * A higher one takes smaller steps, and so diverges less.
 * @since 0.1
 */
BCAT_API bcat_status bcat_nuts_set_acceptance(bcat_nuts *nuts, double acceptance, bcat_error *err);

/** Set how often a trajectory may double, from 1 to 20. The default is 10. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_max_depth(bcat_nuts *nuts, size_t depth, bcat_error *err);

/** Choose the form of the metric to learn, in place of any fixed one. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_metric(bcat_nuts *nuts, bcat_metric metric, bcat_error *err);

/**
 * Fix the metric by its inverse, a covariance of the unconstrained coordinates.
 *
 * @p count is the dimension for a diagonal, or its square for a whole symmetric, positive definite
 * matrix.
 * @since 0.1
 */
BCAT_API bcat_status bcat_nuts_set_inverse_metric(bcat_nuts *nuts, size_t count,
                                                  const double *covariance, bcat_error *err);

/** Set the threads and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_control(bcat_nuts *nuts, const bcat_control *control,
                                           bcat_error *err);

/**
 * Warm up and sample. Release the result with bcat_draws_free().
 *
 * Success does not mean that the chains have mixed: ask bcat_draws_diagnose(). The draws take 8
 * bytes for each kept variable, chain and draw. A callback's failure is passed on.
 * @retval BCAT_ERR_NUMERIC No usable starting point, or a posterior that seems improper.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_nuts_run(const bcat_nuts *nuts, bcat_draws **out, bcat_error *err);

/** Release a sampler. @since 0.1 */
BCAT_API void bcat_nuts_free(bcat_nuts *nuts);

#ifdef __cplusplus
}
#endif
#endif
