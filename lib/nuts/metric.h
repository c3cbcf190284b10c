/* Storage for the metric, which the kernels define. */
#ifndef BCAT_NUTS_METRIC_H
#define BCAT_NUTS_METRIC_H

#include "core/memory.h"
#include "kernels/sampler_kernels.h"

/* Zeroed rows with room for `length` values, padded. */
bcat__rows bcat__rows_take(size_t count, size_t length, bcat__arena *arena);

/* A diagonal metric whose scales are yet to be set. */
bcat__metric bcat__metric_take(size_t dimension, bcat__arena *arena);

/* Makes the metric the one with these scales, or with this lower-triangular factor. */
void bcat__metric_fix(bcat__metric *metric, size_t dimension, const double *values, bool dense,
                      bcat__arena *arena);

const char *bcat__metric_name(const bcat__metric *metric);

#endif
