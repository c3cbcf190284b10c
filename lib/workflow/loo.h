/* The layout of a LOO result, and how any source of log-likelihoods is scored. */
#ifndef BCAT_WORKFLOW_LOO_H
#define BCAT_WORKFLOW_LOO_H

#include "core/parallel.h"
#include "workflow/psis.h"

#include <bayescat/loo.h>

/* Observations that are alike share a unit, which is scored once. */
struct bcat_loo {
    bcat__arena arena;
    size_t draws, observations, units;
    bcat__score *scores; /* [units] */
    uint32_t *unit_of;   /* [observations], or NULL if each is its own unit. */
    double *counts;      /* [observations], or NULL if each stands for one. */
    double *outcomes;    /* [observations], or NULL if unknown. */
};

typedef struct bcat__loo_source {
    size_t chains, length, units;
    size_t batch; /* The most units to ask for at once. */
    bool calls_user;
    const double *r_eff; /* [units], or NULL to estimate. */
    const double *array; /* [units * draws]. If NULL, `fill` computes the log-likelihoods. */
    /* Writes `count` units' draws, unit after unit. */
    bcat_status (*fill)(const void *context, size_t first, size_t count, double *log_likelihoods,
                        bcat_error *err);
    const void *context;
} bcat__loo_source;

/* A result in which each unit is one observation. */
bcat_status bcat__loo_score(const bcat__loo_source *source, const bcat_control *control,
                            bcat_loo **out, bcat_error *err);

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
