/** @file
 * Simulated waits. Each subject is followed through time; no likelihood is involved.
 */
#ifndef BAYESCAT_SIMULATE_H
#define BAYESCAT_SIMULATE_H

#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How time passes. */
typedef enum bcat_clock {
    BCAT_CLOCK_DAYS = 0,      /**< An outcome has a chance per day; effects are log odds ratios. */
    BCAT_CLOCK_CONTINUOUS = 1 /**< An outcome has a rate; effects are log rate ratios. */
} bcat_clock;

/** A table of subjects, and the rules by which they leave. */
typedef struct bcat_simulator bcat_simulator;

/**
 * Create a simulator for the rows of @p subjects. Effects may change after each of @p count
 * ascending @p breaks. Release it with bcat_simulator_free().
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_new(const bcat_table *subjects, bcat_clock clock, size_t count,
                                        const double *breaks, bcat_simulator **out,
                                        bcat_error *err);

/**
 * Add an outcome, whose chance or rate for each row, before effects, is in @p column. Each day the
 * outcomes are tried in the order added.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_add_outcome(bcat_simulator *simulator, const char *outcome,
                                                const char *column, bcat_error *err);

/**
 * Add an effect on an outcome: per unit of a number @p column, for the rows at a @p level of it,
 * or, if @p column is NULL, for every row. @p count is 1, or the number of pieces.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_add_effect(bcat_simulator *simulator, const char *outcome,
                                               const char *column, const char *level, size_t count,
                                               const double *effects, bcat_error *err);

/**
 * Give each row its own chance of the first outcome, from a beta distribution with the row's
 * chance as its mean and @p shape as its first shape. Needs ::BCAT_CLOCK_DAYS.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_set_shape(bcat_simulator *simulator, double shape,
                                              bcat_error *err);

/**
 * Give an outcome the baseline "weibull", "gompertz", "lognormal" or "loglogistic", with each row's
 * shape or sigma in the column @p shape. Needs ::BCAT_CLOCK_CONTINUOUS. A rate r then means the
 * cumulative hazard r t^shape, the hazard r exp(shape t) or, for the last two, the median 1 / r;
 * their effects are log time ratios.
 * @since 0.2
 */
BCAT_API bcat_status bcat_simulator_set_baseline(bcat_simulator *simulator, const char *outcome,
                                                 const char *name, const char *shape,
                                                 bcat_error *err);

/** Spare each subject the first outcome for ever, with the chance in @p column. @since 0.2 */
BCAT_API bcat_status bcat_simulator_set_cure(bcat_simulator *simulator, const char *column,
                                             bcat_error *err);

/**
 * Look at each row only at multiples of @p period, or with 0 all the time. The result's time is
 * then when it was last seen waiting, and a column upper says when it was first seen to have ended.
 * @since 0.2
 */
BCAT_API bcat_status bcat_simulator_set_inspections(bcat_simulator *simulator, double period,
                                                    bcat_error *err);

/**
 * Keep a row with one chance if it is @p censored, and with another if it has @p ended. The result
 * then has a column weight, the inverse of that chance.
 * @since 0.2
 */
BCAT_API bcat_status bcat_simulator_set_sampling(bcat_simulator *simulator, double censored,
                                                 double ended, bcat_error *err);

/**
 * End observation at time @p limit, which may be INFINITY, and before that at random, with this
 * @p chance per day or rate. An outcome on the last day observed counts.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_set_censoring(bcat_simulator *simulator, double limit,
                                                  double chance, bcat_error *err);

/**
 * Observe each row only after the time in column @p entry and up to that in column @p stop; either
 * may be NULL. A subject that leaves before its entry is never seen. A row whose entry is the stop
 * of the row above, with the same value in column @p subject (which may be NULL), continues it.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_set_window(bcat_simulator *simulator, const char *entry,
                                               const char *stop, const char *subject,
                                               bcat_error *err);

/**
 * Simulate, in time proportional to the days waited. The result holds the rows that were seen,
 * with two more columns: time, and outcome, which is an outcome's name or "Censored".
 * @retval BCAT_ERR_DATA A row can never leave and is never censored.
 * @since 0.1
 */
BCAT_API bcat_status bcat_simulator_run(const bcat_simulator *simulator, uint64_t seed,
                                        const bcat_control *control, bcat_table **out,
                                        bcat_error *err);

/** Release a simulator. @since 0.1 */
BCAT_API void bcat_simulator_free(bcat_simulator *simulator);

#ifdef __cplusplus
}
#endif
#endif
