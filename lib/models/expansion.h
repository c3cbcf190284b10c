/* A posterior's mode and its quadratic expansion there, from its gradient alone. Each gradient is a
 * plain sum over the blocks of rows. */
#ifndef BCAT_MODELS_EXPANSION_H
#define BCAT_MODELS_EXPANSION_H

#include "core/control.h"
#include "models/model.h"

typedef struct bcat__expansion {
    size_t count;
    const size_t *coordinates; /* Those that vary. The others stay where they are. */
    double *point, *scale;     /* [dimension] */
    double value;
    double *gradient;      /* [count] */
    double *precision;     /* [count][count]: minus the Hessian. */
    double *factor;        /* Its Cholesky factor, with a ridge if it needed one. */
    double least_diagonal; /* The factor's is at least this over the square of the scale. */
} bcat__expansion;

/* At the model's guess. With NULL, every coordinate varies. */
bcat_status bcat__expansion_new(const bcat_model *model, size_t count, const size_t *coordinates,
                                bcat__arena *arena, bcat__expansion *e, bcat_error *err);

/* Fills in the rest, at the point. Takes `count` + 1 gradients. */
bcat_status bcat__expand(const bcat_model *model, const bcat_control *control, bcat__expansion *e,
                         bcat_error *err);

/* Twice the log-density that Newton's step promises. `room` holds `count` doubles. */
double bcat__promise(const bcat__expansion *e, double *room);

/* Moves the point, with its value and gradient, a few steps towards the mode. The factor may be a
 * rough one, from another point or other rows. `arrived` says that there is little left to gain. */
bcat_status bcat__climb(const bcat_model *model, const bcat_control *control, bcat__expansion *e,
                        bool *arrived, bcat_error *err);

/* Moves the point to the mode, and expands there. */
bcat_status bcat__expand_at_mode(const bcat_model *model, const bcat_control *control,
                                 bcat__expansion *e, bcat_error *err);

#endif
