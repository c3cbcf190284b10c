/** @file
 * The usual questions and checks of a fit, and an account that says only what they show.
 */
#ifndef BAYESCAT_ANALYSIS_H
#define BAYESCAT_ANALYSIS_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Makes each table about a fit when it is first asked for, and keeps it. Its setters fail after
 * that. One thread uses it at a time.
 */
typedef struct bcat_analysis bcat_analysis;

/**
 * Create an analysis. Release it with bcat_analysis_free().
 * @p seed chooses the samples of its checks, and @p control may be NULL.
 * @retval BCAT_ERR_ARGUMENT The fit was loaded, and so has no training rows.
 * @since 0.2
 */
BCAT_API bcat_status bcat_analysis_new(const bcat_fit *fit, uint64_t seed,
                                       const bcat_control *control, bcat_analysis **out,
                                       bcat_error *err);

/** Add a fit of another model to the same rows. The best by LOO then answers. @since 0.2 */
BCAT_API bcat_status bcat_analysis_add_fit(bcat_analysis *analysis, const bcat_fit *fit,
                                           bcat_error *err);

/** Set where means and chances stop, in place of bcat_dataset_horizon(). @since 0.2 */
BCAT_API bcat_status bcat_analysis_set_horizon(bcat_analysis *analysis, double horizon,
                                               bcat_error *err);

/**
 * Name the unit of time, in the plural. Otherwise it is known only from dates, or from a word in
 * the time column's name. Between dates the tables hold days, which the account converts.
 * @since 0.2
 */
BCAT_API bcat_status bcat_analysis_set_unit(bcat_analysis *analysis, const char *unit,
                                            bcat_error *err);

/** Ask by when a @p share of the waits has ended: 0.1 for the B10 life. Up to 4. @since 0.2 */
BCAT_API bcat_status bcat_analysis_add_quantile(bcat_analysis *analysis, double share,
                                                bcat_error *err);

/** The fit that answers. Valid while the analysis lives. @since 0.2 */
BCAT_API bcat_status bcat_analysis_fit(bcat_analysis *analysis, const bcat_fit **out,
                                       bcat_error *err);

/** The name of a table, counting from 0, or NULL past the last. @since 0.2 */
BCAT_API const char *bcat_analysis_table_name(size_t index);

/**
 * Get a table, or NULL where it does not apply. It is valid while the analysis lives. The tables
 * are the files of the `survival` program, which the manual lists.
 * @since 0.2
 */
BCAT_API bcat_status bcat_analysis_table(bcat_analysis *analysis, const char *name,
                                         const bcat_table **out, bcat_error *err);

/**
 * Put a topic into English, for people: the wording may change from release to release.
 *
 * The topics are "answer", "doubts", "data", "waits", "effects", "comparisons", "checks",
 * "prediction", "validation", "sampler", "parameters" and "methods". The result has a row per
 * paragraph, or per line of a small table: kind ("answer", "caution", "text", "header" or "row"),
 * text, and for a table's further columns cell_1 to cell_7. Release it with bcat_table_free().
 * @since 0.2
 */
BCAT_API bcat_status bcat_analysis_account(bcat_analysis *analysis, const char *topic,
                                           bcat_table **out, bcat_error *err);

/** Release an analysis. @since 0.2 */
BCAT_API void bcat_analysis_free(bcat_analysis *analysis);

#ifdef __cplusplus
}
#endif
#endif
