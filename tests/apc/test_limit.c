/* A limit on predictions, and the samples that large tables get. */
#include "apc/populations.h"

#include "core/random.h"

static bcat_status predict_counting(void *user, size_t draw, size_t rows, const double *const *x,
                                    double *prediction)
{
    *(size_t *)user += rows;
    for (size_t row = 0; row < rows; row++)
        prediction[row] = (1 + (double)draw) * x[0][row] * (x[0][row] * x[0][row] + x[1][row]);
    return BCAT_OK;
}

/* In "nb" two values of v hold every value of u. */
static const char *const shapes[] = {"nnn", "nb", "rwt"};

START_TEST(no_run_passes_its_limit)
{
    bcat_table *inputs = random_inputs(shapes[_i / 4], 700, 1), *out = nullptr;
    size_t asked = 0;
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_counting, &asked, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, (bcat_pairing)(_i % 4), &error));
    ASSERT_OK(bcat_apc_set_draws(apc, 2, &error));
    use_threads(apc, 1);
    const bcat_table *unlimited = run(apc);
    for (size_t limit = 600; limit < 100000; limit *= 5)
        for (size_t ends = 0; ends <= 300; ends += 300) {
            asked = 0;
            ASSERT_OK(bcat_apc_set_end_rows(apc, ends, &error));
            ASSERT_OK(bcat_apc_set_prediction_limit(apc, limit, &error));
            run(apc);
            ck_assert_uint_le(asked, limit);
        }
    ASSERT_OK(bcat_apc_set_end_rows(apc, 0, &error));
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, SIZE_MAX, &error));
    assert_same_numbers(run(apc), unlimited, 1e-10);
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, 20, &error));
    ASSERT_REFUSED(bcat_apc_run(apc, &out, &error), BCAT_ERR_LIMIT, "20 predictions is too few");
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Over n seeds the mean error is within its own error, and the root mean square error has a
 * relative error of 1 / sqrt(2n). The last table is sampled twice over: 5,000 rows, and then the
 * starts. */
START_TEST(a_limit_adds_no_bias_and_reports_its_error)
{
    enum { SEEDS = 80 };
    bcat_table *inputs = random_inputs(shapes[_i % 3], _i == 3 ? 9000 : 1500, 2);
    size_t asked = 0;
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_counting, &asked, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"a"}, &error));
    double whole = value_for(run(apc), "a", "impact_absolute"), sum = 0, actual = 0, claimed = 0;
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, _i == 3 ? 10000 : 1000, &error));
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ASSERT_OK(bcat_apc_set_seed(apc, seed, &error));
        const bcat_table *result = run(apc);
        ck_assert_ptr_nonnull(strstr(text_at(result, "note", 0), "start rows sampled"));
        double miss = value_for(result, "a", "impact_absolute") - whole;
        sum += miss;
        actual += miss * miss;
        claimed += pow(value_for(result, "a", "impact_absolute_mcse"), 2);
    }
    ASSERT_NEAR(sum / sqrt(actual), 0, 3.5);
    ASSERT_NEAR(sqrt(actual / claimed), 1, 3.5 / sqrt(2 * SEEDS));
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(a_large_table_is_matched_on_a_sample_and_says_so)
{
    const population of = {29, 0, scaled_sum, 0.5, 0, 0};
    bcat_apc *apc = step_apc(&of, draw_table(&of, 25000, 3));
    const bcat_table *result = run(apc);
    ck_assert_str_eq(text_at(result, "note", 0), "start rows sampled: 20000");
    ck_assert_double_gt(value_for(result, "u", "per_unit_signed_mcse"), 0);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed"), TRUE_STEP_APC,
                4 * value_for(result, "u", "per_unit_signed_se"));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 25000, &error));
    result = run(apc);
    ASSERT_NEAR(value_for(result, "u", "rows"), 25000, 0);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed_mcse"), 0, 0);
    bcat_apc_free(apc);
}
END_TEST

static double of_level(size_t, const double *v)
{
    return 1.5 * sin(v[0] * v[0]) + v[1];
}

/* A simple sample would hold about one row of each level, and be off by a third. */
START_TEST(a_text_of_many_levels_is_sampled_by_levels)
{
    const population of = {2, 4000, of_level, 0.5, 0, 0};
    bcat_apc *apc = step_apc(&of, draw_table(&of, 60000, 1));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 5000, &error));
    const bcat_table *result = run(apc);
    double simple = TRUE_STEP_APC * 0.81 / sqrt(5000);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed"), TRUE_STEP_APC, 4 * simple);
    ASSERT_NEAR(value_for(result, "u", "rows"), 5000, 8);
    /* The error allows for the eight rows of a level being alike. */
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed_mcse") / simple, sqrt(8), 0.5);
    bcat_apc_free(apc);
}
END_TEST

/* Every row is a start, but with only four of its partners. The reported error is a bound. */
START_TEST(sampling_partners_alone_has_an_error_too)
{
    enum { ROWS = 1500, SEEDS = 40 };
    const population of = {3, 0, scaled_sum, 0.5, 0, 0};
    bcat_apc *apc = step_apc(&of, draw_table(&of, ROWS, 1));
    double whole = value_for(run(apc), "u", "per_unit_signed"), actual = 0, claimed = 0;
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, 5 * ROWS, &error));
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ASSERT_OK(bcat_apc_set_seed(apc, seed, &error));
        const bcat_table *result = run(apc);
        ASSERT_NEAR(value_for(result, "u", "rows"), ROWS, 0);
        actual += pow(value_for(result, "u", "per_unit_signed") - whole, 2);
        claimed += pow(value_for(result, "u", "per_unit_signed_mcse"), 2);
    }
    ck_assert_double_lt(sqrt(actual / claimed), 1 + 3 / sqrt(2.0 * SEEDS));
    ck_assert_double_gt(sqrt(actual / claimed), 0.3);
    bcat_apc_free(apc);
}
END_TEST

/* One row in 2,000 has u = 1 whatever its v, so under f = uv a unit of u is worth the mean of v,
 * and the impact is that times the chance 2p(1 - p) that two rows differ. A simple sample would
 * hold two or three of them. Oversampled, they must not inflate the value for v, which is u. */
START_TEST(a_rare_value_is_compared_in_a_sample)
{
    enum { ROWS = 200000, ONE_IN = 2000 };
    static double u[ROWS], v[ROWS];
    bcat__random random = bcat__stream(_i, BCAT_STREAM_TEST, 0);
    for (size_t row = 0; row < ROWS; row++) {
        u[row] = row % ONE_IN == 0;
        v[row] = 3 + bcat__normal(&random);
    }
    bcat_table *inputs = table_of_uv(ROWS, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 5000, &error));
    const bcat_table *result = run(apc);
    double p = 1.0 / ONE_IN, se = sqrt((double)ONE_IN / ROWS);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed"), 3, 4 * se);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed_se") / se, 1, 0.4);
    ASSERT_NEAR(value_for(result, "u", "impact_signed") / (2 * p * (1 - p)), 3, 4 * se);
    ASSERT_NEAR(value_for(result, "v", "per_unit_signed") / p, 1, 4 * se);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* One row in 100 has u = 1. A simple sample of 100 starts would often hold none of them.
 * The reported error is a bound, since the sample is systematic. */
START_TEST(a_limit_keeps_the_rows_that_meet_a_rare_value)
{
    enum { ROWS = 1000, SEEDS = 60 };
    double u[ROWS], v[ROWS];
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t row = 0; row < ROWS; row++) {
        u[row] = row % 100 == 0;
        v[row] = 3 + bcat__normal(&random);
    }
    bcat_table *inputs = table_of_uv(ROWS, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    const bcat_table *whole = run(apc);
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, 400, &error));
    const char *name = _i ? "impact_signed" : "per_unit_signed",
               *mcse = _i ? "impact_signed_mcse" : "per_unit_signed_mcse";
    double expected = value_for(whole, "u", name), sum = 0, actual = 0, claimed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ASSERT_OK(bcat_apc_set_seed(apc, seed, &error));
        const bcat_table *result = run(apc);
        ck_assert_double_le(value_for(result, "u", "rows"), 100);
        double miss = value_for(result, "u", name) - expected;
        sum += miss;
        actual += miss * miss;
        claimed += pow(value_for(result, "u", mcse), 2);
    }
    ASSERT_NEAR(sum / sqrt(actual), 0, 3.5);
    ck_assert_double_lt(sqrt(actual / claimed), 1 + 3 / sqrt(2.0 * SEEDS));
    if (!_i) /* Less than the error that ten such rows leave in any case. */
        ck_assert_double_lt(sqrt(claimed / SEEDS), value_for(whole, "u", "per_unit_signed_se") / 2);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

RUN_TESTS({a_limit_keeps_the_rows_that_meet_a_rare_value, .cases = 2},
          {a_text_of_many_levels_is_sampled_by_levels}, {sampling_partners_alone_has_an_error_too},
          {a_rare_value_is_compared_in_a_sample, .cases = 2},
          {no_run_passes_its_limit, .cases = 4 * COUNT(shapes)},
          {a_limit_adds_no_bias_and_reports_its_error, .cases = 4},
          {a_large_table_is_matched_on_a_sample_and_says_so})
