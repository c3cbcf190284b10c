/* The fit of many rows, against the exact density and against exact runs. */
#include "support/cohort.h"
#include "support/tables.h"

#include "models/subsample.h"

#include <bayescat/bayescat.h>

enum { SHORT = 150, MOST_VARIABLES = 256, EVEN_DRAWS = 60 };

static bcat_model *model_for(const cohort *c, bool exact, size_t length)
{
    bcat_table *table = simulate_cohort(c, 1);
    bcat_dataset *data;
    bcat_model *model;
    ASSERT_OK(cohort_dataset(c, table, &data, &error));
    ASSERT_OK(cohort_model(c, data, exact, length, &model, &error));
    bcat_dataset_free(data);
    bcat_table_free(table);
    return model;
}

static bcat_fit *fit_for(const cohort *c, bool exact, size_t length, uint64_t seed,
                         const bcat_control *control)
{
    bcat_model *model = model_for(c, exact, length);
    bcat_fit *fit;
    ASSERT_OK(bcat_fit_sample(model, seed, control, &fit, &error));
    bcat_model_free(model);
    return fit;
}

static double recorded(const bcat_fit *fit, const char *column)
{
    bcat_table *table;
    ASSERT_OK(bcat_fit_approximation(fit, &table, &error));
    double value = numbers_of(table, column)[0];
    bcat_table_free(table);
    return value;
}

/* The exact log-density at a draw, less that which the sampler saw. */
static double error_at(const bcat_density *exact, const bcat_draws *draws, size_t draw)
{
    double values[MOST_VARIABLES], x[MOST_VARIABLES], gradient[MOST_VARIABLES], value;
    size_t count = bcat_draws_variables(draws), dimension = bcat_density_dimension(exact);
    for (size_t i = 0; i < count; i++)
        values[i] = bcat_draws_values(draws, i)[draw];
    ASSERT_OK(bcat_density_unconstrain(exact, count, values, dimension, x, &error));
    ASSERT_OK(bcat_density_eval(exact, dimension, x, &value, gradient, &error));
    return value - bcat_draws_statistic(draws, BCAT_STAT_LOG_DENSITY)[draw];
}

/* At other draws than the fit checked, and at both extremes of every variable. The fit's own sd
 * comes from 24 draws of a heavy-tailed error, so it may be half the truth. */
START_TEST(the_sampled_density_is_near_the_exact_one)
{
    cohort c = hard_cohorts[_i];
    bool spline = c.baseline && strcmp(c.baseline, "spline") == 0;
    c.rows *= spline ? 3 : 1;
    bcat_fit *fit = fit_for(&c, false, spline ? SHORT / 5 : SHORT, 1, nullptr);
    const bcat_draws *draws = bcat_fit_draws(fit);
    size_t total = bcat_draws_chains(draws) * bcat_draws_length(draws);
    bcat_density *exact;
    bcat_model *model = model_for(&c, false, 0);
    ASSERT_OK(bcat_model_density(model, &exact, &error));
    bcat_model_free(model);
    bool hopeless = c.sites > 100 || c.log_hazard < -5;
    ck_assert_msg((recorded(fit, "sampled_rows") == c.rows) == hopeless, "%s", c.name);
    double squares = 0;
    for (size_t i = 0; i < EVEN_DRAWS; i++)
        squares += pow(error_at(exact, draws, i * total / EVEN_DRAWS), 2) / EVEN_DRAWS;
    ck_assert_msg(sqrt(squares) < (hopeless ? 1e-6 : 0.02), "%s: %g", c.name, sqrt(squares));
    ck_assert(hopeless || recorded(fit, "error_sd") > sqrt(squares) / 5);
    for (size_t i = 0; i < 2 * bcat_draws_variables(draws); i++) {
        const double *values = bcat_draws_values(draws, i / 2);
        size_t extreme = 0;
        for (size_t draw = 0; draw < total; draw++)
            extreme = (values[draw] > values[extreme]) == i % 2 ? draw : extreme;
        ASSERT_NEAR(error_at(exact, draws, extreme), 0, 0.2);
    }
    bcat_density_free(exact);
    bcat_fit_free(fit);
}
END_TEST

/* The first cohorts are those with rare levels, separation and outliers. */
START_TEST(moments_agree_with_an_exact_run)
{
    cohort c = hard_cohorts[_i];
    c.baseline = "weibull";
    bcat_fit *fit = fit_for(&c, false, 0, 1, nullptr), *exact = fit_for(&c, true, 250, 2, nullptr);
    ck_assert(recorded(fit, "sampled_rows") < c.rows / 3.0);
    ck_assert(recorded(exact, "sampled_rows") == c.rows && recorded(exact, "samples_tried") == 0);
    run_gaps gaps;
    ASSERT_OK(compare_runs(bcat_fit_draws(fit), bcat_fit_draws(exact), &gaps, &error));
    ASSERT_NEAR(gaps.mean_errors, 0, 5);
    ASSERT_NEAR(gaps.sd_errors, 0, 5);
    bcat_fit_free(fit);
    bcat_fit_free(exact);
}
END_TEST

static bcat__density_error error_of_sample(bcat__subsampler *s, double aim)
{
    bcat_fit *fit;
    bcat__density_error found;
    ASSERT_OK(bcat__draw_subsample(s, aim, nullptr, &error));
    ck_assert(s->sample);
    s->sample->exact = true;
    ASSERT_OK(bcat_fit_sample(s->sample, 1, nullptr, &fit, &error));
    ASSERT_OK(bcat__check_subsample(s, bcat_fit_draws(fit), nullptr, &found, &error));
    bcat_fit_free(fit);
    return found;
}

/* An even sample lacks most rows of a rare level. */
START_TEST(the_check_finds_a_poor_sample_and_the_next_is_good)
{
    bcat_model *model =
        model_for(&(cohort){.rows = 24000, .covariates = 2, .rare = 0.001}, false, 0);
    bcat__subsampler s;
    ASSERT_OK(bcat__subsampler_init(&s, model, 1, nullptr, &error));
    ck_assert_double_gt(error_of_sample(&s, 30).sd, 0.05);
    ck_assert_double_lt(error_of_sample(&s, 0.004).sd, 0.01);
    bcat__subsampler_release(&s);
    bcat_model_free(model);
}
END_TEST

static bcat_status watch(void *user, double fraction)
{
    double *latest = user;
    ck_assert_double_ge(fraction, *latest - 1e-12);
    *latest = fraction;
    return BCAT_OK;
}

START_TEST(threads_change_nothing_and_progress_only_rises)
{
    bcat_fit *fits[2];
    for (size_t i = 0; i < 2; i++) {
        bcat_control *control;
        double latest = 0;
        ASSERT_OK(bcat_control_new(&control, &error));
        ASSERT_OK(bcat_control_set_threads(control, 1 + 2 * i, &error));
        ASSERT_OK(bcat_control_set_progress(control, watch, &latest, &error));
        fits[i] = fit_for(&hard_cohorts[0], false, SHORT, 1, control);
        ck_assert(latest == 1);
        bcat_control_free(control);
    }
    ck_assert_mem_eq(bcat_draws_values(bcat_fit_draws(fits[0]), 0),
                     bcat_draws_values(bcat_fit_draws(fits[1]), 0), 4 * SHORT * sizeof(double));
    bcat_fit_free(fits[0]);
    bcat_fit_free(fits[1]);
}
END_TEST

START_TEST(small_data_keep_the_exact_density)
{
    bcat_fit *fit = fit_for(&(cohort){.rows = 10000, .covariates = 2}, false, SHORT, 1, nullptr);
    ck_assert(recorded(fit, "sampled_rows") == 10000 && recorded(fit, "samples_tried") == 0);
    bcat_fit_free(fit);
}
END_TEST

static const bcat_table *table_named(bcat_analysis *analysis, const char *name)
{
    const bcat_table *table;
    ASSERT_OK(bcat_analysis_table(analysis, name, &table, &error));
    return table;
}

static bcat_analysis *analysis_for(const cohort *c, size_t length)
{
    bcat_fit *fit = fit_for(c, false, length, 1, nullptr);
    bcat_analysis *analysis;
    ASSERT_OK(bcat_analysis_new(fit, 1, nullptr, &analysis, &error));
    bcat_fit_free(fit);
    return analysis;
}

START_TEST(a_long_curve_is_written_at_some_of_its_own_times)
{
    const cohort c = {.rows = 50000};
    bcat_analysis *analysis = analysis_for(&c, SHORT);
    bcat_table *source = simulate_cohort(&c, 1), *whole;
    bcat_dataset *data;
    bcat_km *km;
    ASSERT_OK(cohort_dataset(&c, source, &data, &error));
    ASSERT_OK(bcat_km_new(data, true, &km, &error));
    ASSERT_OK(bcat_km_survival(km, 0, nullptr, &whole, &error));
    const bcat_table *outline = table_named(analysis, "km");
    const double *times = numbers_of(outline, "time"), *shares = numbers_of(outline, "survival");
    size_t rows = bcat_table_rows(outline), row = 0;
    ck_assert(rows > 10000 && rows < 22000);
    for (size_t i = 0; i < bcat_table_rows(whole) && row < rows; i++) {
        bool kept = times[row] == numbers_of(whole, "time")[i];
        row += kept;
        ASSERT_NEAR(row ? shares[row - 1] : 1, numbers_of(whole, "survival")[i], kept ? 0 : 1e-3);
    }
    double left = 0;
    for (size_t i = 0; i < row; i++)
        left += numbers_of(outline, "events")[i] + numbers_of(outline, "censored")[i];
    ASSERT_NEAR(left, c.rows, 0);
    bcat_table_free(whole);
    bcat_km_free(km);
    bcat_dataset_free(data);
    bcat_table_free(source);
    bcat_analysis_free(analysis);
}
END_TEST

/* With few events a refit needs every row. */
START_TEST(a_refit_sees_enough_events_and_its_scores_are_paired)
{
    const cohort c = {
        .rows = 25000, .covariates = 2, .baseline = "exponential", .log_hazard = _i ? -3.5 : 0};
    bcat_analysis *analysis = analysis_for(&c, SHORT);
    const bcat_table *crossed = table_named(analysis, "validation");
    const bcat_table *own = table_named(analysis, "validation_in_sample");
    ck_assert((strstr(text_at(crossed, "note", 0), "the refit saw 1 in 5") == nullptr) == _i);
    ASSERT_NEAR(value_for(own, "brier", "events"), value_for(crossed, "brier", "events"), 0);
    ASSERT_NEAR(value_for(own, "brier", "subjects"), c.rows / 5.0, 0);
    ASSERT_NEAR(value_for(own, "concordance", "value"), value_for(crossed, "concordance", "value"),
                value_for(crossed, "concordance", "se"));
    bcat_analysis_free(analysis);
}
END_TEST

START_TEST(thousands_of_levels_get_a_brief_run_that_can_be_trusted)
{
    const cohort c = {.rows = 12000, .sites = 2100};
    bcat_analysis *analysis = analysis_for(&c, 0);
    const bcat_fit *fit;
    bool trusted;
    ASSERT_OK(bcat_analysis_fit(analysis, &fit, &error));
    ASSERT_OK(bcat_draws_diagnose(bcat_fit_draws(fit), &trusted, nullptr, &error));
    ck_assert(trusted && bcat_draws_length(bcat_fit_draws(fit)) == 300);
    const bcat_table *summary = table_named(analysis, "summary");
    ASSERT_NEAR(value_for(summary, "tau[site]", "mean"), 0.4,
                4 * value_for(summary, "tau[site]", "sd"));
    bcat_analysis_free(analysis);
}
END_TEST

RUN_TESTS({a_long_curve_is_written_at_some_of_its_own_times},
          {a_refit_sees_enough_events_and_its_scores_are_paired, nullptr, 2},
          {thousands_of_levels_get_a_brief_run_that_can_be_trusted},
          {the_sampled_density_is_near_the_exact_one, nullptr, HARD_COHORTS},
          {moments_agree_with_an_exact_run, nullptr, 5},
          {the_check_finds_a_poor_sample_and_the_next_is_good},
          {threads_change_nothing_and_progress_only_rises}, {small_data_keep_the_exact_density})
