/* Ends a call that returns two tables, of which the caller may want either. */
#ifndef BCAT_CHECKS_OUTPUTS_H
#define BCAT_CHECKS_OUTPUTS_H

#include "table/result.h"

typedef struct bcat__output {
    bcat__result *result;
    bcat_table **table; /* NULL if it is not wanted; else it points to NULL. */
} bcat__output;

/* Releases both builders. Gives every table that is wanted or, on failure, none. */
static inline bcat_status bcat__finish_both(bcat_status status, bcat__output first,
                                            bcat__output second, bcat_error *err)
{
    const bcat__output both[] = {first, second};
    for (size_t i = 0; i < 2; i++) {
        if (status == BCAT_OK && both[i].table)
            status = bcat__result_finish(both[i].result, both[i].table, err);
        else
            bcat__result_discard(both[i].result);
    }
    if (status != BCAT_OK && first.table) {
        bcat_table_free(*first.table);
        *first.table = NULL;
    }
    return status;
}

#endif
