#include "support/analysis.h"

#define TWO_GROUPS "t,e,g\n2,1,a\n3,1,a\n4,1,a\n5,1,b\n6,1,b\n7,1,b\n8,0,b\n"
#define BY_GROUP "time t; event e; by g"

/* Takes over the fit. */
static bcat_waits *waits_of(bcat_fit *fit)
{
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    bcat_fit_free(fit);
    return waits;
}

static double answer(const bcat_waits *waits, bcat_quantity quantity, double at, size_t row,
                     const char *column)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_waits_run(waits, quantity, 1, &at, &table, &error));
    ck_assert_uint_lt(row, bcat_table_rows(table));
    double value = numbers_of(table, column)[row];
    bcat_table_free(table);
    return value;
}

#define ASSERT_ANSWER(quantity, at, row, expected)                                                 \
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_##quantity, at, row, "q50"), expected, 1e-10)

START_TEST(constant_chances_have_their_textbook_answers)
{
    bcat_waits *waits = waits_of(fit_at(
        model_of(table_from(TWO_GROUPS), BCAT_CODING_GEOMETRIC, BY_GROUP), (double[]){0.2, 0.1}));
    ASSERT_ANSWER(SURVIVAL, 3.9, 0, 0.512);
    ASSERT_ANSWER(INCIDENCE, 2, 1, 0.19);
    ASSERT_ANSWER(HAZARD, 1e6, 0, 0.2);
    ASSERT_ANSWER(MEAN, 2.5, 0, 1 + 0.8 + 0.5 * 0.64);
    ASSERT_ANSWER(MEAN, INFINITY, 2, 5 - 10);
    ASSERT_ANSWER(QUANTILE, 0.5, 1, 7);
    ASSERT_ANSWER(QUANTILE, 0.36, 0, 2);
    bcat_waits_free(waits);

    waits = waits_of(fit_at(model_of(table_from(TWO_GROUPS), BCAT_CODING_POISSON, BY_GROUP),
                            (double[]){0.2, 0.1}));
    ASSERT_OK(bcat_waits_set_waited(waits, 33, &error));
    ASSERT_ANSWER(SURVIVAL, 3.5, 0, exp(-0.7));
    ASSERT_ANSWER(MEAN, INFINITY, 1, 10);
    ASSERT_ANSWER(QUANTILE, 0.5, 0, 5 * M_LN2);
    bcat_waits_free(waits);
}
END_TEST

START_TEST(cats_that_differ_wait_longer_the_longer_they_have_waited)
{
    bcat_model *model = model_of(table_from(TWO_GROUPS), BCAT_CODING_BETA_GEOMETRIC, BY_GROUP);
    bcat_waits *waits = waits_of(fit_at(model, (double[]){1, 1, 3, 6}));
    ASSERT_ANSWER(SURVIVAL, 4, 0, 0.2);
    ASSERT_ANSWER(HAZARD, 4, 0, 0.2);
    ASSERT_ANSWER(QUANTILE, 0.98501, 0, 66);
    ASSERT_ANSWER(MEAN, INFINITY, 0, INFINITY);
    ASSERT_ANSWER(MEAN, INFINITY, 1, 4);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_MEAN, 3, 0, "q50"), 1 + 1.0 / 2 + 1.0 / 3, 1e-6);
    ASSERT_OK(bcat_waits_set_waited(waits, 10, &error));
    ASSERT_ANSWER(MEAN, INFINITY, 1, 9);
    bcat_waits_free(waits);
}
END_TEST

START_TEST(a_changing_hazard_starts_at_the_first_entry)
{
    bcat_model *model = model_of(table_from("s,t,e\n60,65,1\n62,80,1\n"), BCAT_CODING_POISSON,
                                 "time t; event e; entry s; breaks 30,70");
    bcat_waits *waits = waits_of(fit_at(model, (double[]){0, log(0.1), log(0.2)}));
    ASSERT_ANSWER(SURVIVAL, 50, 0, 1);
    ASSERT_ANSWER(HAZARD, 50, 0, 0);
    ASSERT_ANSWER(MEAN, 50, 0, 50);
    ASSERT_ANSWER(SURVIVAL, 75, 0, exp(-2));
    ASSERT_ANSWER(QUANTILE, 0.5, 0, 60 + 10 * M_LN2);
    ASSERT_ANSWER(MEAN, INFINITY, 0, 70 - 5 / M_E);
    ASSERT_OK(bcat_waits_set_waited(waits, 40, &error));
    ASSERT_ANSWER(MEAN, INFINITY, 0, 30 - 5 / M_E);
    bcat_waits_free(waits);
}
END_TEST

START_TEST(intervals_are_those_of_the_exact_posterior)
{
    /* Only censored rows: p is Beta(1, 22), so its quantiles are 1 - (1 - q)^(1/22). */
    bcat_fit *fit = fit_of(
        model_of(table_from("t,e\n5,0\n7,0\n"), BCAT_CODING_GEOMETRIC, "time t; event e; chapter"));
    bcat_waits *waits = waits_of(fit);
    double tail_error =
        sqrt(0.05 * 0.95 / 400); /* A trusted fit has at least 400 effective draws. */
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_SURVIVAL, 22, 0, "q5"), 0.05, 4 * tail_error);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_SURVIVAL, 22, 0, "q95"), 0.95, 4 * tail_error);
    bcat_table *summary = nullptr;
    ASSERT_OK(bcat_waits_summary(waits, 10, &summary, &error));
    size_t mean = row_where(summary, "quantity", "mean");
    ASSERT_NEAR(numbers_of(summary, "mean")[mean], INFINITY, 0);
    ck_assert_ptr_nonnull(strstr(text_at(summary, "note", mean), "infinite"));
    ck_assert(isfinite(numbers_of(summary, "q50")[mean]) &&
              isfinite(numbers_of(summary, "mean")[mean + 1]));
    bcat_table_free(summary);
    bcat_waits_free(waits);
}
END_TEST

enum { CATS = 30000 };

/* Two causes, three pieces, and an effect that changes. The cats are too many to be answered
 * without sampling them. */
static bcat_table *busy_shelter(int coding, bool all_black)
{
    bcat_simulator *simulator =
        simulator_of(random_cats(CATS, 1, 0.1, 1), coding ? BCAT_CLOCK_CONTINUOUS : BCAT_CLOCK_DAYS,
                     2, (double[]){2, 6});
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Transfer", "chance", &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 3,
                                        (double[]){0, 1, -1}, &error));
    ASSERT_OK(
        bcat_simulator_add_effect(simulator, "Adoption", "x", nullptr, 1, (double[]){0.8}, &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Transfer", "x", nullptr, 1, (double[]){-0.4},
                                        &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", all_black ? nullptr : "coat",
                                        all_black ? nullptr : "Black", 3, (double[]){-1, -0.5, 0},
                                        &error));
    return simulate(simulator, 2);
}

static bcat_fit *busy_truth(int coding)
{
    double base = log(coding ? 0.1 : 0.1 / 0.9);
    const double truth[] = {base, base + 1, base - 1, 0, -1, -0.5, 0, 0.8,
                            base, base,     base,     0, 0,  0,    0, -0.4};
    return fit_at(model_of(busy_shelter(coding, false), coding,
                           SIMULATED "by coat; x x; cause Transfer; breaks 2,6; changing coat"),
                  truth);
}

START_TEST(standardised_answers_match_a_simulated_shelter_of_black_cats)
{
    const double waited = 4, horizon = 7;
    bcat_waits *waits = waits_of(busy_truth(_i));
    ASSERT_OK(bcat_waits_set_contrast(waits, "coat", &error));
    double third_quartile = answer(waits, BCAT_QUANTITY_QUANTILE, 0.75, 0, "mean");

    bcat_table *cats = busy_shelter(_i, true);
    const double *times = numbers_of(cats, "time");
    double left = 0, transferred = 0, area = 0, mean = 0, by_quartile = 0, before_quartile = 0;
    for (size_t row = 0; row < CATS; row++) {
        left += times[row] > horizon;
        transferred += times[row] <= horizon && *text_at(cats, "outcome", row) == 'T';
        area += fmin(times[row], horizon);
        mean += times[row];
        by_quartile += times[row] <= third_quartile;
        before_quartile += times[row] < third_quartile;
    }
    double share_error = 5 * 0.5 / sqrt(CATS);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_SURVIVAL, horizon, 0, "mean"), left / CATS,
                share_error);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_INCIDENCE, horizon, 1, "mean"), transferred / CATS,
                share_error);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_MEAN, horizon, 0, "mean"), area / CATS,
                horizon * share_error);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_MEAN, INFINITY, 0, "mean"), mean / CATS,
                5 * 7 / sqrt(CATS));
    ck_assert(before_quartile / CATS < 0.75 + share_error &&
              by_quartile / CATS > 0.75 - share_error);

    double later = 0, stayed = 0;
    for (size_t row = 0; row < CATS; row++) {
        stayed += times[row] > waited;
        later += times[row] > waited + horizon;
    }
    ASSERT_OK(bcat_waits_set_waited(waits, waited, &error));
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_SURVIVAL, horizon, 0, "mean"), later / stayed,
                5 * 0.5 / sqrt(stayed));
    bcat_table_free(cats);
    bcat_waits_free(waits);
}
END_TEST

#define SPREAD_OUT "t,e,x,g\n2,1,0,a\n3,1,1,b\n4,0,1,b\n"

START_TEST(those_who_have_waited_are_the_slow_ones)
{
    /* One cat has rate 1 and two have rate 1/4. */
    bcat_model *model =
        model_of(table_from(SPREAD_OUT), BCAT_CODING_POISSON, "time t; event e; x x; breaks none");
    bcat_waits *waits = waits_of(fit_at(model, (double[]){0, -log(4)}));
    double fast = exp(-2), slow = 2 * exp(-0.5);
    ASSERT_ANSWER(HAZARD, 2, 0, (fast + slow / 4) / (fast + slow));
    ASSERT_ANSWER(QUANTILE, 1 - (fast + slow) / 3, 0, 2);
    ASSERT_OK(bcat_waits_set_waited(waits, 2, &error));
    ASSERT_ANSWER(MEAN, INFINITY, 0, (fast + slow * 4) / (fast + slow));
    bcat_waits_free(waits);
}
END_TEST

START_TEST(a_new_level_is_pooled_or_named)
{
    bcat_table *rows = table_from("name,g\nold,b\nnew,zebra\n");
    bcat_model *model =
        model_of(table_from(SPREAD_OUT), BCAT_CODING_POISSON, "time t; event e; x g; breaks none");
    bcat_waits *waits = waits_of(fit_at(model, (double[]){0, 1}));
    bcat_table *answers = nullptr;
    ASSERT_OK(bcat_waits_set_rows(waits, rows, nullptr, &error));
    ASSERT_OK(bcat_waits_run(waits, BCAT_QUANTITY_HAZARD, 1, (double[]){1}, &answers, &error));
    ck_assert(numbers_of(answers, "mean")[0] > 0 && isnan(numbers_of(answers, "mean")[1]));
    ck_assert_str_eq(text_at(answers, "note", 1), "the model has never seen g = \"zebra\"");
    bcat_table_free(answers);
    bcat_waits_free(waits);

    model = model_of(table_from(SPREAD_OUT), BCAT_CODING_POISSON,
                     "time t; event e; pooled g; breaks none");
    waits = waits_of(fit_at(model, (double[]){-1, 0.01, 0, 1}));
    ASSERT_OK(bcat_waits_set_rows(waits, rows, "name", &error));
    ASSERT_ANSWER(HAZARD, 1, 0, 1);
    /* Twenty draws of a normal with sd 0.01, on the log scale. */
    ASSERT_NEAR(log(answer(waits, BCAT_QUANTITY_HAZARD, 1, 1, "mean")), -1, 5 * 0.01 / sqrt(20));
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_HAZARD, 1, 1, "sd") / exp(-1), 0.01,
                5 * 0.01 / sqrt(40));
    ASSERT_REFUSED(
        bcat_waits_run(waits, BCAT_QUANTITY_QUANTILE, 1, (double[]){1}, &(bcat_table *){}, &error),
        BCAT_ERR_ARGUMENT, "share");
    bcat_waits_free(waits);
    bcat_table_free(rows);
}
END_TEST

START_TEST(only_the_unfinished_are_imputed)
{
    bcat_table *table = table_from("id,s,t,e\n1,0,2,0\n1,2,6,1\n2,0,1,0\n2,1,4,0\n");
    bcat_model *model =
        model_of(table, BCAT_CODING_POISSON, "time t; event e; entry s; subject id; breaks 5");
    bcat_fit *fit = fit_at(model, (double[]){log(0.1), log(2)});
    bcat_table *imputed = nullptr;
    ASSERT_OK(bcat_fit_impute(fit, nullptr, &imputed, &error));
    ck_assert_uint_eq(bcat_table_rows(imputed), 1);
    ASSERT_NEAR(numbers_of(imputed, "row")[0], 3, 0);
    ASSERT_NEAR(numbers_of(imputed, "q5")[0], 4 - 10 * log(0.95), 1e-10);
    ASSERT_NEAR(numbers_of(imputed, "q50")[0], 5 + (M_LN2 - 0.1) / 2, 1e-10);
    ASSERT_NEAR(numbers_of(imputed, "mean")[0], 4 + 10 * (1 - exp(-0.1)) + exp(-0.1) / 2, 1e-10);
    bcat_table_free(imputed);
    bcat_fit_free(fit);
}
END_TEST

/* Coat is independent of x, so its comparison is the standardised contrast. */
START_TEST(a_fit_explains_itself_by_predictive_comparisons)
{
    bcat_quantity quantity = _i ? BCAT_QUANTITY_MEAN : BCAT_QUANTITY_INCIDENCE;
    bcat_fit *fit = busy_truth(BCAT_CODING_GEOMETRIC);
    bcat_apc *apc = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_fit_apc(fit, quantity, 7, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"coat"}, &error));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 1000, &error));
    bcat_waits *waits = waits_of(fit);
    ASSERT_OK(bcat_apc_run(apc, &table, &error));
    ASSERT_OK(bcat_waits_set_contrast(waits, "coat", &error));
    ck_assert_str_eq(text_at(table, "to", 0), "Black");
    ASSERT_NEAR(numbers_of(table, "per_unit_signed")[0],
                answer(waits, quantity, 7, _i ? 2 : 4, "mean"),
                5 * numbers_of(table, "per_unit_signed_mcse")[0]);
    bcat_table_free(table);
    bcat_apc_free(apc);
    bcat_waits_free(waits);
}
END_TEST

START_TEST(austin_has_its_known_waits)
{
    bcat_waits *waits = waits_of(fit_of(model_of(read_reference(AUSTIN), BCAT_CODING_GEOMETRIC,
                                                 AUSTIN_ADOPTIONS "by color=Black")));
    ASSERT_ANSWER(QUANTILE, 0.5, 0, 40);
    ASSERT_ANSWER(QUANTILE, 0.5, 1, 34);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_INCIDENCE, 90, 0, "mean"), 0.79, 0.005);
    bcat_waits_free(waits);

    waits = waits_of(fit_of(model_of(read_reference(AUSTIN), BCAT_CODING_GEOMETRIC,
                                     AUSTIN_ADOPTIONS
                                     "by color=Black; censored Censored; breaks 3,7,14,30,60,90")));
    /* Aalen-Johansen gives 45% and 49%. */
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_INCIDENCE, 90, 0, "mean"), 0.45, 0.01);
    ASSERT_NEAR(answer(waits, BCAT_QUANTITY_INCIDENCE, 90, 3, "mean"), 0.49, 0.01);
    bcat_waits_free(waits);
}
END_TEST

RUN_TESTS({constant_chances_have_their_textbook_answers},
          {cats_that_differ_wait_longer_the_longer_they_have_waited},
          {a_changing_hazard_starts_at_the_first_entry},
          {intervals_are_those_of_the_exact_posterior},
          {standardised_answers_match_a_simulated_shelter_of_black_cats, nullptr, 2},
          {those_who_have_waited_are_the_slow_ones}, {a_new_level_is_pooled_or_named},
          {only_the_unfinished_are_imputed},
          {a_fit_explains_itself_by_predictive_comparisons, nullptr, 2},
          {austin_has_its_known_waits, AUSTIN})
