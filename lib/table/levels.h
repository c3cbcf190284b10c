/* Turns the cells of a text column into sorted levels and their indices. */
#ifndef BCAT_TABLE_LEVELS_H
#define BCAT_TABLE_LEVELS_H

#include "table/spellings.h"

typedef struct bcat__levels {
    bcat__references references;
    size_t count;
    const char **text; /* [count], pointing into `storage`. */
    char *storage;
    /* Two labels that may be one; or "NA", which may be no label, and NULL. Both NULL if none. */
    const char *in_doubt[2];
} bcat__levels;

/* A copy of `text`, in the order given. NULL if memory runs out. */
bcat__levels *bcat__levels_copy(size_t count, const char *const *text);
void bcat__levels_release(bcat__levels *levels);

/* Which spellings are one level. */
typedef enum bcat__merging {
    BCAT_MERGE_NONE,
    BCAT_MERGE_SAME_CASE,   /* Those that bcat__normalise makes equal, keeping their case. */
    BCAT_MERGE_CHANCE_CASE, /* Also those whose case is plainly chance. The rest are in doubt. */
    BCAT_MERGE_ANY_CASE
} bcat__merging;

/* Sorts the spellings into levels, ignoring letter case, and renumbers `codes` to match. A level
 * is spelt in its commonest way. Afterwards the spellings can only be released. */
bcat_status bcat__spellings_finish(bcat__spellings *spellings, bcat__merging merging, size_t rows,
                                   uint32_t *codes, bcat__levels **out, bcat_error *err);

#endif
