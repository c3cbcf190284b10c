#include "support/analysis.h"

enum { CATS = 20000 };

/* The share of all the cats that end at a time in (from, to] with this outcome. */
static void assert_share(const bcat_table *table, const char *outcome, double from, double to,
                         double expected)
{
    const double *times = numbers_of(table, "time");
    double count = 0;
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        count += times[row] > from && times[row] <= to &&
                 strcmp(text_at(table, "outcome", row), outcome) == 0;
    ASSERT_NEAR(count / CATS, expected, 5 * sqrt(expected * (1 - expected) / CATS));
}

static bcat_simulator *shelter(bcat_clock clock, double chance, size_t count, const double *breaks)
{
    return simulator_of(random_cats(CATS, 1, chance, 1), clock, count, breaks);
}

START_TEST(an_adoption_on_the_last_day_counts)
{
    bcat_simulator *simulator = shelter(BCAT_CLOCK_DAYS, 0.2, 0, nullptr);
    ASSERT_OK(bcat_simulator_set_censoring(simulator, 3, 0.5, &error));
    bcat_table *table = simulate(simulator, 1);
    assert_share(table, "Adoption", 0, 1, 0.2);
    assert_share(table, "Censored", 0, 1, 0.4);
    assert_share(table, "Adoption", 2, 3, 0.4 * 0.4 * 0.2);
    assert_share(table, "Censored", 2, INFINITY, 0.4 * 0.4 * 0.8);
    bcat_table_free(table);
}
END_TEST

START_TEST(no_cap_hides_the_tail)
{
    bcat_table *table =
        simulate(simulator_of(random_cats(2, 1, 1e-6, 1), BCAT_CLOCK_DAYS, 0, nullptr), 2);
    /* Both are this short with a chance of 1e-4. */
    ck_assert_double_gt(fmax(numbers_of(table, "time")[0], numbers_of(table, "time")[1]), 1e4);
    ck_assert_str_eq(text_at(table, "outcome", 0), "Adoption");
    bcat_table_free(table);
}
END_TEST

START_TEST(outcomes_compete_and_change_at_the_breaks)
{
    bcat_simulator *simulator = shelter(BCAT_CLOCK_CONTINUOUS, 0.5, 1, (double[]){1});
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Transfer", "chance", &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Transfer", nullptr, nullptr, 2,
                                        (double[]){0, log(3)}, &error));
    bcat_table *table = simulate(simulator, 3);
    assert_share(table, "Transfer", 0, 1, 0.5 * (1 - exp(-1)));
    assert_share(table, "Transfer", 1, INFINITY, 0.75 * exp(-1));
    assert_share(table, "Adoption", 2, INFINITY, 0.25 * exp(-3));
    bcat_table_free(table);
}
END_TEST

START_TEST(cats_that_differ_thin_out_the_lucky)
{
    /* With uniform chances, 1 / (d + 1) are left after d days. */
    bcat_simulator *simulator = shelter(BCAT_CLOCK_DAYS, 0.5, 0, nullptr);
    ASSERT_OK(bcat_simulator_set_shape(simulator, 1, &error));
    ASSERT_OK(bcat_simulator_set_censoring(simulator, 9, 0, &error));
    bcat_table *table = simulate(simulator, 4);
    assert_share(table, "Adoption", 1, 2, 1.0 / 2 - 1.0 / 3);
    assert_share(table, "Censored", 0, 9, 0.1);
    bcat_table_free(table);
}
END_TEST

START_TEST(threads_do_not_change_the_result)
{
    bcat_simulator *simulator = shelter(BCAT_CLOCK_DAYS, 0.3, 0, nullptr);
    bcat_control *control = nullptr;
    bcat_table *tables[2];
    ASSERT_OK(bcat_control_new(&control, &error));
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(bcat_control_set_threads(control, 1 + 2 * i, &error));
        ASSERT_OK(bcat_simulator_run(simulator, 5, control, &tables[i], &error));
    }
    for (size_t row = 0; row < CATS; row++)
        ASSERT_NEAR(numbers_of(tables[0], "time")[row], numbers_of(tables[1], "time")[row], 0);
    bcat_table_free(tables[0]);
    bcat_table_free(tables[1]);
    bcat_control_free(control);
    bcat_simulator_free(simulator);
}
END_TEST

START_TEST(impossible_settings_are_refused)
{
    bcat_simulator *simulator =
        simulator_of(table_from("chance,big\n0.5,1\n0,2\n"), BCAT_CLOCK_DAYS, 0, nullptr);
    bcat_table *table = nullptr;
    ASSERT_REFUSED(bcat_simulator_add_outcome(simulator, "Other", "big", &error), BCAT_ERR_DATA,
                   "line 3");
    ASSERT_REFUSED(bcat_simulator_set_censoring(simulator, 2.5, 0, &error), BCAT_ERR_ARGUMENT,
                   "whole");
    ASSERT_REFUSED(
        bcat_simulator_add_effect(simulator, "Other", nullptr, nullptr, 1, (double[]){1}, &error),
        BCAT_ERR_ARGUMENT, "Other");
    ASSERT_REFUSED(bcat_simulator_run(simulator, 1, nullptr, &table, &error), BCAT_ERR_DATA,
                   "line 3 never leaves");
    bcat_simulator_free(simulator);
}
END_TEST

RUN_TESTS({an_adoption_on_the_last_day_counts}, {no_cap_hides_the_tail},
          {outcomes_compete_and_change_at_the_breaks}, {cats_that_differ_thin_out_the_lucky},
          {threads_do_not_change_the_result}, {impossible_settings_are_refused})
