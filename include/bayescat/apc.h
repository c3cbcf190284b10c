/** @file
 * Average predictive comparisons: how much a prediction changes with one input, u, while the
 * others, v, stay as they are.
 *
 * Each start row is paired with end rows, and takes their u. By default those are rows whose v
 * gives u the same distribution. The pair's weight is 1 / (c + d), where d is the pairing's squared
 * distance. Results do not depend on the order of the rows, on whether alike rows are merged into
 * counts, on the units of v, or on the threads.
 *
 * Every call that runs the predictor passes on its failure, and can also fail with
 * ::BCAT_ERR_NUMERIC (a prediction is not finite; the message names the row), ::BCAT_ERR_CALLBACK
 * (a prediction was left unwritten), ::BCAT_ERR_LIMIT (for local or all pairs, v has over 1000
 * numbers and levels, not counting its text column with the most) or ::BCAT_ERR_CANCELLED.
 */
#ifndef BAYESCAT_APC_H
#define BAYESCAT_APC_H

#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A table of inputs and a predictor, with the settings to compare its predictions. */
typedef struct bcat_apc bcat_apc;

/**
 * Predicts a batch of rows.
 * @param user       As given to bcat_apc_new().
 * @param draw       Which posterior draw to use; always 0 unless bcat_apc_set_draws() was called.
 * @param rows       The size of the batch, at least 1.
 * @param inputs     `inputs[c][r]` follows the table's column order. A category arrives as its
 *                   level's index, and a date in days.
 * @param prediction Receives one finite value per row. It arrives as NaN, so that a row which is
 *                   skipped, or only added to, is an error that says so.
 * @return Anything but ::BCAT_OK ends the run with that status.
 */
typedef bcat_status (*bcat_predict_fn)(void *user, size_t draw, size_t rows,
                                       const double *const *inputs, double *prediction);

/** Which rows, of N, a start row is paired with. */
typedef enum bcat_pairing {
    /** The nearest ceil(sqrt(N)) other rows by the Mahalanobis distance, ties included, and any
     * with d <= 1 / N. It needs no model of u, but converges slowly unless v has few columns. */
    BCAT_PAIRS_LOCAL = 0,
    /** Every other row: the published estimator, which is biased when u depends on v. */
    BCAT_PAIRS_ALL = 1,
    /** The rows with the same v, itself included. For discrete v. */
    BCAT_PAIRS_EXACT = 2,
    /** The nearest ceil(cbrt(N)) other rows in the centre, spread and skew of u, as fitted from v.
     * The default: it converges in many dimensions too. @since 0.2 */
    BCAT_PAIRS_MATCHED = 3
} bcat_pairing;

/**
 * Create a comparison in which every column of @p inputs is an input of @p fn.
 *
 * Rows with a missing cell are left out, and the results say how many. @p user must stay valid
 * while the handle runs. Release with bcat_apc_free().
 * @retval BCAT_ERR_DATA No row is complete, a value is infinite, or a column of numbers is spoilt
 *                       by text.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_new(const bcat_table *inputs, bcat_predict_fn fn, void *user,
                                  bcat_apc **out, bcat_error *err);

/** Choose the pairing. @since 0.1 */
BCAT_API bcat_status bcat_apc_set_pairing(bcat_apc *apc, bcat_pairing pairing, bcat_error *err);

/**
 * Pair each row with its @p count nearest, ties included, by the pairing's distance and in place of
 * its rule. 0, the default, restores the rule.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_nearest(bcat_apc *apc, size_t count, bcat_error *err);

/** Set the c of the weights, from 1e-100 to 1e100. The default is 1. @since 0.1 */
BCAT_API bcat_status bcat_apc_set_constant(bcat_apc *apc, double constant, bcat_error *err);

/**
 * Choose whether each start row's weights are scaled to sum to 1, as they are by default. Without
 * that, crowded regions of v count twice.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_renormalise(bcat_apc *apc, bool renormalise, bcat_error *err);

/**
 * Report on the @p count named inputs only, in this order; the others are still part of v. A count
 * of 0, the default, means every input.
 * @retval BCAT_ERR_DATA There is no such column.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_inputs(bcat_apc *apc, size_t count, const char *const *names,
                                         bcat_error *err);

/**
 * Let each row stand for several alike rows.
 * @param apc    The comparison.
 * @param counts One whole number, 0 or more, for each row of the table; copied. NULL means all 1.
 * @param err    May be NULL.
 * @retval BCAT_ERR_DATA  A count is not such a number, or no row is left.
 * @retval BCAT_ERR_LIMIT The counts sum to more than 2,147,483,647.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_counts(bcat_apc *apc, const double *counts, bcat_error *err);

/**
 * Report each subgroup of the start rows apart. End rows still come from the whole table.
 * @param apc    The comparison.
 * @param table  Has as many rows as the inputs, and may be that same table. NULL removes the
 * groups.
 * @param column Each of its distinct values is a group.
 * @param err    May be NULL.
 * @retval BCAT_ERR_DATA There is no such column.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_groups(bcat_apc *apc, const bcat_table *table, const char *column,
                                         bcat_error *err);

/**
 * Set how many posterior draws the predictor has; 1 by default. Each gives one comparison, and all
 * share the pairs and weights.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_draws(bcat_apc *apc, size_t draws, bcat_error *err);

/**
 * Hand the predictor up to @p rows rows at a time, from 1 to 1,048,576; 512 by default.
 *
 * Small batches stay in the cache. Large ones suit a predictor with a cost for each call, as in
 * another language, and take 8 bytes for each cell and about 200 for each row, on each thread.
 * Results change only by rounding.
 * @since 0.2
 */
BCAT_API bcat_status bcat_apc_set_batch_size(bcat_apc *apc, size_t rows, bcat_error *err);

/**
 * Start from a random sample of @p count rows; a count as large as the table means every row.
 *
 * With 0, the default, every row is a start, except in large tables, as `note` then says. Matching
 * does all its work on one sample, of this size or 5,000 rows if that is more.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_start_rows(bcat_apc *apc, size_t count, bcat_error *err);

/**
 * Take end rows from a random sample of @p count rows; 0, the default, means every row. Measuring
 * the error that this adds doubles the number of pairs.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_set_end_rows(bcat_apc *apc, size_t count, bcat_error *err);

/**
 * Ask the predictor for at most @p count rows in a run, over all its inputs and draws; 0, the
 * default, means no limit.
 *
 * Where that binds, a start row's partners are sampled down to four, and then the start rows are
 * sampled, unless bcat_apc_set_start_rows() has fixed them. A run fails with ::BCAT_ERR_LIMIT if
 * that would leave fewer than two. The listings of pairs ignore the limit.
 * @since 0.2
 */
BCAT_API bcat_status bcat_apc_set_prediction_limit(bcat_apc *apc, size_t count, bcat_error *err);

/** Set the seed of both samples. @since 0.1 */
BCAT_API bcat_status bcat_apc_set_seed(bcat_apc *apc, uint64_t seed, bcat_error *err);

/** Set the threads and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_apc_set_control(bcat_apc *apc, const bcat_control *control,
                                          bcat_error *err);

/**
 * Compute the comparisons, in memory that is linear in the rows. Release with bcat_table_free().
 *
 * The result has a row per input, or per input and group:
 * - `input`, and `group` if groups are set.
 * - `per_unit_signed`, `per_unit_absolute`: the change in the prediction per unit of u.
 * - `impact_signed`, `impact_absolute`: the change for a typical change in u.
 * - `from`, `to`: for a text input of two levels, a signed value is the prediction at `to` less
 *   that at `from`. With more levels only the absolute values exist, as root mean squares.
 * - For each of those four values, which are means over the draws, columns with the endings `_sd`,
 *   `_q5`, `_q50` and `_q95` (NaN with one draw) and `_mcse`, the error due to sampling rows.
 * - `rows`: how many start rows had a partner.
 * - `note`: why a value is NaN, whether partners "matched badly", and how many rows were left out
 *   or sampled by default.
 * - For each of the four values, a column with the ending `_se`: its standard error as an estimate
 *   for the population that the rows came from, `_mcse` included. NaN for all pairs.
 * - `mismatch`: how many times more u differs between matched partners than between the truly
 *   nearest rows. About 1 or less is good; where it is more beyond chance, the nearest rows are
 * used. NaN for the other pairings.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_run(const bcat_apc *apc, bcat_table **out, bcat_error *err);

/**
 * Compute one input's comparison for each start row, against every end row.
 *
 * The result has `row`, the index in the table; the four values of bcat_apc_run(), each with its
 * `_sd`; and `note`. Release it with bcat_table_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_run_by_row(const bcat_apc *apc, const char *input, bcat_table **out,
                                         bcat_error *err);

/**
 * Do part @p share, from 0 to @p shares - 1, of the work of bcat_apc_run().
 *
 * The result is one short column of numbers that only bcat_apc_merge() understands. To move it
 * between machines, write it as CSV or send the numbers. Release it with bcat_table_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_run_share(const bcat_apc *apc, size_t share, size_t shares,
                                        bcat_table **out, bcat_error *err);

/**
 * Merge all @p count shares, in any order, into the result of bcat_apc_run(), up to rounding.
 * @retval BCAT_ERR_DATA A share is missing or repeated, or came from other inputs or settings.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_merge(const bcat_apc *apc, size_t count,
                                    const bcat_table *const *shares, bcat_table **out,
                                    bcat_error *err);

/**
 * List the pairs behind one input's comparison, with the predictions of one draw.
 *
 * Alike rows are listed once, under the first of them. The columns are `start` and `end` (indices
 * in the table), `count` (how many pairs of rows this one stands for), `distance`, `raw_weight`,
 * `weight` (renormalised), `start_value` and `end_value` (of u), `start_prediction` and
 * `end_prediction` (both at the start row's v). Takes 80 bytes a pair; for many pairs use
 * bcat_apc_stream_pairs(). Release with bcat_table_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_pairs(const bcat_apc *apc, const char *input, size_t draw,
                                    bcat_table **out, bcat_error *err);

/** Receives some pairs, valid until it returns. Anything but ::BCAT_OK ends the stream. */
typedef bcat_status (*bcat_pairs_fn)(void *user, const bcat_table *pairs);

/**
 * Hand the rows of bcat_apc_pairs() to @p fn, a few thousand at a time, on the calling thread.
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_stream_pairs(const bcat_apc *apc, const char *input, size_t draw,
                                           bcat_pairs_fn fn, void *user, bcat_error *err);

/**
 * Show how much of a row's weight goes to its nearest partners. Calls no predictor.
 *
 * The result has `rank` (1, 2, 3 and then ever larger steps), and `q5`, `q50` and `q95` of the
 * share of weight up to that rank, over at most 200 sampled start rows. Release with
 * bcat_table_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_apc_cumulative_weights(const bcat_apc *apc, const char *input,
                                                 bcat_table **out, bcat_error *err);

/** Release a comparison. @since 0.1 */
BCAT_API void bcat_apc_free(bcat_apc *apc);

#ifdef __cplusplus
}
#endif
#endif
