#ifndef BCAT_SIMULATE_SIMULATOR_H
#define BCAT_SIMULATE_SIMULATOR_H

#include "core/pieces.h"
#include "schema/schema.h"
#include "simulate/wear.h"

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
    const bcat__wear *wears[BCAT_MAX_CAUSES]; /* NULL for a constant hazard. */
    const double *shapes[BCAT_MAX_CAUSES];
    bcat__influence *influences;
    const double *cures; /* Or NULL. */
    double inspections;  /* Their period, or 0. */
    double kept[2];      /* The chance of being sampled, if censored and if not. */
    double shape;        /* 0 if subjects do not differ. */
    double limit, censoring;
    const double *entries, *stops;
    const bool *continues; /* Per row, or NULL. */
};

#endif
