/** @file
 * A fit's answers in waiting times.
 *
 * With competing outcomes, a wait ends with any of them, and ::BCAT_QUANTITY_INCIDENCE gives the
 * share that each has ended. Without, answers describe a world where nobody is ever censored.
 */
#ifndef BAYESCAT_WAITS_H
#define BAYESCAT_WAITS_H

#include <bayescat/apc.h>
#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What to ask, and what it is asked at. */
typedef enum bcat_quantity {
    BCAT_QUANTITY_SURVIVAL = 0,  /**< The share still waiting after a time. */
    BCAT_QUANTITY_INCIDENCE = 1, /**< Per cause, the share that it has ended by a time. */
    BCAT_QUANTITY_HAZARD = 2,    /**< Per cause, its chance on a day, or its rate at a time. */
    BCAT_QUANTITY_MEAN = 3,      /**< The mean wait, restricted to a time, which may be INFINITY. */
    BCAT_QUANTITY_QUANTILE = 4,  /**< The time by which a share has left: 0.5 for the median. */
    BCAT_QUANTITY_EVENTS = 5     /**< The expected number of events by a time, if it can recur. */
} bcat_quantity;

/**
 * A fit, and whom to ask it about: by default each group of its data, with the covariates that
 * the group's rows have. Covariates that change over time are followed along their paths.
 */
typedef struct bcat_waits bcat_waits;

/** Create a question. Release it with bcat_waits_free(). @since 0.1 */
BCAT_API bcat_status bcat_waits_new(const bcat_fit *fit, bcat_waits **out, bcat_error *err);

/**
 * Ask about each row of a table that has the model's covariates. Answers are labelled by column
 * @p label or, with NULL, by row number from 1. A pooled level that is new gets the pooled
 * distribution. A row with a missing cell, or with a new level of another category, is answered
 * with NaN and a note that says why, and is no part of a contrast.
 * @retval BCAT_ERR_DATA A column is missing, or has the wrong type.
 * @since 0.1
 */
BCAT_API bcat_status bcat_waits_set_rows(bcat_waits *waits, const bcat_table *rows,
                                         const char *label, bcat_error *err);

/**
 * Ask about the whole sample, or all the rows set, with @p column put at each of its values in
 * turn: contrasts standardised over the other covariates. NULL undoes it.
 * @retval BCAT_ERR_DATA It is not a covariate or the group, or is a number with over 64 values.
 * @since 0.1
 */
BCAT_API bcat_status bcat_waits_set_contrast(bcat_waits *waits, const char *column,
                                             bcat_error *err);

/** Ask about those who have already waited this long. Times then count from there. @since 0.1 */
BCAT_API bcat_status bcat_waits_set_waited(bcat_waits *waits, double time, bcat_error *err);

/** The same with each row's own time, from a @p column of the rows that are set. @since 0.2 */
BCAT_API bcat_status bcat_waits_set_waited_column(bcat_waits *waits, const char *column,
                                                  bcat_error *err);

/** Set the threads and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_waits_set_control(bcat_waits *waits, const bcat_control *control,
                                            bcat_error *err);

/**
 * Answer at each of @p count times or shares, of which there may be 2,000.
 *
 * The columns are group, versus, quantity, cause, at, mean, sd, q5, q50, q95 and note. Where
 * `versus` is not missing, the row is the difference of `group` minus that group, which is the
 * largest group or the reference level. A mean that does not exist is infinite, and the note says
 * why. It also marks an answer that lies beyond the follow-up.
 *
 * Answers about groups, not single rows, have a last column, sampling_error. A large group is
 * answered from a sample of its rows, and this is the distance from the answer of a sample nine
 * times as large. It is otherwise 0.
 * @since 0.1
 */
BCAT_API bcat_status bcat_waits_run(const bcat_waits *waits, bcat_quantity quantity, size_t count,
                                    const double *at, bcat_table **out, bcat_error *err);

/** As bcat_waits_run(), with a quantity for each of the times or shares. @since 0.2 */
BCAT_API bcat_status bcat_waits_ask(const bcat_waits *waits, size_t count,
                                    const bcat_quantity *quantities, const double *at,
                                    bcat_table **out, bcat_error *err);

/**
 * The draws behind the answers of bcat_waits_run(): group, quantity, cause, at, draw (its index
 * among the fit's, chain after chain) and value.
 * @since 0.2
 */
BCAT_API bcat_status bcat_waits_draws(const bcat_waits *waits, bcat_quantity quantity, size_t count,
                                      const double *at, bcat_table **out, bcat_error *err);

/**
 * The usual answers, in the columns of bcat_waits_run(): the quantiles at 0.5, 0.25, 0.75 and 0.9,
 * the mean (at INFINITY), and the restricted mean and the incidence at @p horizon. Where subjects
 * have the event again and again, it is instead the expected number by then.
 * @since 0.1
 */
BCAT_API bcat_status bcat_waits_summary(const bcat_waits *waits, double horizon, bcat_table **out,
                                        bcat_error *err);

/** Release a question. @since 0.1 */
BCAT_API void bcat_waits_free(bcat_waits *waits);

/**
 * Predict the whole wait of each censored row: row (its index in the source table), time, mean,
 * q5, q50, q95. Of a subject's start/stop rows only the last is predicted.
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_impute(const bcat_fit *fit, const bcat_control *control,
                                     bcat_table **out, bcat_error *err);

/**
 * Create average predictive comparisons of a fit, over its own rows and with its uncertainty.
 * @p quantity is ::BCAT_QUANTITY_MEAN, for the mean wait restricted to @p horizon,
 * ::BCAT_QUANTITY_INCIDENCE, for the chance of the event by then, or ::BCAT_QUANTITY_EVENTS.
 *
 * A subject counts once for each distinct set of its inputs, with its sampling weight. The handle
 * has 100 to 400 of the fit's draws, and a limit on predictions worth a second or two: see
 * bcat_apc_set_prediction_limit(). Release with bcat_apc_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_apc(const bcat_fit *fit, bcat_quantity quantity, double horizon,
                                  bcat_apc **out, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
