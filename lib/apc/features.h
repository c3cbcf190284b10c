/* The columns of a subtable, as the regressions of every input take them.
 *
 * A number is standardised, and if it is skewed or has heavy tails its normal scores are a second
 * feature. Text has its levels numbered from the commonest, and those of one row pooled.
 *
 * Rows have counts. Every vector of a regression is therefore multiplied by their roots, which
 * makes its sums plain inner products. A feature's own values are not. */
#ifndef BCAT_APC_FEATURES_H
#define BCAT_APC_FEATURES_H

#include "apc/subtable.h"
#include "kernels/column_kernels.h"
#include "kernels/math_kernels.h"

typedef struct bcat__feature {
    size_t column; /* BCAT_NO_INPUT for a mixture of columns. */
    size_t levels; /* 0 for a number. */
    const double *values;
    const uint8_t *bins;
    bcat__score_terms terms; /* Of the dictionary's functions, or else of the levels. */
} bcat__feature;

/* A function of one feature. */
typedef struct bcat__factor {
    const bcat__feature *feature;
    bcat__function function;
    double parameter;
} bcat__factor;

/* The dictionary's functions come in families: linear, square, steps, hinges and waves. */
enum { BCAT_FAMILIES = 5 };
extern const uint8_t bcat__family_starts[BCAT_FAMILIES + 1];

/* How far apart the dictionary's steps are. */
constexpr double BCAT_STEP_SPACING = 0.2;

typedef struct bcat__features {
    const bcat__subtable *subtable;
    const bcat__column_kernels *kernels;
    const bcat__math_kernels *math;
    size_t length; /* The rows, padded with zeros. */
    const double *roots;
    bcat__feature *feature;
    size_t *first;            /* [width + 1]: where each column's features begin. */
    bcat__apc_input *inputs;  /* [width]: each column as its first feature has it. */
    const double *dictionary; /* [function][bin] */
} bcat__features;

bcat_status bcat__features_build(const bcat__subtable *subtable, bcat__arena *arena,
                                 bcat__features *features, bcat_error *err);

/* Makes a feature of standardised values, or of levels. False if the arena fails. */
bool bcat__feature_set(const bcat__features *features, size_t column, size_t levels,
                       const double *values, bcat__feature *feature, bcat__arena *arena);

/* Function `index` of the dictionary, or that level. */
bcat__factor bcat__factor_of(const bcat__feature *feature, size_t index);

static inline double bcat__inner(const bcat__features *features, const double *a, const double *b)
{
    return features->math->dot(features->length, a, b);
}

/* Gives a vector a mean of 0 and a variance of 1, or makes it 0 if it is constant. */
void bcat__standardise(const bcat__features *features, double *vector);

/* Divides a vector by the roots. */
void bcat__unweight(const bcat__features *features, double *vector);

#endif
