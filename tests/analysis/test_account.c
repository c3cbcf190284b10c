/* An account says only what the data show. The waits are drawn here, by inverting closed forms. */
#include "core/random.h"
#include "support/analysis.h"

enum { ROWS = 300, MOST_ROWS = 2000 };

static char csv[MOST_ROWS * 200], *end;
static bcat__random stream;

#define ADD(...) (end += sprintf(end, __VA_ARGS__))

static void start_file(const char *header, uint64_t seed)
{
    end = csv;
    stream = bcat__stream(seed, BCAT_STREAM_ROW_SAMPLE, 0);
    ADD("%s\n", header);
}

static double uniform(void)
{
    return bcat__uniform(&stream);
}

static double exponential(double rate)
{
    return -log(uniform()) / rate;
}

static bcat_analysis *analysis_of(bcat_coding coding, const char *recipe)
{
    bcat_fit *fit = fit_of(model_of(table_from(csv), coding, recipe));
    bcat_analysis *analysis;
    ASSERT_OK(bcat_analysis_new(fit, 1, nullptr, &analysis, &error));
    bcat_fit_free(fit);
    return analysis;
}

/* A topic as one string, with | after each cell. */
static const char *told(bcat_analysis *analysis, const char *topic)
{
    static char words[1 << 14];
    bcat_table *account;
    char *next = words;
    ASSERT_OK(bcat_analysis_account(analysis, topic, &account, &error));
    *next = 0;
    for (size_t row = 0; row < bcat_table_rows(account); row++)
        for (size_t column = 1; column < bcat_table_columns(account); column++)
            if (bcat_table_text(account, column, row))
                next += sprintf(next, "%s|", bcat_table_text(account, column, row));
    bcat_table_free(account);
    return words;
}

#define ASSERT_TOLD(analysis, topic, words)                                                        \
    ck_assert_msg(strstr(told(analysis, topic), words), "no \"%s\" in: %.900s", words,             \
                  told(analysis, topic))
#define ASSERT_UNTOLD(analysis, topic, words)                                                      \
    ck_assert_msg(!strstr(told(analysis, topic), words), "\"%s\" in: %.900s", words,               \
                  told(analysis, topic))

/* The number that follows some words. */
static double figure_after(bcat_analysis *analysis, const char *topic, const char *words)
{
    ASSERT_TOLD(analysis, topic, words);
    return strtod(strstr(told(analysis, topic), words) + strlen(words), nullptr);
}

static const bcat_table *table_of(bcat_analysis *analysis, const char *name)
{
    const bcat_table *table;
    ASSERT_OK(bcat_analysis_table(analysis, name, &table, &error));
    return table;
}

START_TEST(the_unit_is_named_only_where_it_is_known)
{
    static const char *const cases[][2] = {
        {"days_to_event", "days"},      {"OS_MONTHS", "months"},
        {"followUpYears", "years"},     {"week", "weeks"},
        {"time", "time units"},         {"birthday", "time units"},
        {"time_5_years", "time units"}, {"days_or_weeks", "time units"},
        {"one_year_time", "time units"}};
    char recipe[64];
    start_file(cases[_i][0], 1);
    ADD("3\n5\n8\n");
    sprintf(recipe, "time %s; event", cases[_i][0]);
    bcat_analysis *analysis = analysis_of(BCAT_CODING_GEOMETRIC, recipe);
    ck_assert_str_eq(text_at(table_of(analysis, "question"), "unit", 0), cases[_i][1]);
    ASSERT_TOLD(analysis, "answer", cases[_i][1]);
    ASSERT_TOLD(analysis, "answer", "every wait is taken to have ended: 3 events");
    ASSERT_REFUSED(bcat_analysis_set_unit(analysis, "laps", &error), BCAT_ERR_ARGUMENT, "already");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(waits_between_dates_are_converted_to_the_unit)
{
    start_file("from,to", 1);
    for (int i = 0; i < 41; i++)
        ADD("2020-01-01,2020-%02d-%02d\n", 2 + i / 28, 1 + i % 28);
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time to; event; origin from");
    ASSERT_REFUSED(bcat_analysis_set_unit(analysis, "laps", &error), BCAT_ERR_ARGUMENT, "weeks");
    ASSERT_OK(bcat_analysis_set_unit(analysis, "weeks", &error));
    ASSERT_TOLD(analysis, "data", "|7.29|"); /* The middle wait is 51 days. */
    ASSERT_NEAR(figure_after(analysis, "answer", "median wait is "), 51 / 7.0, 0.6);
    bcat_analysis_free(analysis);
}
END_TEST

static bcat_analysis *with_ten_covariates(uint64_t seed, double effect)
{
    start_file("t,e,a,b,c,d,f,g,h,i,j,k", seed);
    for (int row = 0; row < 100; row++) {
        double x = uniform(), wait = exponential(exp(effect * x));
        ADD("%g,%d,%g", fmin(wait, 2), wait < 2, x);
        for (int i = 0; i < 8; i++)
            ADD(",%g", uniform());
        ADD(",%c\n", 'p' + row % 3);
    }
    return analysis_of(
        BCAT_CODING_AUTO,
        "time t; event e; x a; x b; x c; x d; x f; x g; x h; x i; x j; x k; breaks none");
}

/* At the rule's own rate of under 3%, over 3 of 20 come about once in 400 times. Judging each
 * effect by its 90% interval would name one in 14 of the 20. */
START_TEST(noise_gets_no_headline)
{
    int named = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        bcat_analysis *analysis = with_ten_covariates(seed, 0);
        named += !strstr(told(analysis, "answer"), "No covariate has");
        bcat_analysis_free(analysis);
    }
    ck_assert_int_le(named, 3);
    bcat_analysis *analysis = with_ten_covariates(0, 2.5);
    ASSERT_TOLD(analysis, "answer", "is that of a, per unit: hazard ratio");
    ASSERT_TOLD(analysis, "answer", "sooner at higher values");
    bcat_analysis_free(analysis);
}
END_TEST

/* The groups leave equally fast, but for different reasons. */
START_TEST(competing_outcomes_are_told_by_incidence)
{
    start_file("days,outcome,g", 2);
    for (int row = 0; row < 900; row++)
        ADD("%g,%s,%c\n", exponential(0.1), uniform() < (row % 3 ? 0.7 : 0.3) ? "home" : "moved",
            row % 3 ? 'a' : 'b');
    bcat_analysis *analysis =
        analysis_of(BCAT_CODING_AUTO, "time days; event outcome=home; cause moved; by g");
    ASSERT_OK(bcat_analysis_set_horizon(analysis, 20, &error));
    ASSERT_NEAR(figure_after(analysis, "answer", "the chance of home by 20 days is "),
                40 * (1 - exp(-2)), 4 * 3.3);
    ASSERT_TOLD(analysis, "answer", "points lower");
    ASSERT_TOLD(analysis, "answer", "outcome = home");
    bcat_analysis_free(analysis);
}
END_TEST

/* The old are treated, and only age matters. */
START_TEST(an_adjusted_headline_has_adjusted_curves)
{
    start_file("t,old,arm", 3);
    for (int row = 0; row < 600; row++)
        ADD("%g,%d,%s\n", exponential(row % 2 ? 4 : 1), row % 2,
            uniform() < (row % 2 ? 0.85 : 0.15) ? "drug" : "none");
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time t; event; by arm; x old");
    ASSERT_TOLD(analysis, "answer", "At the same covariates");
    const bcat_table *figures = table_of(analysis, "headline"),
                     *crude = table_of(analysis, "waits");
    size_t row = 0;
    while (!text_at(figures, "versus", row))
        row++;
    ASSERT_NEAR(numbers_of(figures, "mean")[row], 0, 4 * numbers_of(figures, "sd")[row]);
    ck_assert(fabs(numbers_of(crude, "mean")[bcat_table_rows(crude) - 2]) > 0.3);
    ck_assert_ptr_nonnull(table_of(analysis, "contrast_curves"));
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(inputs_that_cannot_be_told_apart_are_not_called_idle)
{
    start_file("t,load,stress,again", 10);
    for (int row = 0; row < ROWS; row++)
        ADD("%g,%d,%d,%d\n", exponential(row % 2 ? 4 : 1), row % 2, 5 * (row % 2), 3 * (row % 2));
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time t; event; by load; x stress");
    ASSERT_TOLD(analysis, "answer", "In these data and unadjusted, load = 1 waits");
    ASSERT_TOLD(analysis, "answer", "all but determine the group");
    bcat_analysis_free(analysis);
    analysis = analysis_of(BCAT_CODING_AUTO, "time t; event; x again; x stress");
    ASSERT_TOLD(analysis, "answer", "Together the covariates predict");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(nothing_beyond_the_follow_up_is_told_as_measured)
{
    start_file("days,e,g", 4);
    for (int row = 0; row < 600; row++) {
        double wait = exponential(row % 3 ? 0.05 : 0.01), last = row % 3 ? 100 : 20;
        ADD("%g,%d,%s\n", fmin(wait, last), wait < last, row % 3 ? "long" : "short");
    }
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time days; event e; by g");
    ASSERT_TOLD(analysis, "answer", "over the first 20 days");
    ASSERT_UNTOLD(analysis, "answer", "medians");
    ASSERT_NEAR(figure_after(analysis, "answer", "g = short waits "),
                100 * (1 - exp(-0.2)) - 20 * (1 - exp(-1)), 4 * 0.5);
    ASSERT_TOLD(analysis, "data", "not reached|followed only to 20|");
    ASSERT_TOLD(analysis, "waits", "short|beyond the data|beyond the data|");
    bcat_analysis_free(analysis);

    analysis = analysis_of(BCAT_CODING_AUTO, "time days; event e; by g; baseline exponential");
    ASSERT_TOLD(analysis, "waits", "B10 life");
    ASSERT_TOLD(analysis, "waits", ")*|");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(late_entry_is_said_and_conditioned_on)
{
    start_file("from,years", 5);
    for (int row = 0; row < ROWS; row++) {
        double entry = row < 100 ? 60 : 60 + 10 * uniform();
        ADD("%g,%g\n", entry, entry + exponential(0.1));
    }
    bcat_analysis *analysis = analysis_of(BCAT_CODING_POISSON, "time years; event; entry from");
    ASSERT_TOLD(analysis, "answer", "Nobody is at risk before 60 years");
    ASSERT_NEAR(figure_after(analysis, "answer", "median wait is "), 60 + 10 * log(2), 4 * 0.4);
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(a_named_model_that_misfits_is_not_quoted)
{
    start_file("t", 6);
    for (int row = 0; row < 401; row++)
        ADD("%g\n", 10 * pow(-log((row + 0.5) / 401) / log(2), 3));
    bcat_analysis *analysis = analysis_of(BCAT_CODING_POISSON, "time t; event");
    ASSERT_NEAR(figure_after(analysis, "answer", "Without a model, the median wait is "), 10, 0.05);
    ASSERT_TOLD(analysis, "doubts", "The model misfits");
    bcat_analysis_free(analysis);

    start_file("t,e", 6);
    ADD("4,1\n6,0\n");
    analysis = analysis_of(BCAT_CODING_POISSON, "time t; event e");
    ASSERT_TOLD(analysis, "checks", "The hazard was not tested");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(repeated_events_are_counted)
{
    start_file("id,from,days,e", 7);
    for (int id = 0; id < 150; id++)
        for (double now = 0, next; now < 30; now = next) {
            next = now + exponential(0.1);
            ADD("%d,%.9g,%.9g,%d\n", id, now, fmin(next, 30), next < 30);
        }
    /* Without the starts, the file is a log of ages at each event. */
    bcat_analysis *analysis =
        analysis_of(BCAT_CODING_AUTO, _i ? "time days; event e; subject id"
                                         : "time days; event e; entry from; subject id");
    ASSERT_OK(bcat_analysis_set_horizon(analysis, 25, &error));
    ASSERT_NEAR(figure_after(analysis, "answer", "has on average "), 2.5, 4 * sqrt(2.5 / 150));
    ASSERT_TOLD(analysis, "answer", "of 150 subjects");
    ASSERT_UNTOLD(analysis, "waits", "median");
    ASSERT_UNTOLD(analysis, "data", "median");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(a_stray_value_and_rows_left_out_are_named)
{
    start_file("t,age", 8);
    for (int row = 0; row < ROWS; row++)
        ADD("%g,%.0f\n", exponential(1), row == 7 ? 999 : row == 9 ? NAN : 20 + 50 * uniform());
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time t; event; x age");
    ASSERT_TOLD(analysis, "doubts", "age is 999 in 1 row, first at line 9");
    ASSERT_TOLD(analysis, "doubts", "1 row is left out");
    ASSERT_TOLD(analysis, "methods", "299 rows; 1 was left out");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(the_best_fit_answers)
{
    start_file("t", 9);
    for (int row = 0; row < ROWS; row++)
        ADD("%g\n", pow(exponential(1), 1 / 3.0));
    bcat_analysis *analysis = analysis_of(BCAT_CODING_AUTO, "time t; event; baseline exponential");
    bcat_fit *weibull =
        fit_of(model_of(table_from(csv), BCAT_CODING_AUTO, "time t; event; baseline weibull"));
    const bcat_fit *best;
    ASSERT_OK(bcat_analysis_add_fit(analysis, weibull, &error));
    ASSERT_OK(bcat_analysis_fit(analysis, &best, &error));
    ck_assert_ptr_eq(best, weibull);
    bcat_fit_free(weibull);
    ASSERT_NEAR(numbers_of(table_of(analysis, "quantiles"), "q50")[0], pow(-log(0.9), 1 / 3.0),
                4 * 0.022);
    ASSERT_TOLD(analysis, "prediction", "The answers come from weibull");
    bcat_table *account;
    ASSERT_REFUSED(bcat_analysis_account(analysis, "gossip", &account, &error), BCAT_ERR_ARGUMENT,
                   "gossip");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(rare_events_are_told_by_their_chance)
{
    start_file("days,event,arm,sex", 12);
    for (int i = 0; i < MOST_ROWS; i++) {
        double wait = exponential(i % 2 ? 0.003 : 0.001);
        ADD("%g,%d,%c,%d\n", fmin(wait, 100), wait < 100, "ab"[i % 2], 1 + i / 2 % 2);
    }
    bcat_analysis *analysis =
        analysis_of(BCAT_CODING_AUTO, "time days; event event; by arm; x sex");
    const char *shares = strstr(told(analysis, "answer"), "By then ");
    ck_assert_ptr_nonnull(shares);
    double first = strtod(shares + 8, nullptr),
           second = strtod(strstr(shares, "against") + 7, nullptr);
    /* Four binomial standard errors, in points. */
    ck_assert_double_eq_tol(fmax(first, second), -100 * expm1(-0.3), 5.6);
    ck_assert_double_eq_tol(fmin(first, second), -100 * expm1(-0.1), 3.8);
    ASSERT_TOLD(analysis, "waits", "the event by 100 days, %");
    ASSERT_TOLD(analysis, "effects", "sex, 2 against 1");
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(waits_without_an_end_are_not_said_to_have_ended)
{
    start_file("from,to", 13);
    for (int row = 0; row < ROWS; row++)
        ADD(row % 3 ? "0,%g\n" : "0,\n", 100 * uniform());
    bcat_analysis *analysis =
        analysis_of(BCAT_CODING_AUTO, "time to; event; origin from; until 100");
    ASSERT_TOLD(analysis, "answer", "200 events in 300 rows");
    ASSERT_UNTOLD(analysis, "answer", "every wait");
    bcat_analysis_free(analysis);
}
END_TEST

RUN_TESTS({waits_without_an_end_are_not_said_to_have_ended}, {rare_events_are_told_by_their_chance},
          {the_unit_is_named_only_where_it_is_known, nullptr, 9},
          {waits_between_dates_are_converted_to_the_unit}, {noise_gets_no_headline},
          {competing_outcomes_are_told_by_incidence}, {an_adjusted_headline_has_adjusted_curves},
          {inputs_that_cannot_be_told_apart_are_not_called_idle},
          {nothing_beyond_the_follow_up_is_told_as_measured},
          {late_entry_is_said_and_conditioned_on}, {a_named_model_that_misfits_is_not_quoted},
          {repeated_events_are_counted, nullptr, 2}, {a_stray_value_and_rows_left_out_are_named},
          {the_best_fit_answers})
