/* The distributions of waits that a posterior implies, one per lane (see posterior.h). */
#ifndef BCAT_MODELS_CURVES_H
#define BCAT_MODELS_CURVES_H

#include "models/posterior.h"

/* One thread's workspace. Times count from `waited`. */
typedef struct bcat__curves {
    const bcat__posterior *posterior;
    size_t capacity, lanes;
    bcat__pieces pieces; /* Those that are left, up to the horizon. */
    double *a, *b;       /* Of a beta-geometric model, which has nothing else. */
    /* As in bcat__curve_piece. */
    double *leaving, *decay, *survival, *area; /* [piece][lane] */
    double *hazard, *incidence;                /* [cause][piece][lane] */
    double *shared;
} bcat__curves;

/* Check the arena afterwards. */
void bcat__curves_init(bcat__curves *curves, const bcat__posterior *posterior, size_t capacity,
                       bcat__arena *arena);

/* The same in the caller's memory, of bcat__curves_size doubles. */
size_t bcat__curves_size(const bcat_model *model, size_t capacity);
void bcat__curves_place(bcat__curves *curves, const bcat__posterior *posterior, size_t capacity,
                        double *memory);

/* Fills cases * draws lanes, for those who have `waited`. Only times up to `horizon`, which may be
 * infinite, can be asked for; quantiles and samples need all of them. */
void bcat__curves_set(bcat__curves *curves, const bcat__cases *cases, bcat__draw_range draws,
                      double waited, double horizon);

/* Each writes a value per lane. The area under the survival curve is the restricted mean. The
 * hazard is the cause's chance on day `time`, or its rate, among those still waiting. */
void bcat__curves_survival(const bcat__curves *curves, double time, double *out);
void bcat__curves_area(const bcat__curves *curves, double time, double *out);
void bcat__curves_incidence(const bcat__curves *curves, size_t cause, double time, double *out);
void bcat__curves_hazard(const bcat__curves *curves, size_t cause, double time, double *out);

/* Lanes first, first + stride, ..., with weights that sum to 1. */
typedef struct bcat__mixture {
    size_t first, stride, count;
    const double *weights;
} bcat__mixture;

/* The first time at which the mixture's survival is at most `survival`. May be infinite. */
double bcat__curves_invert(const bcat__curves *curves, const bcat__mixture *mixture,
                           double survival);

/* A random wait, and its cause, for a subject that is still waiting at `entry`. */
double bcat__curves_sample(const bcat__curves *curves, size_t lane, double entry,
                           bcat__random *random, size_t *cause);

#endif
