/* A hash set of strings. */
#ifndef BCAT_TABLE_SPELLINGS_H
#define BCAT_TABLE_SPELLINGS_H

#include "table/bytes.h"

#include <bayescat/core.h>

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

/* Where in `storage` a spelling starts. That of `count` is the end. */
static inline size_t bcat__spelling_start(const bcat__spellings *spellings, size_t code)
{
    return code < spellings->count ? ((const size_t *)spellings->starts.data)[code]
                                   : spellings->storage.size;
}

void bcat__spellings_release(bcat__spellings *spellings);

#endif
