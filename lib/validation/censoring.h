/* Means over censored spells. Each that ended is weighted by the inverse of the chance that its end
 * was seen, which is its share of the step that Kaplan-Meier takes then. */
#ifndef BCAT_VALIDATION_CENSORING_H
#define BCAT_VALIDATION_CENSORING_H

#include "nonparametric/life_table.h"

typedef struct bcat__censoring {
    const bcat__spells *spells;
    bcat__life_table table;
    uint32_t *step;       /* By spell. */
    double *mass;         /* By step: of a unit of weight that ends there. */
    double *means, *sums; /* Scratch, by step. */
} bcat__censoring;

/* Borrows the spells. The arena owns the rest. */
bcat_status bcat__censoring_init(bcat__censoring *censoring, const bcat__spells *spells,
                                 bcat__arena *arena, bcat_error *err);

/* The mean of values that are known for the spells that ended, none of which enters late. NaN if
 * the longest is censored. Replaces each value by the derivative by that spell's log weight. */
double bcat__censored_mean(const bcat__censoring *censoring, double *values);

#endif
