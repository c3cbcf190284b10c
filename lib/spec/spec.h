/* A specification: all of a model but its rows. It can be saved, and with draws it can predict.
 *
 * Each cause has a linear predictor, and so has the log odds of a cure. All have the same slots for
 * coefficients: each stratum's parameters of the family, then each term, then each pooled or smooth
 * input's tau and what that scales. A changing term has its mean, followed by its effect on each
 * parameter. A slot that no variable fills is 0, as is the one after the last. */
#ifndef BCAT_SPEC_SPEC_H
#define BCAT_SPEC_SPEC_H

#include "baselines/likelihood.h"
#include "kernels/curve_kernels.h"
#include "kernels/math_kernels.h"
#include "schema/schema.h"
#include "spec/clock.h"
#include "spec/priors.h"

#include <bayescat/families.h>

/* The curved part of a smooth effect: cubics between knots, and straight beyond them. */
typedef struct bcat__smooth {
    size_t functions;
    bcat__pieces knots;  /* The first piece lies below the first knot, which is its edge too. */
    double *polynomials; /* [function][piece][power of the distance from the edge] */
} bcat__smooth;

/* How an input acts. */
typedef struct bcat__effect {
    bool changing;   /* On each parameter of a weighted basis by itself. */
    bool cures;      /* On the chance of a cure too. */
    double *centres; /* A number's centre, or each level's share. */
    double scale;    /* The unit of its default prior. */
    bcat__smooth smooth;

    size_t tau;      /* The slot before a pooled input's levels, or a smooth's functions. */
    uint32_t *slots; /* Of its main effects: per level, or one for a number. */
} bcat__effect;

/* A number, the indicator of a level, or one function of a smooth. */
typedef struct bcat__part {
    size_t input;
    size_t level; /* Or the function; BCAT_NO_INDEX for the number itself. */
    const bcat__smooth *smooth;
    double centre;
    size_t term; /* This part's own main effect. */
} bcat__part;

/* A main effect has one part, and an interaction two. */
typedef struct bcat__term {
    const char *name;
    size_t part_count;
    bcat__part parts[2];
    double centre, scale;
    size_t slot;
    bool changing, cures;
} bcat__term;

/* How a variable comes from its coefficient. */
typedef enum bcat__link {
    BCAT_LINK_NONE,
    BCAT_LINK_POSITIVE, /* None either, but it is not negative. */
    BCAT_LINK_LOG,
    BCAT_LINK_LOGIT,
    BCAT_LINK_PER_STEP,    /* The coefficient is per step of the clock. */
    BCAT_LINK_SECOND_SHAPE /* The coefficient is the log of the variable before over this one. */
} bcat__link;

typedef struct bcat__variable {
    const char *name;
    size_t slot; /* Among all the predictors'. */
    bcat__link link;
    bool derived; /* From the other variables. */
} bcat__variable;

/* Coefficients that share a prior, whose numbers are in the slot `prior`. */
typedef struct bcat__prior_block {
    /* A walk has that prior on its weighted mean, and a prior in each later slot for the step into
     * it. Penalised coefficients are normal, and that slot holds their sd. */
    enum { BCAT_BLOCK_SINGLE, BCAT_BLOCK_WALK, BCAT_BLOCK_PENALISED } kind;
    size_t prior, first, count;
    size_t input; /* Of penalised coefficients. */
} bcat__prior_block;

typedef struct bcat__spec {
    bcat__references references;
    bcat__arena arena;
    bcat__isa isa;
    const bcat__math_kernels *math;
    const bcat__curve_kernels *lanes;
    const bcat__likelihood_kernels *kernels;

    /* The definition, which comes from the data or from a file. */
    const bcat__schema *schema;
    bcat_coding coding;
    bcat__clock clock;
    bcat__family family;
    bool per_group;        /* The groups are strata, with the chapter's names. */
    bool recurs;           /* The event ends no wait. */
    bcat__effect *effects; /* Per input. */
    double *weights;       /* Per parameter of a basis, summing to 1: they make a level of them. */
    double typical_time;   /* The pivot of a family with a shape, */
    double *pivot_hazards; /* and each cause's crude cumulative hazard by then. */
    double follow_up;      /* See bcat__follow_up; in the user's unit. Not saved. */
    double new_follow_up;  /* The same for a new row, which may outlast all that were seen. */
    double *tail_events;   /* The outcomes that bound each last hazard from below. */

    /* What bcat__lay_out makes of that. */
    size_t strata_input, strata;
    size_t tail_input, tails; /* An input whose levels have last hazards of their own. */
    size_t predictors, slots, stride;
    size_t main_terms, fixed_terms, term_count; /* Interactions follow, and then smooths. */
    bcat__term *terms;
    bool any_changing;
    size_t variable_count, block_count;
    bcat__variable *variables;
    bcat__prior_block *blocks;
    bcat__prior *priors; /* By slot, on standard coefficients: see units.h. */
} bcat__spec;

/* With this schema, and room for its effects. */
bcat_status bcat__spec_new(const bcat__schema *schema, bcat__spec **out, bcat_error *err);
const bcat__spec *bcat__spec_retain(const bcat__spec *spec);
void bcat__spec_release(const bcat__spec *spec);

static inline size_t bcat__coefficient_count(const bcat__spec *spec)
{
    return spec->predictors * spec->stride;
}

/* Whether a predictor is that of the cure. */
static inline bool bcat__is_cure(const bcat__spec *spec, size_t predictor)
{
    return predictor == spec->schema->causes;
}

/* Whether effects act on this one of a stratum's parameters. */
static inline bool bcat__takes_effects(const bcat__spec *spec, size_t predictor, size_t parameter)
{
    return bcat__is_cure(spec, predictor) ? parameter == 0
                                          : bcat__is_location(&spec->family, parameter);
}

static inline size_t bcat__stratum_of(const bcat__spec *spec, const double *const *values,
                                      size_t row)
{
    return spec->strata > 1 ? (size_t)values[spec->strata_input][row] : 0;
}

/* A wait is inverse to a rate, so its posterior has only as many moments as there are events to
 * keep the last rate from 0. Draws cannot show that. */
static inline double *bcat__tail_events(const bcat__spec *spec, const double *const *values,
                                        size_t row)
{
    return spec->tail_events + (spec->tails > 1 ? (size_t)values[spec->tail_input][row] : 0);
}

static inline double bcat__part_value(const bcat__part *part, const double *const *values,
                                      size_t row)
{
    double value = values[part->input][row];
    if (!part->smooth)
        return part->level == BCAT_NO_INDEX ? value : value == (double)part->level;
    const bcat__pieces *knots = &part->smooth->knots;
    size_t piece = bcat__piece_at(knots, value);
    const double *c = part->smooth->polynomials + (part->level * knots->count + piece) * BCAT_CUBIC;
    double u = value - knots->edges[piece];
    return c[0] + u * (c[1] + u * (c[2] + u * c[3]));
}

static inline double bcat__term_value(const bcat__term *term, const double *const *values,
                                      size_t row)
{
    double value = bcat__part_value(&term->parts[0], values, row);
    return term->part_count == 1 ? value : value * bcat__part_value(&term->parts[1], values, row);
}

#endif
