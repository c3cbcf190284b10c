/* Turns the formulas of a family with a location and a shape into its loop over lanes. */
#ifndef BCAT_BASELINES_PARAMETRIC_H
#define BCAT_BASELINES_PARAMETRIC_H

#include "baselines/baseline.h"
#include "kernels/links.h"

/* A value with its derivatives. */
typedef struct sloped {
    vec value, by_location, by_shape;
} sloped;

typedef struct formulas {
    sloped cumulative, log_hazard;
} formulas;

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

ALWAYS_INLINE void store_sloped(sloped own, size_t i, size_t stride, double *values, double *slopes)
{
    vec_store(values + i, own.value);
    if (slopes) {
        vec_store(slopes + i, own.by_location);
        vec_store(slopes + stride + i, own.by_shape);
    }
}

ALWAYS_INLINE void store_formulas(formulas f, size_t i, size_t stride, const bcat__hazards *out)
{
    store_sloped(f.cumulative, i, stride, out->cumulative, out->cumulative_slopes);
    if (out->log_hazard)
        store_sloped(f.log_hazard, i, stride, out->log_hazard, out->hazard_slopes);
}

/* For formulas that are written over a span. */
ALWAYS_INLINE void over_spans(formulas (*over)(vec location, vec shape, vec from, vec to),
                              const bcat__lanes *lanes, bcat__span span, const bcat__hazards *out)
{
    const double *locations = lanes->parameters, *shapes = locations + lanes->stride;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec from = span.from ? vec_load(span.from + i * span.step) : (vec){};
        store_formulas(over(vec_load(locations + i), vec_load(shapes + i), from,
                            vec_load(span.to + i * span.step)),
                       i, lanes->stride, out);
    }
}

/* No hazard has accumulated by time 0, whose log is not a number to work with. */
ALWAYS_INLINE sloped after_zero(vec time, sloped own)
{
    vec_mask later = time > 0;
    return (sloped){vec_select(later, own.value, (vec){}),
                    vec_select(later, own.by_location, (vec){}),
                    vec_select(later, own.by_shape, (vec){})};
}

/* For formulas that are written from time 0, in the log of time. */
ALWAYS_INLINE void
over_log_times(formulas (*at)(vec location, vec log_shape, vec shape, vec log_time),
               const bcat__lanes *lanes, bcat__span span, const bcat__hazards *out)
{
    const double *locations = lanes->parameters, *shapes = locations + lanes->stride;
    vec from = {}, to = {}, log_from = {}, log_to = {};
    for (size_t i = 0; i < lanes->count; i += LANES) {
        if (i == 0 || span.step) {
            to = vec_load(span.to + i);
            log_to = vec_log(to + TINY);
            from = span.from ? vec_load(span.from + i) : from;
            log_from = span.from ? vec_log(from + TINY) : log_from;
        }
        vec location = vec_load(locations + i), log_shape = vec_load(shapes + i);
        vec shape = exp_or_infinity(log_shape);
        formulas f = at(location, log_shape, shape, log_to);
        f.cumulative = after_zero(to, f.cumulative);
        if (span.from) {
            sloped past = after_zero(from, at(location, log_shape, shape, log_from).cumulative);
            f.cumulative.value -= past.value;
            f.cumulative.by_location -= past.by_location;
            f.cumulative.by_shape -= past.by_shape;
        }
        store_formulas(f, i, lanes->stride, out);
    }
}

/* The log-likelihood of a plain row. */
ALWAYS_INLINE sloped plain_row(formulas f, bool ended)
{
    sloped own = {-f.cumulative.value, -f.cumulative.by_location, -f.cumulative.by_shape};
    return !ended ? own
                  : (sloped){own.value + f.log_hazard.value,
                             own.by_location + f.log_hazard.by_location,
                             own.by_shape + f.log_hazard.by_shape};
}

/* A plain row's time, and the shape with its exponential. */
typedef struct plain_case {
    vec location, shape, exp_shape, time, log_time;
} plain_case;

typedef sloped plain_fn(plain_case c, bool ended);

ALWAYS_INLINE void sum_plain_as(plain_fn *row, const bcat__plain_rows *rows, bool ended)
{
    size_t width = rows->block->width;
    const double *values = rows->block->values;
    double *locations = rows->locations;
    vec shape = vec_fill(rows->shape), exp_shape = exp_or_infinity(shape), total = {},
        by_shape = {};
    for (size_t i = 0; i < width; i += LANES) {
        vec time = vec_load(values + BCAT_LOWERS * width + i);
        vec weight = vec_select(time > 0, vec_load(values + BCAT_WEIGHTS * width + i), (vec){});
        sloped own = row((plain_case){vec_load(locations + i), shape, exp_shape, time,
                                      vec_load(values + BCAT_LOG_LOWERS * width + i)},
                         ended);
        total += weight * own.value;
        by_shape -= weight * own.by_shape;
        vec_store(locations + i, -weight * own.by_location);
    }
    vec_store(rows->total, vec_load(rows->total) + total);
    vec_store(rows->by_shape, vec_load(rows->by_shape) + by_shape);
}

ALWAYS_INLINE void sum_plain(plain_fn *row, const bcat__plain_rows *rows)
{
    if (rows->ended)
        sum_plain_as(row, rows, true);
    else
        sum_plain_as(row, rows, false);
}

#endif
