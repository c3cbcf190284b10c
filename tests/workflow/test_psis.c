/* PSIS-LOO of log-likelihoods that the caller supplies. */
#include "draws/chains.h"
#include "kernels/psis_kernels.h"

enum { DRAWS = 4000 };

static bcat_table *pointwise_of(size_t draws, size_t observations, const double *log_likelihoods)
{
    static const double independent[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    bcat_loo *loo;
    bcat_table *table;
    ASSERT_OK(bcat_loo_from_array(1, draws, observations, log_likelihoods, independent, nullptr,
                                  &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    bcat_loo_free(loo);
    return table;
}

static double first(const bcat_table *table, const char *column)
{
    return numbers_of(table, column)[0];
}

static bcat_status from_columns(void *table, size_t observation, double *log_likelihoods)
{
    memcpy(log_likelihoods, bcat_table_numbers(table, observation),
           bcat_table_rows(table) * sizeof(double));
    return BCAT_OK;
}

START_TEST(scores_equal_those_of_r)
{
    bcat_table *input = read_reference("diagnostics/loglik.csv");
    bcat_table *expected = read_reference("diagnostics/loo.csv"), *pointwise, *totals;
    bcat_loo *loo;
    ASSERT_OK(bcat_loo_from_callback(1, 1000, 12, from_columns, input,
                                     numbers_of(expected, "r_eff"), nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &pointwise, &error));
    for (size_t i = 0; i < 12; i++) {
        for (size_t column = 1; column < bcat_table_columns(expected); column++)
            ASSERT_NEAR(numbers_of(pointwise, bcat_table_name(expected, column))[i],
                        bcat_table_numbers(expected, column)[i], 1e-10);
        ck_assert((text_at(pointwise, "note", i) != nullptr) == (i >= 10));
    }
    ASSERT_OK(
        bcat_loo_compare(1, (const char *[]){"m"}, (const bcat_loo *[]){loo}, &totals, &error));
    ASSERT_NEAR(first(totals, "elpd_loo"), -44.822835, 1e-6);
    ASSERT_NEAR(first(totals, "se"), 5.785381, 1e-6);
    ASSERT_NEAR(first(totals, "p_loo"), 4.207588, 1e-6);
    ASSERT_NEAR(first(totals, "unreliable"), 2, 0);
    bcat_table_free(input);
    bcat_table_free(expected);
    bcat_table_free(pointwise);
    bcat_table_free(totals);
    bcat_loo_free(loo);
}
END_TEST

/* With U uniform, the ratio U^-k has a Pareto tail of shape k and a mean of 1 / (1 - k). */
static void fill_pareto(size_t draws, double k, double *log_likelihoods)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t d = 0; d < draws; d++)
        log_likelihoods[d] = k * log(bcat__uniform(&random));
}

START_TEST(the_shape_and_mean_of_pareto_ratios_are_recovered)
{
    enum { MANY = 40000, TAIL = 600 };
    static double values[MANY];
    double k = (double[]){0.05, 0.3, 1.2}[_i];
    fill_pareto(MANY, k, values);
    bcat_table *table = pointwise_of(MANY, 1, values);
    ASSERT_NEAR(first(table, "pareto_k"), k, 4 * (1 + k) / sqrt(TAIL));
    if (k < 0.5) {
        ASSERT_NEAR(first(table, "elpd_loo"), log(1 - k), 4 * k / sqrt((1 - 2 * k) * MANY));
        ck_assert_ptr_null(text_at(table, "note", 0));
        double ratios = 0; /* Even a light tail is smoothed. */
        for (size_t d = 0; d < MANY; d++)
            ratios += exp(-values[d]) / MANY;
        ck_assert_double_gt(fabs(first(table, "elpd_loo") + log(ratios)), 1e-10);
    } else {
        ck_assert_str_eq(text_at(table, "note", 0), "unreliable: k is too high");
    }
    bcat_table_free(table);
}
END_TEST

START_TEST(neither_a_shift_nor_the_order_of_draws_matters)
{
    static double values[3][DRAWS];
    fill_pareto(DRAWS, 0.4, values[0]);
    for (size_t d = 0; d < DRAWS; d += 16)
        values[0][d] -= 3; /* Misleads a regular sample about where the tail begins. */
    for (size_t d = 0; d < DRAWS; d++) {
        values[1][d] = values[0][d] - 2000;
        values[2][d] = values[0][DRAWS - 1 - d];
    }
    bcat_table *table = pointwise_of(DRAWS, 3, (double *)values);
    const double *elpd = numbers_of(table, "elpd_loo"), *k = numbers_of(table, "pareto_k");
    ASSERT_NEAR(elpd[1], elpd[0] - 2000, 1e-10);
    ASSERT_NEAR(k[1], k[0], 1e-10);
    ASSERT_NEAR(elpd[2], elpd[0], 1e-12);
    ASSERT_NEAR(k[2], k[0], 1e-12);
    bcat_table_free(table);
}
END_TEST

/* A draw with a far higher likelihood has no weight, but would make all the others underflow. */
START_TEST(a_vast_range_of_log_likelihoods_stays_finite)
{
    static double values[3][DRAWS];
    for (size_t i = 0; i < 3; i++) {
        fill_pareto(DRAWS, 0.3, values[i]);
        values[i][7] = (double[]){100, 5000, -5000}[i];
    }
    bcat_table *table = pointwise_of(DRAWS, 3, (double *)values);
    const double *elpd = numbers_of(table, "elpd_loo");
    ASSERT_NEAR(elpd[1], elpd[0], 1e-12);
    ASSERT_NEAR(elpd[2], -5000 + log(DRAWS), 1e-9);
    ck_assert_ptr_nonnull(strstr(text_at(table, "note", 2), "unreliable"));
    bcat_table_free(table);
}
END_TEST

START_TEST(a_k_that_cannot_be_estimated_is_flagged)
{
    static double values[DRAWS];
    for (size_t d = 0; d < DRAWS; d++)
        values[d] = _i == 0 || d % 2 ? -2 : -3;
    bcat_table *table = pointwise_of(_i == 1 ? 20 : DRAWS, 1, values);
    ck_assert_double_nan(first(table, "pareto_k"));
    ck_assert_ptr_nonnull(strstr(text_at(table, "note", 0),
                                 (const char *[]){"not estimable", "too short", "tied"}[_i]));
    if (_i == 0) {
        ASSERT_NEAR(first(table, "elpd_loo"), -2, 0);
        ASSERT_NEAR(first(table, "p_loo"), 0, 0);
    } else {
        ASSERT_NEAR(first(table, "elpd_loo"), -log((exp(2) + exp(3)) / 2), 1e-12);
    }
    bcat_table_free(table);
}
END_TEST

/* The values are those of relative_eff in R's loo 2.9.0. */
START_TEST(relative_efficiency_splits_the_chains_as_r_does)
{
    size_t length = 100 + _i;
    double values[2 * 101];
    for (size_t d = 0; d < 2 * length; d++)
        values[d] = sin((double)(d * d)) + 0.5 * sin((double)d / 15);
    bcat_loo *loo;
    bcat_table *table;
    ASSERT_OK(bcat_loo_from_array(2, length, 1, values, nullptr, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    ASSERT_NEAR(first(table, "r_eff"), _i ? 0.220731317125 : 0.167046557899, 1e-9);
    bcat_table_free(table);
    bcat_loo_free(loo);
}
END_TEST

START_TEST(relative_efficiency_follows_the_autocorrelation)
{
    double *values = autoregressive(4, 10000, 0.5, 2);
    for (size_t d = 0; d < 40000; d++)
        values[d] *= 0.01; /* So that the likelihood is linear in it. */
    bcat_loo *loo;
    bcat_table *table;
    ASSERT_OK(bcat_loo_from_array(4, 10000, 1, values, nullptr, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    ASSERT_NEAR(3 * first(table, "r_eff"), 1, 4 * sqrt(80.0 / 40000));
    bcat_table_free(table);
    bcat_loo_free(loo);
    free(values);
}
END_TEST

static bcat_status fail_at_third(void *, size_t observation, double *log_likelihoods)
{
    fill_pareto(100, 0.1, log_likelihoods);
    return observation == 2 ? BCAT_ERR_CALLBACK : BCAT_OK;
}

START_TEST(bad_input_names_the_observation)
{
    double *values = autoregressive(3, 100, 0, 3);
    bcat_loo *loo;
    const double r_effs[] = {0, -1, NAN};
    ASSERT_REFUSED(
        bcat_loo_from_array(1, 100, 3, values, (double[]){1, r_effs[_i], 1}, nullptr, &loo, &error),
        BCAT_ERR_ARGUMENT, "observation 2 ");
    values[299] = (double[]){NAN, INFINITY, -INFINITY}[_i];
    ASSERT_REFUSED(bcat_loo_from_array(2, 50, 3, values, nullptr, nullptr, &loo, &error),
                   BCAT_ERR_NUMERIC, "observation 3 ");
    ASSERT_REFUSED(
        bcat_loo_from_callback(1, 100, 5, fail_at_third, nullptr, nullptr, nullptr, &loo, &error),
        BCAT_ERR_CALLBACK, "observation 3 ");
    ASSERT_REFUSED(bcat_loo_from_array(1, 0, 3, values, nullptr, nullptr, &loo, &error),
                   BCAT_ERR_ARGUMENT, "at least 1");
    ck_assert_ptr_null(loo);
    free(values);
}
END_TEST

/* Log-likelihoods that no draw changes are their own scores. */
static bcat_loo *constant_scores(size_t count, const double *scores, const double *outcomes)
{
    double values[3][2];
    for (size_t i = 0; i < count; i++)
        values[i][0] = values[i][1] = scores[i];
    bcat_loo *loo;
    ASSERT_OK(bcat_loo_from_array(1, 2, count, (double *)values, nullptr, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_set_outcomes(loo, count, outcomes, &error));
    return loo;
}

START_TEST(models_are_compared_observation_by_observation)
{
    const char *names[] = {"worse", "better"};
    const double scores[] = {-2, -5, -8}, outcomes[] = {1, 2, 3};
    bcat_loo *loos[] = {
        constant_scores(3, scores, outcomes), constant_scores(3, (double[]){-1, -3, -5}, outcomes),
        constant_scores(2, scores, outcomes), constant_scores(3, scores, (double[]){1, 3, 2})};
    bcat_table *table, *none;
    ASSERT_OK(bcat_loo_compare(2, names, (const bcat_loo *[]){loos[0], loos[1]}, &table, &error));
    ck_assert_str_eq(text_at(table, "model", 0), "better");
    ASSERT_NEAR(value_for(table, "worse", "se"), 3 * sqrt(3), 1e-14);
    ASSERT_NEAR(value_for(table, "worse", "elpd_diff"), -6, 1e-14);
    ASSERT_NEAR(value_for(table, "worse", "se_diff"), sqrt(3), 1e-14);
    ASSERT_REFUSED(
        bcat_loo_compare(2, names, (const bcat_loo *[]){loos[0], loos[2]}, &none, &error),
        BCAT_ERR_DATA, "3 observations");
    ASSERT_REFUSED(
        bcat_loo_compare(2, names, (const bcat_loo *[]){loos[0], loos[3]}, &none, &error),
        BCAT_ERR_DATA, "differ at observation 2");
    bcat_table_free(table);
    for (size_t m = 0; m < COUNT(loos); m++)
        bcat_loo_free(loos[m]);
}
END_TEST

START_TEST(kernels_match_plain_loops_on_every_instruction_set)
{
    enum { N = 1001, GRID = 11 };
    static double x[N], powers[N];
    double thetas[2 * BCAT_MAX_LANES] = {}, sums[2 * BCAT_MAX_LANES];
    for (size_t i = 0; i < N; i++)
        x[i] = 1.1987 * i;
    for (size_t g = 0; g < GRID; g++)
        thetas[g] = 0.0005 - 0.3 * g;
    for (bcat__isa isa = BCAT_ISA_BASELINE; isa <= bcat__best_isa(); isa++) {
        const bcat__psis_kernels *kernels = bcat__psis_kernels_for(isa);
        double total = kernels->exponentiate(N, x, 599, -1, powers), sum = 0, reciprocals = 0;
        for (size_t i = 0; i < N; i++) {
            ASSERT_NEAR(powers[i] / exp(599 - x[i]), 1, 7e-16);
            sum += powers[i];
            reciprocals += x[i] > 1190 ? 1 / powers[i] : 0;
        }
        ASSERT_NEAR(total / sum, 1, 1e-14);
        ASSERT_NEAR(kernels->sum_reciprocals(N, powers, x, 1190) / reciprocals, 1, 1e-14);
        double gathered[N];
        ck_assert_uint_eq(kernels->gather(N, powers, powers[100], gathered), N - 100);
        ck_assert_mem_eq(gathered, powers + 100, (N - 100) * sizeof(double));
        kernels->sum_logs(GRID, thetas, N, x, 51, sums);
        for (size_t g = 0; g < GRID; g++) {
            double expected = 0;
            for (size_t i = 0; i < N; i++)
                expected += log1p(-thetas[g] * x[i]);
            ASSERT_NEAR(sums[g] / expected, 1, 1e-13);
        }
    }
}
END_TEST

RUN_TESTS({scores_equal_those_of_r, "diagnostics/loglik.csv"},
          {the_shape_and_mean_of_pareto_ratios_are_recovered, nullptr, 3},
          {neither_a_shift_nor_the_order_of_draws_matters},
          {a_vast_range_of_log_likelihoods_stays_finite},
          {a_k_that_cannot_be_estimated_is_flagged, nullptr, 3},
          {relative_efficiency_splits_the_chains_as_r_does, nullptr, 2},
          {relative_efficiency_follows_the_autocorrelation},
          {bad_input_names_the_observation, nullptr, 3},
          {models_are_compared_observation_by_observation},
          {kernels_match_plain_loops_on_every_instruction_set})
