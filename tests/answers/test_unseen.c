/* Waits where the data run out: new levels, and times past the last event. */
#include "answers/definition.h"

static bcat_table *answers_of(const bcat_fit *fit, const char *rows, bcat_quantity quantity,
                              double at)
{
    bcat_waits *waits = nullptr;
    bcat_table *table = nullptr, *asked = rows ? table_from(rows) : nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    if (asked)
        ASSERT_OK(bcat_waits_set_rows(waits, asked, nullptr, &error));
    ASSERT_OK(bcat_waits_run(waits, quantity, 1, &at, &table, &error));
    bcat_table_free(asked);
    bcat_waits_free(waits);
    return table;
}

START_TEST(a_new_level_joins_those_that_are_lumped)
{
    bcat_model *model =
        model_of(table_from("t,e,coat\n1,1,Black\n2,1,Tabby\n3,1,White\n"), BCAT_CODING_GEOMETRIC,
                 "time t; event e; by coat=Black; breaks none");
    double chances[2];
    chances[parameter_named(model, "p[Black]")] = 0.1;
    chances[parameter_named(model, "p[other]")] = 0.3;
    bcat_fit *fit = fit_at(model, chances);
    bcat_table *table = answers_of(fit, "coat\nGinger\nBlack\nWhite\n", BCAT_QUANTITY_HAZARD, 1);
    ASSERT_EXACT(value_for(table, "1", "mean"), 0.3);
    ASSERT_EXACT(value_for(table, "2", "mean"), 0.1);
    ASSERT_EXACT(value_for(table, "3", "mean"), 0.3);
    bcat_table_free(table);
    bcat_fit_free(fit);
}

/* Its rate is log-normal. A quantile's error is sqrt(p (1 - p) / draws) over the density there. */
START_TEST(a_new_pooled_level_is_normal_with_sd_tau)
{
    study *s = study_new((design){BCAT_CODING_POISSON, POOLED_SITES}, 24, 4000);
    const double alpha = -2, tau = 0.4, z = 1.6448536, root = sqrt(s->draws);
    for (size_t draw = 0; draw < s->draws; draw++) {
        s->values[draw]->alpha[0] = alpha;
        s->values[draw]->tau = tau;
    }
    bcat_table *table =
        answers_of(study_fit(s)->fit, "ward,site\nNorth,Z\n", BCAT_QUANTITY_HAZARD, 1);
    ASSERT_NEAR(log(value_for(table, "1", "q5")), alpha - z * tau, 5 * 2.12 * tau / root);
    ASSERT_NEAR(log(value_for(table, "1", "q50")), alpha, 5 * 1.26 * tau / root);
    ASSERT_NEAR(log(value_for(table, "1", "q95")), alpha + z * tau, 5 * 2.12 * tau / root);
    bcat_table_free(table);
    study_free(s);
}

/* No event leaves the mean infinite, and one leaves its sd so, however tame the draws are. */
static void assert_moments_exist(const bcat_table *table, const char *group, int events)
{
    ck_assert_int_eq(isfinite(value_for(table, group, "mean")) != 0, events > 0);
    ck_assert_int_eq(isfinite(value_for(table, group, "sd")) != 0, events > 1);
    ck_assert(isfinite(value_for(table, group, "q50")));
    ck_assert(events > 1 || text_at(table, "note", row_where(table, "group", group)));
}

/* Under a Gamma(1, b) prior, E events give the reciprocal of the rate E moments. */
START_TEST(a_group_needs_events_to_bound_its_mean)
{
    bcat_model *model =
        model_of(table_from("t,e,n,g\n4,0,5,none\n4,0,5,one\n2,1,1,one\n4,0,9,two\n2,1,2,two\n"),
                 BCAT_CODING_POISSON, "time t; event e; count n; by g; breaks none; chapter");
    bcat_fit *fit = fit_at(model, (double[]){0.1, 0.2, 0.3});
    bcat_table *table = answers_of(fit, nullptr, BCAT_QUANTITY_MEAN, INFINITY);
    assert_moments_exist(table, "none", 0);
    assert_moments_exist(table, "one", 1);
    assert_moments_exist(table, "two", 2);
    bcat_table_free(table);
    bcat_fit_free(fit);
}

/* The events on the break belong to the piece before it. */
START_TEST(the_last_piece_needs_events_to_bound_the_mean)
{
    const char *const files[] = {"t,e,n\n5,1,9\n9,0,4\n", "t,e,n\n5,1,9\n9,0,4\n6,1,1\n",
                                 "t,e,n\n5,1,9\n9,0,4\n6,1,2\n"};
    bcat_model *model =
        model_of(table_from(files[_i]), BCAT_CODING_POISSON, "time t; event e; count n; breaks 5");
    bcat_fit *fit = fit_at(model, (double[]){-2, -3});
    bcat_table *table = answers_of(fit, nullptr, BCAT_QUANTITY_MEAN, INFINITY);
    assert_moments_exist(table, "all", _i);
    bcat_table_free(table);
    table = answers_of(fit, nullptr, BCAT_QUANTITY_MEAN, 5);
    ASSERT_EXACT(value_for(table, "all", "mean"), -expm1(-5 * exp(-2)) / exp(-2));
    bcat_table_free(table);
    bcat_fit_free(fit);
}

RUN_TESTS({a_new_level_joins_those_that_are_lumped}, {a_new_pooled_level_is_normal_with_sd_tau},
          {a_group_needs_events_to_bound_its_mean},
          {the_last_piece_needs_events_to_bound_the_mean, .cases = 3})
