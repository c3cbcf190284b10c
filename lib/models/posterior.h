/* Evaluates a model's hazards for cases, under many sets of parameters at once.
 *
 * Results are laid out in lanes: with D draws, case i under draw d is lane i * D + d. */
#ifndef BCAT_MODELS_POSTERIOR_H
#define BCAT_MODELS_POSTERIOR_H

#include "models/model.h"

/* Draws of the parameters, from a sampler or from the prior. */
typedef struct bcat__posterior {
    const bcat_model *model;
    size_t draws;
    const double **values; /* [parameter][draw] */
    double *ratios;        /* [cause][piece][draw]: the baseline's odds over the first piece's. */
} bcat__posterior;

typedef struct bcat__draw_range {
    size_t first, count;
} bcat__draw_range;

/* Borrows the model and each parameter's values; the arena owns the rest. */
bcat_status bcat__posterior_init(bcat__posterior *posterior, const bcat_model *model, size_t draws,
                                 const double *const *values, bcat__arena *arena, bcat_error *err);

/* At most `most` of the draws, evenly spaced. */
bcat_status bcat__posterior_thin(const bcat__posterior *posterior, size_t most, bcat__arena *arena,
                                 bcat__posterior *thinned, bcat_error *err);

/* Independent draws from the prior. */
bcat_status bcat__posterior_from_prior(bcat__posterior *posterior, const bcat_model *model,
                                       size_t draws, uint64_t seed, bcat__arena *arena,
                                       bcat_error *err);

/* The group of a case, in a model that is not a regression. */
static inline size_t bcat__case_group(const bcat_model *model, const bcat__cases *cases, size_t i)
{
    return model->data->input_count ? (size_t)cases->values[0][cases->first + i] : 0;
}

/* A cause's odds per day, or its rate, in two steps: first what all the pieces share, then one
 * piece. Not for the beta-geometric model. */
void bcat__shared_risk(const bcat__posterior *posterior, size_t cause, const bcat__cases *cases,
                       bcat__draw_range draws, double *shared);
void bcat__piece_odds(const bcat__posterior *posterior, size_t cause, size_t piece,
                      const bcat__cases *cases, bcat__draw_range draws, const double *shared,
                      double *odds);

#endif
