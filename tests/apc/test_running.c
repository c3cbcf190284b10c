/* How a run uses its callbacks, memory and shares, and what it refuses. */
#include "apc/fixtures.h"
#include "apc/pairing.h"

#include "apc/apc.h"
#include "core/sort.h"
#include "table/table.h"

#include <pthread.h>
#include <sys/resource.h>

enum { MOST_ASKED = 400000 };

typedef struct spy {
    pthread_t thread;
    size_t calls, rows, largest;
    double asked[MOST_ASKED];
} spy;

static bcat_status predict_spying(void *user, size_t draw, size_t rows, const double *const *x,
                                  double *prediction)
{
    spy *seen = user;
    if (!pthread_equal(seen->thread, pthread_self()) || seen->rows + rows > MOST_ASKED)
        return BCAT_ERR_CALLBACK;
    seen->calls++;
    seen->largest = bcat__max(seen->largest, rows);
    for (size_t row = 0; row < rows; row++)
        seen->asked[seen->rows++] = M_PI * x[0][row] + M_E * x[1][row];
    return predict_product(nullptr, draw, rows, x, prediction);
}

START_TEST(each_case_is_predicted_once_in_batches_on_the_calling_thread)
{
    static spy seen;
    seen.thread = pthread_self();
    bcat_table *inputs = random_inputs((const char *[]){"nn", "rr", "nb", "bn"}[_i / 4], 530, 1);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_spying, &seen, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, (bcat_pairing)(_i % 4), &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    run(apc);
    static uint32_t order[MOST_ASKED];
    ASSERT_OK(bcat__order(seen.rows, seen.asked, order, &error));
    size_t repeats = 0;
    for (size_t i = 1; i < seen.rows; i++)
        repeats += seen.asked[order[i - 1]] == seen.asked[order[i]];
    ck_assert_uint_eq(repeats, 0);
    ck_assert_uint_gt(seen.rows / seen.calls, 50);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(the_caller_sets_the_size_of_a_batch)
{
    static spy seen;
    seen.thread = pthread_self();
    bcat_table *inputs = random_inputs("nn", 600, 1);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_spying, &seen, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, (bcat_pairing)_i, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    const bcat_table *expected = run(apc);
    size_t rows = seen.rows;
    for (size_t batch = 1; batch <= 1000000; batch *= 100) {
        seen.calls = seen.rows = seen.largest = 0;
        ASSERT_OK(bcat_apc_set_batch_size(apc, batch, &error));
        assert_same_numbers(run(apc), expected, 1e-12);
        ck_assert_uint_eq(seen.rows, rows);
        ck_assert_uint_le(seen.largest, batch);
        ck_assert_uint_le(seen.calls, 1 + 2 * rows / batch);
    }
    ASSERT_REFUSED(bcat_apc_set_batch_size(apc, 0, &error), BCAT_ERR_ARGUMENT, "batch size is 0");
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Writes nothing, skips the last row, skips one case, or adds to what it finds. */
static bcat_status predict_carelessly(void *user, size_t draw, size_t rows, const double *const *x,
                                      double *prediction)
{
    int mistake = *(const int *)user;
    for (size_t row = 0; mistake > 0 && row < rows - (mistake == 1); row++)
        if (mistake == 3)
            prediction[row] += x[0][row];
        else if (mistake == 1 || x[1][row] != 300 || draw == 0)
            prediction[row] = x[0][row];
    return BCAT_OK;
}

START_TEST(a_prediction_left_unwritten_is_an_error)
{
    static double index[600];
    for (size_t row = 0; row < COUNT(index); row++)
        index[row] = (double)row + 1;
    bcat_table *inputs = table_of_uv(COUNT(index), index, index), *out = nullptr;
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_carelessly, &_i, &apc, &error));
    ASSERT_OK(bcat_apc_set_draws(apc, 2, &error));
    const char *cause = _i == 2 ? "unwritten, or only added to, that for row 300" : "unwritten";
    for (bcat_pairing pairing = 0; pairing <= BCAT_PAIRS_MATCHED; pairing++) {
        ASSERT_OK(bcat_apc_set_pairing(apc, pairing, &error));
        ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_CALLBACK, cause);
        ASSERT_REFUSED(bcat_apc_pairs(apc, "u", 1, &out, &error), BCAT_ERR_CALLBACK, cause);
    }
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Keeps the products from one draw to the next, as a costly predictor keeps its design. */
static void predict_built_in(const void *, const bcat__batch *batch)
{
    if (!batch->repeated)
        predict_product(nullptr, 0, batch->rows, batch->inputs, batch->scratch);
    memcpy(batch->prediction, batch->scratch, batch->rows * sizeof(double));
}

static void count_release(void *user)
{
    ++*(int *)user;
}

START_TEST(a_built_in_predictor_has_scratch_and_is_released)
{
    bcat_table *inputs = random_inputs("nr", 600, 2);
    int releases = 0;
    bcat__predictor predictor = {predict_built_in, count_release, &releases, 3, BCAT_APC_BATCH};
    bcat_apc *apcs[2] = {nullptr};
    ASSERT_OK(bcat__apc_new(inputs, &predictor, &apcs[0], &error));
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apcs[1], &error));
    ASSERT_REFUSED(bcat_apc_set_draws(apcs[0], 4, &error), BCAT_ERR_ARGUMENT, "from 1 to 3");
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(bcat_apc_set_draws(apcs[k], 2, &error));
        ASSERT_OK(bcat_apc_set_pairing(apcs[k], (bcat_pairing)_i, &error));
    }
    assert_same_numbers(run(apcs[0]), run(apcs[1]), 0);
    bcat_apc_free(apcs[0]);
    bcat_apc_free(apcs[1]);
    ck_assert_int_eq(releases, 1);
    bcat_table_free(inputs);
}
END_TEST

/* A number column, and then text columns in which no two rows are alike. */
static bcat_table *table_of_names(size_t rows, size_t columns)
{
    bcat_table *table = random_inputs("n", rows, 7), *names = nullptr;
    ASSERT_OK(bcat__table_categories(table, 0, &names, &error));
    for (size_t column = 0; column < columns; column++)
        ASSERT_OK(bcat_table_add_column(table, column ? "c" : "b", names, 0, &error));
    bcat_table_free(names);
    return table;
}

/* By default other threads search while this one predicts. In the second table v is a level of its
 * own for each row, so all tie, and no search ahead can keep the list. */
START_TEST(any_threads_give_the_same_bits)
{
    const char *const kinds[] = {"nnr", "nnnnnnnn"}; /* The second is scanned, in groups. */
    bcat_table *inputs = _i == 2 ? table_of_names(400, 1) : random_inputs(kinds[_i], 2400, 7);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    ASSERT_OK(bcat_apc_set_inputs(apc, _i == 1, (const char *[]){"a"}, &error));
    const bcat_table *by_default = run(apc);
    for (size_t threads = 1; threads <= 4; threads += 3) {
        use_threads(apc, threads);
        assert_same_numbers(run(apc), by_default, 0);
    }
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(a_huge_table_is_sampled_by_default_and_says_so)
{
    bcat_table *inputs = random_inputs("nn", 250001, 8);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    ASSERT_OK(bcat_apc_set_nearest(apc, 1, &error));
    const bcat_table *result = run(apc);
    ASSERT_NEAR(value_for(result, "a", "rows"), 30000, 0);
    ck_assert_double_gt(value_for(result, "a", "impact_signed_mcse"), 0);
    ck_assert_str_eq(text_at(result, "note", 0), "start rows sampled: 30000");
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(a_table_where_all_are_partners_is_sampled_by_default)
{
    enum { ROWS = 200000 };
    double *u = calloc(ROWS, sizeof *u), *v = calloc(ROWS, sizeof *v);
    for (size_t row = 0; row < ROWS; row++) {
        u[row] = (double)(row % 2);
        v[row] = row ? (double)row / ROWS : 1e9; /* Puts all the others within 1 / N. */
    }
    bcat_table *inputs = table_of_uv(ROWS, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    bcat__pairing pairing;
    ASSERT_OK(bcat__pairing_open(&(bcat__apc_shared){.apc = apc}, 0, nullptr, &pairing, &error));
    size_t starts = 0;
    for (size_t i = 0; i < pairing.cells.count; i++)
        starts += pairing.cells.cell[i].starts;
    ck_assert(starts >= 200 && starts <= 1250);
    bcat__pairing_close(&pairing);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    free(u);
    free(v);
}
END_TEST

static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

/* A double for each of the pairs would take 200 MB. */
START_TEST(memory_does_not_grow_with_the_pairs)
{
    bcat_table *inputs = random_inputs("nn", 5000, 3);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_ALL, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    double before = peak_megabytes();
    const bcat_table *result = run(apc);
    ck_assert_double_lt(peak_megabytes() - before, 25);

    /* There is more than one block of ends, and they all count: the tree's route agrees. */
    ASSERT_NEAR(value_for(result, "a", "rows"), 5000, 0);
    ASSERT_OK(bcat_apc_set_start_rows(apc, 20, &error));
    result = run(apc);
    ASSERT_OK(bcat_apc_set_nearest(apc, 5000, &error));
    assert_same_numbers(run(apc), result, 1e-12);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(shares_merge_to_the_whole)
{
    bcat_table *inputs = random_inputs("rbtk", 200, 4), *shares[3], *merged = nullptr;
    bcat_apc *apc = wavy_apc(inputs, (bcat_pairing)_i);
    ASSERT_OK(bcat_apc_set_draws(apc, 3, &error));
    ASSERT_OK(bcat_apc_set_groups(apc, inputs, "b", &error));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 150, &error));
    ASSERT_OK(bcat_apc_set_end_rows(apc, 150, &error));
    for (size_t k = 0; k < 3; k++)
        ASSERT_OK(bcat_apc_run_share(apc, 2 - k, 3, &shares[k], &error));
    const bcat_table *given[] = {shares[0], shares[1], shares[2]};
    ASSERT_OK(bcat_apc_merge(apc, 3, given, &merged, &error));
    assert_same_numbers(merged, run(apc), 1e-8); /* An error of 0 is the root of a rounding. */
    bcat_table_free(merged);

    ASSERT_REFUSED(bcat_apc_merge(apc, 2, given, &merged, &error), BCAT_ERR_DATA, "one of 3");
    given[1] = shares[0];
    ASSERT_REFUSED(bcat_apc_merge(apc, 3, given, &merged, &error), BCAT_ERR_DATA, "given twice");
    ASSERT_OK(bcat_apc_set_seed(apc, 9, &error));
    ASSERT_REFUSED(bcat_apc_merge(apc, 3, given, &merged, &error), BCAT_ERR_DATA, "settings");
    ASSERT_REFUSED(bcat_apc_run_share(apc, 3, 3, &merged, &error), BCAT_ERR_ARGUMENT, "below");
    for (size_t k = 0; k < 3; k++)
        bcat_table_free(shares[k]);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

typedef struct stream {
    size_t tables, pairs, with_self;
} stream;

static bcat_status count_pairs(void *user, const bcat_table *pairs)
{
    stream *seen = user;
    const double *start = numbers_of(pairs, "start"), *end = numbers_of(pairs, "end");
    for (size_t k = 0; k < bcat_table_rows(pairs); k++)
        seen->with_self += start[k] == end[k];
    seen->pairs += bcat_table_rows(pairs);
    return ++seen->tables < 5 ? BCAT_OK : BCAT_ERR_CALLBACK;
}

START_TEST(pairs_stream_in_parts_and_never_join_a_row_to_itself)
{
    bcat_table *inputs = random_inputs("nn", 200, 5);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_ALL);
    stream seen = {};
    ASSERT_REFUSED(bcat_apc_stream_pairs(apc, "a", 0, count_pairs, &seen, &error),
                   BCAT_ERR_CALLBACK, "receiver");
    ASSERT_OK(bcat_apc_set_start_rows(apc, 100, &error));
    ASSERT_OK(bcat_apc_set_end_rows(apc, 100, &error));
    seen = (stream){};
    ASSERT_OK(bcat_apc_stream_pairs(apc, "a", 0, count_pairs, &seen, &error));
    ck_assert_uint_eq(seen.with_self, 0);
    ck_assert(seen.pairs >= 100 * 99 && seen.pairs < 100 * 100);

    ASSERT_OK(bcat_apc_set_end_rows(apc, 0, &error));
    ASSERT_OK(bcat_apc_set_nearest(apc, 7, &error));
    seen = (stream){};
    ASSERT_OK(bcat_apc_stream_pairs(apc, "a", 0, count_pairs, &seen, &error));
    ck_assert_uint_eq(seen.pairs, 100 * 7);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

typedef struct watcher {
    double last, stop;
    size_t falls;
} watcher;

static bcat_status watch(void *user, double fraction)
{
    watcher *seen = user;
    seen->falls += fraction < seen->last - 1e-12;
    seen->last = fraction;
    return fraction > seen->stop ? BCAT_ERR_CANCELLED : BCAT_OK;
}

START_TEST(progress_rises_and_can_cancel)
{
    bcat_table *inputs = random_inputs("nn", 600, 6), *out = nullptr;
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_ALL);
    ASSERT_OK(bcat_apc_set_end_rows(apc, _i ? 50 : 0, &error));
    watcher seen = {.stop = 2};
    bcat_control *control = nullptr;
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_progress(control, watch, &seen, &error));
    ASSERT_OK(bcat_apc_set_control(apc, control, &error));
    run(apc);
    ck_assert(seen.falls == 0 && seen.last == 1);
    seen.stop = 0.1;
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_CANCELLED, "cancelled");
    ck_assert_double_lt(seen.last, 0.2);
    ASSERT_REFUSED(bcat_apc_run_by_row(apc, "a", &out, &error), BCAT_ERR_CANCELLED, "cancelled");
    ASSERT_REFUSED(bcat_apc_pairs(apc, "a", 0, &out, &error), BCAT_ERR_CANCELLED, "cancelled");
    ASSERT_REFUSED(bcat_apc_cumulative_weights(apc, "a", &out, &error), BCAT_ERR_CANCELLED,
                   "cancelled");
    bcat_control_free(control);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Fails at one (u, v): by its value if that is not 0, or else by its status. */
static bcat_status predict_badly(void *user, size_t draw, size_t rows, const double *const *x,
                                 double *prediction)
{
    const double *bad = user;
    predict_product(nullptr, draw, rows, x, prediction);
    for (size_t row = 0; row < rows; row++)
        if (x[0][row] == bad[0] && x[1][row] == bad[1])
            prediction[row] = bad[2];
    return bad[2] == 0 ? BCAT_ERR_IO : BCAT_OK;
}

START_TEST(a_bad_prediction_names_its_row)
{
    static double index[600];
    for (size_t row = 0; row < COUNT(index); row++)
        index[row] = 600 - (double)row; /* Not the sorted order. */
    bcat_table *inputs = table_of_uv(COUNT(index), index, index), *out = nullptr;
    double bad[] = {594, 594, NAN};
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_badly, bad, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, _i < 2 ? (bcat_pairing)_i : BCAT_PAIRS_MATCHED, &error));
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_NUMERIC, "for row 7 is not finite");
    bad[0] = 593;
    bad[2] = -INFINITY;
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_NUMERIC,
                   "row 7 with the \"u\" of row 8");
    ASSERT_REFUSED(bcat_apc_pairs(apc, "u", 0, &out, &error), BCAT_ERR_NUMERIC, "row 7");
    bad[2] = 0;
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_IO, "predictor failed");
    ck_assert_ptr_null(out);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(unusable_inputs_are_refused)
{
    static const char *const files[][2] = {{"u,v\n1,2\n3,Inf\n", "line 3"},
                                           {"u,v\n1,\n2,\n", "\"v\" has no values"},
                                           {"u,v\n1,\n,2\n", "every row"},
                                           {"u,v\n1,1\n2,2\n3,3x\n4,4\n5,5\n6,6\n7,7\n", "line 4"}};
    bcat_table *inputs = nullptr;
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_csv_parse(nullptr, strlen(files[_i][0]), files[_i][0], &inputs, &error));
    ASSERT_REFUSED(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error), BCAT_ERR_DATA,
                   files[_i][1]);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(too_many_levels_are_refused)
{
    bcat_table *inputs = table_of_names(1002, 2), *out = nullptr;
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_LIMIT, "1001 numbers and levels");
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(bad_settings_are_refused_and_change_nothing)
{
    bcat_table *inputs = table_of_uv(2, (double[]){1, 2}, (double[]){3, 5}), *out = nullptr;
    bcat_table *longer = random_inputs("n", 3, 1);
    bcat_apc *apc = nullptr;

    ASSERT_REFUSED(bcat_apc_new(inputs, nullptr, nullptr, &apc, &error), BCAT_ERR_ARGUMENT, "fn");
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    ASSERT_REFUSED(bcat_apc_set_pairing(apc, 4, &error), BCAT_ERR_ARGUMENT, "pairing 4");
    ASSERT_REFUSED(bcat_apc_set_constant(apc, 0, &error), BCAT_ERR_ARGUMENT, "constant");
    ASSERT_REFUSED(bcat_apc_set_draws(apc, 0, &error), BCAT_ERR_ARGUMENT, "draws");
    ASSERT_REFUSED(bcat_apc_set_inputs(apc, 2, (const char *[]){"v", "w"}, &error), BCAT_ERR_DATA,
                   "w");
    ASSERT_REFUSED(bcat_apc_set_counts(apc, (double[]){1, 0.5}, &error), BCAT_ERR_DATA, "row 2");
    ASSERT_REFUSED(bcat_apc_set_counts(apc, (double[]){0, 0}, &error), BCAT_ERR_DATA, "count of 0");
    ASSERT_REFUSED(bcat_apc_set_counts(apc, (double[]){2e9, 2e9}, &error), BCAT_ERR_LIMIT, "sum");
    ASSERT_REFUSED(bcat_apc_set_groups(apc, longer, "a", &error), BCAT_ERR_ARGUMENT, "rows");
    ASSERT_REFUSED(bcat_apc_pairs(apc, "u", 1, &out, &error), BCAT_ERR_ARGUMENT, "draw is 1");
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed"), (3 + 5) / 2.0, 1e-14);
    bcat_apc_free(apc);
    bcat_table_free(longer);
    bcat_table_free(inputs);
}
END_TEST

RUN_TESTS({each_case_is_predicted_once_in_batches_on_the_calling_thread, .cases = 16},
          {the_caller_sets_the_size_of_a_batch, .cases = 2},
          {a_prediction_left_unwritten_is_an_error, .cases = 4},
          {a_built_in_predictor_has_scratch_and_is_released, .cases = 2},
          {any_threads_give_the_same_bits, .cases = 3},
          {a_table_where_all_are_partners_is_sampled_by_default},
          {a_huge_table_is_sampled_by_default_and_says_so}, {memory_does_not_grow_with_the_pairs},
          {shares_merge_to_the_whole, .cases = 4},
          {pairs_stream_in_parts_and_never_join_a_row_to_itself},
          {progress_rises_and_can_cancel, .cases = 2}, {a_bad_prediction_names_its_row, .cases = 3},
          {unusable_inputs_are_refused, .cases = 4}, {too_many_levels_are_refused},
          {bad_settings_are_refused_and_change_nothing})
