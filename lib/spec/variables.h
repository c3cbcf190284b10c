/* The variables that users see: their names, and their way to and from coefficients. */
#ifndef BCAT_SPEC_VARIABLES_H
#define BCAT_SPEC_VARIABLES_H

#include "spec/spec.h"

/* Fills in the variables and the blocks of priors, from the slots. */
bcat_status bcat__list_variables(bcat__spec *spec, bcat_error *err);

/* Whether some model has a variable of this name, without which its others would mean something
 * else. Another group's rate is not such a one. */
bool bcat__binds_other_variables(const bcat__spec *spec, const char *name);

/* A digest, never 0, of what the variables mean beyond their names: the event, the family, the
 * clock and the knots. */
uint32_t bcat__meaning_of(const bcat__spec *spec);

/* "" for the event, and "Transfer:" for a competing cause. */
const char *bcat__cause_prefix(const bcat__spec *spec, size_t cause, bcat__arena *arena);

/* Fails, naming the variable, unless each of the values lies in its range. */
bcat_status bcat__check_range(const bcat__spec *spec, size_t variable, size_t count,
                              const double *values, bcat_error *err);

/* A variable's coefficient. `before` is the value of the variable before it. */
double bcat__coefficient_of(const bcat__spec *spec, size_t variable, double value, double before);

/* Writes every coefficient. */
void bcat__to_coefficients(const bcat__spec *spec, const double *values, double *coefficients);

/* Writes the first `count` variables, from the coefficients in both their units. */
void bcat__to_variables(const bcat__spec *spec, const double *standard, const double *coefficients,
                        size_t count, double *values);

/* The log of the derivative of a variable by its coefficient. */
double bcat__link_log_slope(const bcat__spec *spec, size_t variable, double value);

#endif
