/* Turns the group and the covariates into inputs: numbers, or indices of levels. */
#ifndef BCAT_DATASET_INPUTS_H
#define BCAT_DATASET_INPUTS_H

#include "dataset/reading.h"

bcat_status bcat__read_inputs(bcat__reading *reading, bcat_error *err);

#endif
