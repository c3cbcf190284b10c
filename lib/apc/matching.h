/* Where each row lies, for matching. A partner only lends its u, so it need not be near in all of
 * v: it must have the same distribution of u. Rows are therefore placed by the fitted centre,
 * spread and skew of u given v, each in units of what the fit leaves unexplained. */
#ifndef BCAT_APC_MATCHING_H
#define BCAT_APC_MATCHING_H

#include "apc/regression.h"

enum {
    BCAT_COORDINATES_OF_V = 8,
    BCAT_MOST_COORDINATES = BCAT_MOST_TARGETS + 1 + BCAT_COORDINATES_OF_V
};

typedef struct bcat__matching {
    /* The first `scores` coordinates do the matching. The rest are the columns of v that matter
     * most, for finding the rows that are truly nearest. */
    size_t scores, dimension;
    const double *ends[BCAT_MOST_COORDINATES];   /* [row] */
    const double *starts[BCAT_MOST_COORDINATES]; /* At the first row of each site. */
    double scales[BCAT_MOST_COORDINATES];
    const double *y,
        *residuals; /* [row]: u on its fitted scale, and less its centre; NULL for text. */
    bool curved;    /* The fit needed more than its linear terms. */
    bool unfitted;  /* u follows a text whose levels are too many to fit. */
    double copies;  /* How many rows count as one observation. */
} bcat__matching;

/* How many rows count as one. Where no v has two values of u, alike rows say nothing about how u
 * varies, and are taken for copies of one observation. */
double bcat__copies(const bcat_apc *apc, const bcat__cells *cells);

/* `all` is the fit on every column. The cells are the input's, in sorted order, and each start will
 * have `nearest` partners. */
bcat_status bcat__matching_fit(const bcat__linear *all, size_t input, const bcat__cells *cells,
                               size_t nearest, bcat__arena *arena, bcat__matching *matching,
                               bcat_error *err);

#endif
