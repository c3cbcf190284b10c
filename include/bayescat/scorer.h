/** @file
 * Fast answers for new rows: one at a time in a service, or by the million.
 *
 * A mean is within a tenth of the posterior sd of the one that all the draws give, and a row's
 * answer depends on neither the other rows nor the number of threads.
 */
#ifndef BAYESCAT_SCORER_H
#define BAYESCAT_SCORER_H

#include <bayescat/waits.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Questions, prepared for many rows. Immutable, so threads may share it. */
typedef struct bcat_scorer bcat_scorer;

/**
 * Prepare one question, as bcat_waits_run() takes it; an incidence or a hazard is that of the
 * event itself. Takes milliseconds. Release the scorer with bcat_scorer_free().
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_new(const bcat_fit *fit, bcat_quantity quantity, double at,
                                     bcat_scorer **out, bcat_error *err);

/**
 * Prepare @p count questions, as bcat_waits_ask() takes them. The outputs are these in order, and
 * then their incidences and hazards again for each later cause.
 * @param control The threads and the progress callback of every run. May be NULL.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_ask(const bcat_fit *fit, size_t count,
                                     const bcat_quantity *quantities, const double *at,
                                     const bcat_control *control, bcat_scorer **out,
                                     bcat_error *err);

/** The number of answers for each row: 1 after bcat_scorer_new(). @since 0.2 */
BCAT_API size_t bcat_scorer_outputs(const bcat_scorer *scorer);

/** The number of columns that the model depends on. @since 0.2 */
BCAT_API size_t bcat_scorer_inputs(const bcat_scorer *scorer);

/** An input's column, or NULL if out of range. Valid while the scorer lives. @since 0.2 */
BCAT_API const char *bcat_scorer_input(const bcat_scorer *scorer, size_t input);

/** How many levels an input has; 0 for a number or a date. @since 0.2 */
BCAT_API size_t bcat_scorer_levels(const bcat_scorer *scorer, size_t input);

/** A level's name, or NULL if out of range. Valid while the scorer lives. @since 0.2 */
BCAT_API const char *bcat_scorer_level(const bcat_scorer *scorer, size_t input, size_t level);

/**
 * Write the index of the level that each label means, in O(levels + count) time. A missing label,
 * such as NULL, gets NaN unless the model has a level for it, and a new one gets the number of
 * levels.
 * @retval BCAT_ERR_ARGUMENT The input is not a category.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_find_levels(const bcat_scorer *scorer, size_t input, size_t count,
                                             const char *const *labels, double *indices,
                                             bcat_error *err);

/**
 * Write the posterior mean of each output, row after row. It allocates nothing and uses under
 * 64 KiB of stack; a large batch runs on every core.
 *
 * A new level of a pooled input gets the pooled distribution. A row with a missing value, or with
 * any other new level, gets NaN: see bcat_scorer_reason().
 * @param inputs `inputs[i][r]` is input i of row r: a number, a date in days, or a level's index.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_run(const bcat_scorer *scorer, size_t rows,
                                     const double *const *inputs, double *mean, bcat_error *err);

/**
 * The same for rows that have each already @p waited a time, from which times then count. NULL
 * means 0.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_run_waited(const bcat_scorer *scorer, size_t rows,
                                            const double *const *inputs, const double *waited,
                                            double *mean, bcat_error *err);

/**
 * The same with five @p cells for each output: mean, sd, q5, q50 and q95. It allocates a workspace.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_intervals(const bcat_scorer *scorer, size_t rows,
                                           const double *const *inputs, const double *waited,
                                           double *cells, bcat_error *err);

/**
 * Why a row gets NaN, or NULL if it gets an answer. Valid while the scorer lives. @p waited may be
 * NULL.
 * @since 0.2
 */
BCAT_API const char *bcat_scorer_reason(const bcat_scorer *scorer, const double *const *inputs,
                                        const double *waited, size_t row);

/**
 * Answer for @p count rows of a table, from row @p first, in the columns of bcat_waits_run(). If
 * the whole table has at most 10,000 answers, or the rows repeat often, they come from every draw.
 * @param label  The column that names the rows, or NULL for their numbers from 1.
 * @param waited The column of times already waited, or NULL.
 * @retval BCAT_ERR_DATA A column is missing, or has the wrong type.
 * @since 0.2
 */
BCAT_API bcat_status bcat_scorer_table(const bcat_scorer *scorer, const bcat_table *table,
                                       size_t first, size_t count, const char *label,
                                       const char *waited, bcat_table **out, bcat_error *err);

/** Release a scorer. @since 0.2 */
BCAT_API void bcat_scorer_free(bcat_scorer *scorer);

#ifdef __cplusplus
}
#endif
#endif
