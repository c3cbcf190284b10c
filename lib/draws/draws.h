/* How the sampler fills draws, and how other handles retain them. */
#ifndef BCAT_DRAWS_DRAWS_H
#define BCAT_DRAWS_DRAWS_H

#include <bayescat/draws.h>

typedef bcat_statistic bcat__statistic;
#define BCAT_STAT_COUNT (BCAT_STAT_ENERGY + 1)

/* What the sampler records about the run as a whole. */
typedef struct bcat__sampling {
    size_t max_depth;
    size_t warmup;             /* Iterations per chain. */
    uint64_t warmup_gradients; /* Over all chains, initialisation included. */
    const char *metric;        /* A string literal. */
    size_t threads;            /* The control's setting, which the diagnostics inherit. */
} bcat__sampling;

/* Zeroed draws with room for the statistics, for the sampler to fill before it shares them. */
bcat_status bcat__draws_blank(size_t chains, size_t length, size_t variables,
                              const char *const *names, bcat_draws **out, bcat_error *err);
/* Each is `chains * length` long, chain after chain; the variables' arrays are adjacent. */
double *bcat__draws_variable(bcat_draws *draws, size_t variable);
double *bcat__draws_statistic(bcat_draws *draws, bcat__statistic statistic);
/* Says that a variable which never varies is no sign of stuck chains. */
void bcat__draws_allow_constant(bcat_draws *draws, size_t variable);
/* NULL says that there are no statistics after all. */
void bcat__draws_set_sampling(bcat_draws *draws, const bcat__sampling *sampling);
const bcat__sampling *bcat__draws_sampling(const bcat_draws *draws);
/* A digest of what the variables mean beyond their names, or 0 if that is not known. */
void bcat__draws_set_meaning(bcat_draws *draws, uint32_t meaning);
uint32_t bcat__draws_meaning(const bcat_draws *draws);

/* Another reference, to be released with bcat_draws_free. */
bcat_draws *bcat__draws_retain(const bcat_draws *draws);

#endif
