/* Whom a question is about: cohorts, each a weighted mixture of cases. */
#ifndef BCAT_ESTIMANDS_POPULATION_H
#define BCAT_ESTIMANDS_POPULATION_H

#include "models/posterior.h"

#define BCAT_NO_INDEX SIZE_MAX

/* What the user chose. */
typedef struct bcat__audience {
    size_t rows;
    const double **values; /* Of the user's rows, or NULL for the data's. */
    const char **labels;
    size_t contrast; /* An input, or BCAT_NO_INDEX. */
} bcat__audience;

typedef struct bcat__cohort {
    const char *label;
    bcat__cases cases;
    const double *weights; /* Sum to 1. */
} bcat__cohort;

typedef struct bcat__population {
    size_t count;
    bcat__cohort *cohorts;
    size_t reference; /* The cohort that the others are compared with, or BCAT_NO_INDEX. */
    size_t cases, largest;
} bcat__population;

/* The arena owns the result. */
bcat_status bcat__population_new(const bcat__posterior *posterior, const bcat__audience *audience,
                                 bcat__arena *arena, bcat__population *population, bcat_error *err);

#endif
