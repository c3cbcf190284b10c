/* A dataset's rows as a model sees them, on its clock. */
#ifndef BCAT_MODELS_OBSERVE_H
#define BCAT_MODELS_OBSERVE_H

#include "dataset/dataset.h"
#include "predict/posterior.h"

/* What a row says of whichever cause ended it. An event at whole step d fell in (d - 1, d]. */
static inline bcat__observation bcat__observe_row(const bcat__clock *clock,
                                                  const bcat_dataset *data, size_t row)
{
    double entry = bcat__clock_start(clock, data->entry[row]), end = bcat__end_of(data, row);
    double upper = bcat__clock_passed(clock, end), lower = upper;
    if (data->outcome[row] == BCAT_CENSORED)
        upper = INFINITY;
    else if (end > data->time[row])
        lower = bcat__clock_start(clock, data->time[row]);
    else if (clock->step > 0)
        lower--;
    else if (upper == 0)
        lower = upper = clock->instant;
    return (bcat__observation){entry < lower ? entry : lower, lower, upper};
}

/* Within a step the causes are tried in order, so a row that a later cause ended outlasted this
 * one in its last step, and one that an earlier cause ended was not at risk of it then. */
static inline bcat__observation bcat__for_cause(bcat__observation seen, size_t outcome,
                                                size_t cause)
{
    if (outcome == cause + 1)
        return seen;
    return (bcat__observation){seen.entry, outcome > cause + 1 ? seen.upper : seen.lower, INFINITY};
}

/* When a row ended, or was last seen. */
static inline double bcat__last_seen(bcat__observation seen)
{
    return isinf(seen.upper) ? seen.lower : seen.upper;
}

/* Adds the log-likelihood of one of a row's subjects (its weight is not applied) under each draw to
 * `sums`, which is padded. `scratch` holds bcat__pointwise_scratch doubles. */
void bcat__add_row_log_likelihood(const bcat__posterior *posterior, const bcat_dataset *data,
                                  size_t row, double *sums, double *scratch);

/* With weights applied. */
typedef struct bcat__piece_totals {
    double *events;   /* [cause][piece] */
    double *exposure; /* [piece], up to the end of an event's step or interval. */
} bcat__piece_totals;

bcat_status bcat__total_by_piece(const bcat__clock *clock, const bcat_dataset *data,
                                 const bcat__pieces *pieces, bcat__arena *arena,
                                 bcat__piece_totals *totals, bcat_error *err);

/* The same by parameter of a weighted basis, each piece being shared among those that act in it. A
 * family with a shape gets the whole of each twice. */
bcat_status bcat__total_by_parameter(const bcat__spec *spec, const bcat_dataset *data,
                                     bcat__arena *arena, bcat__piece_totals *totals,
                                     bcat_error *err);

/* The linear predictor of a constant hazard with these totals, kept finite by half an event. */
double bcat__crude_predictor(const bcat__family *family, double events, double exposure);

#endif
