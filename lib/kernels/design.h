/* A regression's rows, laid out in the blocks that its gradient streams through. */
#ifndef BCAT_KERNELS_DESIGN_H
#define BCAT_KERNELS_DESIGN_H

#include "kernels/isa.h"

#include <stdint.h>

enum {
    BCAT_TILE = 16,       /* The cases that are held in registers together. */
    BCAT_BLOCK_WIDTH = 64 /* Few enough to stay in the first-level cache between two uses. */
};

/* Cases of one stratum, at risk in pieces `first` to `end` - 1. */
typedef struct bcat__block {
    uint32_t width;    /* Whole tiles, padded with cases that have no weight. */
    uint32_t baseline; /* The slot of the stratum's first parameter. */
    uint32_t first, end;
    double *columns; /* [tile][column][BCAT_TILE] */
    uint32_t *slots; /* [factor][width]: the coefficient of the case's level. */
    double *values;  /* [array][width]: what the likelihood needs of the outcomes. */

    /* Collapsed cases. Each spends all of pieces `whole_first` to `whole_end` - 1 at risk, exactly
     * once, so the arrays are only for the others: [cause][stored piece][exposure, and events]. If
     * `weighted`, an array of how often it does so comes first. */
    uint32_t whole_first, whole_end;
    bool weighted;

    /* Other cases share an outcome. Their arrays are those of bcat__block_array. */
    uint8_t outcome;
    bool interval, delayed;
} bcat__block;

enum bcat__block_array {
    BCAT_ENTRIES,
    BCAT_LOWERS,
    BCAT_UPPERS,
    BCAT_WEIGHTS,
    BCAT_LOG_LOWERS, /* Only for a family with a shape. */
    BCAT_BLOCK_ARRAYS
};

/* Coefficients are addressed by slot. */
typedef struct bcat__design {
    size_t steady, changing; /* Columns, in this order. */
    uint32_t *column_slots;  /* That of a changing column is followed by one per parameter. */
    size_t factors;
    size_t block_count;
    bcat__block *blocks;
} bcat__design;

static inline size_t bcat__stored_pieces(const bcat__block *block)
{
    return (block->end - block->first) - (block->whole_end - block->whole_first);
}

#endif
