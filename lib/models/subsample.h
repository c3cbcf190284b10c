/* A cheap stand-in for the posterior of very many rows.
 *
 * Near the mode the log-likelihood is almost quadratic. The quadratic is found exactly, in a few
 * passes, and only the remainder is estimated from a sample of rows: those on which it is largest.
 * The prior stays exact. */
#ifndef BCAT_MODELS_SUBSAMPLE_H
#define BCAT_MODELS_SUBSAMPLE_H

#include "models/expansion.h"
#include "models/regression.h"

#include <bayescat/draws.h>

typedef struct bcat__subsampler {
    const bcat_model *model;
    bcat__arena arena;
    bcat__random random;
    bcat__expansion posterior;
    bcat__quadratic whole;  /* Of the likelihood of all the rows, */
    bcat__quadratic excess; /* and by how much it exceeds the sample's. */
    bcat_model *no_rows;    /* The prior with the whole quadratic. */
    bcat_model *sample;     /* The stand-in: the prior, the sample and the excess. */
    double *centre, *scale, *scratch;
    double *directions; /* Along which the remainders are measured next. */
    float *remainders;
} bcat__subsampler;

/* Whether a model has enough rows, and few enough parameters, to gain. */
bool bcat__worth_subsampling(const bcat_model *model);

/* Release it afterwards, even on failure. */
bcat_status bcat__subsampler_init(bcat__subsampler *s, const bcat_model *model, uint64_t seed,
                                  const bcat_control *control, bcat_error *err);
void bcat__subsampler_release(bcat__subsampler *s);

/* Replaces `sample` by one whose log-density should err with this sd, or by NULL if that would take
 * too many rows to gain. */
bcat_status bcat__draw_subsample(bcat__subsampler *s, double sd, const bcat_control *control,
                                 bcat_error *err);

/* The stand-in's error in the log-density, at some of its own draws. */
typedef struct bcat__density_error {
    size_t draws;
    double sd;      /* Over evenly spaced ones. */
    double largest; /* Over those too that lie furthest from the quadratic. */
} bcat__density_error;

/* Also turns the directions towards the draws that erred most, for the next sample. */
bcat_status bcat__check_subsample(bcat__subsampler *s, const bcat_draws *draws,
                                  const bcat_control *control, bcat__density_error *found,
                                  bcat_error *err);

#endif
