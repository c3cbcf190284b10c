/* Each feature recovers what the simulator was told. Case 0 is geometric, and case 1 Poisson. */
#include "core/random.h"
#include "support/analysis.h"

enum { CATS = 4000 };

constexpr double CHANCE = 0.05;

static double baseline(int coding)
{
    return log(coding == BCAT_CODING_GEOMETRIC ? CHANCE / (1 - CHANCE) : CHANCE);
}

static bcat_simulator *shelter(bcat_table *cats, int coding, size_t count, const double *breaks)
{
    bcat_simulator *simulator =
        simulator_of(cats, coding == BCAT_CODING_POISSON ? BCAT_CLOCK_CONTINUOUS : BCAT_CLOCK_DAYS,
                     count, breaks);
    ASSERT_OK(bcat_simulator_set_censoring(simulator, 60, 0.01, &error));
    return simulator;
}

static void add_effect(bcat_simulator *simulator, const char *outcome, const char *column,
                       const char *level, double effect)
{
    ASSERT_OK(bcat_simulator_add_effect(simulator, outcome, column, level, 1, &effect, &error));
}

static bcat_table *fitted(bcat_simulator *simulator, int coding, const char *recipe)
{
    return summary_of(model_of(simulate(simulator, 1), coding, recipe));
}

START_TEST(numbers_categories_and_interactions)
{
    enum { FEW = 800 };
    bcat_table *cats = random_cats(FEW, 1, CHANCE, 1);
    double product[FEW];
    for (size_t row = 0; row < FEW; row++)
        product[row] = numbers_of(cats, "x")[row] * (*text_at(cats, "sex", row) == 'F');
    ASSERT_OK(bcat_table_add_numbers(cats, "product", product, &error));
    bcat_simulator *simulator = shelter(cats, _i, 0, nullptr);
    add_effect(simulator, "Adoption", "x", nullptr, 0.5);
    add_effect(simulator, "Adoption", "w", nullptr, -0.1);
    add_effect(simulator, "Adoption", nullptr, nullptr, 10.5);
    add_effect(simulator, "Adoption", "sex", "F", 0.6);
    add_effect(simulator, "Adoption", "product", nullptr, -0.8);
    bcat_table *summary =
        fitted(simulator, _i, SIMULATED "x x; x w; x sex; interact x=sex; breaks none");
    assert_recovered(summary, "alpha", baseline(_i) + 10.5);
    assert_recovered(summary, "beta[x]", 0.5);
    assert_recovered(summary, "beta[w]", -0.1);
    assert_recovered(summary, "beta[sex=F]", 0.6);
    assert_recovered(summary, "beta[x:sex=F]", -0.8);
    bcat_table_free(summary);
}
END_TEST

START_TEST(a_baseline_and_an_effect_that_change)
{
    bcat_simulator *simulator = shelter(random_cats(CATS, 1, CHANCE, 2), _i, 2, (double[]){3, 10});
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 3,
                                        (double[]){0, 1, -0.5}, &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", "coat", "Black", 3,
                                        (double[]){-0.7, 0, 0.5}, &error));
    bcat_table *summary = fitted(simulator, _i, SIMULATED "by coat; breaks 3,10");
    assert_recovered(summary, "alpha[0..3]", baseline(_i));
    assert_recovered(summary, "alpha[3..10]", baseline(_i) + 1);
    assert_recovered(summary, "alpha[10..]", baseline(_i) - 0.5);
    assert_recovered(summary, "beta[coat=Black@0..3]", -0.7);
    assert_recovered(summary, "beta[coat=Black@10..]", 0.5);
    bcat_table_free(summary);
}
END_TEST

START_TEST(an_effect_under_a_weibull_hazard_with_default_breaks)
{
    static double times[CATS], events[CATS];
    double shape = _i ? 3 : 0.5;
    bcat__random random = bcat__stream(6, BCAT_STREAM_TEST, 1);
    bcat_table *cats = random_cats(CATS, 1, CHANCE, 6);
    for (size_t row = 0; row < CATS; row++) {
        times[row] = pow(bcat__exponential(&random) / exp(numbers_of(cats, "x")[row]), 1 / shape);
        events[row] = 1;
    }
    ASSERT_OK(bcat_table_add_numbers(cats, "t", times, &error));
    ASSERT_OK(bcat_table_add_numbers(cats, "e", events, &error));
    bcat_table *summary = summary_of(model_of(cats, BCAT_CODING_POISSON, "time t; event e; x x"));
    assert_recovered(summary, "beta[x]", 1);
    bcat_table_free(summary);
}
END_TEST

/* Each cat enters late, and is treated from some later day: two rows a cat. */
static bcat_table *cats_in_two_rows(void)
{
    static double columns[4][CATS];
    static const char *const names[] = {"id", "start", "stop", "treated"};
    bcat_table *cats = random_cats(CATS, 1, CHANCE, 3);
    for (size_t row = 0; row < CATS; row++) {
        size_t id = row / 2, entry = id % 7, treatment = entry + 1 + id % 19;
        columns[0][row] = id;
        columns[1][row] = row % 2 ? treatment : entry;
        columns[2][row] = row % 2 ? INFINITY : (double)treatment;
        columns[3][row] = row % 2;
    }
    for (size_t i = 0; i < COUNT(names); i++)
        ASSERT_OK(bcat_table_add_numbers(cats, names[i], columns[i], &error));
    return cats;
}

START_TEST(delayed_entry_and_a_covariate_that_changes)
{
    bcat_simulator *simulator = shelter(cats_in_two_rows(), _i, 1, (double[]){8});
    ASSERT_OK(bcat_simulator_set_window(simulator, "start", "stop", "id", &error));
    ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 2,
                                        (double[]){0, -1}, &error));
    add_effect(simulator, "Adoption", "treated", nullptr, 0.7);
    bcat_table *summary =
        fitted(simulator, _i, SIMULATED "entry start; subject id; x treated; breaks 8");
    assert_recovered(summary, "alpha[0..8]", baseline(_i));
    assert_recovered(summary, "alpha[8..]", baseline(_i) - 1);
    assert_recovered(summary, "beta[treated]", 0.7);
    bcat_table_free(summary);
}
END_TEST

/* Time is age. Gompertz's hazard doubles every 7 years, and few enter young. */
START_TEST(a_steep_hazard_is_followed_back_over_a_thin_start)
{
    enum { RUNS = 6, FIRST = 18, HORIZON = 85 };
    const size_t rows = _i ? 150 : 3000;
    const double rate = 2.3e-5, shape = 0.095;
    double truth = FIRST, errors = 0;
    for (double age = FIRST + 0.05; age < HORIZON; age += 0.1)
        truth += 0.1 * exp(-rate / shape * (exp(shape * age) - exp(shape * FIRST)));
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        static double columns[3][CATS];
        bcat_table *people = random_cats(rows, 1, rate, seed);
        for (size_t row = 0; row < rows; row++) {
            columns[0][row] = shape;
            columns[1][row] = row ? fmax(53 + 14 * numbers_of(people, "x")[row], FIRST) : FIRST;
            columns[2][row] = columns[1][row] + (double)(1 + row % 16);
        }
        for (size_t i = 0; i < 3; i++)
            ASSERT_OK(bcat_table_add_numbers(people, (const char *[]){"shape", "start", "stop"}[i],
                                             columns[i], &error));
        bcat_simulator *simulator = simulator_of(people, BCAT_CLOCK_CONTINUOUS, 0, nullptr);
        ASSERT_OK(bcat_simulator_set_baseline(simulator, "Adoption", "gompertz", "shape", &error));
        ASSERT_OK(bcat_simulator_set_window(simulator, "start", "stop", nullptr, &error));
        bcat_fit *fit = fit_of(model_of(simulate(simulator, seed), BCAT_CODING_AUTO,
                                        SIMULATED "entry start; length 100"));
        bcat_table *wait = group_answers(fit, BCAT_QUANTITY_MEAN, 1, (double[]){HORIZON});
        errors += (numbers_of(wait, "mean")[0] - truth) / numbers_of(wait, "sd")[0];
        bcat_table_free(wait);
        bcat_fit_free(fit);
    }
    ASSERT_NEAR(errors / RUNS, 0, 3.5 / sqrt(RUNS));
}
END_TEST

/* With no true spread a centred model diverges, and with a wide one a non-centred model crawls. */
START_TEST(pooled_levels_at_any_spread)
{
    enum { BREEDS = 40 };
    double tau = _i ? 0.8 : 0, effects[CATS], levels[BREEDS];
    bcat__random random = bcat__stream(4, BCAT_STREAM_TEST, 1);
    bcat_table *cats = random_cats(CATS, BREEDS, CHANCE, 4);
    for (size_t breed = 0; breed < BREEDS; breed++)
        levels[breed] = tau * bcat__normal(&random);
    for (size_t row = 0; row < CATS; row++)
        effects[row] = levels[(size_t)numbers_of(cats, "breed")[row]];
    ASSERT_OK(bcat_table_add_numbers(cats, "effect", effects, &error));
    bcat_simulator *simulator = shelter(cats, _i, 0, nullptr);
    add_effect(simulator, "Adoption", "effect", nullptr, 1);
    bcat_table *summary = fitted(simulator, _i, SIMULATED "pooled breed; breaks none");
    assert_recovered(summary, "alpha", baseline(_i));
    assert_recovered(summary, "tau[breed]", tau);
    assert_recovered(summary, "u[breed=0]", levels[0]);
    assert_recovered(summary, "u[breed=39]", levels[39]);
    bcat_table_free(summary);
}
END_TEST

START_TEST(competing_outcomes)
{
    bcat_simulator *simulator = shelter(random_cats(CATS, 1, CHANCE, 5), _i, 0, nullptr);
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Transfer", "chance", &error));
    add_effect(simulator, "Adoption", "coat", "Black", 2.5);
    add_effect(simulator, "Transfer", nullptr, nullptr, 1);
    bcat_table *summary = fitted(simulator, _i, SIMULATED "x coat; censored Censored; breaks none");
    assert_recovered(summary, "beta[coat=Black]", 2.5);
    assert_recovered(summary, "Transfer:alpha", baseline(_i) + 1);
    assert_recovered(summary, "Transfer:beta[coat=Black]", 0);
    bcat_table_free(summary);
}
END_TEST

START_TEST(cats_that_differ_and_enter_late)
{
    bcat_simulator *simulator = shelter(cats_in_two_rows(), BCAT_CODING_GEOMETRIC, 0, nullptr);
    ASSERT_OK(bcat_simulator_set_window(simulator, "start", "stop", "id", &error));
    ASSERT_OK(bcat_simulator_set_shape(simulator, 0.8, &error));
    bcat_table *summary = fitted(simulator, BCAT_CODING_BETA_GEOMETRIC, SIMULATED "entry start");
    assert_recovered(summary, "a[all]", 0.8);
    assert_recovered(summary, "b[all]", 0.8 * (1 - CHANCE) / CHANCE);
    bcat_table_free(summary);
}
END_TEST

/* The outliers' events come thousands of times sooner than the rest, under a hazard that rises. */
START_TEST(outliers_of_enormous_risk_do_not_bias_their_effect)
{
    enum { ROWS = 6000, OUTLIERS = 3 };
    static char csv[ROWS * 60];
    bcat__random stream = bcat__stream(1, BCAT_STREAM_TEST, 0);
    char *end = csv + sprintf(csv, "t,x\n");
    for (int row = 0; row < ROWS; row++) {
        double x = row < OUTLIERS ? 20 + 5 * row : bcat__normal(&stream);
        end += sprintf(end, "%.9g,%.9g\n", sqrt(bcat__exponential(&stream) * exp(-0.5 * x)), x);
    }
    bcat_table *summary =
        summary_of(model_of(table_from(csv), BCAT_CODING_AUTO, "time t; event; x x"));
    assert_recovered(summary, "beta[x]", 0.5);
    bcat_table_free(summary);
}
END_TEST

RUN_TESTS({outliers_of_enormous_risk_do_not_bias_their_effect},
          {numbers_categories_and_interactions, nullptr, 2},
          {a_baseline_and_an_effect_that_change, nullptr, 2},
          {delayed_entry_and_a_covariate_that_changes, nullptr, 2},
          {a_steep_hazard_is_followed_back_over_a_thin_start, nullptr, 2},
          {pooled_levels_at_any_spread, nullptr, 2},
          {an_effect_under_a_weibull_hazard_with_default_breaks, nullptr, 2},
          {competing_outcomes, nullptr, 2}, {cats_that_differ_and_enter_late})
