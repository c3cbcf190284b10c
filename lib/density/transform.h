/* The map from all of a callback's coordinates to its variables. Those in no block are copied. */
#ifndef BCAT_DENSITY_TRANSFORM_H
#define BCAT_DENSITY_TRANSFORM_H

#include "density/blocks.h"

typedef struct bcat__transform {
    size_t variables, dimension;
    size_t count, capacity;
    bcat__map_block *blocks; /* In order. Release with free(). */
} bcat__transform;

/* The block that holds any of `count` variables from `first` on, or NULL. */
const bcat__map_block *bcat__transform_find(const bcat__transform *self, size_t first,
                                            size_t count);

/* Adds a block that overlaps no other. False for want of memory. */
bool bcat__transform_add(bcat__transform *self, bcat__map_block block);

/* The block that a coordinate belongs to, or NULL. Gives its first variable, or else the
 * coordinate's own. */
const bcat__map_block *bcat__transform_locate(const bcat__transform *self, size_t coordinate,
                                              size_t *variable);

/* As the functions of a bcat__constraint. */
double bcat__transform_constrain(const bcat__transform *self, const double *x, double *values,
                                 double *memo);
void bcat__transform_pull_back(const bcat__transform *self, const double *values,
                               const double *memo, const double *by_values, double *by_x);
void bcat__transform_unconstrain(const bcat__transform *self, const double *values, double *x);

#endif
