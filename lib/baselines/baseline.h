/* A family of hazards, as one table of functions. Nothing outside this folder knows any family.
 *
 * A family's parameters are linear predictors, with a value in each lane. It has one of two forms:
 * - a weighted basis, whose parameters are the log weights of B-splines in time;
 * - a location, on which the effects act, and a shape.
 * Each file named in meson.build defines one, and is compiled for every instruction set. */
#ifndef BCAT_BASELINES_BASELINE_H
#define BCAT_BASELINES_BASELINE_H

#include "core/pieces.h"
#include "kernels/design.h"

/* What an effect is the log of. */
typedef enum bcat__ratio { BCAT_HAZARD_RATIO, BCAT_ODDS_RATIO, BCAT_TIME_RATIO } bcat__ratio;

enum { BCAT_LOCATION, BCAT_SHAPE, BCAT_CUBIC = 4, BCAT_MAX_PARAMETERS = BCAT_MAX_PIECES + 3 };

/* A family, set on a line of time. */
typedef struct bcat__family {
    const struct bcat__baseline *baseline;
    bool daily;   /* Time passes in whole steps. */
    bool cure;    /* A share never has the first cause. */
    double onset; /* Nothing is known of the hazard before this. */
    bcat__pieces pieces;
    size_t parameters, per_piece; /* How many there are, and how many act within one piece. */
    const double *polynomials;    /* Of a spline: [piece][per_piece][power of the time into it]. */
} bcat__family;

static inline size_t bcat__first_parameter(const bcat__family *family, size_t piece)
{
    return bcat__min(piece, family->parameters - family->per_piece);
}

/* One past the last parameter that acts before piece `end`. */
static inline size_t bcat__end_parameter(const bcat__family *family, size_t end)
{
    return bcat__first_parameter(family, end - 1) + family->per_piece;
}

/* Parameters for times within pieces `first` to `end` - 1. Arrays are padded to whole vectors. */
typedef struct bcat__lanes {
    size_t count, stride;
    size_t first, end;
    double *parameters; /* [parameter][stride]. The weights of a basis are rates, not their logs. */
    double *cure;       /* Its log odds, or NULL. */
} bcat__lanes;

/* The stretch (from, to] of each lane. */
typedef struct bcat__span {
    const double *from; /* NULL for the start of time. */
    const double *to;
    size_t step; /* 1, or 0 if the arrays hold one vector that serves every lane. */
} bcat__span;

typedef struct bcat__hazards {
    double *cumulative; /* Over the span. */
    double *log_hazard; /* At its end. NULL if it is not wanted. */
    /* Their derivatives, as [parameter][stride]. NULL if they are not wanted. */
    double *cumulative_slopes, *hazard_slopes;
} bcat__hazards;

/* One cause's coefficients and their gradient, by slot. */
typedef struct bcat__predictor_slots {
    const double *coefficients;
    double *gradient;
} bcat__predictor_slots;

/* Plain rows are at risk from time 0 with no cure, and are all censored or all end at exact times.
 */
typedef struct bcat__plain_rows {
    const bcat__block *block;
    bool ended;
    double shape;
    double *locations; /* Each becomes minus the weighted log-likelihood's derivative by it. */
    double *total, *by_shape; /* Vectors, to which that likelihood and that derivative are added. */
} bcat__plain_rows;

typedef struct bcat__baseline {
    const char *name;
    bcat__ratio ratio;
    void (*evaluate)(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                     const bcat__hazards *out);
    /* Optional: the log time ratio that goes with a log hazard ratio of 1. */
    double (*time_ratio)(double shape);

    /* A weighted basis. */
    size_t order; /* 1 for constant pieces, BCAT_CUBIC for a spline; else 0. */
    bool one_piece;
    /* Optional: the log-likelihood of collapsed cases, less the part that is linear in the
     * coefficients. Adds its gradient. */
    double (*collapsed)(const bcat__family *family, const bcat__design *design, size_t cause,
                        bcat__predictor_slots slots, double *scratch);

    /* A location and a shape. */
    const char *shape;
    bool shape_is_rate; /* It has any sign, and is per unit of time. Otherwise it is a log. */
    double shape_mean, shape_sd; /* Of its default prior; for a rate, per typical time. */
    /* Optional: the location at which the cumulative hazard at `time` is `hazard`, with its
     * derivative by the shape. The data fix the departure from it, whatever the shape. */
    double (*pivot)(double shape, double time, double hazard, double *slope);
    /* Optional: the likelihood of plain rows, in one pass. */
    void (*plain)(const bcat__plain_rows *rows);
    /* Optional, in place of quadrature: the area under the survival curve from `from` to `to`,
     * where it has fallen from 1 to `survival`. */
    double (*area)(double location, double shape, double from, double to, double survival);
} bcat__baseline;

/* Whether effects act on this parameter. */
static inline bool bcat__is_location(const bcat__family *family, size_t parameter)
{
    return family->baseline->order || parameter == BCAT_LOCATION;
}

/* Whether a log hazard ratio is a log time ratio times the shape. */
static inline bool bcat__shape_scales_effects(const bcat__baseline *baseline)
{
    return baseline->shape && baseline->time_ratio;
}

/* Starts the definition of a family's table, in the file of that name. */
#define BCAT_DEFINE_BASELINE(name) const bcat__baseline BCAT_OWN(bcat__##name)

#endif
