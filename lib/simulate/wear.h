/* Lifetimes with a shape. A subject draws its life once, and uses it up at its rate times its wear.
 */
#ifndef BCAT_SIMULATE_WEAR_H
#define BCAT_SIMULATE_WEAR_H

#include "core/random.h"

typedef struct bcat__wear {
    const char *name;
    double (*life)(double shape, bcat__random *random);
    double (*by)(double time, double shape);   /* The wear by a time, */
    double (*time)(double wear, double shape); /* and its inverse, which may be infinite. */
    bool stretches;                            /* Effects lengthen the life. */
    bool any_sign;                             /* Of the shape. */
} bcat__wear;

/* NULL if there is none. */
const bcat__wear *bcat__wear_named(const char *name);

#endif
