/* The posterior of any specification. Coordinates become standard coefficients, which have the
 * prior, and then coefficients in the user's units, which have the likelihood. */
#ifndef BCAT_MODELS_REGRESSION_H
#define BCAT_MODELS_REGRESSION_H

#include "models/model.h"
#include "predict/posterior.h"

extern const bcat__evaluator bcat__regression;

/* The same coordinates and priors over some of a regression's rows or, with NULL, over none. */
bcat_status bcat__regression_over(const bcat_model *model, const bcat_dataset *data,
                                  bcat_model **out, bcat_error *err);

/* A posterior whose draws are these points, [count][dimension], as the likelihood sees them. Fails
 * if the arena has. */
bcat_status bcat__posterior_at(const bcat_model *model, size_t count, const double *points,
                               bcat__arena *arena, bcat__posterior *out, bcat_error *err);

#endif
