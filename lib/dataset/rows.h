/* Chooses a dataset's rows, so that those left out do not decide the answer. */
#ifndef BCAT_DATASET_ROWS_H
#define BCAT_DATASET_ROWS_H

#include "dataset/reading.h"

/* Fills in `rows`, `source_row` and `omitted`. */
bcat_status bcat__choose_rows(bcat__reading *reading, bcat_error *err);

#endif
