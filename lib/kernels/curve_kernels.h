/* Loops over lanes of cases and draws, for the models' predictions. */
#ifndef BCAT_KERNELS_CURVE_KERNELS_H
#define BCAT_KERNELS_CURVE_KERNELS_H

#include "kernels/isa.h"

/* One piece of many survival curves. Arrays are padded to whole vectors; those of the next piece
 * are `next` further on, and those of the next cause `next_cause`. */
typedef struct bcat__curve_piece {
    bool daily;
    bool recurs; /* The first cause ends no wait. */
    size_t lanes, causes, next, next_cause;
    double *hazard;  /* Per cause: its chance per day, or its rate. */
    double *leaving; /* The same for any outcome. */
    double *decay;   /* Survival falls as exp(-decay * time). These three may be one array. */
    double *past;    /* Minus the log of the survival at the start of the piece. */
    double *survival, *area, *incidence; /* There too, once the pieces before are crossed. */
} bcat__curve_piece;

typedef struct bcat__curve_kernels {
    /* sums += weight * values */
    void (*add_scaled)(size_t count, double weight, const double *values, double *sums);
    /* The same for several weights, each with values of its own. */
    void (*add_combination)(size_t count, size_t terms, const double *weights,
                            const double *const *values, double *sums);
    /* The largest absolute value, or NaN. */
    double (*largest_size)(size_t count, const double *values);
    /* values = exp(values) - 1, over whole vectors. */
    void (*odds_of_rates)(size_t count, double *values);
    /* products[i] = values[i] * factors[i % period], where `period` divides `count`. */
    void (*multiply_cycling)(size_t count, const double *values, size_t period,
                             const double *factors, double *products);

    /* From each cause's odds, in `hazard`, fills in the piece's rates and, unless its length is
     * infinite, the next one's past. */
    void (*combine_causes)(const bcat__curve_piece *piece, double length);
    /* Fills in the rest of the next piece's start, at an exponential for each lane. */
    void (*cross_piece)(const bcat__curve_piece *piece, double length);
    /* These write a value per lane, at a time `elapsed` into the piece. The first two need no
     * crossing. */
    void (*survival)(const bcat__curve_piece *piece, double elapsed, double *out);
    void (*ended)(const bcat__curve_piece *piece, double elapsed, double *out);
    void (*area)(const bcat__curve_piece *piece, double elapsed, double *out);
    void (*incidence)(const bcat__curve_piece *piece, size_t cause, double elapsed, double *out);
} bcat__curve_kernels;

BCAT_DECLARE_KERNELS(bcat__curve_kernels)

#endif
