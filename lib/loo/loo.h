/* The layout of a LOO result, and how any source of log-likelihoods is scored. */
#ifndef BCAT_LOO_LOO_H
#define BCAT_LOO_LOO_H

#include "core/parallel.h"
#include "loo/psis.h"

#include <bayescat/loo.h>

/* How a wait ended, beyond its time. */
typedef struct bcat__ending {
    double exposure;
    uint32_t outcome; /* Summed over a subject's rows. */
} bcat__ending;

/* Observations that are alike share a unit, which is scored once. */
struct bcat_loo {
    bcat__arena arena;
    size_t draws, observations;
    bcat__score *scores; /* By unit. */
    double *outcomes;    /* By observation, or NULL if unknown. */

    /* By observation, and NULL unless the model is built in. */
    uint32_t *unit_of, *source_row;
    double *counts;
    bcat__ending *endings;
    double step; /* Of the clock. */
};

typedef struct bcat__loo_source {
    size_t chains, length, units;
    bool calls_user;
    bool unseen;            /* The draws never saw these units, which need no leaving out. */
    const double *r_eff;    /* [units], or NULL to estimate. */
    const uint32_t *labels; /* The index by which messages name each unit; NULL for its own. */
    const double *array;    /* [units * draws]. If NULL, `fill` computes the log-likelihoods. */
    size_t scratch;         /* The doubles that follow the padded draws, for the next two. */
    /* Optional: scores a unit that hardly moves the draws, or returns false. */
    bool (*screen)(const void *context, size_t unit, double *scratch, bcat__score *score);
    bcat_status (*fill)(const void *context, size_t unit, double *log_likelihoods, bcat_error *err);
    const void *context;
} bcat__loo_source;

/* A result in which each unit is one observation. */
bcat_status bcat__loo_score(const bcat__loo_source *source, const bcat_control *control,
                            bcat_loo **out, bcat_error *err);

/* Scores `data`, which shares an ancestor with the fit's own. Unless `unseen`, it is the fit's
 * own. The observations are those of bcat__find_observations. */
bcat_status bcat__loo_of(const bcat_fit *fit, const bcat_dataset *data, bool unseen,
                         const bcat_control *control, bcat_loo **out, bcat_error *err);

typedef struct bcat__total {
    double sum, se;
} bcat__total;

/* The elpd over all observations, less that of `baseline` if there is one. */
bcat__total bcat__loo_total(const bcat_loo *loo, const bcat_loo *baseline);

typedef struct bcat__reliability {
    double observations, p_loo, max_pareto_k, unreliable;
} bcat__reliability;

bcat__reliability bcat__loo_reliability(const bcat_loo *loo);

static inline const bcat__score *bcat__loo_at(const bcat_loo *loo, size_t observation)
{
    return &loo->scores[loo->unit_of ? loo->unit_of[observation] : observation];
}

#endif
