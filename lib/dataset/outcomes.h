/* Decides which outcomes are the event, which compete with it, and which are censoring. */
#ifndef BCAT_DATASET_OUTCOMES_H
#define BCAT_DATASET_OUTCOMES_H

#include "dataset/reading.h"

/* Comes before the rows are chosen. */
bcat_status bcat__classify_outcomes(bcat__reading *reading, bcat_error *err);

/* Gives its cause to each row that has ended. */
bcat_status bcat__read_outcomes(bcat__reading *reading, bcat_error *err);

#endif
