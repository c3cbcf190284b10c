/* A cheap stand-in for the posterior of very many rows.
 *
 * Near its mode the log-likelihood is almost quadratic. The quadratic is found exactly, in a few
 * passes, and only the remainder is estimated from a sample of rows: those on which it is largest.
 */
#ifndef BCAT_MODELS_SUBSAMPLE_H
#define BCAT_MODELS_SUBSAMPLE_H

#include "models/expansion.h"

#include <bayescat/draws.h>

typedef struct bcat__subsampler {
    const bcat_model *model;
    bcat__arena arena;
    bcat__random random;
    bcat__expansion exact;
    double *remainders; /* The size of each row's. NULL if the posterior has no usable expansion. */
} bcat__subsampler;

/* Whether a model has enough rows, and few enough parameters, to gain. */
bool bcat__worth_subsampling(const bcat_model *model);

/* Release the arena afterwards, even on failure. */
bcat_status bcat__subsampler_init(bcat__subsampler *s, const bcat_model *model, uint64_t seed,
                                  const bcat_control *control, bcat_error *err);

/* The stand-in on about `*rows` rows, which becomes their number. It borrows the subsampler. */
bcat_status bcat__subsampled_density(bcat__subsampler *s, size_t *rows, bcat_density **out,
                                     bcat_error *err);

/* The stand-in's error in the log-density, at some of its own draws. */
typedef struct bcat__density_error {
    size_t draws;
    double sd;      /* Over evenly spaced ones. */
    double largest; /* Over those too that lie furthest from the quadratic. */
} bcat__density_error;

bcat_status bcat__check_subsample(const bcat__subsampler *s, const bcat_draws *draws,
                                  const bcat_control *control, bcat__density_error *found,
                                  bcat_error *err);

#endif
