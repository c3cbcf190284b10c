/* Answers questions about a cohort, draw by draw. */
#ifndef BCAT_ESTIMANDS_QUESTIONS_H
#define BCAT_ESTIMANDS_QUESTIONS_H

#include "estimands/mixtures.h"
#include "predict/curves.h"
#include "table/result.h"

#include <bayescat/waits.h>

/* In the user's unit of time. */
typedef struct bcat__question {
    bcat_quantity quantity;
    size_t cause;
    double at;
} bcat__question;

static inline bool bcat__is_per_cause(bcat_quantity quantity)
{
    return quantity == BCAT_QUANTITY_INCIDENCE || quantity == BCAT_QUANTITY_HAZARD;
}

const char *bcat__quantity_name(bcat_quantity quantity);

#define BCAT_ANSWER_COLUMNS "$group,$versus,$quantity,$cause,at,mean,sd,q5,q50,q95,$note"

/* Adds the cells from `quantity` to `at`. */
void bcat__add_question(const bcat__spec *spec, const bcat__question *question,
                        bcat__result *result);

/* Checks `count` points, the quantity of each being `quantities[i * step]`, and lists a question
 * for each, and for each later cause where the quantity has one. */
bcat_status bcat__list_questions(size_t causes, size_t count, const bcat_quantity *quantities,
                                 size_t step, const double *at, bcat__arena *arena,
                                 bcat__question **questions, size_t *listed, bcat_error *err);

/* Whether an answer grows without bound as the last hazard falls to 0. */
bool bcat__depends_on_tail(const bcat__spec *spec, const bcat__question *question);

/* The fewest events that bound an answer about any of the cases: see bcat__tail_events. Infinite if
 * the answer has every moment. */
double bcat__bounding_events(const bcat__spec *spec, const bcat__question *question,
                             bcat__cases cases);

/* Makes infinite the moments, among bcat__interval's `cells`, that do not exist with so few events
 * behind an answer and behind the `other` that is taken from it. Returns its note, or NULL. */
const char *bcat__qualify(double events, double other, bool beyond_follow_up, double *cells);

/* A note for one case that has a new pooled level, or NULL. */
const char *bcat__note_on_levels(const bcat__spec *spec, bcat__cases cases);

/* Why a row's time waited cannot be used, or NULL. */
const char *bcat__fault_in_waited(double waited);

/* One thread's workspace. Either all its questions are about the number of events, or none is. */
typedef struct bcat__answerer {
    const bcat__posterior *posterior;
    size_t count;
    const bcat__question *questions;
    bcat__curves curves;
    double *values, *present, *weights, *mixed; /* Per lane. */
    double *survival, *area, *incidence; /* At the start of a stage; the last is [cause][lane]. */
} bcat__answerer;

/* The doubles that an answerer of up to `capacity` lanes needs. */
size_t bcat__answerer_size(const bcat__spec *spec, size_t capacity);

bcat__answerer bcat__answerer_in(const bcat__posterior *posterior, size_t count,
                                 const bcat__question *questions, size_t capacity, double *memory);

/* Answers for those who have `waited`, under some draws: question q's at `answers + q * stride`.
 * Where several cases have waited, it takes one draw at a time. */
void bcat__answer_mixture(bcat__answerer *a, size_t stages, const bcat__risk_set *sets,
                          double waited, bcat__draw_range draws, double *answers, size_t stride);

/* The same for each case by itself, with an answer per lane. */
void bcat__answer_cases(bcat__answerer *a, bcat__cases cases, double waited, bcat__draw_range draws,
                        double *answers, size_t stride);

#endif
