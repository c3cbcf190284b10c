/* Finds the terms that may explain a regression's residuals, among far more than could be tried.
 *
 * A term is a product of functions of features. To screen all the terms "parent times a function of
 * feature x", sum the residuals times the parent within bins of x. That is one pass over the rows,
 * after which each function of the dictionary costs only a pass over the bins. */
#ifndef BCAT_APC_SCREEN_H
#define BCAT_APC_SCREEN_H

#include "apc/features.h"

enum { BCAT_MOST_FACTORS = 4, BCAT_MOST_CANDIDATES = 40, BCAT_MOST_INDICES = 2 };

typedef struct bcat__product {
    size_t count;
    bcat__factor factors[BCAT_MOST_FACTORS];
    double score; /* About a chi-squared statistic on one degree of freedom. */
} bcat__product;

/* out = in * term */
void bcat__times_product(const bcat__features *features, const bcat__product *term,
                         const double *in, double *out);

/* One vector to be screened. */
typedef struct bcat__parent {
    bcat__product term;
    const double *residuals;
    size_t reach; /* How many of the features it meets, from the first. */
} bcat__parent;

typedef struct bcat__screen {
    const bcat__features *features;
    size_t feature_count;
    const bcat__feature **feature; /* Those that may be used, the most relevant first. */
    double *relevance;
    double *vectors, *interleaved, *spare; /* Scratch. */
    bcat__screened *sums;

    double scale, least; /* Every score is scaled, and those below the least are dropped. */
    size_t count, room;
    bcat__product candidates[BCAT_MOST_CANDIDATES]; /* The best first. */
} bcat__screen;

/* With room for every feature, of which it holds none. */
bcat__screen *bcat__screen_new(const bcat__features *features, bcat__arena *arena);

/* Sets the candidates. */
void bcat__screen_parents(bcat__screen *screen, size_t count, const bcat__parent *parents);

/* Orders the features by how well any one function of each explains any of `count` vectors. */
void bcat__rank_features(bcat__screen *screen, size_t count, const double *const *vectors);

/* Puts the features of a term before all those that are in none. */
void bcat__promote_features(bcat__screen *screen, const bcat__product *term);

#endif
