/* The way to the user's units has four steps: scale the terms, multiply out the centres of
 * interactions, take the terms' centres out of the baseline, and add the pivot. */
#include "spec/units.h"

typedef enum direction { FORWARD, INVERSE, TRANSPOSE } direction;

/* The slots that hold a term's own coefficients. */
typedef struct slot_range {
    size_t first, end;
} slot_range;

static inline slot_range slots_of(const bcat__spec *spec, size_t predictor, const bcat__term *term)
{
    if (term->changing && !bcat__is_cure(spec, predictor))
        return (slot_range){term->slot + 1, term->slot + 1 + spec->family.parameters};
    return (slot_range){term->slot, term->slot + 1};
}

/* Forwards, c[to] += factor * c[from]. */
static inline void shift(direction way, double *c, size_t to, size_t from, double factor)
{
    if (way == TRANSPOSE)
        c[from] += factor * c[to];
    else
        c[to] += (way == FORWARD ? factor : -factor) * c[from];
}

static inline void scale_terms(const bcat__spec *spec, size_t predictor, direction way, double *c)
{
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++) {
        slot_range own = slots_of(spec, predictor, term);
        double factor = way == INVERSE ? term->scale : 1 / term->scale;
        for (size_t slot = own.first; slot < own.end; slot++)
            c[slot] *= factor;
    }
    if (!spec->family.baseline->shape_is_rate)
        return;
    for (size_t stratum = 0; stratum < spec->strata; stratum++)
        c[2 * stratum + BCAT_SHAPE] *= way == INVERSE ? spec->typical_time : 1 / spec->typical_time;
}

static inline void expand_interactions(const bcat__spec *spec, size_t predictor, direction way,
                                       double *c)
{
    for (size_t i = spec->main_terms; i < spec->fixed_terms; i++) {
        const bcat__term *term = &spec->terms[i];
        for (size_t side = 0; side < 2; side++) {
            slot_range main = slots_of(spec, predictor, &spec->terms[term->parts[side].term]);
            for (size_t slot = main.first; slot < main.end; slot++)
                shift(way, c, slot, term->slot, -term->parts[1 - side].centre);
        }
    }
}

/* The terms that do not change shift every location alike. */
static inline void centre_baseline(const bcat__spec *spec, size_t predictor, direction way,
                                   double *c)
{
    size_t parameters = spec->family.parameters, baseline = spec->strata * parameters;
    double common = 0;
    for (size_t start = 0; way == TRANSPOSE && start < baseline; start += parameters)
        for (size_t k = 0; k < parameters; k++)
            common += bcat__takes_effects(spec, predictor, k) ? c[start + k] : 0;
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++) {
        slot_range own = slots_of(spec, predictor, term);
        if (own.first > term->slot)
            for (size_t start = 0; start < baseline; start += parameters)
                for (size_t k = 0; k < parameters; k++)
                    shift(way, c, start + k, own.first + k, -term->centre);
        else if (way == TRANSPOSE)
            c[term->slot] -= term->centre * common;
        else
            common += (way == FORWARD ? -term->centre : term->centre) * c[term->slot];
    }
    for (size_t start = 0; way != TRANSPOSE && start < baseline; start += parameters)
        for (size_t k = 0; k < parameters; k++)
            c[start + k] += bcat__takes_effects(spec, predictor, k) ? common : 0;
}

static inline void add_pivots(const bcat__spec *spec, size_t predictor, direction way,
                              const double *user, double *c)
{
    if (!spec->family.baseline->pivot || bcat__is_cure(spec, predictor))
        return;
    for (size_t slot = 0; slot < 2 * spec->strata; slot += 2) {
        double slope,
            pivot = spec->family.baseline->pivot(user[slot + BCAT_SHAPE], spec->typical_time,
                                                 spec->pivot_hazards[predictor], &slope);
        if (way == TRANSPOSE)
            c[slot + BCAT_SHAPE] += slope * c[slot];
        else
            c[slot] += way == FORWARD ? pivot : -pivot;
    }
}

void bcat__to_user_units(const bcat__spec *spec, double *coefficients)
{
    for (size_t predictor = 0; predictor < spec->predictors; predictor++) {
        double *c = coefficients + predictor * spec->stride;
        scale_terms(spec, predictor, FORWARD, c);
        expand_interactions(spec, predictor, FORWARD, c);
        centre_baseline(spec, predictor, FORWARD, c);
        add_pivots(spec, predictor, FORWARD, c, c);
        for (size_t i = 0; spec->any_changing && i < spec->main_terms; i++) {
            slot_range own = slots_of(spec, predictor, &spec->terms[i]);
            if (own.first > spec->terms[i].slot)
                c[own.first - 1] =
                    spec->math->dot(own.end - own.first, spec->weights, c + own.first);
        }
    }
}

static inline void go_back(const bcat__spec *spec, direction way, const double *user,
                           double *values)
{
    for (size_t predictor = 0; predictor < spec->predictors; predictor++) {
        double *c = values + predictor * spec->stride;
        add_pivots(spec, predictor, way, user + predictor * spec->stride, c);
        centre_baseline(spec, predictor, way, c);
        expand_interactions(spec, predictor, way, c);
        scale_terms(spec, predictor, way, c);
    }
}

void bcat__to_standard_units(const bcat__spec *spec, double *coefficients)
{
    go_back(spec, INVERSE, coefficients, coefficients);
}

void bcat__gradient_to_standard_units(const bcat__spec *spec, const double *coefficients,
                                      double *gradient)
{
    go_back(spec, TRANSPOSE, coefficients, gradient);
}

double bcat__units_log_jacobian(const bcat__spec *spec)
{
    double sum = 0;
    for (size_t predictor = 0; predictor < spec->predictors; predictor++) {
        bool cure = bcat__is_cure(spec, predictor);
        for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++) {
            slot_range own = slots_of(spec, predictor, term);
            sum -= cure && !term->cures ? 0 : (double)(own.end - own.first) * log(term->scale);
        }
        if (spec->family.baseline->shape_is_rate && !cure)
            sum -= (double)spec->strata * log(spec->typical_time);
    }
    return sum;
}
