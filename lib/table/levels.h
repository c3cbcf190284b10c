/* Turns the cells of a text column into sorted levels and their indices. */
#ifndef BCAT_TABLE_LEVELS_H
#define BCAT_TABLE_LEVELS_H

#include "table/bytes.h"

#include <bayescat/core.h>

#define BCAT_MAX_LEVELS ((size_t)100000000)

typedef struct bcat__levels {
    bcat__references references;
    size_t count;
    const char **text; /* [count], pointing into `storage`. */
    char *storage;
} bcat__levels;

/* A copy of `text`, in the order given. NULL if memory runs out. */
bcat__levels *bcat__levels_copy(size_t count, const char *const *text);
void bcat__levels_release(bcat__levels *levels);

/* The distinct spellings seen so far, numbered as they first came. Starts as {0}. */
typedef struct bcat__spellings {
    size_t count, slot_count;
    struct bcat__slot *slots;
    bcat__bytes storage; /* Each spelling with its terminator. */
    bcat__bytes starts;  /* A size_t per spelling: where in `storage` it is. */
} bcat__spellings;

/* Gives the number of a spelling of `length` bytes, which is `count` before the call if new. */
bcat_status bcat__spellings_add(bcat__spellings *spellings, const char *text, size_t length,
                                uint32_t *code, bcat_error *err);

/* Starts to fetch the memory that adding `text` will need, and returns its length. */
size_t bcat__spellings_expect(const bcat__spellings *spellings, const char *text);

/* Sorts the spellings into levels, ignoring letter case, and renumbers `codes` to match. With
 * `merge`, spellings that differ only in case or spaces become one level, spelt in the commonest
 * way. Afterwards the spellings can only be released. */
bcat_status bcat__spellings_finish(bcat__spellings *spellings, bool merge, size_t rows,
                                   uint32_t *codes, bcat__levels **out, bcat_error *err);
void bcat__spellings_release(bcat__spellings *spellings);

#endif
