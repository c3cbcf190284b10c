/* The general path: one row's answers from as few draws as will do.
 *
 * A sample of the draws is cut into small groups, and each is moved to have the mean of all. That
 * takes out the part of the sampling error that is linear in the coefficients, which is most of it,
 * and the spread between groups measures the rest. Where that is too large, every draw is used. */
#ifndef BCAT_SCORER_FROM_DRAWS_H
#define BCAT_SCORER_FROM_DRAWS_H

#include "estimands/questions.h"

/* The sample has no draws if there are too few to be worth sampling. Check the arena afterwards. */
bcat__posterior bcat__centred_sample(const bcat__posterior *posterior, bcat__arena *arena);

/* One thread's workspace. */
typedef struct bcat__draw_scorer {
    const bcat__posterior *all, *sample;
    size_t capacity;
    double *memory; /* An answerer's, of that capacity. */
    double *values; /* For intervals: BCAT_QUESTIONS_AT_ONCE times the draws. */
} bcat__draw_scorer;

enum { BCAT_QUESTIONS_AT_ONCE = 8, BCAT_MOST_SCORED_LANES = 256 };

double bcat__mean_from_draws(const bcat__draw_scorer *scorer, bcat__cases row, double waited,
                             const bcat__question *question);

/* Writes the cells of bcat__interval for each of up to BCAT_QUESTIONS_AT_ONCE questions. */
void bcat__intervals_from_draws(const bcat__draw_scorer *scorer, bcat__cases row, double waited,
                                size_t count, const bcat__question *questions,
                                double *const *cells);

#endif
