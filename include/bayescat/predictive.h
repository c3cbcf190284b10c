/** @file
 * Predictive checks: data simulated from a model, beside the data that it was given.
 *
 * A check simulates 200 samples, each under its own draw of the parameters. Their subjects have
 * the groups, covariates and entry times of the data's, and are censored as those are.
 */
#ifndef BAYESCAT_PREDICTIVE_H
#define BAYESCAT_PREDICTIVE_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Times to draw curves at, in the column `time`: up to 120 round, equal steps that reach
 * bcat_dataset_horizon(). They are whole numbers if the data's times are.
 * @since 0.1
 */
BCAT_API bcat_status bcat_predictive_times(const bcat_dataset *data, bcat_table **out,
                                           bcat_error *err);

/**
 * Simulate from the posterior, in time proportional to @p size.
 *
 * @param fit     Any fit.
 * @param size    Subjects in a sample, up to 10 million, shared among the groups as in the data.
 *                0 stands for as many as the data have, up to about 25,000.
 * @param count   The number of @p times, up to 10,000, or 0 for bcat_predictive_times().
 * @param times   Ascending, finite and not negative.
 * @param seed    Chooses the samples.
 * @param control May be NULL.
 * @param[out] out A row per group, quantity, cause and time: group, quantity, cause, from, time,
 *                observed (in all the data), then mean, sd, q5, q50 and q95 over the samples, and
 *                note. The quantities are "survival" (Kaplan-Meier, with no cause), "hazard"
 *                (events per time at risk within (from, time]) and, where causes compete,
 *                "incidence" (Aalen-Johansen).
 * @param[out] examples The survival curves of 20 of the samples: group, sample, time, survival.
 *                May be NULL.
 * @param[out] err May be NULL.
 * @retval BCAT_ERR_LIMIT The size or the count is too large.
 * @since 0.1
 */
BCAT_API bcat_status bcat_predictive_posterior(const bcat_fit *fit, size_t size, size_t count,
                                               const double *times, uint64_t seed,
                                               const bcat_control *control, bcat_table **out,
                                               bcat_table **examples, bcat_error *err);

/** As bcat_predictive_posterior(), but from the model's prior. @since 0.1 */
BCAT_API bcat_status bcat_predictive_prior(const bcat_model *model, size_t size, size_t count,
                                           const double *times, uint64_t seed,
                                           const bcat_control *control, bcat_table **out,
                                           bcat_table **examples, bcat_error *err);

/**
 * Say whether the data look like samples of their own size, and whether each effect holds over
 * time. Of more than 25,000 subjects, about that many are chosen. A true model fails at most about
 * 2% of the time, or 6% if it has effects that are taken to be steady.
 *
 * @param fit     Any fit.
 * @param seed    Chooses the samples.
 * @param control May be NULL.
 * @param[out] fits Whether no test finds a misfit.
 * @param[out] details A row for the test of the hazard and one for the survival curve, and
 *                one for each steady input's "proportionality": quantity, p_value, the worst place
 *                (group, cause, from, time, observed, expected), a message that says it all in
 *                words, input, and misfit (1 or 0). May be NULL.
 * @param[out] err May be NULL.
 * @since 0.1
 */
BCAT_API bcat_status bcat_predictive_verdict(const bcat_fit *fit, uint64_t seed,
                                             const bcat_control *control, bool *fits,
                                             bcat_table **details, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
