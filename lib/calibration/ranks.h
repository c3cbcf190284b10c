/* Tests whether the ranks of true values among posterior draws are uniform. */
#ifndef BCAT_CALIBRATION_RANKS_H
#define BCAT_CALIBRATION_RANKS_H

#include "core/memory.h"

#include <bayescat/table.h>

/* A rank counts the draws, of this many, that lie below the truth. */
enum { BCAT_RANKED_DRAWS = 99 };

typedef struct bcat__ranks {
    size_t variables, trials;
    const char **names;
    double *truths;      /* [variable][trial] */
    double *ranks;       /* [variable][trial], each plus a uniform fraction. */
    double *divergences; /* [trial] */
} bcat__ranks;

/* The outputs are those of bcat_calibration_run. */
bcat_status bcat__ranks_test(const bcat__ranks *ranks, bool *calibrated, bcat_table **summary,
                             bcat_table **listing, bcat_error *err);

#endif
