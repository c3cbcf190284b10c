/* The log-likelihood of single rows, for cross-validation. */
#ifndef BCAT_MODELS_POINTWISE_H
#define BCAT_MODELS_POINTWISE_H

#include "models/posterior.h"

/* Adds the log-likelihood of one of a row's subjects (its count is not applied) under each draw to
 * `sums`. `data` is the model's dataset or shares an ancestor with it. Latent waits are integrated
 * out, and the observed-only coding adds 0 for a censored row. `scratch` holds 2 * draws. */
void bcat__add_row_log_likelihood(const bcat__posterior *posterior, const bcat_dataset *data,
                                  size_t row, double *sums, double *scratch);

#endif
