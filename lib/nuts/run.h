/* What the stages of one run share. */
#ifndef BCAT_NUTS_RUN_H
#define BCAT_NUTS_RUN_H

#include "nuts/langevin.h"
#include "nuts/settings.h"
#include "nuts/step.h"

typedef struct bcat__chain {
    alignas(64) bcat__probe point;
    bcat__noise noise;
    bcat__step_tuner step;
    uint64_t gradients; /* Before the first kept draw. */
    size_t restarts;
} bcat__chain;

typedef struct bcat__run {
    const bcat_nuts *nuts;
    const bcat_density *density;
    const bcat__sampler_kernels *kernels;
    size_t dimension, width, threads;
    bcat__chain *chains;
    bcat__integrator **integrators; /* One for each thread. */
    bcat__arena arena, metric_arena;

    /* What warm-up settles. All chains share it, and it is frozen before any draw is kept. */
    bcat__metric metric;
    bcat__dynamics dynamics;
    bcat__langevin langevin;
    size_t tree_interval; /* One draw in this many comes from a tree. */
    size_t warmup;
} bcat__run;

static inline uint64_t bcat__warmup_gradients(const bcat__run *run)
{
    uint64_t sum = 0;
    for (size_t c = 0; c < run->nuts->chains; c++)
        sum += run->chains[c].gradients;
    return sum;
}

static inline void bcat__copy_point(const bcat__run *run, const bcat__probe *from, bcat__probe *to)
{
    memcpy(to->x, from->x, run->width * sizeof *to->x);
    memcpy(to->gradient, from->gradient, run->width * sizeof *to->gradient);
    to->log_density = from->log_density;
}

#endif
