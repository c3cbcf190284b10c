/* Regresses targets on the other inputs: a linear fit, and then terms added by forward selection.
 * All the targets of one input share the terms, and so the leverage. */
#ifndef BCAT_APC_REGRESSION_H
#define BCAT_APC_REGRESSION_H

#include "apc/linear.h"
#include "apc/screen.h"

enum { BCAT_MOST_TARGETS = 16, BCAT_MOST_ADDED = 64 };

/* A fit follows its own row more closely than this only where it is void. */
constexpr double BCAT_LEVERAGE_CAP = 0.9;

typedef struct bcat__targets {
    size_t count;
    double *y[BCAT_MOST_TARGETS]; /* Standardised. */
    bool alternatives; /* They are scales of one thing, of which the best is to be kept. */

    double *residuals[BCAT_MOST_TARGETS];
    double error[BCAT_MOST_TARGETS]; /* The mean square of predicting each row without it. */
    size_t first, used;              /* The ones that are kept. */
} bcat__targets;

typedef struct bcat__regression {
    const bcat__linear *linear;
    double copies; /* How many rows count as one observation. */
    bcat__screen *screen;
    size_t added, room;
    bcat__product terms[BCAT_MOST_ADDED];
    const double **basis; /* The linear basis, and then an orthonormal vector for each term. */
    double *leverage;
    double *vectors, *products, *means; /* Scratch. */
} bcat__regression;

/* NULL if the arena fails. */
bcat__regression *bcat__regression_new(const bcat__linear *linear, size_t input, double copies,
                                       bcat__arena *arena);

/* Fits the targets, whose residuals have room, with the terms that it has. */
void bcat__regress(bcat__regression *regression, bcat__targets *targets);

/* Whether the rows and the residuals leave anything to add. */
bool bcat__may_add_terms(const bcat__regression *regression, const bcat__targets *targets);

/* Whether the fit explains more of a target than chance would. */
bool bcat__is_explained(const bcat__regression *regression, const bcat__targets *targets, size_t k);

/* Adds terms to fitted targets while they help. A `thorough` search also tries products with the
 * terms so far, and with curves that explain nothing alone. */
void bcat__select_terms(bcat__regression *regression, bcat__targets *targets, bool thorough);

/* The mean error of the targets that are kept. */
double bcat__targets_error(const bcat__targets *targets);

#endif
