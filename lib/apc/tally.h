/* Sums over start rows. They only ever add, so threads and machines can each do a part. */
#ifndef BCAT_APC_TALLY_H
#define BCAT_APC_TALLY_H

#include "apc/pairing.h"

/* The members of bcat__sums, as indices. For an unordered input the change is squared, and the
 * span is 1 between different levels. */
enum { BCAT_SIGNED, BCAT_ABSOLUTE, BCAT_SPAN, BCAT_WEIGHT, BCAT_SUMS };

/* Of one input and group. Doubles throughout, so that it travels as an array. */
typedef struct bcat__tally {
    bcat__pairing_facts facts; /* In an input's first group, from the first share alone. */
    double starts, paired;
    double dropped; /* The shares of their partners that a limit left out. */
    double folds[1 + BCAT_END_FOLDS][BCAT_SUMS]; /* Means over the draws. */
    double products[BCAT_SUMS][BCAT_SUMS];       /* Of each row's terms in folds[0]. */
    double influence[BCAT_SUMS][BCAT_SUMS]; /* The same of its terms as a start and as an end. */
    double draws[][2];                      /* The two changes in each draw. */
} bcat__tally;

/* One cell's own result. */
typedef struct bcat__comparison {
    bool is_start;
    double mean[BCAT_SUMS];
    double squares[2]; /* Of the changes about their means. */
} bcat__comparison;

/* Where a sweep's results go: one of the two pointers is NULL. */
typedef struct bcat__sweep {
    size_t fold;
    double *tallies;          /* Added to. */
    bcat__comparison *by_row; /* At each cell's first row. An unordered input's change is a root. */
} bcat__sweep;

/* The last group holds the rows that have none, or else all. */
static inline size_t bcat__group_count(const bcat_apc *apc)
{
    return 1 + (apc->groups ? bcat_table_levels(apc->groups, 0) : 0);
}

static inline size_t bcat__tally_doubles(const bcat_apc *apc)
{
    return sizeof(bcat__tally) / sizeof(double) + 2 * apc->draws;
}

/* For all the groups of one input. */
static inline size_t bcat__input_doubles(const bcat_apc *apc)
{
    return bcat__group_count(apc) * bcat__tally_doubles(apc);
}

static inline bcat__tally *bcat__tally_of(const bcat_apc *apc, double *tallies, size_t group)
{
    return (bcat__tally *)(tallies + group * bcat__tally_doubles(apc));
}

#endif
