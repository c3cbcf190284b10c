/* While a user's predictor keeps a sweep on the calling thread, the other cores can still search:
 * scouts find the partners of the next few hundred start sites together. */
#ifndef BCAT_APC_SCOUTS_H
#define BCAT_APC_SCOUTS_H

#include "apc/pairing.h"

typedef struct bcat__scouts bcat__scouts;

/* For a sweep on one thread through `count` sites. NULL if scouts would not pay. */
bcat__scouts *bcat__scouts_new(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                               bcat__arena *arena);

/* The partners of `sites[index]`, where the index rises from call to call. NULL if there are no
 * scouts, or so many ties that they kept no list. */
const bcat__found *bcat__scouted(bcat__scouts *scouts, size_t index);

#endif
