/* One thread's part in a sweep. Start sites are queued until they make a full batch, by one of two
 * routes: lists.c for any site, and tiles.c for a site of one cell that is paired with all. */
#ifndef BCAT_APC_WORKER_H
#define BCAT_APC_WORKER_H

#include "apc/lookahead.h"
#include "apc/partners.h"
#include "apc/predict.h"
#include "apc/tally.h"
#include "core/parallel.h"

/* A cell with start rows, while the draws go by. */
typedef struct bcat__start {
    const bcat__cell *cell;
    size_t slot; /* Of its own u among its partners'. */
    double scale, dropped;
    double weight; /* How many start rows of a simple sample each of its own stands for. */
    bcat__tally *tally;
    bcat__comparison result;
} bcat__start;

typedef struct bcat__apc_worker {
    const bcat__pairing *pairing;
    const bcat__sweep *sweep;
    bcat__caller caller;
    bcat__partners partners;
    bcat__lookahead *lookahead;
    struct bcat__lists *lists;
    struct bcat__tile *tile; /* NULL if that route is not in use. */

    /* Of the task in hand. */
    bcat__worker *thread;
    double *tallies;
    double fraction;
    size_t unreported;
} bcat__apc_worker;

/* Notes work on `rows` rows, and now and then reports progress. */
bcat_status bcat__worked(bcat__apc_worker *worker, size_t rows);

/* In this order for each start, recording every draw in turn. */
void bcat__start_open(const bcat__apc_worker *worker, bcat__start *start, double total_weight);
void bcat__start_record(const bcat__apc_worker *worker, bcat__start *start, size_t draw,
                        const bcat__sums *sums);
/* `among` holds the mean terms of a pair drawn from among the partners, or is NULL. */
void bcat__start_close(const bcat__apc_worker *worker, const bcat__start *start,
                       const double *among);

struct bcat__lists *bcat__lists_new(const bcat__pairing *pairing, bcat__arena *arena);
/* `found` is as for bcat__list_partners. */
bcat_status bcat__lists_add(bcat__apc_worker *worker, size_t site, const bcat__found *found);
bcat_status bcat__lists_flush(bcat__apc_worker *worker);

struct bcat__tile *bcat__tile_new(const bcat__pairing *pairing, bcat__arena *arena);
bcat_status bcat__tile_add(bcat__apc_worker *worker, size_t site);
bcat_status bcat__tile_flush(bcat__apc_worker *worker);

#endif
