#ifndef BCAT_VALIDATION_CONCORDANCE_H
#define BCAT_VALIDATION_CONCORDANCE_H

#include "validation/held_out.h"

/* Harrell's, over the pairs within each part: two fits' rankings have different baselines. NaN if
 * no pair can be compared. Takes O(rows log rows) time. */
bcat_status bcat__concordance(const bcat__held_out *held, bcat__measure *out, bcat_error *err);

#endif
