/* Maps rows to points whose distance is the squared Mahalanobis distance between their v.
 *
 * A text column counts as one indicator per level. The one with the most levels costs no
 * coordinates: by the block inverse of the covariance, rows of different levels a and b are
 * (N - 1) (1 / n_a + 1 / n_b) apart, plus the distance between the rest of their v, measured from
 * each level's mean and by the covariance within levels. */
#ifndef BCAT_APC_MAHALANOBIS_H
#define BCAT_APC_MAHALANOBIS_H

#include "apc/cells.h"

enum { BCAT_MOST_TERMS = 1000 };

/* A number, shifted and scaled so that its square cannot overflow, or a level's indicator. */
typedef struct bcat__mahalanobis_term {
    bcat__key data;
    double scale, origin;
    uint32_t level;
    size_t column;
} bcat__mahalanobis_term;

typedef struct bcat__mahalanobis {
    size_t term_count;
    bcat__mahalanobis_term *terms;
    const uint32_t *levels; /* Of the largest text column, or NULL for a single level. */
    double *level_means;    /* [level][term] */
    double *remoteness;     /* [level] */
    size_t dimension;       /* The rank of the terms. */
    size_t *order;          /* [term]: first the terms that the others do not determine. */
    double *factor;         /* [term][term]: the Cholesky factor of their covariance, so ordered. */
} bcat__mahalanobis;

/* How many terms v has, beside the `levels` of its largest text column. */
size_t bcat__mahalanobis_terms(const bcat_apc *apc, size_t input, size_t *levels);

bcat_status bcat__mahalanobis_fit(const bcat_apc *apc, size_t input, const bcat__cells *cells,
                                  bcat__arena *arena, bcat__mahalanobis *metric, bcat_error *err);

/* How many numbers make a point. */
static inline size_t bcat__point_width(const bcat__mahalanobis *metric)
{
    return metric->dimension + (metric->levels ? 2 : 0);
}

/* Writes the points of `count` rows, in columns that are `stride` apart. */
void bcat__locate(const bcat__mahalanobis *metric, size_t count, const uint32_t *rows,
                  double *columns, size_t stride);

static inline void bcat__locate_site(const bcat__mahalanobis *metric, const bcat__cells *cells,
                                     size_t site, double *point)
{
    bcat__locate(metric, 1, &cells->cell[cells->first[site]].row, point, 1);
}

/* The text column of v with the most levels, or NULL. */
bcat__apc_input *bcat__largest_text(const bcat_apc *apc, size_t input);

#endif
