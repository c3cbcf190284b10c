/** @file
 * Validated waiting times, and the roles that a table's columns play in them.
 */
#ifndef BAYESCAT_DATASET_H
#define BAYESCAT_DATASET_H

#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Says which column is the time, the event, a covariate and so on. Names and values are checked
 * when a dataset is made, forgiving letter case and stray spaces.
 */
typedef struct bcat_roles bcat_roles;

/**
 * Create roles. Release them with bcat_roles_free().
 * @param time  Column of times waited: finite and not negative.
 * @param event Column of outcomes.
 * @param value The outcome that is the event; all others are censoring. With NULL the column must
 *              hold only 1 and 0, or words such as TRUE and no.
 * @param[out] out The roles.
 * @param[out] err Filled on failure. May be NULL.
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_new(const char *time, const char *event, const char *value,
                                    bcat_roles **out, bcat_error *err);

/**
 * Group the rows by @p column: one group per level or, with a @p value, that level and "other".
 * A regression takes the group as a covariate, unless the column is one already.
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_set_group(bcat_roles *roles, const char *column, const char *value,
                                          bcat_error *err);

/**
 * Measure the time, and any entry, from @p column. Between dates, a wait is the number of calendar
 * days. A row with no time is still waiting at @p until, an ISO date or a number; if that is NULL,
 * such a row is refused, because leaving it out would shorten the waits.
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_set_origin(bcat_roles *roles, const char *column, const char *until,
                                           bcat_error *err);

/** Observe each row over (entry, time] only: delayed entry, or start/stop rows. @since 0.1 */
BCAT_API bcat_status bcat_roles_set_entry(bcat_roles *roles, const char *column, bcat_error *err);

/** Let each row stand for a whole number of alike subjects. @since 0.1 */
BCAT_API bcat_status bcat_roles_set_count(bcat_roles *roles, const char *column, bcat_error *err);

/** Name the column that ties a subject's start/stop rows together. Excludes a count. @since 0.1 */
BCAT_API bcat_status bcat_roles_set_subject(bcat_roles *roles, const char *column, bcat_error *err);

/**
 * Take only this outcome as censoring; the others compete with the event. Each is a cause of its
 * own, except that several with under 5% of the outcomes each become one cause, "other".
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_set_censored(bcat_roles *roles, const char *value, bcat_error *err);

/**
 * Name an outcome that competes with the event. Outcomes left unnamed are then censoring or, after
 * bcat_roles_set_censored(), the cause "other".
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_add_cause(bcat_roles *roles, const char *value, bcat_error *err);

/**
 * Add a covariate: a number, a date in days, or a category whose reference is its commonest level.
 * With a @p value it is an indicator of that value; one column may have several.
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_add_covariate(bcat_roles *roles, const char *column,
                                              const char *value, bcat_error *err);

/** Add a column of any type as a category. @p reference may be NULL. @since 0.1 */
BCAT_API bcat_status bcat_roles_add_category(bcat_roles *roles, const char *column,
                                             const char *reference, bcat_error *err);

/** Add the interaction of two columns, each a covariate, a category or the group. @since 0.1 */
BCAT_API bcat_status bcat_roles_add_interaction(bcat_roles *roles, const char *first,
                                                const char *second, bcat_error *err);

/** Give each level of @p column an intercept, partially pooled. @since 0.1 */
BCAT_API bcat_status bcat_roles_add_pooled(bcat_roles *roles, const char *column, bcat_error *err);

/** Release roles. @since 0.1 */
BCAT_API void bcat_roles_free(bcat_roles *roles);

/** Censored waiting times with their groups and covariates. Immutable. */
typedef struct bcat_dataset bcat_dataset;

/**
 * Validate a table's rows, in O(rows) time. Release the dataset with bcat_dataset_free().
 *
 * A row with a missing cell in a column that has a role is left out: see bcat_dataset_omitted().
 * @retval BCAT_ERR_DATA A column or value is absent, a cell is invalid, or no row is left.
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
 * (missing if censored), count.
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
 * A row per column whose missing cells left rows out: column, rows, first (such as "line 12").
 * A row counts once, under the first such column.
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
