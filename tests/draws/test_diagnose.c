#include "draws/chains.h"
#include "draws/draws.h"

/* Releases the draws, after checking the verdict and that `check` made a finding to match. */
static void assert_verdict(bcat_draws *draws, bool expected, const char *check, const char *words)
{
    bool trusted;
    bcat_table *findings;
    ASSERT_OK(bcat_draws_diagnose(draws, &trusted, &findings, &error));
    ck_assert_msg(trusted == expected, "%s",
                  trusted ? "wrongly trusted" : text_at(findings, "message", 0));
    if (check) {
        size_t row = row_where(findings, "check", check);
        ck_assert_str_eq(text_at(findings, "severity", row), expected ? "note" : "problem");
        ck_assert_msg(strstr(text_at(findings, "message", row), words), "%s",
                      text_at(findings, "message", row));
    }
    ASSERT_OK(bcat_draws_diagnose(draws, &trusted, nullptr, &error));
    ck_assert(trusted == expected);
    bcat_table_free(findings);
    bcat_draws_free(draws);
}

START_TEST(undefined_diagnostics_are_never_trusted)
{
    double *values = autoregressive(4, 1000, 0, 1);
    assert_verdict(draws_of(4, 1000, 1, values), true, nullptr, nullptr);
    assert_verdict(draws_of(4, 3, 1, values), false, "undefined", "too few draws");
    assert_verdict(draws_of(800, 5, 1, values), false, "undefined", "too few draws");
    values[5] = NAN;
    assert_verdict(draws_of(4, 1000, 1, values), false, "undefined", "NaN");
    for (size_t i = 0; i < 4000; i++)
        values[i] = 2.5;
    assert_verdict(draws_of(4, 1000, 1, values), false, "undefined", "constant");
    free(values);
}
END_TEST

START_TEST(stuck_chains_have_not_converged)
{
    double values[400];
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = 1 + floor(i / 100.0);
    assert_verdict(draws_of(4, 100, 1, values), false, "rhat", "not converged");
    assert_verdict(draws_of(2, 100, 1, values), false, "rhat", "not converged");
}
END_TEST

START_TEST(alternating_chains_are_flagged)
{
    double *values = autoregressive(4, 100, 0, 2);
    for (size_t i = 0; i < 400; i++) {
        double size = (double[]){1, 1 + 0.1 * values[i], fabs(values[i])}[_i];
        values[i] = i % 2 ? size : -size;
    }
    assert_verdict(draws_of(4, 100, 1, values), false, "alternating", "capped");
    free(values);
}
END_TEST

START_TEST(antithetic_and_discrete_draws_are_only_noted)
{
    double *values = autoregressive(4, 1000, -0.7, 3);
    assert_verdict(draws_of(4, 1000, 1, values), true, "ess_capped", "antithetic");
    for (size_t i = 0; i < 4000; i++)
        values[i] = values[i] > 1;
    assert_verdict(draws_of(4, 1000, 1, values), true, "tied_tail", "discrete");
    free(values);
}
END_TEST

START_TEST(slow_chains_are_flagged)
{
    double *values = autoregressive(4, 1000, 0.97, 4);
    assert_verdict(draws_of(4, 1000, 1, values), false, "ess_bulk", "Draw longer chains");
    assert_verdict(draws_of(4, 1000, 1, values), false, "ess_tail", "Draw longer chains");
    free(values);
}
END_TEST

/* With an ESS of 800 each, about one variable in 50 has an R-hat above 1.01. */
START_TEST(many_variables_neither_raise_false_alarms_nor_hide_a_bad_one)
{
    enum { VARIABLES = 300, LENGTH = 400, TOTAL = 4 * LENGTH };
    double *values = autoregressive(4 * VARIABLES, LENGTH, 1 / 3.0, 5), *bad = values + 7 * TOTAL;
    assert_verdict(draws_of(4, LENGTH, VARIABLES, values), true, "rhat", "chance");
    for (size_t i = 0; i < LENGTH; i++)
        bad[i] = _i ? 2.5 * bad[i] : bad[i] + 1;
    assert_verdict(draws_of(4, LENGTH, VARIABLES, values), false, "rhat", "x[8] has");
    free(values);
}
END_TEST

enum { LENGTH = 1000, TOTAL = 4 * LENGTH };

/* Draws as from a sampler that met no trouble, but for the correlations given. */
static bcat_draws *sampled(double rho, double energy_rho)
{
    bcat_draws *draws;
    ASSERT_OK(bcat__draws_blank(4, LENGTH, 1, (const char *[]){"mu"}, &draws, &error));
    double *values = autoregressive(4, LENGTH, rho, 6);
    double *energy = autoregressive(4, LENGTH, energy_rho, 7);
    for (size_t i = 0; i < TOTAL; i++) {
        bcat__draws_variable(draws, 0)[i] = values[i];
        bcat__draws_statistic(draws, BCAT_STAT_ENERGY)[i] = energy[i];
        bcat__draws_statistic(draws, BCAT_STAT_DEPTH)[i] = 3;
        bcat__draws_statistic(draws, BCAT_STAT_LEAPFROGS)[i] = 7;
        bcat__draws_statistic(draws, BCAT_STAT_STEP_SIZE)[i] = 0.03;
    }
    bcat__draws_set_sampling(
        draws, &(bcat__sampling){
                   .max_depth = 10, .warmup = 100, .warmup_gradients = 2000, .metric = "dense"});
    free(values);
    free(energy);
    return draws;
}

static bcat_draws *with(bcat_draws *draws, bcat_statistic statistic, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        bcat__draws_statistic(draws, statistic)[i] = value;
    return draws;
}

START_TEST(the_samplers_troubles_are_found)
{
    assert_verdict(sampled(0, 0.5), true, nullptr, nullptr);
    assert_verdict(with(sampled(0, 0.5), BCAT_STAT_DIVERGENT, 1, 1), false, "divergences",
                   "1 of 4000");
    assert_verdict(with(sampled(0, 0.5), BCAT_STAT_DEPTH, 5, 10), true, "tree_depth", "5 of 4000");
    assert_verdict(with(sampled(0, 0.5), BCAT_STAT_DEPTH, 900, 10), false, "tree_depth", "of 10");
    assert_verdict(sampled(0, 0.95), false, "ebfmi", "E-BFMI");
    assert_verdict(with(sampled(0.9999, 0.5), BCAT_STAT_DEPTH, TOTAL, 10), false, "improper",
                   "possibly improper");
}
END_TEST

START_TEST(the_sampler_table_has_a_row_per_chain)
{
    bcat_draws *draws = with(sampled(0, 0.5), BCAT_STAT_DIVERGENT, LENGTH + 2, 1);
    bcat_table *table;
    ASSERT_OK(bcat_draws_sampler(with(draws, BCAT_STAT_DEPTH, LENGTH + 100, 10), &table, &error));
    ck_assert_uint_eq(bcat_table_rows(table), 4);
    const char *const columns[] = {"chain",     "divergences", "saturated", "mean_depth",
                                   "step_size", "gradients",   "warmup",    "warmup_gradients"};
    const double expected[] = {2, 2, 100, 3.7, 0.03, 7000, 100, 500};
    for (size_t k = 0; k < COUNT(columns); k++)
        ASSERT_NEAR(numbers_of(table, columns[k])[1], expected[k], 0);
    /* E-BFMI is 2 (1 - rho), and an estimate of rho has variance (1 - rho^2) / length. */
    ASSERT_NEAR(numbers_of(table, "ebfmi")[1], 1, 4 * 2 * sqrt(0.75 / LENGTH));
    ck_assert_str_eq(text_at(table, "metric", 1), "dense");
    ASSERT_NEAR(bcat_draws_statistic(draws, BCAT_STAT_LEAPFROGS)[TOTAL - 1], 7, 0);
    ck_assert_ptr_null(bcat_draws_statistic(draws, BCAT_STAT_COUNT));
    bcat_table_free(table);
    bcat_draws_free(draws);
}
END_TEST

RUN_TESTS({undefined_diagnostics_are_never_trusted}, {stuck_chains_have_not_converged},
          {alternating_chains_are_flagged, nullptr, 3},
          {antithetic_and_discrete_draws_are_only_noted}, {slow_chains_are_flagged},
          {many_variables_neither_raise_false_alarms_nor_hide_a_bad_one, nullptr, 2},
          {the_samplers_troubles_are_found}, {the_sampler_table_has_a_row_per_chain})
