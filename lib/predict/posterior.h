/* A specification with draws, which gives a family's parameters for cases.
 *
 * Results are laid out in lanes: with D draws, case i under draw d is lane i * D + d. */
#ifndef BCAT_PREDICT_POSTERIOR_H
#define BCAT_PREDICT_POSTERIOR_H

#include "spec/spec.h"

/* Draws from a sampler, or from the prior. */
typedef struct bcat__posterior {
    const bcat__spec *spec;
    size_t draws;
    const double **variables;    /* [variable][draw] */
    const double **coefficients; /* [slot][draw]; NULL for one that is 0. */
    /* [cause][parameter][draw]: each weight of a basis over the first. NULL unless the hazards
     * factorise. */
    double *ratios;
    /* The same for the cumulative hazard before each piece, over the hazard in it. NULL unless the
     * hazards are constant within pieces too. */
    double *pasts;
} bcat__posterior;

typedef struct bcat__draw_range {
    size_t first, count;
} bcat__draw_range;

/* Borrows the specification and each variable's values; the arena owns the rest. */
bcat_status bcat__posterior_init(bcat__posterior *posterior, const bcat__spec *spec, size_t draws,
                                 const double *const *variables, bcat__arena *arena,
                                 bcat_error *err);

/* The same from a copy of `values`, which are [draw][variable]. */
bcat_status bcat__posterior_of_points(bcat__posterior *posterior, const bcat__spec *spec,
                                      size_t draws, const double *values, bcat__arena *arena,
                                      bcat_error *err);

/* Fills in the ratios, for one whose coefficients were set by hand. Check the arena afterwards. */
void bcat__posterior_factorise(bcat__posterior *posterior, bcat__arena *arena);

/* At most `most` of the draws, evenly spaced. */
bcat_status bcat__posterior_thin(const bcat__posterior *posterior, size_t most, bcat__arena *arena,
                                 bcat__posterior *thinned, bcat_error *err);

/* One draw, of each coefficient's mean. It has no variables. */
bcat_status bcat__posterior_centre(const bcat__posterior *posterior, bcat__arena *arena,
                                   bcat__posterior *centre, bcat_error *err);

/* Independent draws from the prior. */
bcat_status bcat__posterior_from_prior(bcat__posterior *posterior, const bcat__spec *spec,
                                       size_t draws, uint64_t seed, bcat__arena *arena,
                                       bcat_error *err);

/* Whom and which draws some lanes are for. */
typedef struct bcat__lane_source {
    const bcat__posterior *posterior;
    bcat__cases cases;
    bcat__draw_range draws;
} bcat__lane_source;

/* Writes a cause's linear predictors for the pieces that `lanes` names, and its count. Returns true
 * if it wrote their exponentials instead, which is cheaper where they factorise. `shared` is
 * scratch for one parameter. */
bool bcat__fill_predictors(const bcat__lane_source *source, size_t cause, bcat__lanes *lanes,
                           double *shared);

/* The same, and on to what a family takes. The cure is written after the last parameter. */
void bcat__fill_lanes(const bcat__lane_source *source, size_t cause, bcat__lanes *lanes,
                      double *shared);

/* The doubles that bcat__add_log_likelihood needs. */
static inline size_t bcat__pointwise_scratch(const bcat__spec *spec, size_t draws)
{
    return (spec->family.parameters + 2) * bcat__padded(draws);
}

/* Adds the log-likelihood of one case's observation of a cause, under each draw, to `sums`, which
 * is padded. */
void bcat__add_log_likelihood(const bcat__lane_source *source, size_t cause,
                              bcat__observation observed, double *sums, double *scratch);

#endif
