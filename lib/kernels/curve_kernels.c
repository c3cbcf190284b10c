/* Within a piece survival falls geometrically. So the area that a stretch of it adds is the share
 * that leaves over the chance of leaving, and a cause takes its hazard times that area: in whole
 * days and in continuous time alike. */
#include "kernels/curve_kernels.h"

#include "kernels/odds.h"

#include <math.h>

/* Bounds that keep products of odds, and their reciprocals, finite. */
#define LEAST_ODDS 1e-300
#define MOST_DAILY_ODDS 1e9
#define MOST_RATE 1e300

static inline void store_up_to(size_t count, double *out, size_t i, vec value)
{
    if (i + LANES <= count)
        vec_store(out + i, value);
    else
        vec_store_first(out + i, count - i, value);
}

static void add_scaled(size_t count, double weight, const double *values, double *sums)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(sums + i, vec_load(sums + i) + weight * vec_load(values + i));
    for (; i < count; i++)
        sums[i] += weight * values[i];
}

static void add_log1p(size_t count, double weight, const double *odds, double *sums)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(sums + i, vec_load(sums + i) + weight * log1p_of_odds(vec_load(odds + i)));
    for (; i < count; i++)
        sums[i] += weight * log1p(odds[i]);
}

static void multiply_cycling(size_t count, const double *values, size_t period,
                             const double *factors, double *products)
{
    size_t run = period == 1 ? count : period;
    for (size_t start = 0; start < count; start += run) {
        size_t i = 0;
        for (; i + LANES <= run; i += LANES) {
            vec factor = period == 1 ? vec_fill(factors[0]) : vec_load(factors + i);
            vec_store(products + start + i, vec_load(values + start + i) * factor);
        }
        for (; i < run; i++)
            products[start + i] = values[start + i] * factors[period == 1 ? 0 : i];
    }
}

/* The shares that stay and that leave in a time. */
typedef struct passage {
    vec stay, leave;
} passage;

static inline passage pass(const bcat__curve_piece *piece, size_t i, double elapsed)
{
    vec x = elapsed * vec_load(piece->decay + i);
    vec stay = vec_select(x < 700, vec_exp_moderate(-x), (vec){0});
    vec few =
        x * (1 - x * (1.0 / 2 - x * (1.0 / 6 - x * (1.0 / 24)))); /* Where 1 - stay cancels. */
    return (passage){stay, vec_select(x < 1e-3, few, 1 - stay)};
}

static void combine_causes(const bcat__curve_piece *piece)
{
    const bcat__curve_piece p = *piece;
    vec most = vec_fill(p.daily ? MOST_DAILY_ODDS : MOST_RATE);
    for (size_t i = 0; i < p.lanes; i += LANES) {
        vec joint = {0}, leaving = {0};
        for (size_t at = i; at < p.causes * p.next_cause; at += p.next_cause) {
            /* Stale padding could change which log its neighbours get. */
            vec odds = i + LANES <= p.lanes ? vec_load(p.hazard + at)
                                            : vec_load_first(p.hazard + at, p.lanes - i, 0.1);
            vec hazard = odds = vec_select(odds < most, odds + LEAST_ODDS, most);
            if (p.daily) { /* Within a day, a cause gets only those that the others left. */
                joint += odds * (1 + joint);
                hazard = odds / (1 + joint);
            }
            vec_store(p.hazard + at, hazard);
            leaving += hazard;
        }
        vec_store(p.leaving + i, leaving);
        vec_store(p.decay + i, p.daily ? log1p_of_odds(joint) : leaving);
    }
}

static void cross_piece(const bcat__curve_piece *piece, double length)
{
    combine_causes(piece);
    const bcat__curve_piece p = *piece;
    for (size_t i = 0; i < p.lanes && isfinite(length); i += LANES) {
        passage whole = pass(&p, i, length);
        vec survival = vec_load(p.survival + i);
        vec added = survival * whole.leave / vec_load(p.leaving + i);
        vec_store(p.survival + p.next + i, survival * whole.stay);
        vec_store(p.area + p.next + i, vec_load(p.area + i) + added);
        for (size_t at = i; at < p.causes * p.next_cause; at += p.next_cause)
            vec_store(p.incidence + p.next + at,
                      vec_load(p.incidence + at) + added * vec_load(p.hazard + at));
    }
}

static void survival(const bcat__curve_piece *piece, double elapsed, double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed;
    for (size_t i = 0; i < p.lanes; i += LANES)
        store_up_to(p.lanes, out, i, vec_load(p.survival + i) * pass(&p, i, whole).stay);
}

static void area(const bcat__curve_piece *piece, double elapsed, double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed,
           part_day = isinf(elapsed) ? 0 : elapsed - whole;
    for (size_t i = 0; i < p.lanes; i += LANES) {
        passage so_far = pass(&p, i, whole);
        vec added = so_far.leave / vec_load(p.leaving + i) + part_day * so_far.stay;
        store_up_to(p.lanes, out, i, vec_load(p.area + i) + vec_load(p.survival + i) * added);
    }
}

static void incidence(const bcat__curve_piece *piece, size_t cause, double elapsed, double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed;
    for (size_t i = 0, at = cause * p.next_cause; i < p.lanes; i += LANES, at += LANES) {
        vec left = vec_load(p.survival + i) * pass(&p, i, whole).leave;
        vec share = vec_load(p.hazard + at) / vec_load(p.leaving + i);
        store_up_to(p.lanes, out, i, vec_load(p.incidence + at) + left * share);
    }
}

BCAT_DEFINE_KERNELS(bcat__curve_kernels) = {.add_scaled = add_scaled,
                                            .add_log1p = add_log1p,
                                            .multiply_cycling = multiply_cycling,
                                            .cross_piece = cross_piece,
                                            .survival = survival,
                                            .area = area,
                                            .incidence = incidence};
