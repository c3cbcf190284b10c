/* One thread's way to the predictor. */
#ifndef BCAT_APC_PREDICT_H
#define BCAT_APC_PREDICT_H

#include "apc/cells.h"

typedef struct bcat__caller {
    const bcat_apc *apc;
    size_t input;
    double *columns; /* The v of a batch, `stride` apart. */
    size_t stride;
    const double **inputs;
    double *scratch;
    const double *last_u; /* With `last_count`: the last batch, or NULL if its v has changed. */
    size_t last_count;
} bcat__caller;

bcat__caller bcat__caller_new(const bcat_apc *apc, size_t input, bcat__arena *arena);

/* Gives `count` rows of the batch, from `first`, the v of a row of the table. May spoil later rows.
 */
void bcat__hold_v(bcat__caller *caller, size_t row, size_t first, size_t count);

/* Predicts at `count` values of u. If they are more than a batch, all of it holds the same v. `f`
 * has room for a vector more. */
bcat_status bcat__predict(bcat__caller *caller, size_t draw, size_t count, const double *u,
                          double *f, bcat_error *err);

/* Fails unless the predictions made at a site are finite. */
bcat_status bcat__require_finite(const bcat__caller *caller, const bcat__cells *cells, size_t site,
                                 size_t draw, size_t count, const double *u, const double *f,
                                 bcat_error *err);

#endif
