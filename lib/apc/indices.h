/* A curve along a mixture of many columns would take hundreds of products. So two such mixtures
 * become features of their own: the linear fit, and the direction in which its residuals curve most
 * (Li's principal Hessian direction). */
#ifndef BCAT_APC_INDICES_H
#define BCAT_APC_INDICES_H

#include "apc/regression.h"

/* Adds those that the data support, for targets that have just their linear fit. An input with
 * `two_values` gets no curve along that fit, which would flatten the tails where its odds differ
 * most. */
void bcat__add_indices(bcat__regression *regression, const bcat__targets *targets, bool two_values,
                       bcat__arena *arena);

#endif
