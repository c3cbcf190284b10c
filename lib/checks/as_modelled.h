/* Data that can be set beside simulated waits. */
#ifndef BCAT_CHECKS_AS_MODELLED_H
#define BCAT_CHECKS_AS_MODELLED_H

#include "dataset/dataset.h"
#include "predict/posterior.h"

/* The same rows, with times that miss the clock's steps moved onto them. An event within an
 * interval gets a time there: drawn under one of the `fitted` draws or, with NULL, the middle. */
bcat_status bcat__data_as_modelled(const bcat__spec *spec, const bcat__posterior *fitted,
                                   const bcat_dataset *data, uint64_t seed, bcat_dataset **out,
                                   bcat_error *err);

#endif
