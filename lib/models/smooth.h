/* Chooses the functions of a smooth effect. */
#ifndef BCAT_MODELS_SMOOTH_H
#define BCAT_MODELS_SMOOTH_H

#include "dataset/dataset.h"
#include "spec/spec.h"

/* A natural cubic spline, less its straight line. Independent standard normal coefficients give its
 * second differences at the knots the same variance, and the curve a mean square of 1 over the
 * rows, over which the functions are orthogonal. The arena owns the result. */
bcat_status bcat__choose_smooth(const bcat_dataset *data, size_t input, bcat__arena *arena,
                                bcat__smooth *smooth, bcat_error *err);

#endif
