/* Least squares on the linear terms of a subtable: its numbers, and the indicators of its levels.
 *
 * The whitened coordinates of the Mahalanobis distance are an orthonormal basis of those terms,
 * beside the levels of the largest text column, whose means are simply subtracted. One basis serves
 * nearly every input, whose own terms are then a few directions to leave out of it.
 *
 * Further text columns may have too many levels for a basis. Those are swept: their means are
 * subtracted from the residuals in turn, again and again, which converges to least squares. */
#ifndef BCAT_APC_LINEAR_H
#define BCAT_APC_LINEAR_H

#include "apc/features.h"
#include "apc/mahalanobis.h"

typedef struct bcat__linear {
    const bcat__features *features;
    const bcat__mahalanobis *metric; /* NULL if the only term is a constant. */
    size_t count;
    const double **basis;
    size_t omitted;
    const double **directions; /* [omitted][count]: orthonormal too. */
    size_t levels;
    size_t swept_count, swept_levels;
    const bcat__apc_input **swept;
    const double *leverage; /* Of one of the rows that each row stands for. */
} bcat__linear;

/* On a constant alone. */
bcat_status bcat__linear_constant(const bcat__features *features, bcat__arena *arena,
                                  bcat__linear *linear, bcat_error *err);

/* On every column but `input`, which may be BCAT_NO_INPUT. If the terms are too many for the rows,
 * on a constant alone. */
bcat_status bcat__linear_fit(const bcat__features *features, size_t input, bcat__arena *arena,
                             bcat__linear *linear, bcat_error *err);

/* The same, from the fit on all columns where that is possible. */
bcat_status bcat__linear_without(const bcat__linear *all, size_t input, bcat__arena *arena,
                                 bcat__linear *linear, bcat_error *err);

/* How many numbers it fits. */
static inline size_t bcat__linear_rank(const bcat__linear *linear)
{
    return linear->levels + linear->swept_levels + linear->count - linear->omitted;
}

/* Whether other columns determine this column of numbers. */
bool bcat__is_redundant(const bcat__linear *linear, size_t column);

/* Subtracts from a vector the mean of each level. `means` is scratch for them. */
void bcat__subtract_levels(const bcat__linear *linear, double *means, double *vector);

/* The same for each swept column. `means` has room for twice `swept_levels`. */
void bcat__sweep_levels(const bcat__linear *linear, double *means, double *vector);

/* Whether the levels of some text other than `input` explain much of these residuals, by an
 * analysis of variance. `copies` rows count as one observation. False if the arena fails. */
bool bcat__levels_explain(const bcat__linear *linear, size_t input, double copies,
                          const double *residuals, bcat__arena *arena);

/* Takes the omitted directions out of a vector's inner products with the basis, which are `stride`
 * apart. */
void bcat__omit_directions(const bcat__linear *linear, double *products, size_t stride);

#endif
