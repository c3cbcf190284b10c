/* Fits one model and gathers the library's tables about it. */
#ifndef EXAMPLES_ANALYSIS_H
#define EXAMPLES_ANALYSIS_H

#include "cells.h"

/* Each is written as a CSV file, whose name is in analysis.c. One that is not made is NULL. */
typedef enum result {
    GROUPS,
    OMITTED,
    KM,
    KM_SUMMARY,
    KM_INCIDENCE,
    SUMMARY,
    SAMPLER,
    DIAGNOSIS,
    UNIDENTIFIED,
    WAITS,
    CONTRAST,
    CURVES,
    HAZARD,
    PREDICTIVE,
    PREDICTIVE_1000,
    PREDICTIVE_100,
    PRIOR_CURVES,
    VERDICT,
    LOO,
    APC_WAIT,
    APC_CHANCE,
    RESULTS
} result;

typedef struct analysis {
    /* The question. */
    const settings *run;
    const char *name;   /* Of the model. */
    const char *prefix; /* Of its files. */
    const char *unit;   /* Of time, in the plural. */
    const char *by;     /* The column of the groups, or NULL. */
    bool has_covariates;
    double horizon; /* 0 lets the data choose. */

    /* The answer. */
    bcat_dataset *data;
    bcat_model *model;
    bcat_fit *fit;
    bcat_loo *loo;
    const char *event;   /* As the tables name it. */
    const char *outcome; /* The same for a sentence. */
    bool competing, trusted, fits;
    const bcat_table *tables[RESULTS];
    const bcat_table *times;    /* That curves are drawn at. */
    const bcat_table *observed; /* The curve of CURVES, without a model. */
} analysis;

/* Refuses at once if a file of the user's could be overwritten by, or taken for, a result. */
void expect_results(const char *prefix);

/* Makes the dataset, the model and the fit, and summarises the draws. `options` may be NULL. */
void fit_model(analysis *a, const bcat_table *table, const bcat_roles *roles, bcat_coding coding,
               const bcat_model_options *options);

/* These add tables to a fitted analysis. */
void find_waits(analysis *a);
void score_model(analysis *a);

/* All of the above and the checks, written to the output folder with the draws. */
void complete_analysis(analysis *a);

void release_analysis(analysis *a);

/* A group's row for a quantity, about the event where causes matter: its own value, or its
 * difference from the reference group. The table is empty if there is no such row. */
const bcat_table *answer(const analysis *a, const bcat_table *waits, const char *group,
                         const char *quantity, double at, bool difference);

/* The rows of a group, or of its difference, that are about the event or about no cause. */
const bcat_table *rows_of(const analysis *a, const bcat_table *table, const char *group,
                          bool difference);

#endif
