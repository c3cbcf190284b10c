/** @file
 * Validated waiting times.
 */
#ifndef BAYESCAT_DATASET_H
#define BAYESCAT_DATASET_H

#include <bayescat/roles.h>
#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Censored waiting times with their groups and covariates. Immutable. */
typedef struct bcat_dataset bcat_dataset;

/**
 * Validate a table's rows, in O(rows) time. Release the dataset with bcat_dataset_free().
 *
 * A row with a missing cell in a column that has a role is left out: see bcat_dataset_omitted().
 * A blank time or outcome is read as bcat_roles_set_blank() describes.
 * @retval BCAT_ERR_DATA A column or value is absent, a cell is invalid or ambiguous, or no row is
 *         left.
 * @since 0.1
 */
BCAT_API bcat_status bcat_dataset_new(const bcat_table *table, const bcat_roles *roles,
                                      bcat_dataset **out, bcat_error *err);

/** Create a dataset of the listed rows, which keeps every group, level and cause. @since 0.1 */
BCAT_API bcat_status bcat_dataset_subset(const bcat_dataset *data, size_t count, const size_t *rows,
                                         bcat_dataset **out, bcat_error *err);

/** The number of rows kept. @since 0.1 */
BCAT_API size_t bcat_dataset_rows(const bcat_dataset *data);

/**
 * A horizon that the data support: the time by which 95% of the rows have ended or, if that is the
 * shortest time, the next.
 * @since 0.1
 */
BCAT_API bcat_status bcat_dataset_horizon(const bcat_dataset *data, double *horizon,
                                          bcat_error *err);

/**
 * The rows as understood: row (its index in the source table), group, entry, time, outcome
 * (missing if censored), count, upper (the time, unless the event fell in an interval) and weight.
 * @since 0.1
 */
BCAT_API bcat_status bcat_dataset_table(const bcat_dataset *data, bcat_table **out,
                                        bcat_error *err);

/**
 * A row per group, with counts applied: group, rows, events, competing, censored, exposure (the
 * time at risk) and event_exposure (that of the rows with the event).
 * @since 0.1
 */
BCAT_API bcat_status bcat_dataset_summary(const bcat_dataset *data, bcat_table **out,
                                          bcat_error *err);

/**
 * A row per column whose cells left rows out: column, rows, first (such as "line 12") and reason
 * (such as "missing"). A row counts once, under the first such column.
 * @since 0.1
 */
BCAT_API bcat_status bcat_dataset_omitted(const bcat_dataset *data, bcat_table **out,
                                          bcat_error *err);

/** Release a dataset. @since 0.1 */
BCAT_API void bcat_dataset_free(bcat_dataset *data);

#ifdef __cplusplus
}
#endif
#endif
