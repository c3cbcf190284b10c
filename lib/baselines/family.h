/* Sets a family on a line of time. */
#ifndef BCAT_BASELINES_FAMILY_H
#define BCAT_BASELINES_FAMILY_H

#include "baselines/baseline.h"

/* The family of this name, in any letter case, built for this processor. NULL if there is none. */
const bcat__baseline *bcat__baseline_named(const char *name);

/* Fills in the parameters and polynomials, from the baseline and the pieces. A spline needs two
 * pieces or more, since the last is constant. */
bcat_status bcat__family_init(bcat__family *family, bcat__arena *arena, bcat_error *err);

/* The time at the centre of a basis function. */
double bcat__centre_of(const bcat__family *family, size_t parameter);

#endif
