/* The rows that matching works on, for every input: the distinct ones in sorted order, or a sample
 * of them. Nothing that follows depends on the size of the table or on the order of its rows. */
#ifndef BCAT_APC_SUBTABLE_H
#define BCAT_APC_SUBTABLE_H

#include "apc/cells.h"

typedef struct bcat__subtable {
    bcat_apc apc;      /* The settings, with these rows for the table's. */
    bcat__cells cells; /* One for each row. A site is a row apart from its group and weight. */
    double inflation;  /* The most by which sampling by levels multiplies a variance. */
} bcat__subtable;

/* `row_of`, unless NULL, receives for each row in use its row of the subtable, or else the number
 * of those. */
bcat_status bcat__subtable_build(const bcat_apc *apc, bcat__arena *arena, bcat__subtable *subtable,
                                 uint32_t *row_of, bcat_error *err);

#endif
