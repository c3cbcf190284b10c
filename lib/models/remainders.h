/* How far each row's log-likelihood departs from a quadratic, and samples of rows that favour those
 * that depart most. */
#ifndef BCAT_MODELS_REMAINDERS_H
#define BCAT_MODELS_REMAINDERS_H

#include "core/control.h"
#include "models/model.h"

enum { BCAT_DIRECTIONS = 8 };

/* Raises each of `remainders` to its row's root mean square over some directions from `centre`.
 * These are in standard coefficients, and as long as the way to a typical draw. */
bcat_status bcat__measure_remainders(const bcat_model *model, const double *centre,
                                     const double *directions, const bcat_control *control,
                                     float *remainders, bcat_error *err);

/* A row's chance is `least` plus its remainder over `certain`, up to 1. */
typedef struct bcat__row_chances {
    const float *remainders; /* NULL for equal chances. */
    double certain, least;
    double expected; /* The size of a sample. */
} bcat__row_chances;

/* The chances by which the fewest rows estimate the sum of all remainders with an error of `sd`. */
bcat__row_chances bcat__chances_for(size_t rows, const float *remainders, double sd);

/* The same posterior over a systematic sample of the rows, each weighted by its inverse chance. */
bcat_status bcat__sample_rows(const bcat_model *model, const bcat__row_chances *chances,
                              bcat__random *random, bcat_model **out, bcat_error *err);

#endif
