/* Whether each effect on the event holds over time as the model has it.
 *
 * This is the score test of Grambsch and Therneau (1994), for an effect that drifts with the share
 * that has left, but on the model's own expected events, so that it suits every family. Under
 * sampling weights or repeated events, the variance comes from the subjects' own scores. */
#ifndef BCAT_CHECKS_PROPORTIONALITY_H
#define BCAT_CHECKS_PROPORTIONALITY_H

#include "dataset/dataset.h"
#include "predict/posterior.h"

/* Gives each input's p-value, or NaN where there is nothing to test. The data have no intervals. */
bcat_status bcat__test_proportionality(const bcat__posterior *posterior, const bcat_dataset *data,
                                       bcat__arena *arena, double **p_values, bcat_error *err);

#endif
