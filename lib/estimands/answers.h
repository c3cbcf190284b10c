/* Answers questions about every cohort of a population, and summarises the answers. */
#ifndef BCAT_ESTIMANDS_ANSWERS_H
#define BCAT_ESTIMANDS_ANSWERS_H

#include "core/control.h"
#include "estimands/population.h"
#include "estimands/questions.h"

typedef struct bcat__inquiry {
    const bcat_fit *fit;
    const bcat__population *population;
    double waited;
    const double *each_waited; /* By cohort, in place of `waited`; or NULL. */
    size_t count;
    const bcat__question *questions;
    const bcat_control *control;
    bool lists_draws;
} bcat__inquiry;

/* The table that bcat_waits_run describes, or else that of bcat_waits_draws. */
bcat_status bcat__answer(const bcat__inquiry *inquiry, bcat_table **out, bcat_error *err);

/* Has `waits` ask about a population that is ready, in place of its own selection. */
void bcat__waits_set_population(bcat_waits *waits, const bcat__population *population);

#endif
