/* The loops of the models' gradients. */
#ifndef BCAT_KERNELS_HAZARD_KERNELS_H
#define BCAT_KERNELS_HAZARD_KERNELS_H

#include "kernels/isa.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    BCAT_TILE = 16,       /* The cases that are held in registers together. */
    BCAT_BLOCK_WIDTH = 64 /* Few enough to stay in the first-level cache between two uses. */
};

/* Cases at risk in pieces `first` to `end` - 1. Each spends all of pieces `whole_first` to
 * `whole_end` - 1 at risk, exactly once, so exposures are stored only for the others. */
typedef struct bcat__block {
    uint32_t width; /* Whole tiles, padded with cases that have no exposure. */
    uint32_t first, end, whole_first, whole_end;
    double *columns;   /* [tile][column][BCAT_TILE] */
    double *exposures; /* [cause][stored piece][width] */
    uint32_t *slots;   /* [factor][width]: the coefficient of the case's level. */
} bcat__block;

/* Coefficients are addressed by slot. Slot k is the baseline of piece k. */
typedef struct bcat__design {
    bool daily;
    size_t pieces;
    const double *edges;
    size_t steady, changing; /* Columns, in this order. A changing one has a slot per piece. */
    uint32_t *column_slots;
    size_t factors;
    size_t block_count;
    bcat__block *blocks;
} bcat__design;

static inline size_t bcat__stored_pieces(const bcat__block *block)
{
    return (block->end - block->first) - (block->whole_end - block->whole_first);
}

static inline size_t bcat__design_scratch(const bcat__design *design)
{
    size_t sums = design->steady + (design->changing + 1) * design->pieces;
    return BCAT_MAX_LANES * sums + bcat__padded(design->pieces) + bcat__padded(design->steady);
}

typedef struct bcat__hazard_kernels {
    /* Returns a cause's cumulative hazard over all cases, and subtracts its gradient from
     * `gradient`. `scratch` is 64-byte aligned. */
    double (*cumulative_hazard)(const bcat__design *design, size_t cause,
                                const double *coefficients, double *gradient, double *scratch);
    /* Returns the log-density of standard normals, without its constant. */
    double (*standard_normal)(size_t count, const double *z, double *gradient);
} bcat__hazard_kernels;

BCAT_DECLARE_KERNELS(bcat__hazard_kernels)

#endif
