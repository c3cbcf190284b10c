/* Simulates datasets from a built-in model's prior, for calibration. */
#ifndef BCAT_CALIBRATION_PRIOR_DATA_H
#define BCAT_CALIBRATION_PRIOR_DATA_H

#include "models/model.h"

/* The subjects, which stay the same from one dataset to the next. */
typedef struct bcat__prior_data {
    size_t count;
    uint32_t *rows; /* In the model's dataset. */
    double *limits; /* When each is censored: finite. */
} bcat__prior_data;

/* `size` is as for bcat__choose_subjects. */
bcat_status bcat__prior_data_init(bcat__prior_data *plan, const bcat_model *model, size_t size,
                                  bcat__arena *arena, bcat_error *err);

/* Draws `parameters` from the prior, and gives the same model over waits simulated from them. */
bcat_status bcat__prior_data_draw(const bcat__prior_data *plan, const bcat_model *model,
                                  bcat__random *random, double *parameters, bcat_model **out,
                                  bcat_error *err);

#endif
