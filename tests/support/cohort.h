/* Simulates large cohorts, with the features that make an approximate posterior struggle. */
#ifndef TESTS_SUPPORT_COHORT_H
#define TESTS_SUPPORT_COHORT_H

#include <bayescat/draws.h>
#include <bayescat/model.h>

/* Waits are Weibull, with proportional hazards. The columns are `time`, `outcome` (ended, other or
 * waiting), x1, x2, ..., and those named below. What is left 0 is absent. */
typedef struct cohort {
    const char *name;
    size_t rows, covariates;
    bool awkward;      /* Covariates are correlated, and every fourth has heavy tails. */
    double rare;       /* The share of each of the levels b and c of `kind`. */
    bool separated;    /* Level c never has the event. */
    size_t sites;      /* The levels of `site`, whose effects are normal. */
    double log_hazard; /* At 0, about half of the waits end. */
    double cured;      /* The share that never has the event. */
    double miscoded;   /* The share of the waiting rows whose x1 is replaced by 300. */
    double step;       /* Times are rounded up to multiples of this. */
    bool competing;    /* There is another outcome. */
    bool delayed;      /* `entry` */
    bool intervals;    /* `upper` */
    bool weighted;     /* `weight` */

    /* How it is modelled, beyond what the features ask for. */
    const char *baseline;
    bool smooth;   /* x1 */
    bool strata;   /* `kind` */
    bool changing; /* x1 */
} cohort;

/* Each has just enough rows to be subsampled. */
enum { HARD_COHORTS = 22 };
extern const cohort hard_cohorts[HARD_COHORTS];

/* NULL if memory runs out. */
bcat_table *simulate_cohort(const cohort *c, uint64_t seed);

bcat_status cohort_dataset(const cohort *c, const bcat_table *table, bcat_dataset **out,
                           bcat_error *err);
/* A `length` of 0 is the default. */
bcat_status cohort_model(const cohort *c, const bcat_dataset *data, bool exact, size_t length,
                         bcat_model **out, bcat_error *err);

/* The largest differences between two runs, over the variables. */
typedef struct run_gaps {
    double mean_errors, sd_errors; /* In Monte Carlo errors. */
    double sd_share;               /* Of the second run's sd. */
} run_gaps;

bcat_status compare_runs(const bcat_draws *first, const bcat_draws *second, run_gaps *gaps,
                         bcat_error *err);

/* The true log hazard ratio of the covariate with this index. */
double cohort_effect(size_t covariate);

#endif
