/** @file
 * Simulation-based calibration: a test of a simulator, a density and the sampler together.
 *
 * Each trial draws parameters from the prior, simulates data from them, and ranks them among the
 * draws of the posterior. If all three are right, the ranks are uniform.
 */
#ifndef BAYESCAT_CALIBRATION_H
#define BAYESCAT_CALIBRATION_H

#include <bayescat/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A source of trials. */
typedef struct bcat_calibration bcat_calibration;

/**
 * Sets up one trial. Any status but ::BCAT_OK ends the run.
 * @param user  As given to bcat_calibration_new().
 * @param seed  The only source of this trial's randomness.
 * @param data  Zeroed room for the simulated data, which outlives the density.
 * @param[out] truth     A draw from the prior of the density's first variables, on their natural
 *                       scale.
 * @param[out] posterior The density given the simulated data. The library releases it.
 */
typedef bcat_status (*bcat_trial_fn)(void *user, uint64_t seed, void *data, double *truth,
                                     bcat_density **posterior);

/**
 * Calibrate your own simulator and density. A trial has @p variables true values and @p bytes of
 * data. Release the result with bcat_calibration_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_calibration_new(size_t variables, size_t bytes, bcat_trial_fn fn,
                                          void *user, bcat_calibration **out, bcat_error *err);

/**
 * Calibrate a built-in model, with its priors and breaks, on @p size subjects like those of its
 * data: see bcat_predictive_posterior(). Release the result with bcat_calibration_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_calibration_from_model(const bcat_model *model, size_t size,
                                                 bcat_calibration **out, bcat_error *err);

/** Set the threads, which share out the trials, and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_calibration_set_control(bcat_calibration *calibration,
                                                  const bcat_control *control, bcat_error *err);

/**
 * Run the trials, and test the ranks for uniformity.
 *
 * Besides the variables it ranks a quantity that depends on the data, which catches a posterior
 * that ignores them: "log_likelihood" for a built-in model, and "log_density" for a density whose
 * variables all have true values.
 * @param calibration The source of trials.
 * @param trials From 20 to a million. 200 will show a bias of 0.4 posterior sds.
 * @param seed   Chooses the trials.
 * @param[out] calibrated Whether every variable passes. A right model fails once in 1,000 runs.
 * @param[out] summary A row per variable: variable, bias (of the posterior, in its sds), spread
 *               (its errors over its sd; ideally 1), p_value, calibrated (1 or 0) and message. May
 *               be NULL.
 * @param[out] ranks A row per variable and trial: variable, trial, truth, rank (from 0 to 99) and
 *               the trial's divergences. May be NULL.
 * @param[out] err May be NULL.
 * @retval BCAT_ERR_NUMERIC A trial cannot be sampled; the message says which.
 * @since 0.1
 */
BCAT_API bcat_status bcat_calibration_run(const bcat_calibration *calibration, size_t trials,
                                          uint64_t seed, bool *calibrated, bcat_table **summary,
                                          bcat_table **ranks, bcat_error *err);

/** Release a calibration. @since 0.1 */
BCAT_API void bcat_calibration_free(bcat_calibration *calibration);

#ifdef __cplusplus
}
#endif
#endif
