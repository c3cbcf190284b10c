/* Searches ahead of a sweep, for a group of start sites at a time. While a user's predictor keeps
 * the sweep on the calling thread, the searches run on every core. */
#ifndef BCAT_APC_LOOKAHEAD_H
#define BCAT_APC_LOOKAHEAD_H

#include "apc/pairing.h"

typedef struct bcat__lookahead bcat__lookahead;

/* For one thread of a sweep through `count` sites; `alone` if it has no other. NULL if looking
 * ahead would not pay. */
bcat__lookahead *bcat__lookahead_new(const bcat__pairing *pairing, size_t count,
                                     const uint32_t *sites, bool alone, bcat__arena *arena);

/* The partners of `sites[index]`, in a task that runs up to `end`. NULL if `ahead` is, or if so
 * many are tied that no list was kept. */
const bcat__found *bcat__look_ahead(bcat__lookahead *ahead, size_t index, size_t end);

#endif
