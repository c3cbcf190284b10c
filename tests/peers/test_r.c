/* R's answers for a simulated trial, which expected.R wrote. They need no reference data. */
#include "peers/folder.h"
#include "support/analysis.h"

#define TRIAL "time time; event status; "
#define TERMS "x x; category arm=1; "
#define VISITS "time lower; event; upper upper; "

static bcat_table *read_file(const char *path)
{
    bcat_table *table;
    ASSERT_OK(bcat_table_read_csv(path, &table, &error));
    return table;
}

static bcat_table *trial(void)
{
    return read_file(PEERS_FOLDER "/trial.csv");
}

static double in_r(const char *analysis, const char *name, const char *column)
{
    char key[64];
    snprintf(key, sizeof key, "%s %s", analysis, name);
    bcat_table *table = read_file(PEERS_FOLDER "/expected.csv");
    double value = value_for(table, key, column);
    bcat_table_free(table);
    return value;
}

/* Compares the named columns of the first row, and takes over the table. */
static void assert_as_in_r(const char *analysis, bcat_table *table, const char *const *columns)
{
    for (; *columns; columns++) {
        double expected = in_r(analysis, *columns, "value");
        ASSERT_NEAR(numbers_of(table, *columns)[0], expected, 1e-9 * fabs(expected));
    }
    bcat_table_free(table);
}

#define ASSERT_AS_IN_R(analysis, table, ...)                                                       \
    assert_as_in_r(analysis, table, (const char *const[]){__VA_ARGS__, nullptr})

static bcat_km *km_of(const char *recipe)
{
    bcat_dataset *data;
    bcat_km *km;
    ASSERT_OK(try_dataset(trial(), recipe, &data));
    ASSERT_OK(bcat_km_new(data, true, &km, &error));
    bcat_dataset_free(data);
    return km;
}

static const struct {
    const char *analysis, *measure, *recipe;
} regressions[] = {
    {"cox", "hazard_ratio", TRIAL TERMS},
    {"cox", "hazard_ratio", TRIAL TERMS "baseline spline"},
    {"strata", "hazard_ratio", TRIAL TERMS "strata site"},
    {"weights", "hazard_ratio", TRIAL TERMS "weight w"},
    {"weibull", "time_ratio", TRIAL TERMS "baseline weibull"},
    {"lognormal", "time_ratio", TRIAL TERMS "baseline lognormal"},
    {"loglogistic", "time_ratio", TRIAL TERMS "baseline loglogistic"},
    {"gompertz", "hazard_ratio", TRIAL TERMS "baseline gompertz"},
    {"intervals", "time_ratio", VISITS TERMS "baseline weibull"},
};

/* Weak priors and a smoothed baseline move an effect by a small part of its error. */
START_TEST(effects_are_those_of_coxph_survreg_and_flexsurv)
{
    bcat_fit *fit = trusted_fit_of(model_of(trial(), BCAT_CODING_AUTO, regressions[_i].recipe));
    bcat_table *effects;
    ASSERT_OK(bcat_fit_effects(fit, &effects, &error));
    size_t compared = 0;
    for (size_t row = 0; row < bcat_table_rows(effects); row++) {
        const char *term = text_at(effects, "term", row), *analysis = regressions[_i].analysis;
        if (strcmp(text_at(effects, "measure", row), regressions[_i].measure) != 0 ||
            strcmp(term, "arm=3") == 0)
            continue;
        double se = in_r(analysis, term, "se");
        ASSERT_NEAR(log(numbers_of(effects, "q50")[row]), in_r(analysis, term, "value"), se / 3);
        ASSERT_NEAR(numbers_of(effects, "log_sd")[row] / se, 1, 0.12);
        compared++;
    }
    ck_assert_uint_eq(compared, 2);
    bcat_table_free(effects);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(proportionality_is_tested_as_by_cox_zph)
{
    bcat_fit *fit = fit_of(model_of(trial(), BCAT_CODING_AUTO, TRIAL "x x; x late"));
    bcat_table *details;
    bool fits;
    ASSERT_OK(bcat_predictive_verdict(fit, 1, nullptr, &fits, &details, &error));
    for (size_t i = 0; i < 2; i++) {
        const char *input = i ? "late" : "x";
        size_t row = row_where(details, "input", input);
        double expected = log(in_r("zph", input, "value"));
        /* Ours takes the times in bins, at the posterior's centre. */
        ASSERT_NEAR(log(numbers_of(details, "p_value")[row]), expected, 0.2 - 0.1 * expected);
        ck_assert_int_eq(numbers_of(details, "misfit")[row], i);
    }
    bcat_table_free(details);
    bcat_fit_free(fit);
}
END_TEST

/* The trial's effect of x is a straight line. */
START_TEST(a_smooth_effect_covers_the_truth)
{
    bcat_fit *fit = trusted_fit_of(model_of(trial(), BCAT_CODING_AUTO, TRIAL "smooth x; x site"));
    bcat_table *curve;
    ASSERT_OK(bcat_fit_smooths(fit, &curve, &error));
    ck_assert_uint_gt(bcat_table_rows(curve), 10);
    for (size_t row = 0; row < bcat_table_rows(curve); row++) {
        double distance = numbers_of(curve, "value")[row] - numbers_of(curve, "versus")[row];
        double sd = numbers_of(curve, "log_sd")[row];
        ASSERT_NEAR(numbers_of(curve, "log_mean")[row], 0.5 * distance, 4 * sd + 1e-9);
        ck_assert_double_le(sd, 0.5 * fabs(distance) + 1e-9); /* Less than the effect. */
    }
    bcat_table_free(curve);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(estimates_without_a_model_are_those_of_survfit_and_survdiff)
{
    bcat_km *all = km_of(TRIAL), *arms = km_of(TRIAL "by arm"), *visits = km_of(VISITS);
    bcat_table *table;
    ASSERT_OK(bcat_km_summary(all, 100, &table, &error));
    ASSERT_AS_IN_R("km", table, "median", "median_lower", "median_upper");
    ASSERT_OK(bcat_km_log_rank(arms, &table, &error));
    ASSERT_AS_IN_R("log_rank", table, "chi_square", "p_value", "expected");
    ASSERT_OK(bcat_km_survival(visits, 3, (double[]){45, 90, 210}, &table, &error));
    for (size_t i = 0; i < 3; i++)
        ASSERT_NEAR(numbers_of(table, "survival")[i],
                    in_r("turnbull", (const char *[]){"45", "90", "210"}[i], "value"), 1e-4);
    bcat_table_free(table);
    bcat_km_free(all);
    bcat_km_free(arms);
    bcat_km_free(visits);
}
END_TEST

START_TEST(diagnostics_are_those_of_posterior_and_loo)
{
    bcat_table *data = trial(), *table;
    size_t rows = bcat_table_rows(data);
    bcat_draws *draws;
    bcat_loo *loo;
    ASSERT_OK(bcat_draws_new(4, rows / 4, 1, nullptr, numbers_of(data, "chain"), &draws, &error));
    ASSERT_OK(bcat_draws_summary(draws, &table, &error));
    ASSERT_AS_IN_R("draws", table, "rhat", "ess_bulk", "ess_tail", "mcse_mean");
    ASSERT_OK(bcat_loo_from_array(1, rows, 1, numbers_of(data, "loglik"), (double[]){1}, nullptr,
                                  &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    ASSERT_AS_IN_R("loo", table, "elpd_loo", "p_loo", "pareto_k");
    bcat_loo_free(loo);
    bcat_draws_free(draws);
    bcat_table_free(data);
}
END_TEST

RUN_TESTS({effects_are_those_of_coxph_survreg_and_flexsurv, nullptr, COUNT(regressions)},
          {proportionality_is_tested_as_by_cox_zph}, {a_smooth_effect_covers_the_truth},
          {estimates_without_a_model_are_those_of_survfit_and_survdiff},
          {diagnostics_are_those_of_posterior_and_loo})
