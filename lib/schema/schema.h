/* What a model may depend on and what it predicts, by name. Holds no row. */
#ifndef BCAT_SCHEMA_SCHEMA_H
#define BCAT_SCHEMA_SCHEMA_H

#include "core/distinct.h"
#include "table/table.h"

#define BCAT_NO_INDEX SIZE_MAX
#define BCAT_MISSING_NAME "(missing)"

/* Outcome 0 is censoring, outcome 1 the event, and outcome c + 1 is cause c. */
enum { BCAT_CENSORED = 0, BCAT_EVENT = 1, BCAT_MAX_CAUSES = 32 };

typedef enum bcat__input_kind {
    BCAT_INPUT_NUMBER,
    BCAT_INPUT_SMOOTH,
    BCAT_INPUT_CATEGORY,
    BCAT_INPUT_POOLED,
    BCAT_INPUT_STRATA
} bcat__input_kind;

/* A column that a model may depend on, and how its cells become values. */
typedef struct bcat__input {
    const char *column;
    bcat__input_kind kind;
    bcat_column_type type; /* Of a number: number or date. */
    size_t levels;         /* 0 for a number. */
    const char **names;
    size_t reference;
    bool lumps;         /* The last level stands for every value that is not named. */
    bool keeps_missing; /* The first level stands for a missing cell. */
} bcat__input;

typedef struct bcat__schema {
    bcat__references references;
    bcat__arena arena;
    const char *time_column;
    const char *event_column, *event_value; /* NULL if the roles name none. */
    bool dated;                             /* Times are days between dates. */
    size_t causes;
    const char **cause_names;
    bcat__input grouping; /* One level, "all", and no column, if there is no group. */
    size_t input_count;   /* Unless `regression`, the only input is the group, if any. */
    bcat__input *inputs;
    size_t interaction_count;
    size_t (*interactions)[2];
    bool regression; /* The roles name an input besides the group. */
} bcat__schema;

/* Rows as a model sees them: values[input][row] is a number, or a level's index. */
typedef struct bcat__cases {
    size_t first, count;
    const double *const *values;
} bcat__cases;

/* With no group and no input. NULL if memory runs out. */
bcat__schema *bcat__schema_new(void);
const bcat__schema *bcat__schema_retain(const bcat__schema *schema);
void bcat__schema_release(const bcat__schema *schema);

/* The input that reads this column. */
bcat_status bcat__find_input(const bcat__schema *schema, const char *column, size_t *input,
                             bcat_error *err);

/* `"column" is what`, or NULL if the arena fails. */
const char *bcat__fault_in(const bcat__input *input, const char *what, bcat__arena *arena);

/* The input's index for each level of a table's only column, and lastly for a missing cell: NaN if
 * it has none for that, and its number of levels for a new one. The arena owns the result. */
bcat_status bcat__index_levels(const bcat__input *input, const bcat_table *categories,
                               bcat__arena *arena, double **out, bcat_error *err);

/* The rows of a table that the schema did not come from. */
typedef struct bcat__encoded {
    const double **values; /* A new pooled level gets the index `levels`. */
    const char **faults;   /* Per row: NULL, or why it has no values. They are then 0. */
} bcat__encoded;

/* The arena owns the result, which may point into the table. */
bcat_status bcat__encode(const bcat__schema *schema, const bcat_table *table, bcat__arena *arena,
                         bcat__encoded *out, bcat_error *err);

/* A copy of the listed rows' values, or NULL if the arena fails. */
const double **bcat__gather_inputs(size_t inputs, const double *const *values, size_t count,
                                   const uint32_t *rows, bcat__arena *arena);

/* Finds the rows that are alike in every input, and in `extras` further keys. */
bcat_status bcat__distinct_cases(size_t inputs, const double *const *values, size_t rows,
                                 size_t extras, const bcat__key *extra_keys, bcat__arena *arena,
                                 bcat__kinds *kinds, bcat_error *err);

/* A column, by name, as the only column of a table of categories. */
bcat_status bcat__categories_of(const bcat_table *table, const char *name, bcat_table **out,
                                bcat_error *err);

#endif
