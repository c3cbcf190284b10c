/** @file
 * The roles that a table's columns play in an analysis of waiting times.
 */
#ifndef BAYESCAT_ROLES_H
#define BAYESCAT_ROLES_H

#include <bayescat/core.h>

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
 * @param event Column of outcomes, or NULL if every wait has ended.
 * @param value The outcome that is the event; all others are censoring. With NULL the column must
 *              hold only 1 and 0, or words such as TRUE and no, and its name must not suggest
 *              that 1 marks censoring.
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
 * Measure the time, and any entry, from @p column. Between dates a wait is in days: calendar days,
 * unless both columns have times of day. @p until may be NULL: see bcat_roles_set_until(). Without
 * it a row with no time is refused, because leaving it out would shorten the waits.
 * @since 0.1
 */
BCAT_API bcat_status bcat_roles_set_origin(bcat_roles *roles, const char *column, const char *until,
                                           bcat_error *err);

/**
 * End observation at @p until, an ISO date or a number on the scale of the time column. A wait with
 * no end, or a later one, is still waiting then. One that begins later is left out.
 * @since 0.2
 */
BCAT_API bcat_status bcat_roles_set_until(bcat_roles *roles, const char *until, bcat_error *err);

/**
 * Let each event fall in (time, upper]. An upper equal to the time is exact; a blank or infinite
 * one is still waiting at the time; a time of 0, or a blank one, is left censoring.
 * @since 0.2
 */
BCAT_API bcat_status bcat_roles_set_upper(bcat_roles *roles, const char *column, bcat_error *err);

/** What a blank time or outcome means. */
typedef enum bcat_blank {
    BCAT_BLANK_AUTO = 0,    /**< As the other rows show; where they do not, it is refused. */
    BCAT_BLANK_MISSING = 1, /**< It is unknown, and the row is left out. */
    BCAT_BLANK_WAITING = 2  /**< The wait has not ended. A blank time then needs an until. */
} bcat_blank;

/** Say what a blank time or outcome means. @since 0.2 */
BCAT_API bcat_status bcat_roles_set_blank(bcat_roles *roles, bcat_blank meaning, bcat_error *err);

/** Observe each row over (entry, time] only: delayed entry, or start/stop rows. @since 0.1 */
BCAT_API bcat_status bcat_roles_set_entry(bcat_roles *roles, const char *column, bcat_error *err);

/** Let each row stand for a whole number of alike subjects. @since 0.1 */
BCAT_API bcat_status bcat_roles_set_count(bcat_roles *roles, const char *column, bcat_error *err);

/**
 * Give each row a sampling weight: any number from 0, of which only the ratios matter. Intervals
 * then follow the sandwich estimate of variance.
 * @since 0.2
 */
BCAT_API bcat_status bcat_roles_set_weight(bcat_roles *roles, const char *column, bcat_error *err);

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

/** Add a number whose effect is a smooth curve: a penalised spline. @since 0.2 */
BCAT_API bcat_status bcat_roles_add_smooth(bcat_roles *roles, const char *column, bcat_error *err);

/** Give each level of @p column a baseline of its own. @since 0.2 */
BCAT_API bcat_status bcat_roles_set_strata(bcat_roles *roles, const char *column, bcat_error *err);

/**
 * Keep the rows where the group or a category is missing, as a level "(missing)" of @p column.
 * @since 0.2
 */
BCAT_API bcat_status bcat_roles_keep_missing(bcat_roles *roles, const char *column,
                                             bcat_error *err);

/** Release roles. @since 0.1 */
BCAT_API void bcat_roles_free(bcat_roles *roles);

#ifdef __cplusplus
}
#endif
#endif
