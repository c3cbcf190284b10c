/* What a regression chooses for itself: names, priors, breaks and diagnoses. */
#include "models/model.h"
#include "support/analysis.h"

static bcat_table *simple_cats(size_t rows, bcat_clock clock)
{
    bcat_simulator *simulator = simulator_of(random_cats(rows, 4, 0.1, 1), clock, 0, nullptr);
    ASSERT_OK(
        bcat_simulator_add_effect(simulator, "Adoption", "x", nullptr, 1, (double[]){0.5}, &error));
    ASSERT_OK(bcat_simulator_set_censoring(simulator, 20, 0, &error));
    return simulate(simulator, 1);
}

static void add_scaled_column(bcat_table *table, const char *name, const char *from, double factor,
                              double shift)
{
    size_t rows = bcat_table_rows(table);
    double values[rows];
    for (size_t row = 0; row < rows; row++)
        values[row] = numbers_of(table, from)[row] * factor + shift;
    ASSERT_OK(bcat_table_add_numbers(table, name, values, &error));
}

static double density_at(const bcat_model *model, const double *x)
{
    bcat_density *density = nullptr;
    double value;
    ASSERT_OK(bcat_model_density(model, &density, &error));
    ASSERT_OK(bcat_density_eval(density, model->shape.dimension, x, &value, nullptr, &error));
    bcat_density_free(density);
    return value;
}

START_TEST(parameters_are_named_in_the_users_terms)
{
    static const char *const names[] = {
        "alpha[0..7]",          "alpha[7..]", "beta[coat=Black]", "beta[coat=Black@0..7]",
        "beta[coat=Black@7..]", "beta[x]",    "beta[breed=1]",    "beta[breed=3]",
        "beta[x:coat=Black]",   "tau[sex]",   "u[sex=F]",         "u[sex=M]"};
    bcat_model *model = model_of(simple_cats(200, BCAT_CLOCK_DAYS), BCAT_CODING_GEOMETRIC,
                                 SIMULATED "by coat; x x; x breed=1; x breed=3; pooled sex; "
                                           "interact x=coat; breaks 7; changing coat");
    ck_assert_uint_eq(bcat_model_parameters(model), COUNT(names));
    for (size_t i = 0; i < COUNT(names); i++)
        ck_assert_str_eq(bcat_model_name(model, i), names[i]);
    bcat_model_free(model);
}
END_TEST

START_TEST(breaks_as_large_as_timestamps_have_names_of_their_own)
{
    bcat_model *model = model_of(table_from("t,e\n1700000005,1\n"), BCAT_CODING_POISSON,
                                 "time t; event e; breaks 1700000001,1700000002,1700000002.5");
    ck_assert_str_eq(bcat_model_name(model, 1), "alpha[1700000001..1700000002]");
    ck_assert_str_eq(bcat_model_name(model, 2), "alpha[1700000002..1700000002.5]");
    bcat_model_free(model);
}
END_TEST

/* In its coordinates the posterior is the same function, once the baseline moves with the unit. */
START_TEST(units_of_time_and_covariates_change_nothing)
{
    bcat_table *other = simple_cats(400, BCAT_CLOCK_CONTINUOUS);
    add_scaled_column(other, "seconds", "time", 86400, 0);
    add_scaled_column(other, "year", "x", 1e-3, 2015);
    bcat_model *models[] = {
        model_of(simple_cats(400, BCAT_CLOCK_CONTINUOUS), BCAT_CODING_POISSON,
                 SIMULATED "x x; x sex; interact x=sex"),
        model_of(other, BCAT_CODING_POISSON,
                 "time seconds; event outcome=Adoption; x year; x sex; interact year=sex")};
    size_t pieces = models[0]->spec->family.pieces.count;
    ck_assert_uint_gt(pieces, 1);
    ck_assert_uint_eq(models[1]->spec->family.pieces.count, pieces);
    double change[2];
    for (size_t m = 0; m < 2; m++) {
        double first[32] = {}, second[32];
        for (size_t i = 0; i < pieces + 3; i++) {
            first[i] = i < pieces ? -2 - m * log(86400) : 0;
            second[i] = first[i] + sin(i);
        }
        change[m] = density_at(models[m], second) - density_at(models[m], first);
        bcat_model_free(models[m]);
    }
    ASSERT_NEAR(change[1], change[0], 1e-5);
}
END_TEST

START_TEST(a_named_prior_is_in_the_users_units)
{
    bcat_dataset *data = nullptr;
    bcat_model_options *options = nullptr;
    bcat_model *model = nullptr, *other = nullptr;
    ASSERT_OK(try_dataset(simple_cats(50, BCAT_CLOCK_DAYS), SIMULATED "x w", &data));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    ASSERT_OK(
        bcat_model_options_set_prior(options, BCAT_PRIOR_EFFECT, "beta[w]", 0.02, 1e-5, &error));
    ASSERT_OK(bcat_model_options_set_prior(options, BCAT_PRIOR_EFFECT, nullptr, 0, 1, &error));
    ASSERT_OK(bcat_model_new(data, BCAT_CODING_GEOMETRIC, options, &model, &error));
    bcat_table *summary = summary_of(model);
    assert_moments(summary, "beta[w]", 0.02, 1e-5);

    ASSERT_REFUSED(bcat_model_options_set_prior(options, BCAT_PRIOR_RATE, nullptr, 0, 1, &error),
                   BCAT_ERR_ARGUMENT, "first");
    ASSERT_OK(bcat_model_options_set_prior(options, BCAT_PRIOR_EFFECT, "beta[age]", 0, 1, &error));
    ASSERT_REFUSED(bcat_model_new(data, BCAT_CODING_GEOMETRIC, options, &other, &error),
                   BCAT_ERR_ARGUMENT, "beta[age]");
    bcat_table_free(summary);
    bcat_model_options_free(options);
    bcat_dataset_free(data);
}
END_TEST

static bcat_table *diagnosis_of(const bcat_model *model)
{
    bcat_table *findings = nullptr;
    ASSERT_OK(bcat_model_diagnose(model, nullptr, &findings, &error));
    return findings;
}

static void assert_finding(const bcat_table *findings, const char *variable, const char *words)
{
    const char *message = text_at(findings, "message", row_where(findings, "variable", variable));
    ck_assert_msg(strstr(message, words), "%s", message);
}

START_TEST(collinear_columns_give_a_proper_posterior_and_a_diagnosis)
{
    bcat_table *table = simple_cats(300, BCAT_CLOCK_DAYS);
    add_scaled_column(table, "double", "x", 2, 7);
    bcat_model *model = model_of(table, BCAT_CODING_GEOMETRIC,
                                 SIMULATED "x w; x x; x sex; x double; x chance; breaks none");
    bcat_table *findings = diagnosis_of(model), *summary = summary_of(model);
    ck_assert_uint_eq(bcat_table_rows(findings), 2);
    assert_finding(findings, "beta[double]", "chiefly x:");
    assert_finding(findings, "beta[chance]", "constant");
    assert_moments(summary, "beta[chance]", 0, 2.5);
    bcat_table_free(findings);
    bcat_table_free(summary);
}
END_TEST

START_TEST(a_level_without_events_gives_a_proper_posterior_and_a_diagnosis)
{
    bcat_table *table = table_from("t,e,g,z,n\n3,1,a,0,30\n9,0,a,0,20\n9,0,b,0,4\n9,0,a,1,4\n");
    bcat_model *model =
        model_of(table, BCAT_CODING_POISSON, "time t; event e; count n; x g; x z; breaks none");
    bcat_table *findings = diagnosis_of(model), *summary = summary_of(model);
    ck_assert_uint_eq(bcat_table_rows(findings), 2);
    assert_finding(findings, "beta[g=b]", "no event");
    assert_finding(findings, "beta[z]", "except where z is 0");
    ck_assert_double_lt(value_for(summary, "beta[g=b]", "q95"), 0);
    ck_assert_double_lt(value_for(summary, "beta[g=b]", "sd"), 2.5);
    bcat_table_free(findings);
    bcat_table_free(summary);
}
END_TEST

/* The rate halves with each unit of x. An outlier with no event agrees if it lies above. */
#define WITH_OUTLIER(x) "t,e,x,n\n10,1,0,400\n20,1,1,400\n40,1,2,400\n40,0," x ",1\n"
#define OUTLIER_RECIPE "time t; event e; count n; x x; breaks none"

START_TEST(an_outlier_does_not_let_the_prior_hold_back_an_effect)
{
    bcat_table *summary = summary_of(
        model_of(table_from(WITH_OUTLIER("999999")), BCAT_CODING_POISSON, OUTLIER_RECIPE));
    assert_moments(summary, "beta[x]", -M_LN2, 1 / sqrt(800));
    bcat_table_free(summary);
}
END_TEST

START_TEST(an_outlier_that_decides_an_effect_is_named)
{
    bcat_model *model =
        model_of(table_from(WITH_OUTLIER("-999999")), BCAT_CODING_POISSON, OUTLIER_RECIPE);
    bcat_table *findings = diagnosis_of(model);
    assert_finding(findings, "beta[x]", "far from the rest");
    bcat_table_free(findings);
    bcat_model_free(model);
}
END_TEST

START_TEST(time_before_the_first_entry_is_named)
{
    bcat_model *model = model_of(table_from("s,t,e\n60,70,1\n65,80,0\n"), BCAT_CODING_POISSON,
                                 "time t; event e; entry s");
    bcat_table *findings = diagnosis_of(model);
    assert_finding(findings, "lambda[all]", "before time 60");
    bcat_table_free(findings);
    bcat_model_free(model);
}
END_TEST

static bool breaks_at(const bcat_model *model, double time)
{
    return model->spec->family.pieces.edges[bcat__piece_after(&model->spec->family.pieces, time)] ==
           time;
}

START_TEST(default_breaks_find_a_one_day_spike_and_a_minimum_stay)
{
    bcat_simulator *simulator =
        simulator_of(random_cats(5000, 1, 0.02, 1), BCAT_CLOCK_DAYS, 3, (double[]){5, 40, 41});
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 4,
                                        (double[]){-50, 0, 1.5, 0}, &error));
    bcat_model *model =
        model_of(simulate(simulator, 1), BCAT_CODING_GEOMETRIC, SIMULATED "breaks auto");
    ck_assert(breaks_at(model, 5) && breaks_at(model, 40) && breaks_at(model, 41));
    ck_assert_uint_le(model->spec->family.pieces.count, 20 + 4);
    bcat_model_free(model);
}
END_TEST

START_TEST(the_default_baseline_shows_austins_jump_on_day_4)
{
    bcat_table *summary = summary_of(
        model_of(read_reference(AUSTIN), BCAT_CODING_GEOMETRIC, AUSTIN_ADOPTIONS "breaks auto"));
    ASSERT_NEAR(1 / (1 + exp(-value_for(summary, "alpha[0..1]", "mean"))), 0.004, 0.0005);
    ASSERT_NEAR(1 / (1 + exp(-value_for(summary, "alpha[3..4]", "mean"))), 0.059, 0.001);
    bcat_table_free(summary);
}
END_TEST

START_TEST(austins_breeds_pool_without_divergences)
{
    bcat_fit *fit =
        fit_of(model_of(read_reference(AUSTIN), BCAT_CODING_POISSON,
                        AUSTIN_ADOPTIONS "x color=Black; x intake_age; x in_event; pooled breed"));
    const double *divergent = bcat_draws_statistic(bcat_fit_draws(fit), BCAT_STAT_DIVERGENT);
    for (size_t draw = 0; draw < 4000; draw++)
        ASSERT_NEAR(divergent[draw], 0, 0);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({parameters_are_named_in_the_users_terms}, {units_of_time_and_covariates_change_nothing},
          {breaks_as_large_as_timestamps_have_names_of_their_own},
          {a_named_prior_is_in_the_users_units},
          {collinear_columns_give_a_proper_posterior_and_a_diagnosis},
          {a_level_without_events_gives_a_proper_posterior_and_a_diagnosis},
          {an_outlier_does_not_let_the_prior_hold_back_an_effect},
          {an_outlier_that_decides_an_effect_is_named}, {time_before_the_first_entry_is_named},
          {default_breaks_find_a_one_day_spike_and_a_minimum_stay},
          {the_default_baseline_shows_austins_jump_on_day_4, AUSTIN},
          {austins_breeds_pool_without_divergences, AUSTIN})
