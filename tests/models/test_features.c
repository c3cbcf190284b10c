/* Each baseline and feature of the default model, alone and with the others: it recovers what the
 * simulator was told, answers every question, and is calibrated. */
#include "core/random.h"
#include "core/special.h"
#include "support/analysis.h"

enum { INTERVALS = 1, CURE = 2, STRATA = 4, SMOOTH = 8, WEIGHTS = 16, DAYS = 32, RIVAL = 64 };
/* Intervals and rivals exclude each other. */
enum { ENTRY = 128, ALL = CURE | STRATA | SMOOTH | WEIGHTS | ENTRY };
enum { MOST_ROWS = 4000 };

constexpr double EFFECT = 0.5;
constexpr double CURED = 0.3;
constexpr double CURE_EFFECT = -0.8;
constexpr double BLACK_SHAPE = 0.7; /* Over the other stratum's. */

/* What is fitted, and what is simulated: NULL for a constant hazard. */
typedef struct family {
    const char *name, *truth, *shape_name;
    double rate, shape;
    const char *effect;
} family;

enum { PIECES, SPLINE, EXPONENTIAL, WEIBULL, LOGNORMAL, LOGLOGISTIC, GOMPERTZ, CHURN };
static const family families[] = {
    {"pieces", "weibull", nullptr, 0.04, 1.4, "beta[x]"},
    {"spline", "weibull", nullptr, 0.04, 1.4, "beta[x]"},
    {"exponential", nullptr, nullptr, 0.1, 1, "beta[x]"},
    {"weibull", "weibull", "shape", 0.04, 1.4, "beta[x]"},
    {"lognormal", "lognormal", "sigma", 0.12, 0.8, "gamma[x]"},
    {"loglogistic", "loglogistic", "shape", 0.12, 2.2, "gamma[x]"},
    {"gompertz", "gompertz", "shape", 0.05, 0.08, "beta[x]"},
    {nullptr, nullptr, "a", 0.15, 1.5, "beta[x]"},
};

typedef struct study {
    int family;
    unsigned features;
} study;

static const study studies[] = {
    {PIECES, 0},
    {SPLINE, 0},
    {EXPONENTIAL, 0},
    {WEIBULL, 0},
    {LOGNORMAL, 0},
    {LOGLOGISTIC, 0},
    {GOMPERTZ, 0},
    {CHURN, 0},
    {PIECES, DAYS},
    {PIECES, INTERVALS},
    {WEIBULL, CURE},
    {LOGNORMAL, STRATA},
    {EXPONENTIAL, SMOOTH},
    {GOMPERTZ, WEIGHTS},
    {PIECES, ALL | INTERVALS},
    {SPLINE, ALL | RIVAL},
    {EXPONENTIAL, ALL | RIVAL},
    {WEIBULL, ALL | INTERVALS},
    {LOGNORMAL, ALL | RIVAL},
    {LOGLOGISTIC, ALL | INTERVALS},
    {GOMPERTZ, ALL | INTERVALS},
    {CHURN, STRATA | SMOOTH | WEIGHTS | ENTRY},
};
enum { SINGLE_FEATURES = 14 };

static double bend(double w)
{
    return 0.6 * cos((w - 105) * M_PI / 5);
}

/* A stratum's shape, a smooth effect and an effect on the cure are columns of the subjects. */
static bcat_table *subjects_of(study s, size_t rows, uint64_t seed)
{
    enum { RATE, SHAPE, CURES, BEND, START, COLUMNS };
    static const char *const names[] = {"rate", "shape", "cured", "bend", "start"};
    static double columns[COLUMNS][MOST_ROWS];
    const family *f = &families[s.family];
    bcat_table *cats = random_cats(rows, 1, 0.02, seed);
    for (size_t row = 0; row < rows; row++) {
        double x = numbers_of(cats, "x")[row];
        bool apart = s.features & STRATA && *text_at(cats, "coat", row) == 'B';
        columns[BEND][row] = s.features & SMOOTH ? bend(numbers_of(cats, "w")[row]) : 0;
        columns[RATE][row] =
            s.family == CHURN
                ? bcat__logistic(bcat__logit(f->rate) + EFFECT * x + columns[BEND][row])
                : f->rate * (apart ? 1.5 : 1);
        columns[SHAPE][row] = f->shape * (apart ? BLACK_SHAPE : 1);
        columns[CURES][row] = bcat__logistic(bcat__logit(CURED) + CURE_EFFECT * x);
        columns[START][row] = s.features & ENTRY && row % 3 == 0 ? 2 : 0;
    }
    for (size_t i = 0; i < COLUMNS; i++)
        ASSERT_OK(bcat_table_add_numbers(cats, names[i], columns[i], &error));
    return cats;
}

static bcat_table *waits_of(study s, size_t rows, uint64_t seed)
{
    const family *f = &families[s.family];
    bcat_table *cats = subjects_of(s, rows, seed);
    bcat_simulator *sim = nullptr;
    ASSERT_OK(bcat_simulator_new(cats, s.family == CHURN ? BCAT_CLOCK_DAYS : BCAT_CLOCK_CONTINUOUS,
                                 0, nullptr, &sim, &error));
    bcat_table_free(cats);
    ASSERT_OK(bcat_simulator_add_outcome(sim, "Adoption", "rate", &error));
    ASSERT_OK(bcat_simulator_set_censoring(sim, s.features & CURE ? 80 : 24, 0.01, &error));
    ASSERT_OK(bcat_simulator_set_window(sim, "start", nullptr, nullptr, &error));
    if (s.family == CHURN)
        ASSERT_OK(bcat_simulator_set_shape(sim, f->shape, &error));
    for (size_t i = 0; i < 2 && s.family != CHURN; i++)
        ASSERT_OK(bcat_simulator_add_effect(sim, "Adoption", i ? "bend" : "x", nullptr, 1,
                                            (double[]){i ? 1 : EFFECT}, &error));
    if (f->truth)
        ASSERT_OK(bcat_simulator_set_baseline(sim, "Adoption", f->truth, "shape", &error));
    if (s.features & RIVAL) {
        ASSERT_OK(bcat_simulator_add_outcome(sim, "Transfer", "chance", &error));
        ASSERT_OK(bcat_simulator_add_effect(sim, "Transfer", nullptr, nullptr, 1, (double[]){-1},
                                            &error));
    }
    if (s.features & CURE)
        ASSERT_OK(bcat_simulator_set_cure(sim, "cured", &error));
    if (s.features & INTERVALS)
        ASSERT_OK(bcat_simulator_set_inspections(sim, 2, &error));
    if (s.features & WEIGHTS)
        ASSERT_OK(bcat_simulator_set_sampling(sim, 0.3, 1, &error));
    bcat_table *waits = simulate(sim, seed);
    double days[MOST_ROWS];
    for (size_t row = 0; row < bcat_table_rows(waits); row++) {
        bool ended = *text_at(waits, "outcome", row) != 'C';
        days[row] = 4 * (ended ? ceil : floor)(numbers_of(waits, "time")[row] / 4);
    }
    ASSERT_OK(bcat_table_add_numbers(waits, "days", days, &error));
    return waits;
}

static bcat_model *model_for(study s, bcat_table *waits, const char *more)
{
    static const char *const clauses[] = {"upper upper",       "cure x",        "strata coat",
                                          "smooth w",          "weight weight", "step 4",
                                          "censored Censored", "entry start"};
    char recipe[256];
    int used = snprintf(recipe, sizeof recipe, "time %s; event outcome=Adoption; x x; %s %s",
                        s.features & DAYS ? "days" : "time", s.family == CHURN ? "" : "baseline",
                        s.family == CHURN ? "" : families[s.family].name);
    for (size_t i = 0; i < COUNT(clauses); i++)
        if (s.features >> i & 1)
            used += snprintf(recipe + used, sizeof recipe - used, "; %s", clauses[i]);
    snprintf(recipe + used, sizeof recipe - used, "; %s", more);
    return model_of(waits, s.family == CHURN ? BCAT_CODING_BETA_GEOMETRIC : BCAT_CODING_AUTO,
                    recipe);
}

static void assert_parameters(study s, const bcat_fit *fit)
{
    const family *f = &families[s.family];
    bcat_table *summary = nullptr;
    ASSERT_OK(bcat_draws_summary(bcat_fit_draws(fit), &summary, &error));
    assert_recovered(summary, f->effect, EFFECT);
    if (s.features & CURE)
        assert_recovered(summary, "kappa[x]", CURE_EFFECT);
    if (s.features & CURE)
        assert_recovered(summary, s.features & STRATA ? "cure_logit[coat=Tabby]" : "cure_logit",
                         bcat__logit(CURED));
    for (size_t black = 0; f->shape_name && black < (s.features & STRATA ? 2 : 1); black++) {
        char name[64];
        snprintf(name, sizeof name, s.features & STRATA ? "%s[coat=%s]" : "%s", f->shape_name,
                 black ? "Black" : "Tabby");
        assert_recovered(summary, name, f->shape * (black && s.family != CHURN ? BLACK_SHAPE : 1));
    }
    bcat_table_free(summary);
}

static void assert_curve(const bcat_fit *fit)
{
    bcat_table *curve = nullptr;
    ASSERT_OK(bcat_fit_smooths(fit, &curve, &error));
    size_t compared = 0;
    for (size_t row = 0; row < bcat_table_rows(curve); row++) {
        if (strcmp(text_at(curve, "cause", row), "Adoption") != 0)
            continue;
        double truth =
            bend(numbers_of(curve, "value")[row]) - bend(numbers_of(curve, "versus")[row]);
        ASSERT_NEAR(numbers_of(curve, "log_mean")[row], truth,
                    4 * numbers_of(curve, "log_sd")[row] + 0.02);
        compared++;
    }
    ck_assert_uint_gt(compared, 10);
    bcat_table_free(curve);
}

/* The share of a fresh, fully observed sample that has the event by a time at which all are seen.
 */
static double true_incidence(study s, double time, double *se)
{
    s.features &= ~(unsigned)(INTERVALS | WEIGHTS | ENTRY);
    bcat_dataset *data = nullptr;
    bcat_km *km = nullptr;
    bcat_table *curve = nullptr;
    ASSERT_OK(try_dataset(waits_of(s, MOST_ROWS, 99), SIMULATED "censored Censored", &data));
    ASSERT_OK(bcat_km_new(data, false, &km, &error));
    ASSERT_OK(bcat_km_incidence(km, 1, &time, &curve, &error));
    double share = numbers_of(curve, "incidence")[0];
    *se = numbers_of(curve, "se")[0];
    bcat_table_free(curve);
    bcat_km_free(km);
    bcat_dataset_free(data);
    return share;
}

static void assert_answers(study s, const bcat_fit *fit, size_t rows)
{
    double time = 8, se, truth = true_incidence(s, time, &se);
    bcat_table *table = group_answers(fit, BCAT_QUANTITY_INCIDENCE, 1, &time);
    /* The sample's own covariates add at most a binomial's error. */
    ASSERT_NEAR(numbers_of(table, "mean")[0], truth,
                4 * hypot(hypot(se, numbers_of(table, "sd")[0]), 0.2 / sqrt(rows)));
    bcat_table_free(table);

    bcat_loo *loo = nullptr;
    ASSERT_OK(bcat_loo_from_fit(fit, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_compare(1, (const char *[]){""}, (const bcat_loo *[]){loo}, &table, &error));
    ck_assert_double_gt(numbers_of(table, "p_loo")[0], 1);
    ck_assert_double_lt(numbers_of(table, "p_loo")[0],
                        2 * bcat_draws_variables(bcat_fit_draws(fit)));
    bcat_table_free(table);
    bcat_loo_free(loo);

    bool fits;
    ASSERT_OK(bcat_predictive_verdict(fit, 1, nullptr, &fits, &table, &error));
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        ck_assert_msg(!(numbers_of(table, "p_value")[row] < 1e-4), "%s",
                      text_at(table, "message", row));
    bcat_table_free(table);

    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_fit_apc(fit, BCAT_QUANTITY_INCIDENCE, time, &apc, &error));
    ASSERT_OK(bcat_apc_set_prediction_limit(apc, 100000, &error));
    ASSERT_OK(bcat_apc_run(apc, &table, &error));
    double sign = *families[s.family].effect == 'g' ? -1 : 1;
    if (sign > 0 || !(s.features & CURE)) /* Otherwise the two effects pull apart. */
        ck_assert_double_gt(sign * value_for(table, "x", "per_unit_signed"),
                            3 * value_for(table, "x", "per_unit_signed_sd"));
    bcat_table_free(table);
    bcat_apc_free(apc);
}

START_TEST(the_truth_is_recovered_and_every_question_answered)
{
    enum { ROWS = 600 };
    study s = studies[_i];
    bcat_fit *whole = fit_of(model_for(s, waits_of(s, ROWS, 1 + _i), "length 150")), *fit = nullptr;
    ASSERT_OK(bcat_fit_thin(whole, 200, &fit, &error));
    assert_parameters(s, whole);
    if (s.features & SMOOTH)
        assert_curve(whole);
    assert_answers(s, fit, ROWS);
    bcat_fit_free(fit);
    bcat_fit_free(whole);
}
END_TEST

/* BAYESCAT_TRIALS asks for sharper tests than there is usually time for. */
static size_t repeats(size_t usual)
{
    const char *trials = getenv("BAYESCAT_TRIALS");
    return trials ? strtoul(trials, nullptr, 10) : usual;
}

START_TEST(each_feature_is_calibrated)
{
    study s = studies[_i];
    bcat_model *model = model_for(s, waits_of(s, 40, 1), "");
    bcat_calibration *calibration = nullptr;
    bcat_table *summary = nullptr;
    bool calibrated;
    ASSERT_OK(bcat_calibration_from_model(model, 0, &calibration, &error));
    ASSERT_OK(
        bcat_calibration_run(calibration, repeats(20), 1, &calibrated, &summary, nullptr, &error));
    for (size_t row = 0; row < bcat_table_rows(summary); row++)
        ck_assert_msg(numbers_of(summary, "calibrated")[row] == 1, "%s: %s",
                      text_at(summary, "variable", row), text_at(summary, "message", row));
    bcat_table_free(summary);
    bcat_calibration_free(calibration);
    bcat_model_free(model);
}
END_TEST

START_TEST(only_the_ratios_of_weights_matter)
{
    const study s = {_i ? WEIBULL : PIECES, WEIGHTS};
    bcat_table *scaled = waits_of(s, 200, 1);
    add_rescaled(scaled, "thousands", "weight", 1000.0 / 3);
    bcat_model *models[] = {model_for(s, waits_of(s, 200, 1), ""),
                            model_for((study){s.family, 0}, scaled, "weight thousands")};
    double log_densities[2], values[2][32], x[32];
    size_t count = bcat_model_parameters(models[0]);
    ck_assert_uint_eq(bcat_model_parameters(models[1]), count);
    for (size_t i = 0; i < count; i++)
        x[i] = sin(i) - 1;
    for (size_t m = 0; m < 2; m++) {
        bcat_density *density = nullptr;
        ASSERT_OK(bcat_model_density(models[m], &density, &error));
        ASSERT_OK(bcat_density_eval(density, count, x, &log_densities[m], nullptr, &error));
        ASSERT_OK(bcat_density_constrain(density, count, x, count, values[m], &error));
        bcat_density_free(density);
        bcat_model_free(models[m]);
    }
    ASSERT_NEAR(log_densities[1], log_densities[0], 1e-6 * fabs(log_densities[0]));
    for (size_t i = 0; i < count; i++)
        ASSERT_NEAR(values[1][i], values[0][i], 1e-4);
}
END_TEST

/* Keeps every event, and a tenth of the many who are still waiting. */
static bcat_table *case_cohort(uint64_t seed)
{
    bcat_simulator *sim =
        simulator_of(random_cats(1000, 1, 0.1, seed), BCAT_CLOCK_CONTINUOUS, 0, nullptr);
    ASSERT_OK(
        bcat_simulator_add_effect(sim, "Adoption", "x", nullptr, 1, (double[]){EFFECT}, &error));
    ASSERT_OK(bcat_simulator_set_censoring(sim, 1, 0, &error));
    ASSERT_OK(bcat_simulator_set_sampling(sim, 0.15, 1, &error));
    return simulate(sim, seed);
}

/* The errors of the estimates, in posterior sds, have a mean square of 1. */
START_TEST(intervals_under_weights_have_their_coverage)
{
    size_t count = repeats(100);
    double squares[2] = {};
    for (uint64_t seed = 0; seed < count; seed++) {
        bcat_fit *fit = fit_of(model_of(case_cohort(seed), BCAT_CODING_AUTO,
                                        SIMULATED "x x; weight weight; breaks none; length 100"));
        bcat_table *summary = nullptr;
        ASSERT_OK(bcat_draws_summary(bcat_fit_draws(fit), &summary, &error));
        for (size_t i = 0; i < 2; i++) {
            double z = (numbers_of(summary, "mean")[i] - (i ? EFFECT : log(0.1))) /
                       numbers_of(summary, "sd")[i];
            squares[i] += z * z / count;
        }
        bcat_table_free(summary);
        bcat_fit_free(fit);
    }
    for (size_t i = 0; i < 2; i++)
        ASSERT_NEAR(squares[i], 1, 4 * sqrt(2.0 / count));
}
END_TEST

/* Every hazard is Weibull's times a constant, so any drift that is found is a false alarm. */
START_TEST(proportional_hazards_are_seldom_flagged)
{
    size_t count = repeats(20), alarms = 0, tests = 0;
    double sum = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        const study s = {PIECES, seed % 2 ? DAYS : 0};
        bcat_fit *fit = fit_of(model_for(s, waits_of(s, 150, seed), "x w; x sex; length 100"));
        bcat_table *details = nullptr;
        bool fits;
        ASSERT_OK(bcat_predictive_verdict(fit, seed, nullptr, &fits, &details, &error));
        alarms += !fits;
        for (size_t row = 0; row < bcat_table_rows(details); row++) {
            if (strcmp(text_at(details, "quantity", row), "proportionality") != 0)
                continue;
            sum += numbers_of(details, "p_value")[row];
            tests++;
        }
        bcat_table_free(details);
        bcat_fit_free(fit);
    }
    ck_assert_uint_eq(tests, 3 * count);
    ASSERT_NEAR(sum / tests, 0.5, 4 / sqrt(12.0 * tests));
    ck_assert_double_lt(alarms, 0.06 * count + 4 * sqrt(0.06 * count));
}
END_TEST

RUN_TESTS({the_truth_is_recovered_and_every_question_answered, nullptr, COUNT(studies)},
          {each_feature_is_calibrated, nullptr, SINGLE_FEATURES},
          {only_the_ratios_of_weights_matter, nullptr, 2},
          {intervals_under_weights_have_their_coverage}, {proportional_hazards_are_seldom_flagged})
