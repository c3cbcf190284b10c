/* The draws of one window of warm-up, and their moments. */
#ifndef BCAT_NUTS_WINDOW_H
#define BCAT_NUTS_WINDOW_H

#include "nuts/run.h"

/* A row of each for every draw, chain after chain. */
typedef struct bcat__sample {
    bcat__rows x, gradient;
} bcat__sample;

bcat__sample bcat__sample_take(size_t count, size_t width, bcat__arena *arena);

typedef struct bcat__window {
    size_t length; /* Iterations of each chain. */
    size_t stored; /* Of those, evenly spread, to bound the memory. May be 0. */
    bcat__sample sample;
    double *log_densities;
    bcat__rows means, sums; /* Of each chain, once it is closed. */
} bcat__window;

bcat__window bcat__window_take(const bcat__run *run, size_t length, bcat__arena *arena);
void bcat__window_store(const bcat__window *window, size_t chain, size_t iteration,
                        const bcat__state *state);

/* Subtracts a chain's means from its rows, and sums their products, on the chain's own thread. */
void bcat__window_close(const bcat__window *window, size_t chain);

/* The mean log-density of half a chain. Chain c has the halves 2c and 2c + 1. */
double bcat__half_mean(const bcat__window *window, size_t half);

/* How well the chains mixed. All are near 0 for independent draws. */
typedef struct bcat__mixing {
    double drift;        /* The log-density's variance between half-chains over that within. */
    double disagreement; /* The greatest of the same for a coordinate, between whole chains. */
} bcat__mixing;

/* Sums of squares and products for each coordinate of a centred sample. */
typedef struct bcat__moments {
    double *xx, *gg, *xg;
    /* The mean of -xg. By Stein's identity it is about the number of draws, in any coordinates. */
    double unit;
} bcat__moments;

/* The scale that minimises Fisher's divergence, from `count` draws' sums of squares: the root of
 * the ratio of the sds of a coordinate and its gradient. A gradient that hardly varies may hide a
 * wall, so the scale stays within `reach` times the coordinate's own sd. */
double bcat__best_scale(double xx, double gg, double count, double reach);

bcat__moments bcat__moments_of(const bcat__run *run, bcat__sample sample, bcat__arena *arena);
bcat__moments bcat__chain_moments(const bcat__run *run, const bcat__window *window, size_t chain);

/* Compares the closed chains, and adds up their moments. Spoils the means. */
bcat__mixing bcat__window_pool(const bcat__run *run, const bcat__window *window,
                               bcat__moments *moments, bcat__arena *arena);

#endif
