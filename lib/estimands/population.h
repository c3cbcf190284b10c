/* Whom a question is about: cohorts, each a weighted mixture of cases in each stage of time. */
#ifndef BCAT_ESTIMANDS_POPULATION_H
#define BCAT_ESTIMANDS_POPULATION_H

#include "estimands/mixtures.h"
#include "fit/fit.h"

/* What the user chose. */
typedef struct bcat__selection {
    size_t rows;
    bcat__encoded given; /* The user's rows; its values are NULL for the data's. */
    const char **labels;
    size_t contrast; /* An input, or BCAT_NO_INDEX. */
    size_t setting_count;
    const double *settings; /* The values that it takes. */
} bcat__selection;

typedef struct bcat__cohort {
    const char *label;
    const char *fault; /* Why it has no answers, or NULL. */
    double follow_up;  /* See bcat__follow_up. */
    const bcat__risk_set *sets;
    const bcat__risk_set
        *finer; /* What those were sampled from, which shows their error; or NULL. */
} bcat__cohort;

typedef struct bcat__population {
    size_t count, stages;
    bcat__cohort *cohorts;
    size_t reference; /* The cohort that the others are compared with, or BCAT_NO_INDEX. */
    bool of_rows;     /* Each cohort is one of the user's rows. */
    size_t cases, largest, largest_finer;
} bcat__population;

/* Sets the contrast to an input, and lists the values that it takes. */
bcat_status bcat__select_contrast(const bcat_fit *fit, size_t input, bcat__arena *arena,
                                  bcat__selection *selection, bcat_error *err);

/* The arena owns the result. */
bcat_status bcat__population_new(const bcat_fit *fit, const bcat__selection *selection,
                                 bcat__arena *arena, bcat__population *population, bcat_error *err);

#endif
