/* The chapter's codings, each sampled and held against its own exact posterior. */
#include "support/analysis.h"

#define TWO_ROWS "t,e\n2,1\n3,0\n"
#define CHAPTER "time t; event e; chapter"

static void assert_beta(const bcat_table *summary, const char *variable, double a, double b)
{
    assert_moments(summary, variable, a / (a + b), sqrt(a * b / (a + b + 1)) / (a + b));
}

static void assert_closed_form(const bcat_table *summary, bcat_coding coding, const char *group,
                               double events, double days, double event_days)
{
    char name[64];
    snprintf(name, sizeof name, "%s[%s]", coding == BCAT_CODING_POISSON ? "lambda" : "p", group);
    if (coding == BCAT_CODING_POISSON)
        assert_moments(summary, name, (1 + events) / (10 + days), sqrt(1 + events) / (10 + days));
    else
        assert_beta(summary, name, 1 + events,
                    10 + (coding == BCAT_CODING_OBSERVED ? event_days : days) - events);
}

START_TEST(small_groups_match_their_closed_forms)
{
    bcat_table *table = table_from("t,e,g\n2,1,a\n3,0,a\n5,0,none\n7,0,none\n1,1,sure\n1,1,sure\n");
    bcat_table *summary = summary_of(model_of(table, _i, CHAPTER "; by g"));
    ck_assert_uint_eq(bcat_table_rows(summary), 3);
    assert_closed_form(summary, _i, "a", 1, 5, 2);
    assert_closed_form(summary, _i, "none", 0, 12, 0);
    assert_closed_form(summary, _i, "sure", 2, 2, 2);
    bcat_table_free(summary);
}
END_TEST

START_TEST(austin_matches_its_closed_forms)
{
    static const bcat_coding codings[] = {BCAT_CODING_GEOMETRIC, BCAT_CODING_POISSON,
                                          BCAT_CODING_OBSERVED};
    bcat_table *summary = summary_of(
        model_of(read_reference(AUSTIN), codings[_i], AUSTIN_ADOPTIONS "by color=Black; chapter"));
    assert_closed_form(summary, codings[_i], "Black", 1445, 83202, 63272);
    assert_closed_form(summary, codings[_i], "other", 9906, 479910, 372619);
    bcat_table_free(summary);
}
END_TEST

static bcat_table *sample_keeping(bcat_density *density, size_t count, const char *const *names)
{
    bcat_nuts *nuts = nullptr;
    bcat_draws *draws = nullptr;
    bcat_table *summary = nullptr;
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_set_variables(nuts, count, names, &error));
    ASSERT_OK(bcat_nuts_set_length(nuts, 20000, &error));
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    ASSERT_OK(bcat_draws_summary(draws, &summary, &error));
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    return summary;
}

START_TEST(latent_waits_have_their_exact_distribution)
{
    bcat_model *model = model_of(table_from(TWO_ROWS), BCAT_CODING_IMPUTATION_PINNED, CHAPTER);
    bcat_density *density = nullptr;
    ASSERT_OK(bcat_model_density(model, &density, &error));
    bcat_table *summary = sample_keeping(density, 2, (const char *[]){"wait[1]", "wait[2]"});
    assert_moments(summary, "wait[1]", 2, 0.01);
    /* With p ~ Beta(2, 14), the wait exceeds 3 + s with chance 14 * 15 / ((14 + s) (15 + s)). */
    double s = value_for(summary, "wait[2]", "q95") - 3;
    ASSERT_NEAR(210 / ((14 + s) * (15 + s)), 0.05,
                5 * sqrt(0.05 * 0.95 / value_for(summary, "wait[2]", "ess_tail")));
    bcat_table_free(summary);
    bcat_model_free(model);
}
END_TEST

/* The chapter gives a continuous wait the geometric's mass function, p (1 - p)^(T - 1). */
static bcat_status printed_imputation(void *, const double *x, double *log_density,
                                      double *gradient)
{
    double p = x[0], quiet_days = 9 + 1 + (x[1] - 1);
    *log_density = 2 * log(p) + quiet_days * log1p(-p);
    gradient[0] = 2 / p - quiet_days / (1 - p);
    gradient[1] = log1p(-p);
    return BCAT_OK;
}

START_TEST(the_chapters_printed_imputation_is_biased)
{
    bcat_density *density = nullptr;
    ASSERT_OK(bcat_density_new(2, printed_imputation, nullptr, &density, &error));
    ASSERT_OK(bcat_density_set_names(density, 2, (const char *[]){"p", "wait"}, &error));
    ASSERT_OK(
        bcat_density_set_bounds(density, 2, (double[]){0, 3}, (double[]){1, INFINITY}, &error));
    bcat_table *summary = sample_keeping(density, 1, (const char *[]){"p"});
    double mean = value_for(summary, "p", "mean"), mcse = value_for(summary, "p", "mcse_mean");
    ASSERT_NEAR(mean, 0.129176, 5 * mcse);
    ck_assert_double_gt(mean - 0.125, 5 * mcse);
    bcat_table_free(summary);
}
END_TEST

START_TEST(ignoring_censoring_turns_100_and_50_days_into_25_and_20)
{
    enum { CATS = 20000, LIMIT = 50 };
    const double waits[] = {100, 50}, chapter[] = {25, 20};
    bcat_simulator *simulator =
        simulator_of(random_cats(CATS, 1, 1 / waits[_i], 1), BCAT_CLOCK_DAYS, 0, nullptr);
    ASSERT_OK(bcat_simulator_set_censoring(simulator, LIMIT, 0, &error));
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_simulator_run(simulator, 1, nullptr, &table, &error));
    bcat_table *right = summary_of(model_of(table, BCAT_CODING_GEOMETRIC, SIMULATED));
    bcat_table *wrong =
        summary_of(model_of(simulate(simulator, 1), BCAT_CODING_OBSERVED, SIMULATED));
    double left = pow(1 - 1 / waits[_i], LIMIT),
           truncated_mean = waits[_i] - LIMIT * left / (1 - left);
    assert_recovered(right, "p[all]", 1 / waits[_i]);
    assert_recovered(wrong, "p[all]", 1 / truncated_mean);
    ASSERT_NEAR(1 / value_for(wrong, "p[all]", "mean"), chapter[_i], 2.5); /* To the nearest 5. */
    bcat_table_free(right);
    bcat_table_free(wrong);
}
END_TEST

START_TEST(default_priors_are_weak_in_any_unit)
{
    static const char *const tables[] = {"t,e,n\n0.002,1,9\n0.004,0,3\n",
                                         "t,e,n\n2e6,1,9\n4e6,0,3\n"};
    bcat_table *summary = summary_of(
        model_of(table_from(tables[_i]), BCAT_CODING_POISSON, "time t; event e; count n"));
    double exposure = (_i ? 30e6 : 0.03) * (1 + 1.0 / 12);
    assert_moments(summary, "lambda[all]", 10 / exposure, sqrt(10) / exposure);
    bcat_table_free(summary);
}
END_TEST

START_TEST(beta_geometric_matches_quadrature)
{
    static const char csv[] = "t,e,n\n1,1,20\n2,1,9\n4,1,5\n9,1,3\n30,0,6\n";
    static const double rows[][3] = {{1, 1, 20}, {2, 1, 9}, {4, 1, 5}, {9, 1, 3}, {30, 0, 6}};
    double mass = 0, first = 0, second = 0;
    for (int i = 0; i < 150; i++) {
        for (int j = 0; j < 100; j++) {
            double log_a = -4 + i * 0.05, a = exp(log_a), p = (j + 0.5) / 100, b = a * (1 - p) / p;
            double density = 9 * log1p(-p) - 0.5 * pow((log_a - 1.5) / 2, 2);
            for (size_t r = 0; r < COUNT(rows); r++)
                density += rows[r][2] *
                           (lgamma(a + rows[r][1]) + lgamma(b + rows[r][0] - rows[r][1]) -
                            lgamma(a + b + rows[r][0]) - lgamma(a) - lgamma(b) + lgamma(a + b));
            mass += exp(density);
            first += exp(density) * a;
            second += exp(density) * a * a;
        }
    }
    bcat_table *summary =
        summary_of(model_of(table_from(csv), BCAT_CODING_BETA_GEOMETRIC, CHAPTER "; count n"));
    assert_moments(summary, "a[all]", first / mass, sqrt(second / mass - pow(first / mass, 2)));
    bcat_table_free(summary);
}
END_TEST

START_TEST(beta_geometric_reaches_its_known_maximum_on_austin)
{
    bcat_model *model = model_of(read_reference(AUSTIN), BCAT_CODING_BETA_GEOMETRIC,
                                 AUSTIN_ADOPTIONS "by color=Black");
    double value;
    ASSERT_OK(
        bcat_model_eval(model, 4, (double[]){58, 3257, 6.735, 280.4}, &value, nullptr, &error));
    ASSERT_NEAR(value, -7288.866 - 48078.360, 0.1); /* The maximum is given to 2 to 4 digits. */
    bcat_model_free(model);
}
END_TEST

RUN_TESTS({small_groups_match_their_closed_forms, nullptr, BCAT_CODING_OBSERVED + 1},
          {austin_matches_its_closed_forms, AUSTIN, 3},
          {latent_waits_have_their_exact_distribution}, {the_chapters_printed_imputation_is_biased},
          {ignoring_censoring_turns_100_and_50_days_into_25_and_20, nullptr, 2},
          {default_priors_are_weak_in_any_unit, nullptr, 2}, {beta_geometric_matches_quadrature},
          {beta_geometric_reaches_its_known_maximum_on_austin, AUSTIN})
