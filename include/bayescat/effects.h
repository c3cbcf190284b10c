/** @file
 * A regression's effects, as ratios.
 */
#ifndef BAYESCAT_EFFECTS_H
#define BAYESCAT_EFFECTS_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A row per effect and measure, the event's first. Release the table with bcat_table_free().
 *
 * The columns are term, as inside `beta[...]`; measure, which is "hazard_ratio", "odds_ratio" or
 * "time_ratio"; the ratio's q5, q50, q95, q2.5 and q97.5; log_mean and log_sd, of its log; cause;
 * input, unless it is an interaction; versus, the reference level; from, to; and note. A number's
 * ratio is per unit. An effect that changes has its mean, and later a row for each stretch of time
 * (from, to]. An effect on a cure has the term "cure:..." and the cause "cure".
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_effects(const bcat_fit *fit, bcat_table **out, bcat_error *err);

/**
 * The curves of the smooth effects: input, value, then the columns of bcat_fit_effects() from
 * measure to cause, and versus, the value at which the ratio is 1.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_smooths(const bcat_fit *fit, bcat_table **out, bcat_error *err);

/**
 * The share of each group that never has the event, averaged over its rows: group, mean, sd, q5,
 * q50, q95; follow_up, its last time; late, the share that has the event only after that; told,
 * which is 0 if that is over 5%, so that the follow-up cannot tell the cured share; and a note that
 * then says so. A model without a cure gives no row.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_cure(const bcat_fit *fit, bcat_table **out, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
