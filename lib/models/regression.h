/* The posterior of any specification. Coordinates become standard coefficients, which have the
 * prior, and then coefficients in the user's units, which have the likelihood. */
#ifndef BCAT_MODELS_REGRESSION_H
#define BCAT_MODELS_REGRESSION_H

#include "core/control.h"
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

/* The calls below take standard coefficients, one for each coordinate. The likelihood is far nearer
 * to a quadratic in those than in the coordinates, which bend with each tau. */

/* Those of a point. They may overwrite it. */
void bcat__standard_at(const bcat_model *model, const double *x, double *standard, double *scratch);

/* As bcat__posterior_at. */
bcat_status bcat__posterior_of_standard(const bcat_model *model, size_t count,
                                        const double *standard, bcat__arena *arena,
                                        bcat__posterior *out, bcat_error *err);

/* The log-likelihood at `count` sets of them, and its gradients, which may overwrite them. Each is
 * a plain sum over the blocks of rows, and many share one pass through memory. */
bcat_status bcat__likelihood_at(const bcat_model *model, size_t count, const double *standard,
                                const bcat_control *control, double *values, double *gradients,
                                bcat_error *err);

typedef struct bcat__quadratic {
    const double *centre; /* Standard coefficients. */
    double value, *gradient;
    double *precision;          /* Minus the Hessian. */
    const double *mode, *scale; /* Of the coordinates: a sampler must start near the centre. */
} bcat__quadratic;

/* Adds a quadratic, which it borrows, to the density of a model from bcat__regression_over. */
void bcat__add_quadratic(bcat_model *part, const bcat__quadratic *quadratic);

#endif
