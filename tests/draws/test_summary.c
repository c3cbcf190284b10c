#include "draws/chains.h"
#include "draws/series.h"

static const char *const diagnostics[] = {"rhat", "ess_bulk", "ess_tail"};

static double cell(const bcat_table *summary, const char *column)
{
    return numbers_of(summary, column)[0];
}

static void assert_undefined(bcat_table *summary, const char *reason)
{
    for (size_t k = 0; k < COUNT(diagnostics); k++)
        ck_assert_double_nan(cell(summary, diagnostics[k]));
    ck_assert_double_nan(cell(summary, "mcse_mean"));
    ck_assert_ptr_nonnull(strstr(text_at(summary, "note", 0), reason));
    bcat_table_free(summary);
}

START_TEST(summaries_equal_those_of_r)
{
    bcat_table *draws = read_reference("diagnostics/draws.csv");
    bcat_table *expected = read_reference("diagnostics/diagnostics.csv");
    for (size_t v = 0; v < bcat_table_rows(expected); v++) {
        bcat_table *summary =
            summary_of(4, 251, numbers_of(draws, text_at(expected, "variable", v)));
        for (size_t column = 1; column < bcat_table_columns(expected); column++) {
            double want = bcat_table_numbers(expected, column)[v];
            double got = cell(summary, bcat_table_name(expected, column));
            if (isnan(want))
                ck_assert_double_nan(got);
            else
                ASSERT_NEAR(got, want, 1e-11 * fabs(want));
        }
        bcat_table_free(summary);
    }
    bcat_table_free(draws);
    bcat_table_free(expected);
}
END_TEST

START_TEST(ess_and_mcse_match_the_theory_of_autoregressions)
{
    enum { LENGTH = 10000, TOTAL = 4 * LENGTH };
    double rho = (double[]){-0.3, 0, 0.6}[_i], ess = TOTAL * (1 - rho) / (1 + rho);
    double *values = autoregressive(4, LENGTH, rho, 1);
    bcat_table *summary = summary_of(4, LENGTH, values);
    /* A sum of L < 20 correlations has a relative error of about sqrt(4 L / TOTAL): allow 4. */
    double tolerance = 4 * sqrt(80.0 / TOTAL);
    ASSERT_NEAR(cell(summary, "ess_bulk") / ess, 1, tolerance);
    ASSERT_NEAR(cell(summary, "mcse_mean") * sqrt(ess), 1, tolerance / 2);
    ASSERT_NEAR(cell(summary, "mean"), 0, 4 / sqrt(ess));
    ASSERT_NEAR(cell(summary, "rhat"), 1, 0.002);
    ck_assert_ptr_null(text_at(summary, "note", 0));
    bcat_table_free(summary);
    free(values);
}
END_TEST

START_TEST(moments_and_quantiles_of_known_numbers)
{
    double values[21];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = 1e12 + i * 8 % 21; /* 0 to 20 shuffled, on an offset that must cost nothing. */
    bcat_table *summary = summary_of(3, 7, values);
    ASSERT_NEAR(cell(summary, "mean"), 1e12 + 10, 1e-3);
    ASSERT_NEAR(cell(summary, "sd"), sqrt(21 * 22 / 12.0), 1e-12);
    ASSERT_NEAR(cell(summary, "q5"), 1e12 + 1, 1e-3);
    ASSERT_NEAR(cell(summary, "q50"), 1e12 + 10, 1e-3);
    ASSERT_NEAR(cell(summary, "q95"), 1e12 + 19, 1e-3);
    bcat_table_free(summary);
}
END_TEST

/* An odd count makes the median a draw, so that rounding decides no tie around it. */
START_TEST(diagnostics_are_free_of_units)
{
    double scale = (double[]){1e-20, 1e-300, 1e300}[_i];
    double *values = autoregressive(3, 201, 0.5, 2);
    bcat_table *plain = summary_of(3, 201, values);
    for (size_t i = 0; i < 603; i++)
        values[i] *= scale;
    bcat_table *scaled = summary_of(3, 201, values);
    for (size_t k = 0; k < COUNT(diagnostics); k++)
        ASSERT_NEAR(cell(scaled, diagnostics[k]) / cell(plain, diagnostics[k]), 1, 1e-12);
    ASSERT_NEAR(cell(scaled, "mcse_mean") / scale / cell(plain, "mcse_mean"), 1, 1e-12);
    bcat_table_free(plain);
    bcat_table_free(scaled);
    free(values);
}
END_TEST

START_TEST(undefined_diagnostics_give_their_reason)
{
    double *values = autoregressive(4, 100, 0, 3);
    for (size_t length = 1; length <= 3; length++)
        assert_undefined(summary_of(4, length, values), "too few draws");
    values[399] = INFINITY;
    assert_undefined(summary_of(4, 100, values), "infinite");
    values[17] = NAN;
    assert_undefined(summary_of(4, 100, values), "NaN");
    for (size_t i = 0; i < 400; i++)
        values[i] = 2.5;
    assert_undefined(summary_of(4, 100, values), "constant");
    free(values);
}
END_TEST

START_TEST(alternating_chains_reach_the_cap)
{
    double values[400];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = i % 2 ? 1 : -1;
    bcat_table *summary = summary_of(4, 100, values);
    ASSERT_NEAR(cell(summary, "ess_bulk"), 1040.824, 1e-3);
    ck_assert_ptr_nonnull(strstr(text_at(summary, "note", 0), "capped"));
    bcat_table_free(summary);
}
END_TEST

static double plain_correlation(size_t length, const double *values, size_t lag)
{
    double mean = 0, squares = 0, products = 0;
    for (size_t i = 0; i < length; i++)
        mean += values[i] / length;
    for (size_t i = 0; i < length; i++) {
        squares += pow(values[i] - mean, 2);
        products += i + lag < length ? (values[i] - mean) * (values[i + lag] - mean) : 0;
    }
    return products / squares - 1.0 / (length - 1);
}

/* The lags run past those that are summed directly, into the Fourier transform. */
START_TEST(correlations_match_a_plain_loop_on_every_instruction_set)
{
    size_t length = (size_t[]){3, 17, 1101}[_i];
    double *values = autoregressive(1, length, 0.99, 4);
    for (bcat__isa isa = BCAT_ISA_BASELINE; isa <= bcat__best_isa(); isa++) {
        bcat__arena arena = {};
        bcat__series series = bcat__series_new(1, length, &arena);
        series.kernels = bcat__series_kernels_for(isa);
        bcat__series_load(&series, values, 0.25);
        for (size_t lag = 1; lag < length; lag += 1 + lag / 8)
            ASSERT_NEAR(bcat__series_correlation(&series, lag),
                        plain_correlation(length, values, lag), 1e-12);

        double low, high, least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < length; i++) {
            least = fmin(least, values[i]);
            most = fmax(most, values[i]);
        }
        series.kernels->range(length, values, &low, &high);
        ck_assert(low == least && high == most);
        series.kernels->range(3, (double[]){1, 2, NAN}, &low, &high);
        ck_assert(isnan(low) && isnan(high));
        bcat__arena_release(&arena);
    }
    free(values);
}
END_TEST

static bcat_status cancel(void *, double)
{
    return BCAT_ERR_CANCELLED;
}

START_TEST(threads_change_nothing_and_the_call_can_be_cancelled)
{
    enum { VARIABLES = 200 };
    double *values = autoregressive(4 * VARIABLES, 101, 0.3, 5);
    bcat_draws *draws = draws_of(4, 101, VARIABLES, values);
    bcat_control *control;
    bcat_table *summaries[2], *none;
    ASSERT_OK(bcat_control_new(&control, &error));
    for (size_t k = 0; k < 2; k++) {
        ASSERT_OK(bcat_control_set_threads(control, 1 + 2 * k, &error));
        ASSERT_OK(bcat_draws_set_control(draws, control, &error));
        ASSERT_OK(bcat_draws_summary(draws, &summaries[k], &error));
    }
    for (size_t column = 1; column < 10; column++)
        ck_assert_mem_eq(bcat_table_numbers(summaries[0], column),
                         bcat_table_numbers(summaries[1], column), VARIABLES * sizeof(double));
    ASSERT_OK(bcat_control_set_progress(control, cancel, nullptr, &error));
    ASSERT_OK(bcat_control_set_threads(control, 1, &error));
    ASSERT_OK(bcat_draws_set_control(draws, control, &error));
    ASSERT_REFUSED(bcat_draws_summary(draws, &none, &error), BCAT_ERR_CANCELLED, "cancelled");
    bcat_table_free(summaries[0]);
    bcat_table_free(summaries[1]);
    bcat_control_free(control);
    bcat_draws_free(draws);
    free(values);
}
END_TEST

RUN_TESTS({summaries_equal_those_of_r, "diagnostics/draws.csv"},
          {ess_and_mcse_match_the_theory_of_autoregressions, nullptr, 3},
          {moments_and_quantiles_of_known_numbers}, {diagnostics_are_free_of_units, nullptr, 3},
          {undefined_diagnostics_give_their_reason}, {alternating_chains_reach_the_cap},
          {correlations_match_a_plain_loop_on_every_instruction_set, nullptr, 3},
          {threads_change_nothing_and_the_call_can_be_cancelled})
