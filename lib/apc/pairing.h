/* Who is paired with whom, and with what weight, for one input. */
#ifndef BCAT_APC_PAIRING_H
#define BCAT_APC_PAIRING_H

#include "apc/all_ends.h"
#include "apc/starts.h"

typedef enum bcat__partner_source {
    BCAT_FROM_OWN_SITE,
    BCAT_FROM_TREE,
    BCAT_FROM_ALL_ENDS
} bcat__partner_source;

/* What the pairings of all the inputs share. Only matching needs more than the settings. */
typedef struct bcat__apc_shared {
    const bcat_apc *apc; /* The settings and the rows to work with. */
    bcat__subtable subtable;
    bcat__features features;
    bcat__linear linear;
    bcat__arena arena;
} bcat__apc_shared;

/* `row_of` is as for bcat__subtable_build, if there is one. Release the arena even if this fails.
 */
bcat_status bcat__apc_shared_open(const bcat_apc *apc, uint32_t *row_of, bcat__apc_shared *shared,
                                  bcat_error *err);

/* What a pairing has to tell of itself. Doubles throughout, so that it travels as an array. */
typedef struct bcat__pairing_facts {
    double rows;      /* That it worked with, which may be a sample of the table's. */
    double copies;    /* How many of them count as one observation. */
    double inflation; /* As in a subtable. */
    double mismatch;
    double fell_back; /* 1 if the truly nearest rows took the place of the matched ones. */
    double scarce;    /* 1 if even the closest partners differ in the centre of u. */
    double unfitted;  /* 1 if u follows a text whose levels are too many to fit. */
} bcat__pairing_facts;

typedef struct bcat__pairing {
    const bcat_apc *apc;
    size_t input;
    bcat__cells cells;
    bcat__partner_source source;
    bcat__mahalanobis metric;
    bcat__matching matching;
    bcat__neighbours neighbours;
    bcat__all_ends all_ends;
    bcat__start_sample sample;
    size_t cases_per_start; /* The most for each start cell of a site; 0 for any number. */
    bcat__pairing_facts facts;
    bcat__arena arena;
} bcat__pairing;

/* Samples the start rows, and takes all the end rows or their whole sample. `first_alike` is as for
 * bcat__cells_build. The pairing must stay where it is, and be closed even if this fails. */
bcat_status bcat__pairing_open(const bcat__apc_shared *shared, size_t input, uint32_t *first_alike,
                               bcat__pairing *pairing, bcat_error *err);

/* Changes to one fold of the sample of end rows. */
bcat_status bcat__pairing_use_fold(bcat__pairing *pairing, size_t fold, bcat_error *err);

void bcat__pairing_close(bcat__pairing *pairing);

/* How many of a cell's end rows are the start row itself or its copies, and so no partners of it.
 * On average, if only some of its rows were sampled. */
static inline double bcat__self(const bcat__pairing *pairing, const bcat__cell *cell)
{
    if (pairing->source == BCAT_FROM_OWN_SITE)
        return 0;
    return pairing->facts.copies > 1 && !pairing->apc->nearest ? cell->ends
                                                               : (double)cell->ends / cell->count;
}

/* The sum of a start row's raw weights, given the sampling weights of its site's end rows. 0 if it
 * has no partner. */
static inline double bcat__total_weight(const bcat__pairing *pairing, const bcat__cell *cell,
                                        double own_mass, double other_weight)
{
    return other_weight +
           (own_mass - bcat__self(pairing, cell) * cell->weight) / pairing->apc->constant;
}

#endif
