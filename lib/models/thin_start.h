/* Under delayed entry, as when time is age, few may be at risk for long after the onset. A piece's
 * hazard is then learnt at its late end but applied to all of it, which is wrong if it has a trend.
 * So that start is cut finer, and the prior carries the trend of the early events back over it. */
#ifndef BCAT_MODELS_THIN_START_H
#define BCAT_MODELS_THIN_START_H

#include "dataset/dataset.h"
#include "spec/spec.h"

/* Adds breaks to those of bcat__choose_breaks, if the start is thin. */
bcat_status bcat__cut_thin_start(const bcat__spec *spec, const bcat_dataset *data, size_t *count,
                                 double *breaks, bcat_error *err);

/* Centres the priors of the baseline's early steps on their trend, if the start is thin. */
bcat_status bcat__follow_early_trend(bcat__spec *spec, const bcat_dataset *data, bcat_error *err);

#endif
