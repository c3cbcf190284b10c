/* The distributions of waits that a posterior implies, one per lane (see posterior.h). Times are
 * the model's, and count from its time 0. */
#ifndef BCAT_PREDICT_CURVES_H
#define BCAT_PREDICT_CURVES_H

#include "predict/engine.h"

/* The doubles that curves of up to `capacity` lanes need. */
size_t bcat__curves_size(const bcat__spec *spec, size_t capacity);

/* `memory` is aligned, or NULL if it could not be had. */
bcat__curves bcat__curves_in(const bcat__spec *spec, size_t capacity, double *memory);

/* Check the arena afterwards. */
static inline bcat__curves bcat__curves_new(const bcat__spec *spec, size_t capacity,
                                            bcat__arena *arena)
{
    return bcat__curves_in(spec, capacity, bcat__doubles(arena, bcat__curves_size(spec, capacity)));
}

/* About how many exponentials a lane's area or incidence up to `horizon` costs. */
double bcat__curves_cost(const bcat__spec *spec, double horizon);

/* Fills the lanes, for those who are still waiting at `start`. Only times up to `horizon`, which
 * may be infinite, can be asked for; quantiles and samples need all of them. */
void bcat__curves_set(bcat__curves *curves, const bcat__lane_source *source, double start,
                      double horizon);

/* Each writes a value per lane, and is cheapest for ascending times. */
static inline void bcat__curves_survival(bcat__curves *curves, double time, double *out)
{
    curves->engine->survival(curves, fmax(time, curves->onset), out);
}

static inline void bcat__curves_incidence(bcat__curves *curves, size_t cause, double time,
                                          double *out)
{
    curves->engine->incidence(curves, cause, fmax(time, curves->onset), out);
}

/* The area under the survival curve from `start`, which is the restricted mean. */
void bcat__curves_area(bcat__curves *curves, double time, double *out);

/* The cause's chance in the step that holds `time`, or its rate, among those still waiting. */
void bcat__curves_hazard(bcat__curves *curves, size_t cause, double time, double *out);

/* Replaces each mixture's share by the first time at which its survival is no more than that, which
 * may be infinite. */
void bcat__curves_invert(bcat__curves *curves, const bcat__mixtures *mixtures, double *values);

/* Draws a wait and its cause for each subject. */
static inline void bcat__curves_sample(bcat__curves *curves, const bcat__sampled_waits *waits,
                                       bcat__random *random)
{
    curves->engine->sample(curves, waits, random);
}

#endif
