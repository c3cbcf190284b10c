/* Answers questions about cohorts, draw by draw, and summarises the answers. */
#ifndef BCAT_ESTIMANDS_ANSWERS_H
#define BCAT_ESTIMANDS_ANSWERS_H

#include "core/control.h"
#include "estimands/population.h"

#include <bayescat/waits.h>

typedef struct bcat__question {
    bcat_quantity quantity;
    size_t cause;
    double at;
} bcat__question;

typedef struct bcat__inquiry {
    const bcat__posterior *posterior;
    const bcat__audience *audience;
    double waited;
    size_t count;
    const bcat__question *questions;
    const bcat_control *control;
} bcat__inquiry;

static inline bool bcat__is_per_cause(bcat_quantity quantity)
{
    return quantity == BCAT_QUANTITY_INCIDENCE || quantity == BCAT_QUANTITY_HAZARD;
}

/* The table that bcat_waits_run describes. */
bcat_status bcat__answer(const bcat__inquiry *inquiry, bcat_table **out, bcat_error *err);

#endif
