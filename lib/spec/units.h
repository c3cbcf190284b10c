/* Priors and the sampler see standard coefficients: of centred, scaled terms, and with a location
 * measured from its pivot. The likelihood sees them in the user's units. Each call works in place,
 * on the coefficients of every predictor. */
#ifndef BCAT_SPEC_UNITS_H
#define BCAT_SPEC_UNITS_H

#include "spec/spec.h"

void bcat__to_user_units(const bcat__spec *spec, double *coefficients);
void bcat__to_standard_units(const bcat__spec *spec, double *coefficients);

/* `coefficients` are in the user's units. */
void bcat__gradient_to_standard_units(const bcat__spec *spec, const double *coefficients,
                                      double *gradient);

/* The log Jacobian of bcat__to_user_units. */
double bcat__units_log_jacobian(const bcat__spec *spec);

#endif
