/* Merges weighted rows into mixtures of few cases. */
#ifndef BCAT_ESTIMANDS_MIXTURES_H
#define BCAT_ESTIMANDS_MIXTURES_H

#include "predict/posterior.h"

/* A mixture has up to this many times the cases that it is coarsened to. Being odd, it makes the
 * coarse sample the one that all the rows would give. */
enum { BCAT_FINENESS = 9 };

/* Those who are waiting at `from`, on the model's clock. */
typedef struct bcat__risk_set {
    double from;
    bcat__cases cases;
    const double *weights; /* Sum to 1. */
} bcat__risk_set;

typedef struct bcat__mixer {
    const bcat__posterior *centre; /* One draw, which ranks the cases by risk. */
    bcat__arena *arena, *scratch;  /* Of the mixtures, and of what is only needed to make them. */
    size_t rows;
    const double *const *values;
    const uint32_t *groups; /* NULL for one group. */
    size_t group_count;
    size_t most_cases; /* Once a mixture is coarsened. */

    bcat__kinds kinds;
    uint32_t *sorted, *chosen;
    double *totals, *shares;
} bcat__mixer;

/* Finds and orders the distinct rows, from the members before `kinds`. */
bcat_status bcat__mixer_prepare(bcat__mixer *mixer, bcat_error *err);

/* Writes each group's mixture, which may be empty, at `sets[group * stride]`. `weights` may be
 * NULL, for 1 each. */
bcat_status bcat__mix_rows(const bcat__mixer *mixer, const double *weights, bcat__risk_set *sets,
                           size_t stride, bcat_error *err);

/* Replaces a mixture of over `most_cases` by a sample of that size. */
bcat_status bcat__coarsen(const bcat__mixer *mixer, bcat__risk_set *set, bcat_error *err);

#endif
