#include "draws/chains.h"

enum { LENGTH = 1000, TOTAL = 4 * LENGTH };

static bcat_draws *normal_draws(const char *name, double mean, double sd, double rho, uint64_t seed)
{
    double *values = autoregressive(4, LENGTH, rho, seed);
    for (size_t i = 0; i < TOTAL; i++)
        values[i] = mean + sd * values[i];
    bcat_draws *draws;
    ASSERT_OK(bcat_draws_new(4, LENGTH, 1, &name, values, &draws, &error));
    free(values);
    return draws;
}

/* Releases both, after checking the verdict: agreement, unless there is a `reason`. */
static void assert_verdict(bcat_draws *first, bcat_draws *second, const char *reason)
{
    bool agree;
    bcat_table *table;
    ASSERT_OK(bcat_agreement_check(first, second, nullptr, &agree, &table, &error));
    ck_assert(agree == !reason);
    if (reason)
        ck_assert_ptr_nonnull(strstr(text_at(table, "note", 0), reason));
    bcat_table_free(table);
    bcat_draws_free(first);
    bcat_draws_free(second);
}

START_TEST(differences_between_runs_of_one_posterior_are_standard_normal)
{
    enum { VARIABLES = 150, SHORT = 500 };
    double *slow = autoregressive(4 * VARIABLES, SHORT, 0.5, 1);
    double *fast = autoregressive(2 * VARIABLES, SHORT, -0.2, 2);
    bcat_draws *first = draws_of(4, SHORT, VARIABLES, slow);
    bcat_draws *second = draws_of(2, SHORT, VARIABLES, fast);
    bool agree;
    bcat_table *table;
    ASSERT_OK(bcat_agreement_check(first, second, nullptr, &agree, &table, &error));
    ck_assert(agree);
    for (size_t k = 0; k < 2; k++) {
        const double *z = numbers_of(table, k ? "z_sd" : "z");
        double variance = 0;
        for (size_t v = 0; v < VARIABLES; v++)
            variance += z[v] * z[v] / VARIABLES;
        ASSERT_NEAR(variance, 1, 4 * sqrt(2.0 / VARIABLES));
    }
    bcat_table_free(table);
    bcat_draws_free(first);
    bcat_draws_free(second);
    free(slow);
    free(fast);
}
END_TEST

/* The errors of a difference are 0.022 for the mean and 0.016 for the sd. */
START_TEST(a_shift_a_wrong_spread_or_poor_chains_do_not_agree)
{
    assert_verdict(normal_draws("a", 0, 1, 0, 1), normal_draws("a", 0.2, 1, 0, 2), "means");
    assert_verdict(normal_draws("a", 0, 1, 0, 1), normal_draws("a", 0, 1.15, 0, 2), "spreads");
    assert_verdict(normal_draws("a", 0, 1, 0, 1), normal_draws("a", 0, 1, 0.999, 2), "converged");
    assert_verdict(normal_draws("a", 0, 1, 0, 1), normal_draws("a", 0, 0, 0, 2), "undefined");
}
END_TEST

START_TEST(a_chance_meets_its_rate_by_the_mean_alone)
{
    assert_verdict(normal_draws("p[x]", 0, 1, 0, 1), normal_draws("lambda[x]", 0, 2, 0, 2),
                   nullptr);
    assert_verdict(normal_draws("lambda[x]", 0, 1, 0, 1), normal_draws("p[x]", 1, 1, 0, 2), "mean");
    bcat_draws *first = normal_draws("p[x]", 0, 1, 0, 1),
               *second = normal_draws("p[y]", 0, 1, 0, 2);
    bool agree;
    ASSERT_REFUSED(bcat_agreement_check(first, second, nullptr, &agree, nullptr, &error),
                   BCAT_ERR_DATA, "share no variable");
    bcat_draws_free(first);
    bcat_draws_free(second);
}
END_TEST

RUN_TESTS({differences_between_runs_of_one_posterior_are_standard_normal},
          {a_shift_a_wrong_spread_or_poor_chains_do_not_agree},
          {a_chance_meets_its_rate_by_the_mean_alone})
