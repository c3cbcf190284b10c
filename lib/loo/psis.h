/* Pareto-smoothed importance sampling for leaving out one observation (Vehtari, Simpson, Gelman,
 * Yao and Gabry 2024). */
#ifndef BCAT_LOO_PSIS_H
#define BCAT_LOO_PSIS_H

#include "draws/series.h"
#include "kernels/math_kernels.h"
#include "kernels/psis_kernels.h"

/* What became of the fit to the largest importance ratios. */
typedef enum bcat__tail {
    BCAT_TAIL_GOOD,
    BCAT_TAIL_HEAVY,    /* k is too high for this many draws. */
    BCAT_TAIL_CONSTANT, /* All ratios are equal: k is undefined, but the score is exact. */
    BCAT_TAIL_SLIGHT,   /* They hardly vary, so their first two moments give the score. */
    BCAT_TAIL_SHORT,
    BCAT_TAIL_DEGENERATE
} bcat__tail;

typedef struct bcat__score {
    double elpd; /* The log predictive density with the observation left out. */
    double lpd;  /* The same with it left in. */
    double pareto_k, r_eff;
    bcat__tail tail;
} bcat__score;

/* Scratch for one thread. */
typedef struct bcat__psis {
    const bcat__psis_kernels *kernels;
    const bcat__math_kernels *math;
    bcat__series series;
    size_t draws;
    double *likelihoods, *lowest; /* [draws] */
    double *excess, *weights;     /* [longest tail] */
    double *log_halves;           /* log(i + 1/2), for the longest tail. */
    double *thetas, *profile;     /* [largest grid] */
} bcat__psis;

/* The arena owns the scratch, and records a failure. */
bcat__psis bcat__psis_new(size_t chains, size_t length, bcat__arena *arena);

/* Estimates `r_eff` if it is 0. False if a log-likelihood is not finite. */
bool bcat__psis_score(bcat__psis *psis, const double *log_likelihoods, double r_eff,
                      bcat__score *score);

/* Scores an observation that the draws never saw. False if its score is not finite. */
bool bcat__psis_score_unseen(bcat__psis *psis, const double *log_likelihoods, bcat__score *score);

/* The highest k that this many draws can bear. */
double bcat__pareto_k_limit(size_t draws);

#endif
