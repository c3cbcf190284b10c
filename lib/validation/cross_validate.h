#ifndef BCAT_VALIDATION_CROSS_VALIDATE_H
#define BCAT_VALIDATION_CROSS_VALIDATE_H

#include <bayescat/fit.h>

/* The fit's own scores on the rows that the default cross-validation holds out, so that the two
 * differ by optimism alone. */
bcat_status bcat__validate_in_sample(const bcat_fit *fit, double horizon, uint64_t seed,
                                     const bcat_control *control, bcat_table **scores,
                                     bcat_error *err);

#endif
