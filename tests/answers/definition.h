/* What the manual says that a model means, in plain loops that share nothing with the library. */
#ifndef TESTS_ANSWERS_DEFINITION_H
#define TESTS_ANSWERS_DEFINITION_H

#include "answers/study.h"

/* Allows for rounding in a few thousand operations, as a share of the value. */
constexpr double ROUNDING = 1e-10;

#define ASSERT_EXACT(actual, expected)                                                             \
    do {                                                                                           \
        double exact_ = (expected);                                                                \
        ASSERT_NEAR(actual, exact_, isfinite(exact_) ? ROUNDING * (1 + fabs(exact_)) : 0);         \
    } while (0)

/* Each cause's chance on day `time`, or its rate then, for one who is still waiting. */
void hazards_at(const study *s, size_t draw, const subject *who, double time,
                double hazards[CAUSES]);

/* What becomes by time `to`, which may be infinite, of one who is still waiting at `from`. */
typedef struct fate {
    double survival, mean_wait, incidence[CAUSES];
} fate;

fate follow(const study *s, size_t draw, const subject *who, double from, double to);

/* Of one subject's whole wait, without its count. */
double log_likelihood_of(const study *s, size_t draw, const subject *who);

/* Its LOO score without smoothing. The importance ratios are the reciprocals of the likelihoods. */
double harmonic_score_of(const study *s, const subject *who);

/* A ward's subjects at one time, with counts applied. Outcome 0 is censoring. */
typedef struct risk_set {
    double at_risk, ended, outcomes[1 + CAUSES];
} risk_set;

risk_set risk_set_at(const study *s, size_t ward, double time);

/* Subjects, each under its own draw, who are all still waiting at `waited`. */
typedef struct member {
    subject who;
    size_t draw;
    double weight; /* In any unit. */
} member;

typedef struct mixture {
    const study *study;
    size_t count;
    const member *members;
    double waited;
} mixture;

/* `at` is a share, or a time that counts from `waited`. */
double answer_for(const mixture *m, bcat_quantity quantity, size_t cause, double at);

double mean_of(size_t count, const double *values);

/* How far the mean of `kept` evenly spaced values can be from that of all (Koksma's inequality). */
double thinning_error(size_t count, const double *values, size_t kept);

/* The columns `mean`, and `prefix` followed by sd, q5, q50 and q95, summarise the values. */
void assert_summarises(const bcat_table *table, size_t row, const char *mean, const char *prefix,
                       size_t count, const double *values, double tolerance);

#endif
