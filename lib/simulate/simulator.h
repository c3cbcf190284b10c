#ifndef BCAT_SIMULATE_SIMULATOR_H
#define BCAT_SIMULATE_SIMULATOR_H

#include "dataset/pieces.h"

#include <bayescat/simulate.h>

#define BCAT_CENSORED_NAME "Censored"

/* Adds weight[row] * effects[piece] to an outcome's log odds or log rate. */
typedef struct bcat__influence {
    struct bcat__influence *next;
    size_t outcome;
    const double *weights; /* NULL for 1 in every row. */
    double *effects;
} bcat__influence;

/* Columns point into `subjects`. */
struct bcat_simulator {
    bcat__arena arena;
    bcat_table *subjects;
    bool daily;
    bcat__pieces pieces;
    size_t outcomes;
    const char *names[BCAT_MAX_CAUSES + 1]; /* Censoring comes first. */
    const double *chances[BCAT_MAX_CAUSES];
    bcat__influence *influences;
    double shape; /* 0 if subjects do not differ. */
    double limit, censoring;
    const double *entries, *stops;
    const bool *continues; /* Per row, or NULL. */
};

#endif
