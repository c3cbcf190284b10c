/* Turns the cells of a text column into sorted levels and their indices. */
#ifndef BCAT_TABLE_LEVELS_H
#define BCAT_TABLE_LEVELS_H

#include "table/spellings.h"

typedef struct bcat__levels {
    bcat__references references;
    size_t count;
    const char **text; /* [count], pointing into `storage`. */
    char *storage;
} bcat__levels;

/* A copy of `text`, in the order given. NULL if memory runs out. */
bcat__levels *bcat__levels_copy(size_t count, const char *const *text);
void bcat__levels_release(bcat__levels *levels);

/* Sorts the spellings into levels, ignoring letter case, and renumbers `codes` to match. With
 * `merge`, spellings that differ only in case or spaces become one level, spelt in the commonest
 * way. Afterwards the spellings can only be released. */
bcat_status bcat__spellings_finish(bcat__spellings *spellings, bool merge, size_t rows,
                                   uint32_t *codes, bcat__levels **out, bcat_error *err);

#endif
