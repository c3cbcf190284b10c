/* The right of a formula, expanded to a set of terms as R expands it. */
#ifndef BCAT_FORMULA_TERMS_H
#define BCAT_FORMULA_TERMS_H

#include "formula/parser.h"

enum { BCAT_MOST_FACTORS = 4 };

/* A column, or a function of one, which takes a role. */
typedef struct bcat__formula_variable {
    bcat__role_kind role;
    size_t column;
    const char *reference; /* Of a category, or NULL. */
    bool written;          /* Not only implied by a dot. */
} bcat__formula_variable;

/* A product of variables. */
typedef struct bcat__formula_term {
    uint16_t factors[BCAT_MOST_FACTORS]; /* Their indices plus 1, ascending, and then 0. */
    const bcat__token *at;
} bcat__formula_term;

typedef struct bcat__term_set {
    size_t count, room;
    bcat__formula_term *terms;
} bcat__term_set;

/* Reads to the end of the formula. The parser's arena owns the results. */
bcat_status bcat__read_terms(bcat__parser *p, const bcat__formula_variable **variables,
                             bcat__term_set *set);

/* The set's own copy of a term, or NULL. */
bcat__formula_term *bcat__find_term(const bcat__term_set *set, bcat__formula_term term);

#endif
