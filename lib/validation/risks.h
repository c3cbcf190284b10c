#ifndef BCAT_VALIDATION_RISKS_H
#define BCAT_VALIDATION_RISKS_H

#include "core/control.h"
#include "predict/posterior.h"
#include "validation/held_out.h"

/* Writes the rankings and the risks of one part. Parts may be predicted at once. */
bcat_status bcat__predict_part(const bcat__held_out *held, size_t part,
                               const bcat__posterior *posterior, const bcat_control *control,
                               bcat_error *err);

#endif
