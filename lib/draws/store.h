/* The layout of draws, for this folder alone. */
#ifndef BCAT_DRAWS_STORE_H
#define BCAT_DRAWS_STORE_H

#include "core/control.h"
#include "core/memory.h"
#include "draws/draws.h"

struct bcat_draws {
    bcat__references references;
    bcat__arena arena;
    bcat_control control;
    size_t chains, length, variables;
    const char **names;
    bool *may_be_constant;
    double *values;
    double *statistics; /* NULL unless our sampler made the draws. */
    bcat__sampling sampling;
    uint32_t meaning;
};

/* The draws of one variable, over all chains. */
static inline size_t bcat__draws_total(const bcat_draws *draws)
{
    return draws->chains * draws->length;
}

/* A copy with more variables, which are 0 and may stay constant. `names` has those of all. */
bcat_status bcat__draws_widen(const bcat_draws *draws, size_t variables, const char *const *names,
                              bcat_draws **out, bcat_error *err);

#endif
