/* A specification bound to a dataset. */
#ifndef BCAT_MODELS_MODEL_H
#define BCAT_MODELS_MODEL_H

#include "dataset/dataset.h"
#include "density/density.h"
#include "spec/spec.h"

#include <bayescat/model.h>

/* A way to evaluate the posterior. */
typedef struct bcat__evaluator {
    /* Lays out the data, and fills in the statistics and the shape. */
    bcat_status (*bind)(bcat_model *model, bcat_error *err);
    /* These take the variables, and the density's scratch. */
    double (*log_likelihood)(const bcat_model *model, const double *values, double *scratch);
    double (*log_prior)(const bcat_model *model, const double *values, double *scratch);
    bcat__density_ops density;
} bcat__evaluator;

/* Moves some coordinates away from a centre, along each direction by its gain. The offset along a
 * direction is the dot product with its reading. */
typedef struct bcat__stretch {
    size_t count;
    const size_t *coordinates;
    const double *centre;                /* [dimension] */
    const double *readings, *directions; /* [count][count] */
    const double *gains;
} bcat__stretch;

struct bcat_model {
    bcat__references references;
    bcat__arena arena;
    bcat_model *parent; /* Whose coordinates it borrows, or NULL. */
    const bcat__spec *spec;
    bcat_dataset *data;
    size_t chains, length; /* Of a fit; 0 for the sampler's default. */
    bool rough;            /* A fit is only glanced at, so a large one warms up briefly. */
    bool exact;            /* A fit passes over every row for every gradient. */

    const bcat__evaluator *evaluator;
    const void *statistics;
    const char **latent_names;
    bcat__density_shape shape;
    size_t cases;                 /* That a gradient passes over. */
    const bcat__stretch *stretch; /* Comes between the coordinates and the variables, or is NULL. */
};

/* Another reference, to be released with bcat_model_free. */
bcat_model *bcat__model_retain(const bcat_model *model);

/* The specification, the data and the settings alone: without an evaluator, whose layout of the
 * rows is as large as they are. NULL if memory runs out. */
bcat_model *bcat__model_outline(const bcat_model *model);

/* For the evaluators' densities. */
const char *bcat__model_variable(const void *model, size_t variable);
void bcat__model_release(void *model);

#endif
