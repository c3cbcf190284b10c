/* Quicksort and quickselect whose inner loops have no branch that depends on the data. */
#include "core/sort.h"

#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { SMALL = 12, NINTHER_FROM = 96 };

/* Unlike fmin and fmax, these compile to one instruction. */
static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static double greater(double a, double b)
{
    return b < a ? a : b;
}

static double median_of_three(const double *values, size_t step)
{
    double a = values[0], b = values[step], c = values[2 * step];
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

static double choose_pivot(size_t count, const double *values)
{
    if (count < NINTHER_FROM)
        return median_of_three(values + count / 4, count / 4);
    size_t step = count / 9;
    double medians[3];
    for (size_t k = 0; k < 3; k++)
        medians[k] = median_of_three(values + k * step + step / 2, 3 * step);
    return median_of_three(medians, 1);
}

/* Moves the values below `bound`, and those equal to it if `inclusive`, to the front. */
static inline size_t move_forward(size_t count, double *values, double bound, bool inclusive)
{
    size_t moved = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[moved];
        values[moved] = value;
        moved += inclusive ? value <= bound : value < bound;
    }
    return moved;
}

/* Afterwards the values before `low` and those from `high` on remain to be ordered. */
typedef struct pivot_range {
    size_t low, high;
} pivot_range;

static pivot_range partition(size_t count, double *values)
{
    double pivot = choose_pivot(count, values);
    size_t low = move_forward(count, values, pivot, false), high = low;
    /* A lopsided split suggests ties, which must be set aside to make progress. */
    if (low <= count / 16)
        high += move_forward(count - low, values + low, pivot, true);
    return (pivot_range){low, high};
}

static void sort_small(size_t count, double *values)
{
    for (size_t i = 1; i < count; i++) {
        double carried = values[i];
        for (size_t j = i; j > 0; j--) {
            double before = values[j - 1];
            values[j] = greater(before, carried);
            carried = lesser(before, carried);
        }
        values[0] = carried;
    }
}

/* After this many partitions the pivots are evidently bad, and heapsort takes over. */
static unsigned partition_budget(size_t count)
{
    return 2 * (64 - (unsigned)__builtin_clzll(count | 1));
}

static void finish(size_t count, double *values)
{
    if (count <= SMALL)
        sort_small(count, values);
    else
        gsl_sort(values, 1, count);
}

// NOLINTNEXTLINE(misc-no-recursion): the budget bounds the depth.
static void sort_within(size_t count, double *values, unsigned budget)
{
    while (count > SMALL && budget-- > 0) {
        pivot_range split = partition(count, values);
        sort_within(count - split.high, values + split.high, budget);
        count = split.low;
    }
    finish(count, values);
}

void bcat__sort(size_t count, double *values)
{
    sort_within(count, values, partition_budget(count));
}

void bcat__select(size_t count, double *values, size_t rank)
{
    for (unsigned budget = partition_budget(count); count > SMALL && budget > 0; budget--) {
        pivot_range split = partition(count, values);
        if (rank < split.low) {
            count = split.low;
        } else if (rank < split.high) {
            return;
        } else {
            values += split.high;
            count -= split.high;
            rank -= split.high;
        }
    }
    finish(count, values);
}

static size_t rank_below(size_t count, double probability)
{
    return (size_t)((double)(count - 1) * probability);
}

/* Selects the middle probability first, so that the others search only their side of it. Ranks
 * `from` to `to` - 1 are those not yet in place. */
// NOLINTNEXTLINE(misc-no-recursion): `wanted` halves each time.
static void select_quantiles(size_t count, double *values, size_t from, size_t to, size_t wanted,
                             const double *probabilities)
{
    if (wanted == 0)
        return;
    size_t middle = wanted / 2, rank = rank_below(count, probabilities[middle]);
    if (rank >= from && rank < to)
        bcat__select(to - from, values + from, rank - from);
    if (rank + 1 >= from && rank + 1 < to) {
        size_t next = rank + 1;
        double least = values[next];
        for (size_t i = next + 1; i < to; i++)
            if (values[i] < least)
                least = values[next = i];
        values[next] = values[rank + 1];
        values[rank + 1] = least;
    }
    select_quantiles(count, values, from, bcat__min(rank, to), middle, probabilities);
    select_quantiles(count, values, bcat__max(rank + 2, from), to, wanted - middle - 1,
                     probabilities + middle + 1);
}

void bcat__quantiles(size_t count, double *values, size_t wanted, const double *probabilities,
                     double *quantiles)
{
    select_quantiles(count, values, 0, count, wanted, probabilities);
    for (size_t k = 0; k < wanted; k++)
        quantiles[k] = bcat__quantile(count, values, probabilities[k]);
}

void bcat__interval(size_t count, double *values, double cells[BCAT_INTERVAL_CELLS])
{
    /* Summing from the first value keeps a constant exact. */
    double origin = isfinite(values[0]) ? values[0] : 0, sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - origin;
    double mean = origin + sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    cells[0] = mean;
    cells[1] = sqrt(squares / (double)(count - 1));
    cells[2] = cells[3] = cells[4] = NAN;
    if (!isnan(mean))
        bcat__quantiles(count, values, 3, (const double[]){0.05, 0.5, 0.95}, cells + 2);
}

double bcat__quantile(size_t count, const double *sorted, double probability)
{
    size_t below = rank_below(count, probability);
    double share = (double)(count - 1) * probability - (double)below;
    if (share == 0 || sorted[below] == sorted[below + 1])
        return sorted[below];
    return (1 - share) * sorted[below] + share * sorted[below + 1];
}
