/* The topics of an account. */
#ifndef BCAT_ANALYSIS_TOPICS_H
#define BCAT_ANALYSIS_TOPICS_H

#include "analysis/account.h"

/* In answer.c. */
void bcat__tell_answer(bcat__account *t);

/* In findings.c. */
void bcat__tell_data(bcat__account *t);
void bcat__tell_waits(bcat__account *t);
void bcat__tell_effects(bcat__account *t);
void bcat__tell_comparisons(bcat__account *t);
void bcat__tell_parameters(bcat__account *t);

/* In doubts.c. */
void bcat__tell_doubts(bcat__account *t);
void bcat__tell_checks(bcat__account *t);
void bcat__tell_prediction(bcat__account *t);
void bcat__tell_validation(bcat__account *t);
void bcat__tell_sampler(bcat__account *t);

/* In methods.c. */
void bcat__tell_methods(bcat__account *t);

#endif
