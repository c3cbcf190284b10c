/* Maps from unconstrained coordinates to constrained variables, one block of them at a time. */
#ifndef BCAT_DENSITY_BLOCKS_H
#define BCAT_DENSITY_BLOCKS_H

#include <bayescat/density.h>

typedef struct bcat__map_block bcat__map_block;

/* Every array begins at the block: `x` at its first coordinate, `values` at its first variable. */
typedef struct bcat__constraint {
    const char *noun;
    /* Gives the log of the Jacobian, or NaN if rounding has put the values on their boundary.
     * Leaves in `memo` up to two numbers for each coordinate. */
    double (*constrain)(const bcat__map_block *block, const double *x, double *values,
                        double *memo);
    /* Turns derivatives by the values into those by the coordinates, and adds the Jacobian's. */
    void (*pull_back)(const bcat__map_block *block, const double *values, const double *memo,
                      const double *by_values, double *by_x);
    /* Values that break the constraint give a coordinate that is not finite. */
    void (*unconstrain)(const bcat__map_block *block, const double *values, double *x);
} bcat__constraint;

struct bcat__map_block {
    const bcat__constraint *constraint;
    size_t size; /* Of a vector, or of a side of a matrix. */
    size_t first_variable, variables, first_coordinate, coordinates;
    double lower, upper; /* Of a bounded variable. */
};

/* These leave `first_coordinate` for their owner to set. A block of no valid kind, or too small to
 * vary, has no coordinates. */
bcat__map_block bcat__bounded_block(size_t variable, double lower, double upper);
bcat__map_block bcat__block_of(bcat_block kind, size_t first, size_t size);

bool bcat__is_bounded_block(const bcat__map_block *block);

/* Whether the constraint alone decides the block's variable at `offset`. */
bool bcat__block_fixes(const bcat__map_block *block, size_t offset);

#endif
