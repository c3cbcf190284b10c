/* A linear predictor over the blocks of a design, and its gradient. */
#ifndef BCAT_KERNELS_LINEAR_H
#define BCAT_KERNELS_LINEAR_H

#include "kernels/design.h"
#include "kernels/vec.h"

enum { TILE_VECS = BCAT_TILE / LANES, BLOCK_VECS = BCAT_BLOCK_WIDTH / LANES };

typedef struct linear {
    const bcat__design *design;
    size_t columns, used; /* The columns that are stored, and the first of them that count. */
    const double *coefficients;
    double *gradient;
    double *slopes;
    vec *sums;
} linear;

/* Takes (BCAT_MAX_LANES + 1) * padded(columns) doubles from `scratch`. */
static inline linear linear_start(const bcat__design *design, size_t used,
                                  const double *coefficients, double *gradient, double **scratch)
{
    size_t columns = design->steady + design->changing;
    linear l = {design,
                columns,
                used,
                coefficients,
                gradient,
                *scratch,
                (vec *)(*scratch + bcat__padded(columns))};
    *scratch += (BCAT_MAX_LANES + 1) * bcat__padded(columns);
    for (size_t column = 0; column < used; column++) {
        l.slopes[column] = coefficients[design->column_slots[column]];
        l.sums[column] = (vec){};
    }
    return l;
}

static inline vec linear_column(const linear *l, const bcat__block *block, size_t column, size_t v)
{
    return vec_load(block->columns + (v / TILE_VECS * l->columns + column) * BCAT_TILE +
                    v % TILE_VECS * LANES);
}

static inline void linear_predict(const linear *l, const bcat__block *block, double intercept,
                                  vec *eta)
{
    for (size_t tile = 0; tile < block->width / BCAT_TILE; tile++) {
        vec sums[TILE_VECS];
        for (size_t v = 0; v < TILE_VECS; v++)
            sums[v] = vec_fill(intercept);
        for (size_t factor = 0; factor < l->design->factors; factor++) {
            const uint32_t *slots = block->slots + factor * block->width + tile * BCAT_TILE;
            for (size_t v = 0; v < TILE_VECS; v++) {
                vec effects = {};
                for (size_t lane = 0; lane < LANES; lane++)
                    effects[lane] = l->coefficients[slots[v * LANES + lane]];
                sums[v] += effects;
            }
        }
        const double *x = block->columns + tile * l->columns * BCAT_TILE;
        for (size_t column = 0; column < l->used; column++, x += BCAT_TILE)
            for (size_t v = 0; v < TILE_VECS; v++)
                sums[v] += l->slopes[column] * vec_load(x + v * LANES);
        for (size_t v = 0; v < TILE_VECS; v++)
            eta[tile * TILE_VECS + v] = sums[v];
    }
}

/* Asks for the part of the next block that matches vector `v` of this one. Call it where
 * exponentials leave memory idle. */
static inline void linear_prefetch(const linear *l, const bcat__block *next, size_t v)
{
    enum { LINE = 8 };
    size_t ahead = (l->columns + 1) * LANES;
    for (size_t i = 0; i < ahead; i += LINE)
        __builtin_prefetch(
            (const void *)((uintptr_t)next->columns + (v * ahead + i) * sizeof(double)));
}

/* Takes in a block's derivatives of minus the log-likelihood by the predictor. */
static inline void linear_add(const linear *l, const bcat__block *block, const vec *slopes)
{
    for (size_t tile = 0; tile < block->width / BCAT_TILE; tile++) {
        vec own[TILE_VECS];
        for (size_t v = 0; v < TILE_VECS; v++)
            own[v] = slopes[tile * TILE_VECS + v];
        const double *x = block->columns + tile * l->columns * BCAT_TILE;
        for (size_t column = 0; column < l->used; column++, x += BCAT_TILE) {
            vec sum = l->sums[column];
            for (size_t v = 0; v < TILE_VECS; v++)
                sum += own[v] * vec_load(x + v * LANES);
            l->sums[column] = sum;
        }
        for (size_t factor = 0; factor < l->design->factors; factor++) {
            const uint32_t *slots = block->slots + factor * block->width + tile * BCAT_TILE;
            for (size_t v = 0; v < TILE_VECS; v++)
                for (size_t lane = 0; lane < LANES; lane++)
                    l->gradient[slots[v * LANES + lane]] -= own[v][lane];
        }
    }
}

static inline void linear_finish(const linear *l)
{
    for (size_t column = 0; column < l->used; column++)
        l->gradient[l->design->column_slots[column]] -= vec_sum(l->sums[column]);
}

#endif
