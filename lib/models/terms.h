/* The coefficients of a regression: where each lives, and how it maps to the user's units.
 *
 * Each cause has the same `slots`: a baseline per piece, then each term, then each pooled input's
 * tau and levels. A changing term has its mean effect, followed by its effect in each piece. */
#ifndef BCAT_MODELS_TERMS_H
#define BCAT_MODELS_TERMS_H

#include "models/model.h"

#define BCAT_NUMBER_PART SIZE_MAX

/* A number input, or the indicator of one level of a category. */
typedef struct bcat__part {
    size_t input, level;
    double centre;
    size_t term; /* This part's own main effect. */
} bcat__part;

/* A main effect has one part, and an interaction two. */
typedef struct bcat__term {
    const char *name;
    size_t part_count;
    bcat__part parts[2];
    double scale;
    size_t slot;
    bool changing;
    bool outlying; /* As in bcat__spread. */
} bcat__term;

/* How an input reaches its main effects without a search. */
typedef struct bcat__effect {
    bool changing;
    size_t tau;      /* The slot before the levels of a pooled input. */
    uint32_t *slots; /* Per level, or one for a number. A reference has the slot past the last. */
} bcat__effect;

/* coefficient[to] += factor * coefficient[from] */
typedef struct bcat__shift {
    size_t to, from;
    double factor;
} bcat__shift;

typedef struct bcat__terms {
    size_t slots;
    size_t count, main_count; /* Main effects come first. */
    bcat__term *list;
    bcat__effect *effects; /* Per input. */
    double *piece_weights; /* Sum to 1: they make a level of the values in the pieces. */

    /* Standard coefficients, of centred and scaled parts, come to the user's units by these
     * factors and then these shifts. */
    double *factors;
    size_t shift_count;
    bcat__shift *shifts;
} bcat__terms;

bcat_status bcat__terms_new(bcat_model *model, const bcat_model_options *options,
                            const bcat__piece_totals *totals, bcat_error *err);

static inline double bcat__part_value(const bcat__part *part, const double *const *values,
                                      size_t row)
{
    double value = values[part->input][row];
    return part->level == BCAT_NUMBER_PART ? value : value == (double)part->level;
}

static inline double bcat__term_value(const bcat__term *term, const double *const *values,
                                      size_t row)
{
    double value = bcat__part_value(&term->parts[0], values, row);
    return term->part_count == 1 ? value : value * bcat__part_value(&term->parts[1], values, row);
}

/* Each works in place, on one cause's slots. */
void bcat__to_user_units(const bcat__terms *terms, double *coefficients);
void bcat__to_standard_units(const bcat__terms *terms, double *coefficients);
void bcat__gradient_to_standard_units(const bcat__terms *terms, double *gradient);

#endif
