#ifndef BCAT_DATASET_DATASET_H
#define BCAT_DATASET_DATASET_H

#include "schema/schema.h"

#include <bayescat/dataset.h>

struct bcat_dataset {
    bcat__references references;
    bcat__arena arena;
    bcat_dataset *parent; /* Owns the tables and the schema of a subset. */
    bcat_table *source, *omitted;
    const bcat__schema *schema;

    bool delayed;          /* The roles name an entry, or the rows imply one. */
    bool weighted;         /* The roles name sampling weights. */
    bool repeated;         /* Some subject has the event more than once. */
    size_t subjects;       /* Above every subject's index. */
    size_t blank_outcomes; /* The rows that were read as still waiting for want of an outcome. */

    size_t rows;
    uint32_t *source_row;
    double *entry, *time;
    double *upper; /* An event fell in (time, upper]. NULL if each is the row's time. */
    double *count; /* Whole, and at least 1. */
    /* The count times the sampling weight, scaled to sum to the effective number of subjects.
     * Without sampling weights it is `count` itself. */
    double *weight;
    uint8_t *outcome;
    uint32_t *group;
    uint32_t *subject; /* NULL unless the roles name one. */
    const double **values;
};

/* Room for the arrays from `entry` to `subject`, with those that are optional as asked. */
bcat_status bcat__dataset_reserve(bcat_dataset *data, bool uppers, bool subjects, bcat_error *err);

/* As bcat_dataset_subset. The caller may overwrite the new times, counts, weights and outcomes
 * before sharing the result. */
bcat_status bcat__dataset_take(const bcat_dataset *data, size_t count, const uint32_t *rows,
                               bcat_dataset **out, bcat_error *err);

/* At most `most` rows: always the same ones, spread evenly, with a subject's rows together. */
bcat_status bcat__dataset_thin(const bcat_dataset *data, size_t most, bcat_dataset **out,
                               bcat_error *err);

/* Group i has rows[start[i]] to rows[start[i + 1] - 1]. */
typedef struct bcat__row_groups {
    size_t count;
    uint32_t *start, *rows;
} bcat__row_groups;

/* Each subject's rows or, if the roles name none, each row alone: in order of first appearance, and
 * with `only_ended` without the censored. The arena owns the result. */
bcat_status bcat__rows_by_subject(const bcat_dataset *data, bool only_ended, bcat__arena *arena,
                                  bcat__row_groups *out, bcat_error *err);

/* Finds the rows that no model can tell apart. The arena owns the result. */
bcat_status bcat__alike_rows(const bcat_dataset *data, bcat__arena *arena, bcat__kinds *kinds,
                             bcat_error *err);

/* Another reference, to be released with bcat_dataset_free. */
bcat_dataset *bcat__dataset_retain(const bcat_dataset *data);

static inline bcat__place bcat__dataset_place(const bcat_dataset *data, size_t row)
{
    return bcat__table_place(data->source, data->source_row[row]);
}

/* By when a row had ended, or was last seen. */
static inline double bcat__end_of(const bcat_dataset *data, size_t row)
{
    return data->upper ? data->upper[row] : data->time[row];
}

/* Whether the event comes again and again along one line of time, and so ends no wait. */
static inline bool bcat__recurs(const bcat_dataset *data)
{
    return data->repeated && data->delayed;
}

/* The earliest entry of a row that was ever at risk, and the latest end. */
double bcat__first_entry(const bcat_dataset *data);
double bcat__last_time(const bcat_dataset *data);

/* Writes, for each group or else for all the rows, the time beyond which the data say nothing: the
 * last, or INFINITY if no wait was left open then. */
void bcat__follow_up(const bcat_dataset *data, bool by_group, double *times);

#endif
