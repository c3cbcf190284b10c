/* Finds the rows that are alike, so that work on them is done once. */
#ifndef BCAT_CORE_DISTINCT_H
#define BCAT_CORE_DISTINCT_H

#include "core/memory.h"

#include <bayescat/core.h>

/* One column of the rows: either numbers or level indices. */
typedef struct bcat__key {
    const double *numbers;
    const uint32_t *codes;
} bcat__key;

/* Kinds are numbered in order of first appearance. */
typedef struct bcat__kinds {
    size_t count;
    uint32_t *of_row;    /* [rows] */
    uint32_t *first_row; /* [count] */
} bcat__kinds;

/* Takes O(rows * width) time. The arena owns the result. No number is NaN. */
bcat_status bcat__distinct(size_t rows, size_t width, const bcat__key *keys, bcat__arena *arena,
                           bcat__kinds *kinds, bcat_error *err);

#endif
