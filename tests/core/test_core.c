#include "core/distinct.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/pieces.h"
#include "core/random.h"
#include "core/sort.h"
#include "core/special.h"
#include "kernels/math_kernels.h"
#include "support/support.h"

#include <pthread.h>

START_TEST(long_messages_stay_one_line_of_whole_characters)
{
    char text[601] = {};
    for (size_t i = 0; i < 600; i += 2)
        memcpy(text + i, "é", 2);
    bcat__describe(&error, BCAT_ERR_DATA, "a\n%s", text);
    ck_assert_uint_eq(strlen(error.message), 254);
    ck_assert_ptr_null(strchr(error.message, '\n'));
}
END_TEST

START_TEST(oversized_allocations_fail)
{
    bcat__arena arena = {};
    ck_assert_ptr_null(bcat__alloc(SIZE_MAX / 2, 4));
    ck_assert_uint_eq((uintptr_t)bcat__doubles(&arena, 3) % 64, 0);
    ck_assert_ptr_null(bcat__doubles(&arena, SIZE_MAX / 8));
    ck_assert(arena.failed);
    bcat__arena_release(&arena);
}
END_TEST

START_TEST(streams_differ_by_every_part_of_the_key)
{
    bcat__random streams[] = {bcat__stream(0, 0, 0), bcat__stream(1, 0, 0), bcat__stream(0, 1, 0),
                              bcat__stream(0, 0, 1), bcat__stream(UINT64_C(1) << 32, 0, 0)};
    uint64_t first[COUNT(streams)];
    for (size_t i = 0; i < COUNT(streams); i++) {
        first[i] = bcat__random_bits(&streams[i]);
        for (size_t j = 0; j < i; j++)
            ck_assert_uint_ne(first[i], first[j]);
    }
}
END_TEST

START_TEST(distributions_have_their_moments)
{
    enum { N = 100000 };
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    double square = 0, gamma = 0, beta = 0, index = 0;
    for (size_t i = 0; i < N; i++) {
        square += pow(bcat__normal(&random), 2) / N;
        gamma += bcat__gamma(&random, 0.5) / N;
        beta += bcat__beta(&random, 1, 3) / N;
        index += (double)bcat__uniform_index(&random, 3) / N;
    }
    ASSERT_NEAR(square, 1, 5 * sqrt(2.0 / N));
    ASSERT_NEAR(gamma, 0.5, 5 * sqrt(0.5 / N));
    ASSERT_NEAR(beta, 0.25, 5 * sqrt(3.0 / 80 / N));
    ASSERT_NEAR(index, 1, 5 * sqrt(2.0 / 3 / N));
}
END_TEST

START_TEST(order_is_ascending_and_stable)
{
    enum { N = 3000 };
    bcat__random random = bcat__stream(2, BCAT_STREAM_TEST, 0);
    double keys[N];
    uint32_t order[N];
    for (size_t i = 0; i < N; i++)
        keys[i] = i % 2 ? 1e3 * bcat__normal(&random) : (double)(i % 7);
    ASSERT_OK(bcat__order(N, keys, order, &error));
    for (size_t i = 1; i < N; i++)
        ck_assert(keys[order[i - 1]] < keys[order[i]] ||
                  (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
}
END_TEST

START_TEST(alike_rows_share_a_kind)
{
    enum { N = 5000 };
    double numbers[N];
    uint32_t codes[N];
    for (size_t i = 0; i < N; i++) {
        numbers[i] = i == 301 ? -0.0 : (double)(i % 301);
        codes[i] = i % 3;
    }
    bcat__arena arena = {};
    bcat__kinds kinds;
    const bcat__key keys[] = {{.numbers = numbers}, {.codes = codes}};
    ASSERT_OK(bcat__distinct(N, 2, keys, &arena, &kinds, &error));
    ck_assert_uint_eq(kinds.count, 903);
    for (size_t i = 0; i < N; i++)
        ASSERT_NEAR(kinds.first_row[kinds.of_row[i]], i % 903, 0);
    bcat__arena_release(&arena);
}
END_TEST

START_TEST(normal_tail_inverts_far_out)
{
    ASSERT_NEAR(bcat__normal_log_tail(1.959963984540054), log(0.025), 1e-14);
    ASSERT_NEAR(bcat__normal_log_tail(36), log(0.5 * erfc(36 * M_SQRT1_2)), 1e-11);
    for (int z = -30; z < 100; z++)
        ASSERT_NEAR(bcat__normal_log_tail_inverse(bcat__normal_log_tail(z)), z, 1e-11);
}
END_TEST

static bcat_status mark_or_fail(void *context, size_t task, bcat__worker *worker)
{
    ((char *)context)[task]++;
    return task < 500 ? BCAT_OK : bcat__fail(worker->err, BCAT_ERR_DATA, "task %zu", task);
}

START_TEST(tasks_run_once_and_the_first_failure_wins)
{
    char runs[600] = {};
    ASSERT_REFUSED(bcat__parallel_for(nullptr, 4, 600, mark_or_fail, runs, &error), BCAT_ERR_DATA,
                   "task 500");
    for (size_t task = 0; task <= 500; task++)
        ASSERT_NEAR(runs[task], 1, 0);
}
END_TEST

static bcat_status cancel_on_caller(void *caller, double fraction)
{
    ck_assert(pthread_equal(*(pthread_t *)caller, pthread_self()));
    return fraction > 0 ? BCAT_ERR_CALLBACK : BCAT_OK;
}

static bcat_status run_until_stopped(void *, size_t, bcat__worker *worker)
{
    for (;;)
        BCAT_TRY(bcat__poll(worker, 0.5));
}

START_TEST(cancelling_stops_running_tasks)
{
    pthread_t caller = pthread_self();
    const bcat_control control = {.progress = cancel_on_caller, .user = &caller};
    ASSERT_REFUSED(bcat__parallel_for(&control, 3, 3, run_until_stopped, nullptr, &error),
                   BCAT_ERR_CANCELLED, "cancelled");
}
END_TEST

START_TEST(math_kernels_match_libm_on_every_instruction_set)
{
    enum { N = 45 };
    double in[N], out[N], squares = 0;
    for (size_t i = 0; i < N; i++) {
        in[i] = 0.01 + 0.3 * i;
        squares += in[i] * in[i];
    }
    for (bcat__isa isa = BCAT_ISA_BASELINE; isa <= bcat__best_isa(); isa++) {
        const bcat__math_kernels *math = bcat__math_kernels_for(isa);
        void (*kernels[])(size_t, const double *, double *) = {math->exp, math->expm1, math->log,
                                                               math->log1p};
        double (*references[])(double) = {exp, expm1, log, log1p};
        for (size_t k = 0; k < COUNT(kernels); k++) {
            kernels[k](N, in, out);
            for (size_t i = 0; i < N; i++)
                ASSERT_NEAR(out[i], references[k](in[i]), 1e-15 * fabs(out[i]));
        }
        ASSERT_NEAR(math->dot(N, in, in), squares, 1e-14 * squares);
    }
}
END_TEST

START_TEST(an_infinite_time_lies_in_the_last_piece)
{
    const bcat__pieces pieces = {.count = 2, .edges = (double[]){0, 7, INFINITY}};
    ck_assert_uint_eq(bcat__piece_at(&pieces, 7), 0);
    ck_assert_uint_eq(bcat__piece_after(&pieces, 7), 1);
    ck_assert_uint_eq(bcat__piece_after(&pieces, INFINITY), 1);
}
END_TEST

RUN_TESTS({an_infinite_time_lies_in_the_last_piece},
          {long_messages_stay_one_line_of_whole_characters}, {oversized_allocations_fail},
          {streams_differ_by_every_part_of_the_key}, {distributions_have_their_moments},
          {order_is_ascending_and_stable}, {alike_rows_share_a_kind}, {normal_tail_inverts_far_out},
          {tasks_run_once_and_the_first_failure_wins}, {cancelling_stops_running_tasks},
          {math_kernels_match_libm_on_every_instruction_set})
