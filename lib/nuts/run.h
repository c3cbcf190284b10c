/* What the stages of one run share. */
#ifndef BCAT_NUTS_RUN_H
#define BCAT_NUTS_RUN_H

#include "nuts/settings.h"
#include "nuts/step.h"
#include "nuts/tree.h"

typedef struct bcat__chain {
    _Alignas(64) bcat__probe point;
    bcat__noise noise;
    bcat__step step;
    double *scale;      /* Its own diagonal metric, until it meets the others. */
    uint64_t gradients; /* Before the first kept draw. */
} bcat__chain;

typedef struct bcat__run {
    const bcat_nuts *nuts;
    const bcat_density *density;
    const bcat__sampler_kernels *kernels;
    size_t dimension, width, threads;
    bcat__chain *chains;
    bcat__tree **trees; /* One for each thread. */
    bcat__arena arena, metric_arena;

    /* What warm-up settles. All chains share it, and it is frozen before any draw is kept. */
    bcat__metric metric;
    bcat__dynamics dynamics;
    double step_size;
    size_t warmup;
} bcat__run;

static inline uint64_t bcat__warmup_gradients(const bcat__run *run)
{
    uint64_t sum = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        sum += run->chains[c].gradients;
    return sum;
}

/* The share of the progress that warm-up reports. */
#define BCAT_WARMUP_SHARE 0.2

/* Starts the chains, and tunes the metric and the dynamics. */
bcat_status bcat__warm_up(bcat__run *run, bcat_error *err);

#endif
