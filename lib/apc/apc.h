/* The handle. A call that needs other settings changes a copy of it. */
#ifndef BCAT_APC_APC_H
#define BCAT_APC_APC_H

#include "apc/predictor.h"
#include "core/control.h"
#include "core/distinct.h"
#include "kernels/pair_kernels.h"

#include <float.h>
#include <math.h>

typedef enum bcat__apc_kind {
    BCAT_APC_CONSTANT,
    BCAT_APC_NUMBER,
    BCAT_APC_TWO_LEVELS,
    BCAT_APC_UNORDERED
} bcat__apc_kind;

/* A column, as the rows in use show it. */
typedef struct bcat__apc_input {
    bcat__key data;
    bcat__apc_kind kind;
    double low, high;
    bool has_missing;
} bcat__apc_input;

struct bcat_apc {
    bcat_table *table;
    size_t rows, width;
    bcat__apc_input *inputs;    /* [width] */
    uint32_t *counts;           /* [rows], 0 for a row that is left out. NULL means all 1. */
    size_t total;               /* Of the counts. */
    const double *weights;      /* [rows]: borrowed sampling weights that floats hold, or NULL. */
    const uint32_t *table_rows; /* In a subtable, where each row came from; else NULL. */
    size_t incomplete;          /* Rows with a missing cell. */

    bcat_predict_fn fn; /* NULL if the predictor is built in. */
    bcat__predictor predictor;
    size_t draws, batch;

    size_t *chosen, chosen_count; /* The columns to report on; NULL for all. */
    bcat_table *groups;           /* One text column, or NULL. */
    const uint32_t *group_of;     /* Its codes. */
    bcat_pairing pairing;
    size_t nearest, start_rows, end_rows;
    size_t limit; /* On predictions; 0 for none. */
    double constant;
    bool renormalise;
    uint64_t seed;
    size_t share, shares; /* Of the start rows. */
    bcat_control control;
    bcat__isa isa;
    const bcat__pair_kernels *kernels;
};

/* As bcat_apc_new. Takes over `predictor->user`, even on failure. */
bcat_status bcat__apc_new(const bcat_table *inputs, const bcat__predictor *predictor,
                          bcat_apc **out, bcat_error *err);

/* In place of an input's column, where every column is meant. */
#define BCAT_NO_INPUT SIZE_MAX

/* A power of two that makes a column of numbers safe to square; 0 if it is constant but for
 * rounding. */
static inline double bcat__safe_scale(const bcat__apc_input *input)
{
    double size = fmax(fmax(-input->low, input->high), DBL_MIN);
    return input->high - input->low <= 4 * DBL_EPSILON * size ? 0 : ldexp(1, -ilogb(size));
}

/* Two levels are one unit apart, whatever their indices. */
static inline double bcat__unit(const bcat__apc_input *input)
{
    return input->kind == BCAT_APC_TWO_LEVELS ? input->high - input->low : 1;
}

static inline size_t bcat__table_row(const bcat_apc *apc, size_t row)
{
    return apc->table_rows ? apc->table_rows[row] : row;
}

static inline double bcat__key_value(const bcat__key *key, size_t row)
{
    return key->numbers ? key->numbers[row] : key->codes[row];
}

static inline uint32_t bcat__row_count(const bcat_apc *apc, size_t row)
{
    return apc->counts ? apc->counts[row] : 1;
}

static inline size_t bcat__chosen_column(const bcat_apc *apc, size_t index)
{
    return apc->chosen ? apc->chosen[index] : index;
}

/* How many end rows are sampled, or 0 if all are used. */
static inline size_t bcat__sampled_ends(const bcat_apc *apc)
{
    return apc->end_rows < apc->total ? apc->end_rows : 0;
}

/* The sample of end rows is also dealt into folds, whose spread shows the error of sampling. */
enum { BCAT_END_FOLDS = 8 };

/* Under a limit on predictions, a start has at least itself and four partners. More starts then do
 * more for the error than more partners would. */
enum { BCAT_CASES_PER_START = 5 };

/* How many (u, v) the limit allows each sweep of one input. */
static inline size_t bcat__cases_each(const bcat_apc *apc)
{
    return apc->limit / apc->chosen_count / apc->draws / (apc->end_rows ? 1 + BCAT_END_FOLDS : 1);
}

#endif
