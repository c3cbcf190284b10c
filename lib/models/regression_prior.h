/* A regression's names and priors. The priors are on standard coefficients (see terms.h). */
#ifndef BCAT_MODELS_REGRESSION_PRIOR_H
#define BCAT_MODELS_REGRESSION_PRIOR_H

#include "models/terms.h"

/* Of the default priors on the baseline and the effects. */
#define BCAT_WEAK_SD 2.5

/* The log odds per day, or log rate, of these totals, kept finite by half an event. */
double bcat__crude_log_rate(const bcat_model *model, double events, double exposure);

bcat_status bcat__regression_define(bcat_model *model, bcat__choices *choices, bcat_error *err);

/* Adds its gradient. */
double bcat__standard_log_prior(const bcat_model *model, size_t cause, const double *standard,
                                double *gradient);

void bcat__regression_draw_prior(const bcat_model *model, bcat__random *random, double *parameters);

#endif
