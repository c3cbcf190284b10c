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

#endif
