/* Scouts search ahead of a sweep, for a group of start sites at a time. While a user's predictor
 * keeps the sweep on the calling thread, they do so on every core. */
#ifndef BCAT_APC_SCOUTS_H
#define BCAT_APC_SCOUTS_H

#include "apc/pairing.h"

typedef struct bcat__scouts bcat__scouts;

/* For one thread of a sweep through `count` sites; `alone` if it has no other. NULL if scouts would
 * not pay. */
bcat__scouts *bcat__scouts_new(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                               bool alone, bcat__arena *arena);

/* The partners of `sites[index]`, in a task that runs up to `end`. NULL if there are no scouts, or
 * so many ties that they kept no list. */
const bcat__found *bcat__scouted(bcat__scouts *scouts, size_t index, size_t end);

#endif
