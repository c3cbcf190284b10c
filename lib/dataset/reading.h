/* The steps by which a table becomes a dataset, in the order that they are taken. */
#ifndef BCAT_DATASET_READING_H
#define BCAT_DATASET_READING_H

#include "dataset/dataset.h"
#include "dataset/roles.h"

typedef struct bcat__reading {
    const bcat_roles *roles;
    bcat_dataset *data;
    bcat__arena scratch;
    bcat_table *outcomes;      /* The event column as categories. */
    uint8_t *outcome_of_level; /* Competing outcomes are told apart only once rows are chosen. */
} bcat__reading;

bcat_status bcat__classify_outcomes(bcat__reading *reading, bcat_error *err);
/* Whether a row of the source has no outcome yet, or one that is censoring. */
bool bcat__is_censored(const bcat__reading *reading, size_t source_row);

/* These fill the dataset's arrays, for the rows in `source_row`. */
bcat_status bcat__read_times(bcat__reading *reading, bcat_error *err);
bcat_status bcat__read_outcomes(bcat__reading *reading, bcat_error *err);
bcat_status bcat__read_inputs(bcat__reading *reading, bcat_error *err);

#endif
