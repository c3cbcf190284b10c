/* A row as numbers that the linear predictor is a weighted sum of, and as a choice of baseline. */
#ifndef BCAT_SCORER_FEATURES_H
#define BCAT_SCORER_FEATURES_H

#include "spec/spec.h"

enum { BCAT_MOST_FEATURES = 128, BCAT_MOST_BASELINES = 32, BCAT_BLOCK_ROWS = 32 };

/* Each combination of a stratum and of levels whose effects change has a baseline of its own. */
typedef struct bcat__row_features {
    const bcat__spec *spec;
    size_t count;
    bcat__term *terms;
    size_t baselines; /* 0 if the model has no such form, or too large a one. */
} bcat__row_features;

/* Check the arena afterwards. */
bcat__row_features bcat__list_features(const bcat__spec *spec, bcat__arena *arena);

/* Adds a baseline's coefficient for one of the family's parameters to `sums`, under each draw. */
void bcat__add_baseline(const bcat__row_features *features, size_t baseline, size_t parameter,
                        const double *const *coefficients, size_t draws, double *sums);

/* The features of some rows, padded to BCAT_BLOCK_ROWS. Those that are 0 in all are left out. */
typedef struct bcat__feature_block {
    size_t rows, count;
    uint32_t features[BCAT_MOST_FEATURES]; /* Ascending. */
    uint32_t rows_of[BCAT_MOST_BASELINES]; /* A bit for each; none for a level that is unknown. */
    alignas(64) double values[BCAT_MOST_FEATURES][BCAT_BLOCK_ROWS];
} bcat__feature_block;

void bcat__fill_block(const bcat__row_features *features, bcat__cases cases,
                      bcat__feature_block *block);

#endif
