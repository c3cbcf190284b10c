/* Cuts observations into ordered parts by the values of a column. */
#ifndef BCAT_LOO_PARTITION_H
#define BCAT_LOO_PARTITION_H

#include "loo/observations.h"

enum { BCAT_MAX_PARTS = 100 };

/* Part p has members[start[p]] to members[start[p + 1] - 1]. Observations whose cell is missing
 * follow the last part. */
typedef struct bcat__partition {
    size_t parts;
    size_t start[BCAT_MAX_PARTS + 1];
    const char *from[BCAT_MAX_PARTS], *to[BCAT_MAX_PARTS];
    uint32_t *members;
} bcat__partition;

/* Takes `column` and `parts` as bcat_split_new does. The arena owns the result. */
bcat_status bcat__partition_by(const bcat_dataset *data, const bcat__observations *observations,
                               const char *column, size_t parts, bcat__arena *arena,
                               bcat__partition *out, bcat_error *err);

#endif
