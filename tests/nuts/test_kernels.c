/* The sampler's kernels against plain loops, for every instruction set that runs here. */
#include "core/sort.h"
#include "nuts/matrix.h"
#include "nuts/noise.h"
#include "nuts/sparse.h"
#include "support/support.h"

enum { WIDTH = 24, RANK = 7 };

static bcat__random stream;

static double *random_values(size_t count, bcat__arena *arena)
{
    double *values = bcat__doubles(arena, count);
    for (size_t i = 0; i < count; i++)
        values[i] = bcat__normal(&stream);
    return values;
}

static double map_entry(const bcat__metric *metric, size_t i, size_t j)
{
    if (metric->dense)
        return bcat__row(metric->rows, j)[i];
    double entry = i == j;
    for (size_t r = 0; r < metric->rows.count; r++)
        entry += metric->stretch[r] * bcat__row(metric->rows, r)[i] * bcat__row(metric->rows, r)[j];
    return metric->scale[i] * entry;
}

static bcat__state random_state(bcat__arena *arena)
{
    return (bcat__state){random_values(WIDTH, arena), random_values(WIDTH, arena),
                         random_values(WIDTH, arena), random_values(WIDTH, arena)};
}

static void check_step(const bcat__sampler_kernels *kernels, const bcat__metric *metric,
                       bcat__arena *arena)
{
    bcat__state from = random_state(arena), to = random_state(arena);
    bcat__leap leap = {.kick = -0.3, .drift = -0.5};
    double work[2 * WIDTH], half[WIDTH], expected = 0;
    kernels->force(metric, from.gradient, from.force, work);
    kernels->depart(metric, &from, &to, leap, work);
    double kinetic = kernels->arrive(metric, &to, leap, work);
    for (size_t j = 0; j < WIDTH; j++) {
        double before = 0, after = 0;
        for (size_t i = 0; i < WIDTH; i++) {
            before += map_entry(metric, i, j) * from.gradient[i];
            after += map_entry(metric, i, j) * to.gradient[i];
        }
        half[j] = from.momentum[j] + leap.kick * before;
        ASSERT_NEAR(to.momentum[j], half[j] + leap.kick * after, 1e-11);
        expected += to.momentum[j] * to.momentum[j] / 2;
    }
    for (size_t i = 0; i < WIDTH; i++) {
        double velocity = 0;
        for (size_t j = 0; j < WIDTH; j++)
            velocity += map_entry(metric, i, j) * half[j];
        ASSERT_NEAR(to.x[i], from.x[i] + leap.drift * velocity, 1e-10);
    }
    ASSERT_NEAR(kinetic, expected, 1e-9);
}

START_TEST(a_step_is_a_leapfrog_under_every_metric)
{
    bcat__arena arena = {};
    bcat__metric metric = {
        random_values(WIDTH, &arena),
        random_values(RANK, &arena),
        {random_values(WIDTH * WIDTH, &arena), (size_t[]){0, RANK, WIDTH}[_i], WIDTH},
        _i == 2};
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++)
        check_step(bcat__sampler_kernels_for(isa), &metric, &arena);
    bcat__arena_release(&arena);
}
END_TEST

/* A ring in which each coordinate also meets the first: eliminating it in order would fill it. */
static double ring_entry(size_t i, size_t j)
{
    size_t gap = i > j ? i - j : j - i;
    double entry = gap == 0 ? (i ? 2.02 : WIDTH) : i == 0 || j == 0 ? 0.1 : 0;
    return (entry - (gap == 1 || gap == WIDTH - 2)) * (double)((i + 1) * (j + 1));
}

static bcat__sparse ring_factor(size_t most, double first, bcat__arena *arena)
{
    bcat__rows matrix = bcat__rows_take(WIDTH, WIDTH, arena);
    for (size_t i = 0; i < WIDTH * WIDTH; i++)
        matrix.values[i] = i ? ring_entry(i / WIDTH, i % WIDTH) : first;
    return bcat__sparse_factor(matrix, WIDTH, most, arena);
}

START_TEST(a_sparse_factor_inverts_its_matrix)
{
    bcat__arena arena = {};
    ck_assert_uint_eq(ring_factor(WIDTH, WIDTH, &arena).columns, 0);
    ck_assert_uint_eq(ring_factor(3 * WIDTH, 0.01, &arena).columns, 0);
    bcat__metric metric = {.rows.width = WIDTH, .sparse = ring_factor(3 * WIDTH, WIDTH, &arena)};
    ck_assert_uint_eq(metric.sparse.columns, WIDTH);
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++) {
        double *gradient = random_values(WIDTH, &arena), force[WIDTH], x[WIDTH];
        bcat__sampler_kernels_for(isa)->force(&metric, gradient, force, nullptr);
        bcat__sampler_kernels_for(isa)->velocity(&metric, force, x, nullptr);
        for (size_t i = 0; i < WIDTH; i++) {
            for (size_t j = 0; j < WIDTH; j++)
                gradient[i] -= ring_entry(i, j) * x[j];
            ASSERT_NEAR(gradient[i], 0, 1e-10);
        }
        bcat__sparse_whiten(&metric.sparse, x);
        for (size_t i = 0; i < WIDTH; i++)
            ASSERT_NEAR(x[i], force[i], 1e-10);
    }
    bcat__arena_release(&arena);
}
END_TEST

static bool turns(const double *sum, const double *more, const double *first, const double *last)
{
    double along_first = 0, along_last = 0;
    for (size_t i = 0; i < WIDTH; i++) {
        along_first += (sum[i] + more[i]) * first[i];
        along_last += (sum[i] + more[i]) * last[i];
    }
    return along_first <= 0 || along_last <= 0;
}

static bool spans_less_than_a_part(const double *early, const double *late)
{
    double whole = 0, first = 0, second = 0;
    for (size_t i = 0; i < WIDTH; i++) {
        whole += pow(early[i] + late[i], 2);
        first += pow(early[i], 2);
        second += pow(late[i], 2);
    }
    return whole <= fmax(first, second);
}

START_TEST(joining_makes_every_test)
{
    size_t turned = 0;
    for (size_t trial = 0; trial < 600; trial++) {
        bcat__arena arena = {};
        double *p[6], sum[WIDTH];
        for (size_t k = 0; k < 6; k++) {
            p[k] = random_values(WIDTH, &arena);
            p[k][0] += 1.5;
        }
        bcat__ends early = {p[0], p[1], p[2]}, late = {p[3], p[4], p[5]};
        if (trial % 4 == 0) {
            early.first = early.last = early.sum;
            late.first = late.last = late.sum;
        }
        bool expected = turns(early.sum, late.sum, early.first, late.last) ||
                        turns(early.sum, late.first, early.first, late.first) ||
                        turns(late.sum, early.last, early.last, late.last) ||
                        (trial % 4 != 0 && spans_less_than_a_part(early.sum, late.sum));
        for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++) {
            ASSERT_NEAR(bcat__sampler_kernels_for(isa)->join(WIDTH, early, late, sum), expected, 0);
            ASSERT_NEAR(sum[WIDTH - 1], p[2][WIDTH - 1] + p[5][WIDTH - 1], 0);
        }
        turned += expected;
        bcat__arena_release(&arena);
    }
    ck_assert(turned > 100 && turned < 500);
}
END_TEST

START_TEST(normals_are_normal_independent_and_alike_for_every_set)
{
    enum { N = 1 << 17 };
    bcat__arena arena = {};
    double *first = bcat__doubles(&arena, N), *other = bcat__doubles(&arena, N);
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++) {
        bcat__noise noise = bcat__noise_take(64, bcat__stream(1, BCAT_STREAM_TEST, 0), &arena);
        for (size_t i = 0; i < N; i += 64)
            memcpy((isa ? other : first) + i,
                   bcat__noise_normals(&noise, bcat__sampler_kernels_for(isa), 64),
                   64 * sizeof *first);
        for (size_t i = 0; i < N && isa; i++)
            ASSERT_NEAR(other[i], first[i], 1e-13);
    }
    for (size_t lag = 1; lag <= 16; lag++) {
        double product = 0, squares = 0;
        for (size_t i = 0; i < N; i++) {
            product += first[i] * first[(i + lag) % N] / N;
            squares += pow(first[i] * first[(i + lag) % N], 2) / N;
        }
        ASSERT_NEAR(product, 0, 5 / sqrt(N));
        ASSERT_NEAR(squares, 1, 5 * sqrt(12.0 / N));
    }
    /* Kolmogorov's bound, at a level of 1e-5. */
    bcat__sort(N, first);
    for (size_t i = 0; i < N; i++)
        ASSERT_NEAR(erfc(-first[i] / M_SQRT2) / 2, (i + 0.5) / N, 2.5 / sqrt(N));
    bcat__arena_release(&arena);
}
END_TEST

RUN_TESTS({a_sparse_factor_inverts_its_matrix},
          {a_step_is_a_leapfrog_under_every_metric, nullptr, 3}, {joining_makes_every_test},
          {normals_are_normal_independent_and_alike_for_every_set})
