/** @file
 * Splitting the data, to see whether one model holds for all of it.
 */
#ifndef BAYESCAT_SPLIT_H
#define BAYESCAT_SPLIT_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A model refitted to each part of its data, and scored. Immutable. */
typedef struct bcat_split bcat_split;

/**
 * Cut a fit's data into ordered parts of about equal size, and refit. Release the result with
 * bcat_split_free().
 *
 * Equal values stay in one part, as do a subject's rows, which go by the first of them. A row
 * whose cell is missing is in no part. Each refit keeps the model's breaks and priors, and uses the
 * sampler's defaults. Two parts cost two fits; more cost two fits each.
 * @param column Any column of the dataset's table, or NULL for the order of the rows.
 * @param parts  From 2 to 100, or 0 for one part per value.
 * @retval BCAT_ERR_DATA The column is absent, or has fewer values than @p parts.
 * @retval BCAT_ERR_LIMIT There would be more than 100 parts.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_split_new(const bcat_fit *fit, const char *column, size_t parts,
                                    uint64_t seed, const bcat_control *control, bcat_split **out,
                                    bcat_error *err);

/**
 * Compare the fits. Release the table with bcat_table_free().
 *
 * A row per part, then one for all of them. The text columns `part` ("1", "2", ..., "all"), `from`
 * and `to` say which; `observations` and `events` count it. Three scores follow:
 * - `elpd_combined`, by LOO, for the fit to all the data;
 * - `elpd_separate`, by LOO, for the fit to the part, with `separate_diff` and `separate_se` for
 *   its gain over the combined fit;
 * - `elpd_held_out`, for a fit to the other parts, with `held_out_diff` and `held_out_se`.
 *
 * `unreliable` counts the high Pareto k of the worse LOO, and `note` gives any cause for doubt.
 * @since 0.1
 */
BCAT_API bcat_status bcat_split_scores(const bcat_split *split, bcat_table **out, bcat_error *err);

/**
 * A row per parameter and part, "all" included: `variable, part, mean, sd, q5, q50, q95`. Release
 * the table with bcat_table_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_split_estimates(const bcat_split *split, bcat_table **out,
                                          bcat_error *err);

/** The fit to a part, from 0, or NULL if out of range. Valid while the split lives. @since 0.1 */
BCAT_API const bcat_fit *bcat_split_fit(const bcat_split *split, size_t part);

/** Release a split. @since 0.1 */
BCAT_API void bcat_split_free(bcat_split *split);

#ifdef __cplusplus
}
#endif
#endif
