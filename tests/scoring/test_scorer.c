#include "core/random.h"
#include "scoring/patients.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

enum { MOST_INPUTS = 4, MOST_ROWS = 20000, CELLS = 5 };

/* Valid until the next call. */
static const double *const *inputs_of(const bcat_scorer *scorer, const bcat_table *table)
{
    static double indices[MOST_INPUTS][MOST_ROWS];
    static const char *labels[MOST_ROWS];
    static const double *inputs[MOST_INPUTS];
    for (size_t i = 0, column; i < bcat_scorer_inputs(scorer); i++) {
        ASSERT_OK(bcat_table_find(table, bcat_scorer_input(scorer, i), &column, &error));
        inputs[i] = bcat_scorer_levels(scorer, i) ? indices[i] : bcat_table_numbers(table, column);
        for (size_t row = 0; row < bcat_table_rows(table); row++)
            labels[row] = bcat_table_text(table, column, row);
        if (bcat_scorer_levels(scorer, i))
            ASSERT_OK(bcat_scorer_find_levels(scorer, i, bcat_table_rows(table), labels, indices[i],
                                              &error));
    }
    return inputs;
}

/* Usual rows, and then far-out ones, a rare ward, a new clinic, and some that have waited. */
static const char ROWS[] = "id,age,dose,sex,ward,clinic,waited\n"
                           "a,60,2,M,East,Oak,0\n"
                           "b,48,0.5,F,North,Elm,0\n"
                           "c,72,3.5,M,North,Fir,0\n"
                           "d,110,1,M,East,Alder,0\n"
                           "e,5,9,F,East,Birch,0\n"
                           "f,55,1,F,West,Cedar,0\n"
                           "g,80,3,M,West,Willow,0\n"
                           "h,62,1,F,East,Oak,12.5\n"
                           "i,40,2,M,West,Elm,45\n";

static bcat_waits *waits_of(const bcat_fit *fit, const bcat_table *rows)
{
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    ASSERT_OK(bcat_waits_set_rows(waits, rows, "id", &error));
    ASSERT_OK(bcat_waits_set_waited_column(waits, "waited", &error));
    return waits;
}

/* The sd and the quantiles may come from 1,024 of the draws, and are allowed five Monte Carlo
 * errors of so many. A quantile's is taken in rank: in sds it would depend on the tail's shape. */
static void assert_summarises(double alone, const double cells[CELLS], size_t draws,
                              const double *values)
{
    constexpr double SAMPLE = 1024;
    constexpr double ROUNDING = 1e-12;
    constexpr double SHARES[] = {0.05, 0.5, 0.95};
    double mean = gsl_stats_mean(values, 1, draws), sd = gsl_stats_sd_m(values, 1, draws, mean);
    if (!isfinite(sd) || isinf(cells[1])) /* No draws show that a moment does not exist. */
        return;
    double kurtosis = sd > 0 ? 3 + gsl_stats_kurtosis_m_sd(values, 1, draws, mean, sd) : 1;
    ASSERT_NEAR(alone, mean, sd / 10 + ROUNDING);
    ASSERT_NEAR(cells[0], mean, sd / 10 + ROUNDING);
    ASSERT_NEAR(cells[1], sd, sd * (0.1 + 5 * sqrt(kurtosis / 4 / SAMPLE)) + ROUNDING);
    for (size_t i = 0; i < COUNT(SHARES); i++) {
        double below = 0, above = 0, slack = 5 * sqrt(SHARES[i] * (1 - SHARES[i]) / SAMPLE);
        for (size_t draw = 0; draw < draws; draw++) {
            below += values[draw] < cells[2 + i] - ROUNDING;
            above += values[draw] > cells[2 + i] + ROUNDING;
        }
        ck_assert_double_le(below / draws, SHARES[i] + slack);
        ck_assert_double_le(above / draws, 1 - SHARES[i] + slack);
    }
}

/* Takes over the fit. */
static void assert_like_all_draws(bcat_fit *fit, size_t count, const bcat_quantity *quantities,
                                  const double *at)
{
    static double means[256], cells[256][CELLS];
    bcat_table *rows = table_from(ROWS);
    bcat_waits *waits = waits_of(fit, rows);
    bcat_scorer *scorer = nullptr;
    ASSERT_OK(bcat_scorer_ask(fit, count, quantities, at, nullptr, &scorer, &error));
    size_t size = bcat_table_rows(rows), outputs = bcat_scorer_outputs(scorer), later = count;
    size_t draws = bcat_draws_chains(bcat_fit_draws(fit)) * bcat_draws_length(bcat_fit_draws(fit));
    bcat_fit_free(fit);
    const double *const *inputs = inputs_of(scorer, rows), *waited = numbers_of(rows, "waited");
    ASSERT_OK(bcat_scorer_run_waited(scorer, size, inputs, waited, means, &error));
    ASSERT_OK(bcat_scorer_intervals(scorer, size, inputs, waited, *cells, &error));
    for (size_t question = 0; question < count; question++) {
        bcat_table *all = nullptr;
        ASSERT_OK(bcat_waits_draws(waits, quantities[question], 1, at + question, &all, &error));
        size_t causes = bcat_table_rows(all) / draws / size; /* One or two. */
        for (size_t i = 0; i < size * causes; i++) {
            const double *values = numbers_of(all, "value") + i * draws;
            size_t own = i / causes * outputs + (i % causes ? later : question);
            assert_summarises(means[own], cells[own], draws, values);
        }
        later += causes - 1;
        bcat_table_free(all);
    }
    ck_assert_uint_eq(later, outputs);
    bcat_waits_free(waits);
    bcat_table_free(rows);
    bcat_scorer_free(scorer);
}

START_TEST(every_model_is_scored_within_a_tenth_of_an_sd)
{
    const bcat_quantity quantities[] = {BCAT_QUANTITY_SURVIVAL,  BCAT_QUANTITY_SURVIVAL,
                                        BCAT_QUANTITY_INCIDENCE, BCAT_QUANTITY_HAZARD,
                                        BCAT_QUANTITY_MEAN,      BCAT_QUANTITY_QUANTILE};
    const double at[] = {3, 150, 40, 15, 50, 0.3};
    assert_like_all_draws(fit_of(model_of_patients(&models[_i], _i % 2 ? 100 : 400)), COUNT(at),
                          quantities, at);
}
END_TEST

START_TEST(a_model_too_large_for_the_stack_is_scored)
{
    bcat_dataset *data = nullptr;
    bcat_model_options *options = nullptr;
    bcat_model *model = nullptr;
    double breaks[120];
    for (size_t i = 0; i < COUNT(breaks); i++)
        breaks[i] = 0.5 * (double)(i + 1);
    ASSERT_OK(try_dataset(patients(2000, 1), "time time; event died; by sex", &data));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    ASSERT_OK(bcat_model_options_set_breaks(options, COUNT(breaks), breaks, &error));
    ASSERT_OK(bcat_model_new(data, BCAT_CODING_AUTO, options, &model, &error));
    enum { LENGTH = 1024, MOST = 256 };
    static double values[MOST * LENGTH];
    const char *names[MOST];
    size_t count = bcat_model_parameters(model);
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t i = 0; i < count * LENGTH; i++) {
        const char *name = names[i / LENGTH] = bcat_model_name(model, i / LENGTH);
        values[i] = (strstr(name, "alpha") ? -4 : 0) + 0.3 * bcat__normal(&random);
    }
    bcat_draws *draws = nullptr;
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_draws_new(1, LENGTH, count, names, values, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    assert_like_all_draws(fit, 1, (bcat_quantity[]){BCAT_QUANTITY_SURVIVAL}, (double[]){20});
    bcat_draws_free(draws);
    bcat_model_free(model);
    bcat_model_options_free(options);
    bcat_dataset_free(data);
}
END_TEST

enum { DRAWS = 4000, ALPHA = 0, SHAPE, AGE, FEMALE, VARIABLES, CUT_OFF = 4, SHAPES_OF_NOISE };

/* Normal; the log of an exponential, as after one event; two modes; Student's t; and cut off. */
static double noise(int shape, bcat__random *random)
{
    double u = bcat__uniform(random), normal = bcat__normal(random);
    const double all[] = {normal, log(-log(u)), (u < 0.2 ? 2 : 0) + 0.2 * normal,
                          gsl_cdf_tdist_Pinv(u, 3), fmin(normal, 2.1)};
    return all[shape];
}

static double planted[VARIABLES][DRAWS];

/* A Weibull fit with these draws, whose effect of sex is `width` times the noise. */
static bcat_fit *fit_with_noise(int shape, double width)
{
    const char *names[] = {"alpha", "shape", "beta[age]", "beta[sex=F]"};
    bcat__random random = bcat__stream(5, BCAT_STREAM_TEST, 0);
    for (size_t d = 0; d < DRAWS; d++) {
        planted[SHAPE][d] = 1.25 * exp(0.05 * bcat__normal(&random));
        planted[AGE][d] = 0.04 + 0.008 * noise(shape, &random);
        planted[FEMALE][d] = -0.5 + width * noise(shape, &random);
        planted[ALPHA][d] =
            0.1 * bcat__normal(&random) - 60 * planted[AGE][d] - planted[SHAPE][d] * log(45);
    }
    const named_model weibull = {"", BCAT_CODING_AUTO,
                                 "time time; event died; x age; category sex=M; baseline weibull"};
    bcat_model *model = model_of_patients(&weibull, 100);
    bcat_draws *posterior = nullptr;
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_draws_new(4, DRAWS / 4, VARIABLES, names, *planted, &posterior, &error));
    ASSERT_OK(bcat_fit_new(model, posterior, &fit, &error));
    bcat_draws_free(posterior);
    bcat_model_free(model);
    return fit;
}

START_TEST(a_mean_that_rests_on_the_tail_is_not_taken_from_a_normal)
{
    assert_like_all_draws(fit_with_noise(CUT_OFF, 6), 1, (bcat_quantity[]){BCAT_QUANTITY_HAZARD},
                          (double[]){15});
}
END_TEST

START_TEST(means_match_a_plain_loop_whatever_the_shape_of_the_posterior)
{
    bcat_fit *fit = fit_with_noise(_i, 0.7);
    bcat_scorer *scorer = nullptr;
    double sexes[2];
    ASSERT_OK(bcat_scorer_new(fit, BCAT_QUANTITY_SURVIVAL, 30, &scorer, &error));
    ck_assert_str_eq(bcat_scorer_input(scorer, 1), "sex");
    ASSERT_OK(bcat_scorer_find_levels(scorer, 1, 2, (const char *[]){"M", "F"}, sexes, &error));
    for (int row = 0; row < 200; row++) {
        double age = row - 40, mean, sum = 0, squares = 0;
        for (size_t d = 0; d < DRAWS; d++) {
            double own =
                exp(-pow(30, planted[SHAPE][d]) *
                    exp(planted[ALPHA][d] + age * planted[AGE][d] + row % 2 * planted[FEMALE][d]));
            sum += own / DRAWS;
            squares += own * own / DRAWS;
        }
        ASSERT_OK(
            bcat_scorer_run(scorer, 1, (const double *[]){&age, &sexes[row % 2]}, &mean, &error));
        ASSERT_NEAR(mean, sum, sqrt(squares - sum * sum) / 10);
    }
    bcat_scorer_free(scorer);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(a_row_depends_on_neither_its_neighbours_nor_the_threads)
{
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    static double together[MOST_ROWS], alone[MOST_ROWS], exact[MOST_ROWS];
    const named_model model = {
        "", BCAT_CODING_AUTO, "time time; event died; x age; category ward; strata sex; breaks 20"};
    setenv("BAYESCAT_ISA", sets[_i], 1);
    bcat_fit *fit = fit_of(model_of_patients(&model, 300));
    bcat_table *rows = patients(MOST_ROWS - 7, 2), *table = nullptr;
    bcat_control *control = nullptr;
    bcat_scorer *scorer = nullptr;
    size_t count = bcat_table_rows(rows);
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_threads(control, 3, &error));
    ASSERT_OK(bcat_scorer_ask(fit, 1, (bcat_quantity[]){BCAT_QUANTITY_SURVIVAL}, (double[]){30},
                              control, &scorer, &error));
    const double *const *inputs = inputs_of(scorer, rows);
    ASSERT_OK(bcat_scorer_run(scorer, count, inputs, together, &error));
    for (size_t row = 0; row < count; row++)
        ASSERT_OK(bcat_scorer_run(
            scorer, 1, (const double *[]){inputs[0] + row, inputs[1] + row, inputs[2] + row},
            alone + row, &error));
    ck_assert_mem_eq(together, alone, sizeof alone);
    ASSERT_OK(bcat_scorer_table(scorer, rows, 1000, 500, nullptr, nullptr, &table, &error));
    ck_assert_str_eq(text_at(table, "group", 0), "1001");
    memcpy(exact, numbers_of(table, "mean"), 500 * sizeof *exact);
    for (size_t row = 0; row < 500; row++)
        ASSERT_NEAR(exact[row], together[1000 + row], numbers_of(table, "sd")[row] / 10);
    bcat_table_free(table);
    bcat_table_free(rows);
    bcat_scorer_free(scorer);
    bcat_control_free(control);
    bcat_fit_free(fit);
    unsetenv("BAYESCAT_ISA");
}
END_TEST

START_TEST(a_bad_row_gets_nan_and_a_reason_and_spoils_no_other)
{
    const named_model model = {
        "", BCAT_CODING_AUTO,
        "time time; event died; x age; category ward; pooled clinic; breaks none"};
    bcat_fit *fit = fit_of(model_of_patients(&model, 200));
    bcat_scorer *scorer = nullptr;
    ASSERT_OK(bcat_scorer_new(fit, BCAT_QUANTITY_SURVIVAL, 30, &scorer, &error));
    ck_assert_uint_eq(bcat_scorer_levels(scorer, 0), 0);
    ck_assert_str_eq(bcat_scorer_level(scorer, 1, 2), "West");
    ck_assert(!bcat_scorer_level(scorer, 1, 3) && !bcat_scorer_input(scorer, 3));
    double found[5];
    ASSERT_OK(bcat_scorer_find_levels(
        scorer, 1, 5, (const char *[]){"West", " NORTH", "South", nullptr, "NA"}, found, &error));
    ck_assert(found[0] == 2 && found[1] == 1 && found[2] == 3 && isnan(found[3]) &&
              isnan(found[4]));
    const struct {
        double age, ward, clinic, waited;
        const char *reason;
    } cases[] = {{60, 0, 0, 0, nullptr},
                 {NAN, 0, 0, 0, "\"age\" is missing"},
                 {-INFINITY, 0, 0, 0, "\"age\" is infinite"},
                 {60, 3, 0, 0, "\"ward\" is not a level that the model has seen"},
                 {60, 0.5, 0, 0, "\"ward\" is not a level that the model has seen"},
                 {60, -1, 0, 0, "\"ward\" is not a level that the model has seen"},
                 {60, NAN, 0, 0, "\"ward\" is missing"},
                 {60, 0, 6, 0, nullptr},
                 {60, 0, 1e30, 0, "\"clinic\" is not a level that the model has seen"},
                 {60, 0, 0, NAN, "the time waited is missing"},
                 {60, 0, 0, -1, "the time waited is negative or infinite"},
                 {1e300, 0, 0, 0, nullptr},
                 {60, 0, 0, 0, nullptr}};
    double columns[4][COUNT(cases)], means[COUNT(cases)], cells[COUNT(cases)][CELLS];
    for (size_t i = 0; i < COUNT(cases); i++) {
        columns[0][i] = cases[i].age, columns[1][i] = cases[i].ward;
        columns[2][i] = cases[i].clinic, columns[3][i] = cases[i].waited;
    }
    const double *inputs[] = {columns[0], columns[1], columns[2]};
    ASSERT_OK(bcat_scorer_run_waited(scorer, COUNT(cases), inputs, columns[3], means, &error));
    ASSERT_OK(bcat_scorer_intervals(scorer, COUNT(cases), inputs, columns[3], *cells, &error));
    for (size_t i = 0; i < COUNT(cases); i++) {
        ck_assert_pstr_eq(bcat_scorer_reason(scorer, inputs, columns[3], i), cases[i].reason);
        ck_assert(!isnan(means[i]) == !cases[i].reason && !isnan(cells[i][4]) == !cases[i].reason);
    }
    ck_assert(means[0] == means[COUNT(cases) - 1]);
    inputs[1] = nullptr;
    ASSERT_REFUSED(bcat_scorer_run(scorer, 1, inputs, means, &error), BCAT_ERR_ARGUMENT,
                   "\"ward\", is NULL");
    ASSERT_REFUSED(bcat_scorer_find_levels(scorer, 0, 1, (const char *[]){"1"}, found, &error),
                   BCAT_ERR_ARGUMENT, "not a category");
    bcat_scorer_free(scorer);
    ASSERT_REFUSED(bcat_scorer_new(fit, BCAT_QUANTITY_QUANTILE, 30, &scorer, &error),
                   BCAT_ERR_ARGUMENT, "share");
    bcat_fit_free(fit);
}
END_TEST

/* With d events in an exposure T under a Gamma(1, 10) prior, the rate is Gamma(1 + d, 10 + T). */
START_TEST(a_model_without_inputs_matches_its_closed_form)
{
    bcat_fit *fit = fit_of(model_of(table_from("t,e\n5,1\n9,1\n20,0\n6,1\n"), BCAT_CODING_POISSON,
                                    "time t; event e; chapter"));
    bcat_scorer *scorer = nullptr;
    double means[3], exact = pow(50.0 / 70, 4), sd = sqrt(pow(50.0 / 90, 4) - exact * exact);
    ASSERT_OK(bcat_scorer_new(fit, BCAT_QUANTITY_SURVIVAL, 20, &scorer, &error));
    ASSERT_OK(bcat_scorer_run(scorer, 3, nullptr, means, &error));
    ASSERT_NEAR(means[2], exact, sd * (0.1 + 4 / sqrt(1000))); /* The draws have their own error. */
    bcat_scorer_free(scorer);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(a_small_table_gets_the_answers_and_notes_of_all_the_draws)
{
    const bcat_quantity quantities[] = {BCAT_QUANTITY_SURVIVAL, BCAT_QUANTITY_INCIDENCE,
                                        BCAT_QUANTITY_MEAN};
    const double at[] = {30, 500, INFINITY};
    const named_model model = {
        "", BCAT_CODING_AUTO,
        "time time; event outcome=Death; cause Transfer; x age; strata ward; breaks 20,90"};
    bcat_fit *fit = fit_of(model_of_patients(&model, 200));
    bcat_table *rows = table_from("id,age,ward,waited\nz,50,East,0\ny,,East,0\n,70,South,0\nw,50,"
                                  "West,4\nv,50,East,\nu,50,East,0\n");
    bcat_table *exact = nullptr, *scored = nullptr;
    bcat_waits *waits = waits_of(fit, rows);
    ASSERT_OK(bcat_waits_ask(waits, 3, quantities, at, &exact, &error));
    bcat_waits_free(waits);
    bcat_scorer *scorer = nullptr;
    ASSERT_OK(bcat_scorer_ask(fit, 3, quantities, at, nullptr, &scorer, &error));
    ASSERT_OK(bcat_scorer_table(scorer, rows, 0, 6, "id", "waited", &scored, &error));
    assert_same_tables(scored, exact);
    bcat_table_free(scored);
    ASSERT_REFUSED(bcat_scorer_table(scorer, rows, 5, 2, nullptr, nullptr, &scored, &error),
                   BCAT_ERR_ARGUMENT, "6 rows");
    ASSERT_REFUSED(bcat_scorer_table(scorer, rows, 0, 2, nullptr, "id", &scored, &error),
                   BCAT_ERR_DATA, "\"id\"");
    bcat_table_free(exact);
    bcat_table_free(rows);
    bcat_scorer_free(scorer);
    bcat_fit_free(fit);
}
END_TEST

/* Every wait has ended, so the group's curve is known for ever, but a new row's is not. */
START_TEST(notes_mark_a_new_level_and_a_time_that_nobody_reached)
{
    bcat_table *seen = table_from("t,x,g\n5.5,1,a\n9,2,b\n20,0,c\n6,1,a\n3,3,b\n12,1,c\n");
    bcat_fit *fit = brief_fit(model_of(seen, BCAT_CODING_AUTO, "time t; event; x x; pooled g"), 20);
    bcat_table *rows = table_from("id,x,g,waited\nold,1,a,0\nnew,1,z,0\nlate,1,a,15\n");
    const bcat_quantity quantity = BCAT_QUANTITY_SURVIVAL;
    bcat_table *exact = nullptr, *scored = nullptr;
    bcat_waits *waits = waits_of(fit, rows);
    bcat_scorer *scorer = nullptr;
    ASSERT_OK(bcat_waits_run(waits, quantity, 1, &(double){10}, &exact, &error));
    ASSERT_OK(bcat_scorer_new(fit, quantity, 10, &scorer, &error));
    ASSERT_OK(bcat_scorer_table(scorer, rows, 0, 3, "id", "waited", &scored, &error));
    assert_same_tables(scored, exact);
    ck_assert_ptr_null(text_at(scored, "note", 0));
    ck_assert_ptr_nonnull(strstr(text_at(scored, "note", 1), "level is new"));
    ck_assert_ptr_nonnull(strstr(text_at(scored, "note", 2), "beyond the follow-up"));
    bcat_table_free(scored);
    bcat_table_free(exact);
    bcat_table_free(rows);
    bcat_scorer_free(scorer);
    bcat_waits_free(waits);
    bcat_fit_free(fit);
}
END_TEST

/* Step t has the hazard 2t - 1, so it lacks an event with chance exp(1 - 2t). */
START_TEST(events_are_counted_where_every_step_has_one)
{
    bcat_model *model = model_of(patients(60, 1), BCAT_CODING_AUTO,
                                 "time days; event died; baseline weibull; step 1");
    bcat_fit *fit = fit_at(model, (double[]){0, 2});
    bcat_scorer *scorer = nullptr;
    double events;
    ASSERT_OK(bcat_scorer_new(fit, BCAT_QUANTITY_EVENTS, 1e10, &scorer, &error));
    ASSERT_OK(bcat_scorer_run(scorer, 1, nullptr, &events, &error));
    ASSERT_NEAR(events, 1e10 - 0.5 / sinh(1), 1e-2);
    bcat_scorer_free(scorer);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({a_mean_that_rests_on_the_tail_is_not_taken_from_a_normal},
          {every_model_is_scored_within_a_tenth_of_an_sd, nullptr, MODELS},
          {a_model_too_large_for_the_stack_is_scored},
          {means_match_a_plain_loop_whatever_the_shape_of_the_posterior, nullptr, SHAPES_OF_NOISE},
          {a_row_depends_on_neither_its_neighbours_nor_the_threads, nullptr, 3},
          {a_bad_row_gets_nan_and_a_reason_and_spoils_no_other},
          {a_model_without_inputs_matches_its_closed_form},
          {notes_mark_a_new_level_and_a_time_that_nobody_reached},
          {events_are_counted_where_every_step_has_one},
          {a_small_table_gets_the_answers_and_notes_of_all_the_draws})
