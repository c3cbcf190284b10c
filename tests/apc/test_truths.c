/* Closed forms, published values, and what a result must not depend on. */
#include "apc/fixtures.h"

#include "core/random.h"

static const double note_u[] = {10, 20, 12, 22}, note_v[] = {3, 3, 7, 7};
static const double note_counts[] = {40, 40, 10, 10};

/* The example of the note "Renormalizing Weights", merged or row by row. */
START_TEST(the_notes_example_has_its_published_values)
{
    double u[100], v[100];
    for (size_t row = 0; row < 100; row++) {
        size_t kind = row % 2 + (row % 5 == 0 ? 2 : 0);
        u[row] = note_u[kind];
        v[row] = note_v[kind];
    }
    bcat_table *inputs = _i ? table_of_uv(4, note_u, note_v) : table_of_uv(100, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    bcat_table_free(inputs);
    ASSERT_OK(bcat_apc_set_counts(apc, _i ? note_counts : nullptr, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_EXACT, &error));
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed"), 0.8 * 3 + 0.2 * 7, 1e-14);
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_ALL, &error));
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed"), 3.8543529991, 1e-10);
    ASSERT_NEAR(value_for(run(apc), "u", "impact_signed"), 19.9778841042, 1e-10);
    ASSERT_OK(bcat_apc_set_renormalise(apc, false, &error));
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed"), 3.363843, 1e-6);
    bcat_apc_free(apc);
}
END_TEST

static bcat_status predict_linear(void *, size_t, size_t rows, const double *const *x,
                                  double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = 2 * x[0][row] - 5 * x[1][row];
    return BCAT_OK;
}

static bcat_apc *linear_apc(bcat_table *inputs)
{
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_linear, nullptr, &apc, &error));
    bcat_table_free(inputs);
    return apc;
}

START_TEST(a_linear_predictor_gives_its_coefficients)
{
    bcat_apc *apc = linear_apc(random_inputs("rbwt", 300, 1));
    ASSERT_OK(bcat_apc_set_pairing(apc, (bcat_pairing)_i, &error));
    const bcat_table *result = run(apc);
    ASSERT_NEAR(value_for(result, "a", "per_unit_signed"), 2, 1e-12);
    ASSERT_NEAR(value_for(result, "b", "per_unit_signed"), -5, 1e-12);
    ASSERT_NEAR(value_for(result, "b", "per_unit_absolute"), 5, 1e-12);
    ASSERT_NEAR(value_for(result, "c", "impact_absolute"), 0, 0);
    ASSERT_NEAR(value_for(result, "d", "impact_absolute"), 0, 0);
    ASSERT_NEAR(value_for(result, "a", "per_unit_signed_mcse"), 0, 0);
    double se = value_for(result, "a", "per_unit_signed_se"); /* The root of a rounding. */
    ck_assert(_i == BCAT_PAIRS_ALL ? isnan(se) : se < 1e-7);
    ck_assert(isnan(value_for(result, "a", "per_unit_signed_sd")));
    ck_assert_str_eq(text_at(result, "from", 1), "a");
    ck_assert_str_eq(text_at(result, "to", 1), "b");
    ck_assert_ptr_null(text_at(result, "to", 0));
    ck_assert_ptr_nonnull(strstr(text_at(result, "note", 3), "no sign"));
    bcat_apc_free(apc);
}
END_TEST

START_TEST(two_levels_in_use_are_one_unit_apart)
{
    bcat_table *inputs = nullptr;
    ASSERT_OK(bcat_table_new(3, &inputs, &error));
    ASSERT_OK(bcat_table_add_text(inputs, "coat", (const char *[]){"ash", "red", "tan"}, &error));
    ASSERT_OK(bcat_table_add_numbers(inputs, "age", (double[]){1, NAN, 2}, &error));
    bcat_apc *apc = linear_apc(inputs);
    const bcat_table *result = run(apc);
    ASSERT_NEAR(value_for(result, "coat", "per_unit_signed"), 2 * 2, 1e-14);
    ck_assert_str_eq(text_at(result, "to", 0), "tan");
    ck_assert_str_eq(text_at(result, "note", 0), "rows left out for a missing value: 1");
    bcat_apc_free(apc);
}
END_TEST

static bcat_status predict_step(void *, size_t, size_t rows, const double *const *x,
                                double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = x[0][row] > x[1][row];
    return BCAT_OK;
}

/* With u = v + e and f = [u > v], a pair changes f with chance 1/2, and E|e' - e| is
 * 2 sd / sqrt(pi). Both sums are U-statistics, and only the second has a first-order error, which
 * is 0.71 / sqrt(rows) of it. */
START_TEST(local_pairing_finds_a_truth_that_all_pairs_misses)
{
    enum { ROWS = 1500 };
    static double u[ROWS], v[ROWS];
    const double sd = 0.25, truth = 0.5 / (2 * sd / sqrt(M_PI));
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t row = 0; row < ROWS; row++) {
        v[row] = bcat__normal(&random);
        u[row] = v[row] + sd * bcat__normal(&random);
    }
    bcat_table *inputs = table_of_uv(ROWS, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_step, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed") / truth, 1, 4 * 0.71 / sqrt(ROWS));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_ALL, &error));
    ck_assert_double_lt(value_for(run(apc), "u", "per_unit_signed") / truth, 0.7);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* _i picks the pairing, and whether rows are sampled. */
static const bcat_table *run_case(bcat_apc *apc, int index)
{
    ASSERT_OK(bcat_apc_set_pairing(apc, (bcat_pairing)(index % 4), &error));
    ASSERT_OK(bcat_apc_set_start_rows(apc, index < 4 ? 0 : 100, &error));
    ASSERT_OK(bcat_apc_set_end_rows(apc, index < 4 ? 0 : 150, &error));
    const bcat_table *result = run(apc);
    bcat_apc_free(apc);
    return result;
}

START_TEST(order_merging_and_threads_change_no_bit)
{
    enum { ROWS = 150 };
    bcat_table *merged = random_inputs("rwt", ROWS, 2), *spread = nullptr;
    double counts[ROWS];
    size_t rows[3 * ROWS], total = 0;
    for (size_t copy = 1; copy <= 3; copy++)
        for (size_t row = ROWS; row-- > 0;) {
            counts[row] = (double)(row % 4);
            if (row % 4 >= copy)
                rows[total++] = row;
        }
    ASSERT_OK(bcat_table_subset(merged, total, rows, &spread, &error));
    bcat_apc *counted = wavy_apc(merged, BCAT_PAIRS_LOCAL), *threaded = wavy_apc(spread, 0);
    ASSERT_OK(bcat_apc_set_counts(counted, counts, &error));
    use_threads(threaded, 3);
    assert_same_numbers(run_case(counted, _i), run_case(threaded, _i), 0);
    bcat_table_free(merged);
    bcat_table_free(spread);
}
END_TEST

static bcat_status predict_cube(void *, size_t, size_t rows, const double *const *x,
                                double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = x[0][row] * x[0][row] * x[0][row];
    return BCAT_OK;
}

/* The columns beside u are v, v * scale + shift and a constant; or only the second. */
static const bcat_table *run_in_units(double scale, double shift, bool redundant, int index)
{
    enum { ROWS = 200 };
    bcat_table *source = random_inputs("nrk", ROWS, 3);
    double v[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        v[row] = input_at(source, 1, row) * scale + shift;
    bcat_table *inputs = table_of_uv(ROWS, numbers_of(source, "a"), v);
    for (size_t column = 1; redundant && column < 3; column++)
        ASSERT_OK(
            bcat_table_add_column(inputs, bcat_table_name(source, column), source, column, &error));
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_cube, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"u"}, &error));
    bcat_table_free(inputs);
    bcat_table_free(source);
    return run_case(apc, index);
}

START_TEST(units_and_redundant_columns_change_nothing)
{
    const bcat_table *expected = run_in_units(1, 0, false, _i);
    assert_same_numbers(run_in_units(1.8, 32, false, _i), expected, 1e-10);
    assert_same_numbers(run_in_units(1e-200, 0, false, _i), expected, 1e-10);
    assert_same_numbers(run_in_units(1e200, 0, false, _i), expected, 1e-10);
    assert_same_numbers(run_in_units(3, 0, true, _i), expected, 1e-10);
}
END_TEST

START_TEST(what_is_undefined_says_why)
{
    bcat_apc *apc = linear_apc(random_inputs("nk", 50, 4));
    const bcat_table *result = run(apc);
    ASSERT_NEAR(value_for(result, "a", "per_unit_signed"), 2, 1e-12);
    ck_assert_ptr_null(text_at(result, "note", 0));
    ck_assert(isnan(value_for(result, "b", "impact_absolute")));
    ck_assert_str_eq(text_at(result, "note", 1), "undefined: the input is constant");
    bcat_apc_free(apc);

    apc = linear_apc(random_inputs("nn", 50, 4));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_EXACT, &error));
    result = run(apc);
    ck_assert(isnan(value_for(result, "a", "per_unit_signed")));
    ck_assert_ptr_nonnull(strstr(text_at(result, "note", 0), "never differs"));
    bcat_apc_free(apc);

    apc = linear_apc(random_inputs("nn", 50, 4));
    ASSERT_OK(bcat_apc_set_end_rows(apc, 1, &error));
    result = run(apc); /* The only end row has no partner. */
    ASSERT_NEAR(value_for(result, "a", "rows"), 49, 0);
    ASSERT_NEAR(value_for(result, "a", "per_unit_signed"), 2, 1e-12);
    bcat_apc_free(apc);
}
END_TEST

/* Over n seeds, the root mean square error has a relative error of 1 / sqrt(2n). */
START_TEST(the_monte_carlo_error_is_the_real_one)
{
    enum { SEEDS = 60 };
    bcat_table *inputs = random_inputs(_i == 3 ? "tr" : "nr", 400, 5);
    bcat_apc *apc = wavy_apc(inputs, _i >= 4   ? BCAT_PAIRS_MATCHED
                                     : _i == 0 ? BCAT_PAIRS_LOCAL
                                               : BCAT_PAIRS_ALL);
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    double whole = value_for(run(apc), "a", "impact_absolute"), actual = 0, claimed = 0;
    ASSERT_OK(bcat_apc_set_start_rows(apc, (size_t[]){250, 0, 60, 40, 150, 0}[_i], &error));
    ASSERT_OK(bcat_apc_set_end_rows(apc, (size_t[]){0, 80, 80, 0, 0, 160}[_i], &error));
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ASSERT_OK(bcat_apc_set_seed(apc, seed, &error));
        const bcat_table *result = run(apc);
        actual += pow(value_for(result, "a", "impact_absolute") - whole, 2);
        claimed += pow(value_for(result, "a", "impact_absolute_mcse"), 2);
    }
    ASSERT_NEAR(sqrt(actual / claimed), 1, 3.5 / sqrt(2 * SEEDS));
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Without v all 99 partners weigh the same. */
START_TEST(equal_weights_accumulate_in_a_line)
{
    bcat_table *inputs = random_inputs("w", 100, 6), *curve = nullptr;
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_ALL);
    ASSERT_OK(bcat_apc_cumulative_weights(apc, "a", &curve, &error));
    const double *rank = numbers_of(curve, "rank");
    ASSERT_NEAR(rank[bcat_table_rows(curve) - 1], 99, 0);
    for (size_t row = 0; row < bcat_table_rows(curve); row++)
        ASSERT_NEAR(numbers_of(curve, "q5")[row], rank[row] / 99, 1e-14);
    bcat_table_free(curve);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* v has variance 1, so the outer rows weigh their partners 1/2 and 1/5. */
START_TEST(the_nearest_partner_comes_first)
{
    bcat_apc *apc = linear_apc(table_of_uv(3, (double[]){5, 6, 7}, (double[]){0, 1, 2}));
    bcat_table *curve = nullptr;
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    ASSERT_OK(bcat_apc_cumulative_weights(apc, "u", &curve, &error));
    ck_assert_uint_eq(bcat_table_rows(curve), 2);
    ASSERT_NEAR(numbers_of(curve, "q50")[0], 5.0 / 7, 1e-14);
    bcat_table_free(curve);
    bcat_apc_free(apc);
}
END_TEST

RUN_TESTS({the_notes_example_has_its_published_values, .cases = 2},
          {a_linear_predictor_gives_its_coefficients, .cases = 4},
          {two_levels_in_use_are_one_unit_apart},
          {local_pairing_finds_a_truth_that_all_pairs_misses},
          {order_merging_and_threads_change_no_bit, .cases = 8},
          {units_and_redundant_columns_change_nothing, .cases = 8}, {what_is_undefined_says_why},
          {the_monte_carlo_error_is_the_real_one, .cases = 6}, {equal_weights_accumulate_in_a_line},
          {the_nearest_partner_comes_first})
