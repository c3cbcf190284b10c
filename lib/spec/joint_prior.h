/* The prior of all the standard coefficients together. */
#ifndef BCAT_SPEC_JOINT_PRIOR_H
#define BCAT_SPEC_JOINT_PRIOR_H

#include "spec/spec.h"

/* Adds its gradient. */
double bcat__standard_log_prior(const bcat__spec *spec, const double *standard, double *gradient);

/* Writes the variables. `scratch` holds two sets of coefficients. */
void bcat__draw_prior(const bcat__spec *spec, bcat__random *random, double *values,
                      double *scratch);

#endif
