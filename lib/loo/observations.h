/* What cross-validation leaves out at a time: a row, or all the rows of a subject. */
#ifndef BCAT_LOO_OBSERVATIONS_H
#define BCAT_LOO_OBSERVATIONS_H

#include "dataset/dataset.h"

#include <bayescat/model.h>

typedef bcat__row_groups bcat__observations;

/* Those that a model of this coding scores. The arena owns the result. */
bcat_status bcat__find_observations(const bcat_dataset *data, bcat_coding coding,
                                    bcat__arena *arena, bcat__observations *out, bcat_error *err);

/* Finds the observations that no model can tell apart. The arena owns the result. */
bcat_status bcat__alike_observations(const bcat_dataset *data,
                                     const bcat__observations *observations, bcat__arena *arena,
                                     bcat__kinds *kinds, bcat_error *err);

static inline size_t bcat__first_row(const bcat__observations *observations, size_t observation)
{
    return observations->rows[observations->start[observation]];
}

#endif
