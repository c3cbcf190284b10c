/* What cross-validation leaves out at a time: a row, or all the rows of a subject. */
#ifndef BCAT_LOO_OBSERVATIONS_H
#define BCAT_LOO_OBSERVATIONS_H

#include "core/distinct.h"

#include <bayescat/model.h>

/* In order of first appearance. Observation i has rows[start[i]] to rows[start[i + 1] - 1]. */
typedef struct bcat__observations {
    size_t count;
    uint32_t *start, *rows;
} bcat__observations;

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
