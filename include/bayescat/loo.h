/** @file
 * Leave-one-out cross-validation by Pareto-smoothed importance sampling (PSIS-LOO).
 */
#ifndef BAYESCAT_LOO_H
#define BAYESCAT_LOO_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How well one model predicts each observation when it is left out. */
typedef struct bcat_loo bcat_loo;

/**
 * Score a built-in model. Release the result with bcat_loo_free().
 *
 * An observation is a row, or all the rows of a subject if the roles name one. Latent waits are
 * integrated out, and the observed-only coding has no observation for a censored row. Takes
 * O(draws) time for each distinct observation, in parallel, and O(draws + rows) memory.
 * @retval BCAT_ERR_NUMERIC A draw makes an observation impossible.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_from_fit(const bcat_fit *fit, const bcat_control *control,
                                       bcat_loo **out, bcat_error *err);

/**
 * Gives one observation's log-likelihood under every draw.
 * @param user                 As given to bcat_loo_from_callback().
 * @param observation          From 0.
 * @param[out] log_likelihoods One per draw, chain after chain.
 * @return Any status but ::BCAT_OK ends the call with that status.
 */
typedef bcat_status (*bcat_log_likelihood_fn)(void *user, size_t observation,
                                              double *log_likelihoods);

/**
 * Score the caller's log-likelihoods. Release the result with bcat_loo_free().
 *
 * Takes O(draws) time per observation, in parallel.
 * @param log_likelihoods Draw d of chain c of observation i is at `(i * chains + c) * length + d`.
 * @param r_eff Each observation's relative efficiency: 1 for independent draws. With NULL it is
 *     estimated from the chains.
 * @retval BCAT_ERR_ARGUMENT An @p r_eff is not positive; the message names the observation.
 * @retval BCAT_ERR_NUMERIC A log-likelihood is not finite; the message names the observation.
 * @retval BCAT_ERR_LIMIT There are more than 2^31 - 1 draws or observations.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_from_array(size_t chains, size_t length, size_t observations,
                                         const double *log_likelihoods, const double *r_eff,
                                         const bcat_control *control, bcat_loo **out,
                                         bcat_error *err);

/**
 * As bcat_loo_from_array(), for log-likelihoods that draws hold as the adjacent variables
 * `name[...]`, such as those from bcat_draws_derive().
 * @retval BCAT_ERR_DATA There are no such variables, or they are not adjacent.
 * @since 0.2
 */
BCAT_API bcat_status bcat_loo_from_draws(const bcat_draws *draws, const char *name,
                                         const bcat_control *control, bcat_loo **out,
                                         bcat_error *err);

/**
 * As bcat_loo_from_array(), but asking @p fn once for each observation, so that memory grows with
 * draws plus observations. @p fn runs on the calling thread unless @p control sets a thread count.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_from_callback(size_t chains, size_t length, size_t observations,
                                            bcat_log_likelihood_fn fn, void *user,
                                            const double *r_eff, const bcat_control *control,
                                            bcat_loo **out, bcat_error *err);

/**
 * Say what the caller's log-likelihoods predict, so that bcat_loo_compare() can refuse models of
 * other or reordered data. @p outcomes holds a value or an identifier for each observation; that
 * of a built-in model is the time waited.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_set_outcomes(bcat_loo *loo, size_t count, const double *outcomes,
                                           bcat_error *err);

/**
 * Report each observation. Release the table with bcat_table_free().
 *
 * A row per observation, in order: `row`, its index in the source table or array; `count`, the
 * alike observations it stands for; and for one of those `elpd_loo, p_loo, pareto_k, r_eff`. A
 * `note` says why k is undefined, or that it is too high for the estimate to be reliable.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_pointwise(const bcat_loo *loo, bcat_table **out, bcat_error *err);

/**
 * Total and compare one or more models. Release the table with bcat_table_free().
 *
 * A row per model, best first: `model`, from @p names; `elpd_loo` with its `se`; `p_loo`;
 * `elpd_diff` from the best, with its `se_diff`; `observations`; `max_pareto_k`; `unreliable`, the
 * count of observations whose k is too high or cannot be checked; and `note`.
 * @retval BCAT_ERR_DATA The models do not predict the same observations, in the same order and on
 *     the same scale.
 * @since 0.1
 */
BCAT_API bcat_status bcat_loo_compare(size_t count, const char *const *names,
                                      const bcat_loo *const *models, bcat_table **out,
                                      bcat_error *err);

/** Release a result. @since 0.1 */
BCAT_API void bcat_loo_free(bcat_loo *loo);

#ifdef __cplusplus
}
#endif
#endif
