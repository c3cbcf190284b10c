#ifndef BCAT_SCORER_SCORER_H
#define BCAT_SCORER_SCORER_H

#include "core/control.h"
#include "fit/fit.h"
#include "scorer/index.h"

#include <bayescat/scorer.h>
#include <pthread.h>

struct bcat_scorer {
    bcat__arena arena;
    bcat_fit *fit;
    bcat_control control; /* With its threads counted. */
    size_t outputs;
    bcat__question *questions;
    const char *(*faults)[2]; /* Per input: that it is missing, and that it is something else. */

    bcat__row_features features;
    const bcat__index **indices; /* [output][baseline], or NULL for one that has none. */
    bool all_indexed;
    const bcat__index_kernels *kernels;

    bcat__posterior sample;
    size_t stack_lanes; /* How many fit in a workspace on the stack. */
    double *spare;      /* If none does, threads take turns with this. */
    pthread_mutex_t spare_lock;
};

/* Rows to score, and where their answers go. */
typedef struct bcat__scoring {
    size_t rows;
    const double *const *inputs;
    const double *waited; /* Or NULL. */
    bool intervals;       /* An answer is the cells of bcat__interval, and not the mean alone. */
    bool exact;           /* From every draw. */
    double *answers;      /* [row][output] */
} bcat__scoring;

bcat_status bcat__score(const bcat_scorer *scorer, const bcat__scoring *scoring, bcat_error *err);

/* Fills in the faults. Check the arena afterwards. */
void bcat__describe_faults(bcat_scorer *scorer);

#endif
