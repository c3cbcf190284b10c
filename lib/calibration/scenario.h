/* Simulates datasets from a built-in model's prior, day by day, for calibration. */
#ifndef BCAT_CALIBRATION_SCENARIO_H
#define BCAT_CALIBRATION_SCENARIO_H

#include "models/model.h"

/* The subjects, which stay the same from one dataset to the next. */
typedef struct bcat__scenario {
    size_t count;
    uint32_t *rows; /* In the model's dataset. */
    double *limits; /* When each is censored: finite. */
} bcat__scenario;

/* `size` is as for bcat__cohorts_init. */
bcat_status bcat__scenario_init(bcat__scenario *scenario, const bcat_model *model, size_t size,
                                bcat__arena *arena, bcat_error *err);

/* Draws `parameters` from the prior, and gives the same model over waits simulated from them. */
bcat_status bcat__scenario_play(const bcat__scenario *scenario, const bcat_model *model,
                                bcat__random *random, double *parameters, bcat_model **out,
                                bcat_error *err);

#endif
