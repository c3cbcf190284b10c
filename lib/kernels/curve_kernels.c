/* Within a piece survival falls geometrically. So the area that a stretch of it adds is the share
 * that leaves over the chance of leaving, and a cause takes its hazard times that area: in whole
 * days and in continuous time alike. */
#include "kernels/curve_kernels.h"

#include "kernels/links.h"

#include <math.h>

/* Keeps products of odds finite. */
constexpr double MOST_DAILY_ODDS = 1e9;

static void add_scaled(size_t count, double weight, const double *values, double *sums)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(sums + i, vec_load(sums + i) + weight * vec_load(values + i));
    for (; i < count; i++)
        sums[i] += weight * values[i];
}

static void add_combination(size_t count, size_t terms, const double *weights,
                            const double *const *values, double *sums)
{
    enum { CHAINS = 4, STRIDE = CHAINS * LANES };
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        vec own[CHAINS];
        for (size_t k = 0; k < CHAINS; k++)
            own[k] = vec_load(sums + i + k * LANES);
        for (size_t term = 0; term < terms; term++)
            for (size_t k = 0; k < CHAINS; k++)
                own[k] += weights[term] * vec_load(values[term] + i + k * LANES);
        for (size_t k = 0; k < CHAINS; k++)
            vec_store(sums + i + k * LANES, own[k]);
    }
    for (size_t term = 0; term < terms && i < count; term++)
        add_scaled(count - i, weights[term], values[term] + i, sums + i);
}

static double largest_size(size_t count, const double *values)
{
    vec top = {}, sum = {};
    for (size_t i = 0; i < count; i += LANES) {
        vec own =
            i + LANES <= count ? vec_load(values + i) : vec_load_first(values + i, count - i, 0);
        top = vec_max(top, vec_abs(own));
        sum += own;
    }
    double largest = 0 * vec_sum(sum);
    for (size_t lane = 0; lane < LANES; lane++)
        largest = top[lane] > largest ? top[lane] : largest;
    return largest;
}

static void odds_of_rates(size_t count, double *values)
{
    for (size_t i = 0; i < count; i += LANES) {
        passage step = pass(vec_load(values + i));
        vec_store(values + i, step.leave / step.stay);
    }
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

static inline passage pass_time(const bcat__curve_piece *piece, size_t i, double elapsed)
{
    return pass(elapsed * vec_load(piece->decay + i));
}

static void combine_causes(const bcat__curve_piece *piece, double length)
{
    const bcat__curve_piece p = *piece;
    vec most = vec_fill(p.daily ? MOST_DAILY_ODDS : HUGE_RATE);
    for (size_t i = 0; i < p.lanes && p.decay == p.hazard; i += LANES) {
        vec rate = vec_load(p.hazard + i);
        vec_store(p.hazard + i, rate = vec_select(rate < most, rate + TINY, most));
        if (isfinite(length))
            vec_store(p.past + p.next + i, vec_load(p.past + i) + length * rate);
    }
    for (size_t i = 0; i < p.lanes && p.decay != p.hazard; i += LANES) {
        vec joint = vec_fill(p.recurs ? TINY : 0), leaving = joint;
        for (size_t at = i; at < p.causes * p.next_cause; at += p.next_cause) {
            /* Stale padding could change which log its neighbours get. */
            vec odds = i + LANES <= p.lanes ? vec_load(p.hazard + at)
                                            : vec_load_first(p.hazard + at, p.lanes - i, 0.1);
            vec hazard = odds = vec_select(odds < most, odds + TINY, most);
            if (p.recurs && at == i) {
                vec_store(p.hazard + at, p.daily ? odds / (1 + odds) : odds);
                continue;
            }
            if (p.daily) { /* Within a day, a cause gets only those that the others left. */
                joint += odds * (1 + joint);
                hazard = odds / (1 + joint);
            }
            vec_store(p.hazard + at, hazard);
            leaving += hazard;
        }
        vec_store(p.leaving + i, leaving);
        vec decay = p.daily ? log1p_of_odds(joint) : leaving;
        vec_store(p.decay + i, decay);
        if (isfinite(length))
            vec_store(p.past + p.next + i, vec_load(p.past + i) + length * decay);
    }
}

static void cross_piece(const bcat__curve_piece *piece, double length)
{
    const bcat__curve_piece p = *piece;
    for (size_t i = 0; i < p.lanes; i += LANES) {
        passage whole = pass_time(&p, i, length);
        vec survival = vec_load(p.survival + i);
        vec added = survival * whole.leave / vec_load(p.leaving + i);
        vec_store(p.survival + p.next + i, survival * whole.stay);
        vec_store(p.area + p.next + i, vec_load(p.area + i) + added);
        for (size_t at = i; at < p.causes * p.next_cause; at += p.next_cause)
            vec_store(p.incidence + p.next + at,
                      vec_load(p.incidence + at) + added * vec_load(p.hazard + at));
    }
}

static inline void pass_from_onset(const bcat__curve_piece *piece, double elapsed, bool stay,
                                   double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed;
    for (size_t i = 0; i < p.lanes; i += LANES) {
        passage so_far = pass(vec_load(p.past + i) + whole * vec_load(p.decay + i));
        store_up_to(p.lanes, out, i, stay ? so_far.stay : so_far.leave);
    }
}

static void survival(const bcat__curve_piece *piece, double elapsed, double *out)
{
    pass_from_onset(piece, elapsed, true, out);
}

static void ended(const bcat__curve_piece *piece, double elapsed, double *out)
{
    pass_from_onset(piece, elapsed, false, out);
}

static void area(const bcat__curve_piece *piece, double elapsed, double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed,
           part_day = isinf(elapsed) ? 0 : elapsed - whole;
    for (size_t i = 0; i < p.lanes; i += LANES) {
        passage so_far = pass_time(&p, i, whole);
        vec added = so_far.leave / vec_load(p.leaving + i) + part_day * so_far.stay;
        store_up_to(p.lanes, out, i, vec_load(p.area + i) + vec_load(p.survival + i) * added);
    }
}

static void incidence(const bcat__curve_piece *piece, size_t cause, double elapsed, double *out)
{
    const bcat__curve_piece p = *piece;
    double whole = p.daily ? floor(elapsed) : elapsed;
    for (size_t i = 0, at = cause * p.next_cause; i < p.lanes; i += LANES, at += LANES) {
        vec left = vec_load(p.survival + i) * pass_time(&p, i, whole).leave;
        vec share = vec_load(p.hazard + at) / vec_load(p.leaving + i);
        store_up_to(p.lanes, out, i, vec_load(p.incidence + at) + left * share);
    }
}

BCAT_DEFINE_KERNELS(bcat__curve_kernels) = {.add_scaled = add_scaled,
                                            .add_combination = add_combination,
                                            .largest_size = largest_size,
                                            .odds_of_rates = odds_of_rates,
                                            .multiply_cycling = multiply_cycling,
                                            .combine_causes = combine_causes,
                                            .cross_piece = cross_piece,
                                            .survival = survival,
                                            .ended = ended,
                                            .area = area,
                                            .incidence = incidence};
