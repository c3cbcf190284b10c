/* The handle. A call that needs other settings changes a copy of it. */
#ifndef BCAT_APC_SETTINGS_H
#define BCAT_APC_SETTINGS_H

#include "apc/apc.h"
#include "core/control.h"
#include "core/distinct.h"
#include "kernels/pair_kernels.h"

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
} bcat__apc_input;

struct bcat_apc {
    bcat_table *table;
    size_t rows, width;
    bcat__apc_input *inputs; /* [width] */
    uint32_t *counts;        /* [rows], 0 for a row that is left out. NULL means all 1. */
    size_t total;            /* Of the counts. */
    size_t incomplete;       /* Rows with a missing cell. */

    bcat_predict_fn fn; /* NULL if the predictor is built in. */
    bcat__predictor predictor;
    size_t draws, batch;

    size_t *chosen, chosen_count; /* The columns to report on; NULL for all. */
    bcat_table *groups;           /* One text column, or NULL. */
    bcat_pairing pairing;
    size_t nearest, start_rows, end_rows;
    double constant;
    bool renormalise;
    uint64_t seed;
    size_t share, shares; /* Of the start rows. */
    bcat_control control;
    const bcat__pair_kernels *kernels;
};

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

#endif
