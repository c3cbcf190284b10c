#ifndef BCAT_DATASET_DATASET_H
#define BCAT_DATASET_DATASET_H

#include "core/memory.h"
#include "table/table.h"

#include <bayescat/dataset.h>

typedef enum bcat__input_kind {
    BCAT_INPUT_NUMBER,
    BCAT_INPUT_CATEGORY,
    BCAT_INPUT_POOLED
} bcat__input_kind;

/* A column that a model may depend on, and how its cells become values. */
typedef struct bcat__input {
    const char *column;
    bcat__input_kind kind;
    bcat_column_type type; /* Of a number: number or date. */
    size_t levels;
    const char **names;
    size_t reference;
    bool lumps; /* The last level stands for every value that is not named. */
} bcat__input;

/* Rows as a model sees them: values[input][row] is a number, or a level's index. */
typedef struct bcat__cases {
    size_t first, count;
    const double *const *values;
} bcat__cases;

/* Outcome 0 is censoring, outcome 1 the event, and outcome c + 1 is cause c. */
enum { BCAT_CENSORED = 0, BCAT_EVENT = 1, BCAT_MAX_CAUSES = 32 };

struct bcat_dataset {
    bcat__references references;
    bcat__arena arena;
    bcat_dataset *parent; /* Owns the tables and the names of a subset. */
    bcat_table *source, *omitted;

    size_t causes;
    const char **cause_names;
    bcat__input grouping; /* One level, "all", and no column, if there is no group. */
    size_t input_count;   /* Unless `regression`, the only input is the group, if any. */
    bcat__input *inputs;
    size_t interaction_count;
    size_t (*interactions)[2];
    bool regression; /* The roles name a covariate or a pooled column. */
    bool delayed;    /* The roles name an entry. */
    size_t subjects; /* Above every subject's index. */

    size_t rows;
    uint32_t *source_row;
    double *entry, *time, *count; /* Every count is at least 1. */
    uint8_t *outcome;
    uint32_t *group;
    uint32_t *subject; /* NULL unless the roles name one. */
    const double **values;
};

/* As bcat_dataset_subset. The caller may overwrite the new entries, times, counts and outcomes
 * before sharing the result. */
bcat_status bcat__dataset_take(const bcat_dataset *data, size_t count, const uint32_t *rows,
                               bcat_dataset **out, bcat_error *err);

/* Another reference, to be released with bcat_dataset_free. */
bcat_dataset *bcat__dataset_retain(const bcat_dataset *data);

static inline bcat__place bcat__dataset_place(const bcat_dataset *data, size_t row)
{
    return bcat__table_place(data->source, data->source_row[row]);
}

double bcat__first_entry(const bcat_dataset *data);

/* The input that reads this column. */
bcat_status bcat__dataset_find_input(const bcat_dataset *data, const char *column, size_t *input,
                                     bcat_error *err);

/* The inputs' values for every row of another table, owned by the arena. New pooled
 * levels get indices from `levels` up. */
bcat_status bcat__dataset_encode(const bcat_dataset *data, const bcat_table *table,
                                 bcat__arena *arena, const double ***values, bcat_error *err);

/* A copy of the listed rows' values, or NULL if the arena fails. */
const double **bcat__gather_inputs(size_t inputs, const double *const *values, size_t count,
                                   const uint32_t *rows, bcat__arena *arena);

/* A column, by name, as the only column of a table of categories. */
bcat_status bcat__categories_of(const bcat_table *table, const char *name, bcat_table **out,
                                bcat_error *err);

#endif
