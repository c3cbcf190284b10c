/** @file
 * Whether two fits of the same quantities differ by more than Monte Carlo error.
 */
#ifndef BAYESCAT_AGREEMENT_H
#define BAYESCAT_AGREEMENT_H

#include <bayescat/draws.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Compare the variables that two independent sets of draws share, such as those of two codings
 * from bcat_fit_draws(). Costs about four summaries of the shared variables.
 *
 * Variables are matched by name. Failing that, `p[...]` matches `lambda[...]`, which estimates the
 * same chance; their spreads differ by design, so only their means are judged.
 * @param[out] agree True if the chains have converged and no difference exceeds what chance gives
 *     once in 1000 calls. False on failure.
 * @param[out] out May be NULL. Gets a row per variable: `variable`, as @p first names it;
 *     `mean_first, mean_second`; their `difference`, its `mcse`, and `z`, the ratio of the two;
 *     `sd_first, sd_second` with their own `z_sd`; and a `note` if the variable does not agree.
 *     Release it with bcat_table_free().
 * @retval BCAT_ERR_DATA They share no variable.
 * @since 0.1
 */
BCAT_API bcat_status bcat_agreement_check(const bcat_draws *first, const bcat_draws *second,
                                          const bcat_control *control, bool *agree,
                                          bcat_table **out, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
