/** @file
 * How well a fit predicts rows that it has not seen.
 *
 * A subject's risk is the posterior chance of the event within a horizon of its entry. Both calls
 * give two tables, either of which may be declined with NULL. Release them with bcat_table_free().
 *
 * The scores have the columns measure, value, se, horizon, subjects, events, folds and note, and a
 * row for each measure:
 * - "concordance": Harrell's, the share of comparable pairs that the risks put in the right order;
 * - "brier": the mean squared error of the risks, weighted for censoring;
 * - "brier_reference": the same if everyone were given the observed share with the event;
 * - "brier_skill": 1 less the ratio of those two;
 * - "observed_over_expected": that share over the mean risk.
 *
 * A measure that the rows cannot give is NaN, and its note says why.
 *
 * The calibration has a row for each of up to 10 groups of ascending risk: group, from and to (its
 * risks), subjects, events (within the horizon), predicted, observed, se, and lower and upper, of a
 * 95% interval. It is empty where the Brier score is NaN.
 */
#ifndef BAYESCAT_VALIDATION_H
#define BAYESCAT_VALIDATION_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Score a fit, which may be a loaded one, on held-out rows. Takes O(rows log rows) time.
 * @param data    Its roles give the outcomes, as the fit's did; the covariates are read from its
 *                table. A row that the fit cannot predict is left out, with a note. NULL stands for
 *                the fit's own rows, whose scores are optimistic.
 * @param horizon With 0, about the time within which three quarters of the rows have ended.
 * @retval BCAT_ERR_DATA A covariate is absent, or the outcomes are not the fit's.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_validate(const bcat_fit *fit, const bcat_dataset *data,
                                       double horizon, const bcat_control *control,
                                       bcat_table **scores, bcat_table **calibration,
                                       bcat_error *err);

/**
 * Score a fit by cross-validation: each fold of subjects is predicted by a short refit to the rest.
 * @param horizon As for bcat_fit_validate().
 * @param folds   From 2 to 100. With 0 there are 5, or on many rows one alone is held out, so that
 *                the cost is at most about that of the fit.
 * @retval BCAT_ERR_ARGUMENT The fit was loaded, so has no rows.
 * @retval BCAT_ERR_DATA There are fewer than 2 subjects a fold.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_cross_validate(const bcat_fit *fit, double horizon, size_t folds,
                                             uint64_t seed, const bcat_control *control,
                                             bcat_table **scores, bcat_table **calibration,
                                             bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
