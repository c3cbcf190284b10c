/** @file
 * What the data say without a model: Kaplan-Meier survival and Aalen-Johansen incidence.
 *
 * A row is at risk over (entry, time], and counts apply. Events come before censoring at the same
 * time, and times that differ by under 1.5e-8 of their size are tied. With competing outcomes, a
 * wait ends with any of them. Intervals hold 95% and are symmetric on the log scale. Where events
 * are known only within intervals, the estimate is Turnbull's, which has no standard error.
 */
#ifndef BAYESCAT_KM_H
#define BAYESCAT_KM_H

#include <bayescat/dataset.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How many were at risk, and how many left, at each time. Immutable. */
typedef struct bcat_km bcat_km;

/**
 * Count a dataset's rows, in O(rows) time: for each group that has any or, unless @p by_group, as
 * one group, "all". Release the result with bcat_km_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_km_new(const bcat_dataset *data, bool by_group, bcat_km **out,
                                 bcat_error *err);

/**
 * The share still waiting, with Greenwood's standard error: at @p count ascending @p times or, if
 * @p count is 0, at every time when a row ends.
 *
 * The columns are group, time, at_risk, events, survival, se, lower, upper, censored, note and
 * cumulative_hazard (Nelson-Aalen's, of the event: its mean number, if it recurs).
 * Events and censored rows are those since the time before. Past its last row a curve stays level.
 * @since 0.1
 */
BCAT_API bcat_status bcat_km_survival(const bcat_km *km, size_t count, const double *times,
                                      bcat_table **out, bcat_error *err);

/**
 * The share that each cause has ended, at times chosen as for bcat_km_survival(): group, cause,
 * time, at_risk, events, incidence, se, lower, upper and note.
 * @since 0.1
 */
BCAT_API bcat_status bcat_km_incidence(const bcat_km *km, size_t count, const double *times,
                                       bcat_table **out, bcat_error *err);

/**
 * A row per group: group, rows, events, median, median_lower, median_upper, restricted_mean (the
 * area under the curve up to @p horizon, which is finite), restricted_mean_se, note and
 * follow_up, the time beyond which the curve is unknown (infinite if every wait had ended by then).
 *
 * Where the curve rests at one half, the median is the middle of that stretch.
 * @since 0.1
 */
BCAT_API bcat_status bcat_km_summary(const bcat_km *km, double horizon, bcat_table **out,
                                     bcat_error *err);

/**
 * The log-rank test of the event, with a row per group: group, observed, expected, and the test's
 * chi_square, df and p_value.
 * @retval BCAT_ERR_ARGUMENT There are not 2 to 100 groups, or the data have intervals, weights or
 *         several events of one subject.
 * @since 0.2
 */
BCAT_API bcat_status bcat_km_log_rank(const bcat_km *km, bcat_table **out, bcat_error *err);

/** Release the counts. @since 0.1 */
BCAT_API void bcat_km_free(bcat_km *km);

#ifdef __cplusplus
}
#endif
#endif
