/* One site's partners, merged by their value of u. */
#ifndef BCAT_APC_PARTNERS_H
#define BCAT_APC_PARTNERS_H

#include "apc/pairing.h"

/* Each thread has its own. */
typedef struct bcat__partners {
    size_t count;
    double *values, *weights;  /* Set by the caller, with room for every cell. */
    double own_rows, own_mass; /* End rows at the site itself, and their sampling weights. */
    double other_weight;       /* The raw weight of all the rest. */
    double dropped;            /* The share of the values that a limit on predictions left out. */
    bcat__found *found;        /* The partners' sites, if they were searched for here. */
    double *query, *scratch;   /* For all pairs. */
    uint32_t *slots;           /* By the number of a value: 0, or 1 more than where it is listed. */
    uint32_t *numbers;         /* Of the values listed. */
} bcat__partners;

bcat__partners bcat__partners_new(const bcat__pairing *pairing, bcat__arena *arena);

/* The weights are raw, and count a row as its own partner: that pair changes nothing. `found` is
 * NULL, or the result of bcat__find_partners. */
void bcat__list_partners(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                         bcat__partners *partners);

/* Where the u of a partner, or of one of the site's start cells, is listed. */
size_t bcat__slot_of(const bcat__pairing *pairing, const bcat__partners *partners,
                     const bcat__cell *cell);

#endif
