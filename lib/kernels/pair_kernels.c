#include "kernels/pair_kernels.h"

#include "kernels/vec.h"

#include <math.h>

/* Vectors in flight, to hide the latency of their sums. */
enum { CHAINS = 8, STEP = CHAINS * LANES };

static inline vec_mask first_lanes(size_t count)
{
    static const double index[BCAT_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vec_load(index) < (double)(int64_t)count;
}

static inline vec only(vec_mask mask, vec value)
{
    return (vec)(mask & (vec_mask)value);
}

/* Adds the distances to STEP points. */
static inline void add_distances(const bcat__points *points, const double *query, size_t first,
                                 vec sums[CHAINS])
{
    const double *column = points->columns + first;
    for (size_t k = 0; k < points->dimension; k++, column += points->stride)
        for (size_t c = 0; c < CHAINS; c++) {
            vec gap = query[k] - vec_load(column + c * LANES);
            sums[c] += gap * gap;
        }
    if (!points->has_level)
        return;
    const double *level = query + points->dimension;
    for (size_t c = 0; c < CHAINS; c++)
        sums[c] += only(vec_load(column + c * LANES) != level[0],
                        vec_load(column + points->stride + c * LANES) + level[1]);
}

static void weigh(const bcat__points *points, const double *query, size_t first, size_t count,
                  double constant, double *weights)
{
    const bcat__points local = *points; /* Stores could otherwise alias it. */
    for (size_t i = 0; i < count; i += STEP) {
        vec sums[CHAINS];
        for (size_t c = 0; c < CHAINS; c++)
            sums[c] = vec_fill(constant);
        add_distances(&local, query, first + i, sums);
        for (size_t c = 0; c < CHAINS; c++) {
            vec mass = local.mass ? vec_load(local.mass + first + i + c * LANES) : vec_fill(1);
            vec_store(weights + i + c * LANES, mass / sums[c]);
        }
    }
}

static size_t within(const bcat__points *points, const double *query, size_t first, uint64_t wanted,
                     double bound, double *distances, uint32_t *indices)
{
    double all[BCAT_LEAF_POINTS];
    uint64_t inside = 0;
    for (size_t i = 0; i < BCAT_LEAF_POINTS && wanted >> i; i += STEP) {
        vec sums[CHAINS] = {{}};
        add_distances(points, query, first + i, sums);
        for (size_t c = 0; c < CHAINS; c++) {
            vec_store(all + i + c * LANES, sums[c]);
            inside |= (uint64_t)vec_bits(sums[c] <= bound) << (i + c * LANES);
        }
    }
    inside &= wanted;
    size_t found = 0;
    for (; inside; inside &= inside - 1, found++) {
        size_t i = (size_t)__builtin_ctzll(inside);
        distances[found] = all[i];
        indices[found] = (uint32_t)(first + i);
    }
    return found;
}

static void reach(const bcat__points *low, const bcat__points *high, const double *query,
                  size_t first, double *distances)
{
    for (size_t i = 0; i < BCAT_BRANCHES; i += LANES) {
        const double *from = low->columns + first + i, *to = high->columns + first + i;
        vec sum = {};
        for (size_t k = 0; k < low->dimension; k++, from += low->stride, to += low->stride) {
            vec gap = vec_min(vec_max(vec_load(from), vec_fill(query[k])), vec_load(to)) - query[k];
            sum += gap * gap;
        }
        const double *level = query + low->dimension;
        if (low->has_level)
            sum += only((vec_load(from) > level[0]) | (vec_load(to) < level[0]),
                        vec_load(from + low->stride) + level[1]);
        vec_store(distances + i, sum);
    }
}

typedef struct vec_split {
    vec mass, below, above;
} vec_split;

static inline void add_to_split(vec_split *sides, vec value, vec mass, vec_mask is_below,
                                vec_mask is_above)
{
    sides->mass += only(is_below, mass);
    sides->below = vec_max(sides->below, vec_select(is_below, value, vec_fill(-INFINITY)));
    sides->above = vec_min(sides->above, vec_select(is_above, value, vec_fill(INFINITY)));
}

static bcat__split split(size_t count, const double *values, const double *mass, double pivot)
{
    vec_split sides = {.below = vec_fill(-INFINITY), .above = vec_fill(INFINITY)};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vec value = vec_load(values + i);
        vec_mask is_below = value <= pivot;
        add_to_split(&sides, value, mass ? vec_load(mass + i) : vec_fill(1), is_below, ~is_below);
    }
    vec_mask rest = first_lanes(count - i), is_below = vec_load(values + i) <= pivot;
    add_to_split(&sides, vec_load(values + i), mass ? vec_load(mass + i) : vec_fill(1),
                 rest & is_below, rest & ~is_below);

    bcat__split result = {vec_sum(sides.mass), sides.below[0], sides.above[0]};
    for (size_t lane = 1; lane < LANES; lane++) {
        result.below = sides.below[lane] > result.below ? sides.below[lane] : result.below;
        result.above = sides.above[lane] < result.above ? sides.above[lane] : result.above;
    }
    return result;
}

static double select_few(size_t count, const double *values, const double *mass, double need)
{
    vec least = vec_fill(INFINITY);
    for (size_t i = 0; i < count; i += 2 * LANES) {
        vec a = vec_load(values + i), b = vec_load(values + i + LANES), below_a = {}, below_b = {};
        for (size_t j = 0; j < count; j++) {
            vec weight = vec_fill(mass ? mass[j] : 1);
            below_a += only(a >= values[j], weight);
            below_b += only(b >= values[j], weight);
        }
        least = vec_min(least, vec_select((below_a >= need) & first_lanes(count - i), a, least));
        least = vec_min(least,
                        vec_select((below_b >= need) & first_lanes(count - i - LANES), b, least));
    }
    double result = least[0];
    for (size_t lane = 1; lane < LANES; lane++)
        result = least[lane] < result ? least[lane] : result;
    return result;
}

static void fill(size_t count, double value, double *out)
{
    for (size_t i = 0; i < count; i += LANES)
        vec_store(out + i, vec_fill(value));
}

static double sum(size_t count, const double *values)
{
    vec sums[CHAINS] = {{}};
    size_t i = 0;
    for (; i + STEP <= count; i += STEP)
        for (size_t c = 0; c < CHAINS; c++)
            sums[c] += vec_load(values + i + c * LANES);
    for (; i < count; i += LANES)
        sums[0] += only(first_lanes(count - i), vec_load(values + i));
    for (size_t c = 1; c < CHAINS; c++)
        sums[0] += sums[c];
    return vec_sum(sums[0]);
}

typedef struct vec_sums {
    vec signed_change, change, span, weight;
} vec_sums;

static inline void add_pairs(vec_sums *sums, vec weight, vec du, vec df)
{
    vec_mask sign = (vec_mask)du & INT64_MIN;
    sums->signed_change += weight * (vec)((vec_mask)df ^ sign);
    sums->change += weight * vec_abs(df);
    sums->span += weight * (vec)((vec_mask)du ^ sign);
    sums->weight += weight;
}

static bcat__sums compare(size_t count, const double *weights, const double *u, const double *f,
                          double own_u, double own_f)
{
    vec_sums a = {}, b = {};
    size_t i = 0;
    for (size_t j = LANES; j + LANES <= count; i = j + LANES, j = i + LANES) {
        add_pairs(&a, vec_load(weights + i), vec_load(u + i) - own_u, vec_load(f + i) - own_f);
        add_pairs(&b, vec_load(weights + j), vec_load(u + j) - own_u, vec_load(f + j) - own_f);
    }
    for (; i < count; i += LANES) {
        vec_mask rest = first_lanes(count - i);
        add_pairs(&a, only(rest, vec_load(weights + i)), only(rest, vec_load(u + i) - own_u),
                  only(rest, vec_load(f + i) - own_f));
    }
    return (bcat__sums){vec_sum(a.signed_change + b.signed_change), vec_sum(a.change + b.change),
                        vec_sum(a.span + b.span), vec_sum(a.weight + b.weight)};
}

static bcat__sums compare_few(const double *weights, const double *u, const double *f)
{
    vec_sums sums = {};
    for (size_t i = 0; i < BCAT_FEW_VALUES; i += LANES)
        for (size_t j = 0; j < BCAT_FEW_VALUES; j++)
            add_pairs(&sums, vec_load(weights + i) * weights[j], vec_load(u + i) - u[j],
                      vec_load(f + i) - f[j]);
    return (bcat__sums){vec_sum(sums.signed_change), vec_sum(sums.change), vec_sum(sums.span),
                        vec_sum(sums.weight)};
}

BCAT_DEFINE_KERNELS(bcat__pair_kernels) = {.weigh = weigh,
                                           .within = within,
                                           .reach = reach,
                                           .split = split,
                                           .select = select_few,
                                           .fill = fill,
                                           .sum = sum,
                                           .compare = compare,
                                           .compare_few = compare_few};
