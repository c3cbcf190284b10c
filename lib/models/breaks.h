#ifndef BCAT_MODELS_BREAKS_H
#define BCAT_MODELS_BREAKS_H

#include "dataset/dataset.h"
#include "spec/spec.h"

/* Breaks at quantiles of the events, and wherever else a crude hazard clearly changes, on the
 * specification's clock. `breaks` has room for BCAT_MAX_PIECES. */
bcat_status bcat__choose_breaks(const bcat__spec *spec, const bcat_dataset *data, size_t *count,
                                double *breaks, bcat_error *err);

#endif
