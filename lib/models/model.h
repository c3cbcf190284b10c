/* What the families of models share. */
#ifndef BCAT_MODELS_MODEL_H
#define BCAT_MODELS_MODEL_H

#include "core/random.h"
#include "dataset/dataset.h"
#include "dataset/pieces.h"
#include "density/density.h"
#include "kernels/curve_kernels.h"
#include "kernels/hazard_kernels.h"
#include "kernels/math_kernels.h"
#include "models/options.h"
#include "models/priors.h"

#include <bayescat/model.h>

typedef struct bcat__family {
    /* Fixes the parameters and priors, from the data and the options. */
    bcat_status (*define)(bcat_model *model, bcat__choices *choices, bcat_error *err);
    /* Collapses the data, and fills in the shape. */
    bcat_status (*bind)(bcat_model *model, bcat_error *err);
    /* These take natural-scale parameters, and the density's scratch. */
    double (*log_likelihood)(const bcat_model *model, const double *parameters, double *scratch);
    double (*log_prior)(const bcat_model *model, const double *parameters, double *scratch);
    void (*draw_prior)(const bcat_model *model, bcat__random *random, double *parameters);
    bcat__density_ops density;
} bcat__family;

extern const bcat__family bcat__rates, bcat__beta_geometric, bcat__regression;

/* The closed range of a parameter. */
typedef enum bcat__range { BCAT_RANGE_REAL, BCAT_RANGE_POSITIVE, BCAT_RANGE_UNIT } bcat__range;

struct bcat_model {
    bcat__references references;
    bcat__arena arena;
    bcat_model *parent; /* Owns the definition of a model that was bound to other data. */
    bcat_dataset *data;
    const bcat__math_kernels *math;
    const bcat__hazard_kernels *kernels;
    const bcat__curve_kernels *lanes;

    /* The definition. */
    const bcat__family *family;
    bcat_coding coding;
    bool daily;   /* Time passes in whole days. */
    double onset; /* A changing hazard is unknown before the first entry: curves fall from then. */
    bcat__pieces pieces;
    size_t parameters;
    const char **names;
    bcat__range *ranges;
    bcat__prior *priors;             /* Per parameter; the family says what each means. */
    const struct bcat__terms *terms; /* Of a regression. */

    /* The data, collapsed. */
    const void *statistics;
    const char **latent_names;
    bcat__density_shape shape;
};

/* The same parameters, breaks and priors over a dataset derived from the model's own. */
bcat_status bcat__model_rebind(const bcat_model *model, const bcat_dataset *data, bcat_model **out,
                               bcat_error *err);

/* Another reference, to be released with bcat_model_free. */
bcat_model *bcat__model_retain(const bcat_model *model);

/* Fails, naming the parameter, unless each of the values lies in its range. */
bcat_status bcat__model_check_range(const bcat_model *model, size_t parameter, size_t count,
                                    const double *values, bcat_error *err);

/* For the families. */
/* Each group's mean time at risk, which scales its default prior. NULL if the arena fails. */
double *bcat__mean_exposures(const bcat_dataset *data, bcat__arena *arena);
/* The prior of a group's chance or rate. */
bcat__prior bcat__rate_prior(const bcat_model *model, bcat__choices *choices, const char *name,
                             double mean_exposure);
bcat_status bcat__model_reserve(bcat_model *model, size_t parameters, bcat_error *err);
/* "" for the event, and "Transfer:" for a competing cause. */
const char *bcat__cause_prefix(bcat_model *model, size_t cause);
const char *bcat__model_variable(const void *model, size_t variable);
void bcat__model_release(void *model);

#endif
