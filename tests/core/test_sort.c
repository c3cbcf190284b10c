#include "core/random.h"
#include "core/sort.h"
#include "support/support.h"

#include <float.h>

enum { SHAPES = 11, LARGEST = 70000 };
static const size_t sizes[] = {0, 1, 2, 3, 12, 13, 24, 25, 95, 96, 1000, 4001, LARGEST};

/* Inputs that trouble one sort or another. */
static double value_of(int shape, size_t i, size_t count, bcat__random *random)
{
    static const double extremes[] = {-INFINITY, -DBL_MAX, -0.0, 0.0, 5e-324, DBL_MAX, INFINITY};
    double z = bcat__normal(random);
    const double values[SHAPES] = {z,
                                   z / bcat__normal(random),
                                   round(2 * z),
                                   2.5,
                                   i,
                                   -(double)i,
                                   fmin(i, count - i),
                                   z * exp(700 * (2 * bcat__uniform(random) - 1)),
                                   i ? 1 + 1e-14 * z : 1e300,
                                   1e-320 * z,
                                   extremes[bcat__uniform_index(random, COUNT(extremes))]};
    return values[shape];
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double values[LARGEST], sorted[LARGEST], work[LARGEST];

static void prepare(int shape, size_t count)
{
    bcat__random random = bcat__stream(count, BCAT_STREAM_TEST, shape);
    for (size_t i = 0; i < count; i++)
        work[i] = sorted[i] = values[i] = value_of(shape, i, count, &random);
    qsort(sorted, count, sizeof *sorted, compare);
}

static void check_order(size_t count)
{
    static uint32_t order[LARGEST];
    ASSERT_OK(bcat__order(count, values, order, &error));
    for (size_t i = 0; i < count; i++) {
        ASSERT_NEAR(values[order[i]], sorted[i], 0);
        if (i == 0 || sorted[i - 1] != sorted[i])
            continue;
        bool before = signbit(values[order[i - 1]]), after = signbit(values[order[i]]);
        ASSERT_NEAR(before == after ? order[i - 1] < order[i] : before, true, 0);
    }
}

static void check_selection(size_t count)
{
    memcpy(work, values, count * sizeof *work);
    size_t rank = count * 2 / 3;
    bcat__select(count, work, rank);
    ASSERT_NEAR(work[rank], sorted[rank], 0);
    for (size_t i = 0; i < count; i++)
        ASSERT_NEAR(i < rank ? work[i] <= work[rank] : work[i] >= work[rank], true, 0);

    const double probabilities[] = {0, 0.05, 0.4999, 0.5, 0.5, 0.5003, 0.95, 1};
    double quantiles[COUNT(probabilities)];
    memcpy(work, values, count * sizeof *work);
    bcat__quantiles(count, work, COUNT(probabilities), probabilities, quantiles);
    for (size_t k = 0; k < COUNT(probabilities); k++) {
        double expected = bcat__quantile(count, sorted, probabilities[k]);
        if (!isnan(expected)) /* Halfway between the two infinities. */
            ASSERT_NEAR(quantiles[k], expected, 0);
    }
}

START_TEST(sorts_and_selections_agree_with_the_c_library)
{
    for (size_t s = 0; s < COUNT(sizes); s++) {
        size_t count = sizes[s];
        prepare(_i, count);
        bcat__sort(count, work);
        for (size_t i = 0; i < count; i++)
            ASSERT_NEAR(work[i], sorted[i], 0);
        check_order(count);
        if (count > 0)
            check_selection(count);
    }
}
END_TEST

START_TEST(an_interval_of_known_numbers)
{
    double cells[BCAT_INTERVAL_CELLS];
    const double expected[] = {3, sqrt(2.5), 1.2, 3, 4.8};
    bcat__interval(5, (double[]){4, 1, 5, 3, 2}, cells);
    for (size_t k = 0; k < COUNT(cells); k++)
        ASSERT_NEAR(cells[k], expected[k], 1e-15);
    bcat__interval(3, (double[]){INFINITY, 1, 2}, cells);
    ck_assert(isinf(cells[0]) && isnan(cells[1]) && cells[3] == 2);
    bcat__interval(3, (double[]){1, NAN, 2}, cells);
    ck_assert_double_nan(cells[3]);
}
END_TEST

RUN_TESTS({sorts_and_selections_agree_with_the_c_library, nullptr, SHAPES},
          {an_interval_of_known_numbers})
