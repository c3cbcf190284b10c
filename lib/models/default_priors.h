/* Gives a specification its priors: the user's, or else weak ones that are free of units. */
#ifndef BCAT_MODELS_DEFAULT_PRIORS_H
#define BCAT_MODELS_DEFAULT_PRIORS_H

#include "models/options.h"
#include "spec/spec.h"

/* Of the default priors on the baseline and the effects. */
constexpr double BCAT_WEAK_SD = 2.5;

/* `crude` holds each cause's linear predictor under a constant hazard, over all the rows. */
bcat_status bcat__set_priors(bcat__spec *spec, const bcat_model_options *options,
                             const double *crude, bcat_error *err);

#endif
