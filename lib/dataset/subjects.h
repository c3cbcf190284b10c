/* Reads how many subjects each row stands for, and which. */
#ifndef BCAT_DATASET_SUBJECTS_H
#define BCAT_DATASET_SUBJECTS_H

#include "dataset/reading.h"

bcat_status bcat__read_weights(bcat__reading *reading, bcat_error *err);

/* Comes after the times and the outcomes. */
bcat_status bcat__read_subjects(bcat__reading *reading, bcat_error *err);

#endif
