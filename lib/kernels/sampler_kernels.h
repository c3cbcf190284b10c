/* The vector passes of the sampler. Every array is padded with zeros to a `width` that
 * bcat__padded gave. */
#ifndef BCAT_KERNELS_SAMPLER_KERNELS_H
#define BCAT_KERNELS_SAMPLER_KERNELS_H

#include "kernels/isa.h"

#include <stdint.h>

/* A matrix, stored by rows. */
typedef struct bcat__rows {
    double *values;
    size_t count, width;
} bcat__rows;

static inline double *bcat__row(bcat__rows rows, size_t index)
{
    return rows.values + index * rows.width;
}

/* A matrix U with a unit diagonal, which is lower triangular in the order of its pivots. */
typedef struct bcat__sparse {
    size_t columns;
    uint32_t *pivots, *starts; /* Of each column. One more start ends the last. */
    uint32_t *indices;         /* The row of each value. */
    double *values;
    double *scale; /* Of the coordinates U' x. */
} bcat__sparse;

/* The map A from whitened coordinates to the density's, where A A' is the inverse metric.
 * With rows B, it is B' if `dense`, and otherwise diag(scale) (I + B' diag(stretch) B). If `sparse`
 * has columns, U'^-1 diag(its own scale) takes the place of diag(scale). */
typedef struct bcat__metric {
    double *scale, *stretch;
    bcat__rows rows;
    bool dense;
    bcat__sparse sparse;
} bcat__metric;

static inline bool bcat__is_diagonal(const bcat__metric *metric)
{
    return metric->rows.count == 0 && metric->sparse.columns == 0;
}

/* A point of a trajectory. The momentum and the force, A' gradient, are whitened. A diagonal
 * metric leaves the force unset. */
typedef struct bcat__state {
    double *x, *gradient, *momentum, *force;
    double log_density, energy;
} bcat__state;

/* One step. Plain leapfrog has half the step size, and the step size. */
typedef struct bcat__leap {
    double kick, drift;
} bcat__leap;

/* The momenta at the ends of part of a trajectory, and the sum of all its momenta. */
typedef struct bcat__ends {
    const double *first, *last, *sum;
} bcat__ends;

/* Interleaved xoshiro256++ generators, as many for every instruction set. */
typedef struct bcat__generators {
    uint64_t words[4][BCAT_MAX_LANES];
} bcat__generators;

typedef struct bcat__sampler_kernels {
    /* out[r] = row r . vector */
    void (*project)(bcat__rows rows, const double *vector, double *out);
    /* out = the sum of weights[r * stride] * row r */
    void (*combine)(bcat__rows rows, const double *weights, size_t stride, double *out);
    /* out = vector + B' diag(stretch) B vector. `work` holds a double for each row. */
    void (*stretch)(bcat__rows rows, const double *stretch, const double *vector, double *out,
                    double *work);

    /* A' gradient, and A whitened. `work` holds a double for each row that is not dense. */
    void (*force)(const bcat__metric *metric, const double *gradient, double *out, double *work);
    void (*velocity)(const bcat__metric *metric, const double *whitened, double *out, double *work);

    /* The step up to the new position; then, given the gradient there, the rest of it, which gives
     * the kinetic energy. `to` may be `from`. `work` holds a row and a double for each row. */
    void (*depart)(const bcat__metric *metric, const bcat__state *from, bcat__state *to,
                   bcat__leap leap, double *work);
    double (*arrive)(const bcat__metric *metric, bcat__state *to, bcat__leap leap, double *work);

    /* momentum = kept * momentum + added * normals, of which there are `count` with no padding.
     * Gives the kinetic energy. */
    double (*refresh)(size_t count, double kept, double added, const double *normals,
                      double *momentum);

    /* Adds up the momenta of adjacent parts into `sum`, which may be the first's. True if the whole
     * makes a U-turn, or either part does with the other's nearest point, or the whole spans less
     * than a part: with many frequencies, doubling can skip every length that shows a U-turn. */
    bool (*join)(size_t width, bcat__ends early, bcat__ends late, double *sum);

    /* Standard normal draws; `count` is a multiple of 2 * BCAT_MAX_LANES. */
    void (*normals)(bcat__generators *generators, size_t count, double *out);
} bcat__sampler_kernels;

BCAT_DECLARE_KERNELS(bcat__sampler_kernels)

#endif
