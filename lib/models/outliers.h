/* Finds a value, such as 999, that stands far from the rest of its column. */
#ifndef BCAT_MODELS_OUTLIERS_H
#define BCAT_MODELS_OUTLIERS_H

#include <stddef.h>

typedef struct bcat__stray {
    double value;
    size_t rows, first; /* There are no rows if there is no such value. */
    double low, high;   /* Of the rest. */
} bcat__stray;

/* With `only_codes`, for a column that may have a long tail, it must be a row of nines. */
bcat__stray bcat__find_stray(size_t count, const double *values, bool only_codes);

#endif
