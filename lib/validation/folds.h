/* Deals a dataset's subjects into folds at random. */
#ifndef BCAT_VALIDATION_FOLDS_H
#define BCAT_VALIDATION_FOLDS_H

#include "dataset/dataset.h"

typedef struct bcat__folds {
    const bcat_dataset *data;
    size_t count;
    uint64_t seed;
    uint32_t *of_row; /* Unless the row counts several subjects, who each go their own way. */
} bcat__folds;

/* Gives each fold its share of each outcome. The arena owns the result. */
bcat_status bcat__deal_folds(const bcat_dataset *data, size_t count, uint64_t seed,
                             bcat__arena *arena, bcat__folds *folds, bcat_error *err);

/* The subjects of the first `count` folds, fold after fold. Writes where each starts, and the end.
 */
bcat_status bcat__rows_in_folds(const bcat__folds *folds, size_t count, size_t *starts,
                                bcat_dataset **out, bcat_error *err);

/* The subjects of `others` folds beside this one: all the rest, or else those that follow it. */
bcat_status bcat__rows_outside_fold(const bcat__folds *folds, size_t fold, size_t others,
                                    bcat_dataset **out, bcat_error *err);

#endif
