#include "checks/subjects.h"
#include "support/tables.h"
#include "workflow/shelter.h"

/* The mean of 200 samples is within this many of their sds of its expectation: 4.5 errors. */
#define MEAN_SLACK (4.5 / sqrt(200))

/* A fit whose posterior is a single point. */
static bcat_fit *fit_at(bcat_model *model, const double *parameters)
{
    const char *names[4];
    size_t count = bcat_model_parameters(model);
    for (size_t i = 0; i < count; i++)
        names[i] = bcat_model_name(model, i);
    bcat_draws *draws;
    bcat_fit *fit;
    ASSERT_OK(bcat_draws_new(1, 1, count, names, parameters, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    bcat_draws_free(draws);
    bcat_model_free(model);
    return fit;
}

static bool is(const bcat_table *table, const char *column, size_t row, const char *text)
{
    return strcmp(text_at(table, column, row), text) == 0;
}

/* Every cause has a chance or a rate of 0.05, and the first is tried first. */
START_TEST(bands_centre_on_the_closed_form)
{
    const shelter kind = {"", _i ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC, COMPETING | ENTRY};
    bcat_fit *fit =
        fit_at(shelter_model(&kind, 1000, 1, nullptr), (double[]){0.05, 0.05, 0.05, 0.05});
    bcat_table *bands;
    ASSERT_OK(bcat_predictive_posterior(fit, 0, 3, (double[]){1, 5, 12}, 1, nullptr, &bands,
                                        nullptr, &error));
    ck_assert_uint_eq(bcat_table_rows(bands), 2 * 5 * 3);
    for (size_t row = 0; row < bcat_table_rows(bands); row++) {
        double time = numbers_of(bands, "time")[row];
        double expected = _i ? exp(-0.1 * time) : pow(0.95, 2 * time);
        if (!is(bands, "quantity", row, "survival")) {
            double hazard = _i || is(bands, "cause", row, "Adoption") ? 0.05 : 0.05 * 0.95;
            expected = is(bands, "quantity", row, "hazard")
                           ? hazard
                           : (1 - expected) * hazard / (_i ? 0.1 : 1 - 0.95 * 0.95);
        }
        ASSERT_NEAR(numbers_of(bands, "mean")[row], expected,
                    MEAN_SLACK * numbers_of(bands, "sd")[row]);
    }
    bcat_table_free(bands);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(the_size_sets_the_spread)
{
    static const size_t sizes[] = {100, 1000, 30000};
    const shelter kind = {"", BCAT_CODING_GEOMETRIC, UNCENSORED};
    bcat_fit *fit = fit_at(shelter_model(&kind, 400, 1, nullptr), (double[]){0.1, 0.1});
    bcat_table *bands, *examples;
    ASSERT_OK(bcat_predictive_posterior(fit, sizes[_i], 1, (double[]){5}, 1, nullptr, &bands,
                                        &examples, &error));
    double share = pow(0.9, 5), sd = sqrt(share * (1 - share) / (sizes[_i] / 2.0));
    ASSERT_NEAR(numbers_of(bands, "sd")[0], sd, sd * MEAN_SLACK / sqrt(2));
    ck_assert_uint_eq(bcat_table_rows(examples), 2 * 20);
    ASSERT_NEAR(numbers_of(examples, "survival")[19], share, 4.5 * sd);
    bcat_table_free(bands);
    bcat_table_free(examples);
    bcat_fit_free(fit);
}
END_TEST

/* Under p ~ Beta(1, 10), the share left after t days has mean 10 / (10 + t). */
START_TEST(the_prior_gives_its_closed_form)
{
    bcat_model *model = shelter_model(&shelters[0], 400, 1, (double[]){1, 10});
    bcat_table *bands;
    ASSERT_OK(
        bcat_predictive_prior(model, 0, 2, (double[]){2, 15}, 1, nullptr, &bands, nullptr, &error));
    for (size_t row = 0; row < 2; row++) {
        double time = numbers_of(bands, "time")[row], mean = 10 / (10 + time);
        double sd = sqrt(10 / (10 + 2 * time) - mean * mean);
        ASSERT_NEAR(numbers_of(bands, "mean")[row], mean, sd * MEAN_SLACK);
        ASSERT_NEAR(numbers_of(bands, "sd")[row], sd, sd * MEAN_SLACK);
    }
    bcat_table_free(bands);
    bcat_model_free(model);
}
END_TEST

/* The shelter loses sight of 3% a day, and of all on day 40. */
START_TEST(censoring_is_like_the_datas)
{
    bcat_dataset *data = shelter_data(&shelters[0], 20000, 1);
    bcat__arena arena = {};
    bcat__subjects cohorts;
    ASSERT_OK(bcat__choose_subjects(&cohorts, data, 0, 1, &arena, &error));
    const bcat__group_subjects *cohort = &cohorts.groups[0];
    ck_assert_uint_eq(cohort->subjects.rows, 10000);
    double beyond[41] = {};
    for (size_t i = 0; i < cohort->subjects.rows; i++) {
        ASSERT_NEAR(fmin(fmax(cohort->limit[i], cohort->subjects.time[i]), 40), cohort->limit[i],
                    0);
        for (size_t day = 0; day < cohort->limit[i]; day++)
            beyond[day] += 1e-4;
    }
    /* No estimate of it has an error above 0.01. */
    for (int day = 0; day < 40; day++)
        ASSERT_NEAR(beyond[day], pow(0.97, day), 0.04);
    bcat__arena_release(&arena);
    bcat_dataset_free(data);
}
END_TEST

static double verdict_on(bcat_fit *fit, bool *fits, bcat_table **details)
{
    ASSERT_OK(bcat_predictive_verdict(fit, 1, nullptr, fits, details, &error));
    bcat_fit_free(fit);
    return value_for(*details, "hazard", "p_value");
}

START_TEST(every_model_covers_its_own_data)
{
    bcat_model *model = shelter_model(&shelters[_i], 200, 1, nullptr);
    bcat_table *prior, *bands;
    ASSERT_OK(bcat_predictive_prior(model, 50, 0, nullptr, 1, nullptr, &prior, nullptr, &error));
    for (size_t row = 0; is(prior, "quantity", row, "survival"); row++)
        ASSERT_NEAR(numbers_of(prior, "mean")[row], 0.5, 0.5);
    bcat_fit *fit = quick_fit(model, 1);
    ASSERT_OK(bcat_predictive_posterior(fit, 0, 2, (double[]){6, 16}, 1, nullptr, &bands, nullptr,
                                        &error));
    for (size_t row = 0; row < bcat_table_rows(bands); row++)
        ASSERT_NEAR(numbers_of(bands, "observed")[row], numbers_of(bands, "mean")[row],
                    4 * numbers_of(bands, "sd")[row]);
    bcat_table_free(prior);
    bcat_table_free(bands);
    bcat_fit_free(fit);
}
END_TEST

/* At 2% each, four flags in 36 come once in 200 runs; at the measured rate, far more seldom. */
START_TEST(true_models_are_seldom_flagged)
{
    enum { RUNS = 3 * COUNT(shelters) };
    size_t flagged = 0;
    double total = 0;
    for (size_t run = 0; run < RUNS; run++) {
        bool fits;
        bcat_table *details;
        bcat_model *model = shelter_model(&shelters[run % COUNT(shelters)], 80, run, nullptr);
        total += verdict_on(quick_fit(model, run), &fits, &details);
        flagged += !fits;
        bcat_table_free(details);
    }
    ck_assert_uint_lt(flagged, 4);
    ck_assert_double_gt(total / RUNS, 0.5 - 4 / sqrt(12.0 * RUNS));
}
END_TEST

START_TEST(wrong_models_are_flagged)
{
    static const shelter wrong[] = {{"hazard", BCAT_CODING_GEOMETRIC, SURGE},
                                    {"hazard", BCAT_CODING_POISSON, SURGE | AGE | ENTRY},
                                    {"survival", BCAT_CODING_OBSERVED, 0}};
    bool fits;
    bcat_table *details;
    verdict_on(quick_fit(shelter_model(&wrong[_i], 2000, 1, nullptr), 1), &fits, &details);
    ck_assert(!fits);
    const char *message =
        text_at(details, "message", row_where(details, "quantity", wrong[_i].name));
    ck_assert_ptr_nonnull(strstr(message, "The model misfits"));
    bcat_table_free(details);
}
END_TEST

/* Releases the table and the roles. */
static bcat_model *model_of(bcat_table *table, bcat_roles *roles, bcat_coding coding)
{
    bcat_dataset *data;
    bcat_model *model;
    ASSERT_OK(bcat_dataset_new(table, roles, &data, &error));
    ASSERT_OK(bcat_model_new(data, coding, nullptr, &model, &error));
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return model;
}

START_TEST(the_constant_rate_misfits_austin)
{
    bcat_roles *roles;
    ASSERT_OK(bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &error));
    ASSERT_OK(bcat_roles_set_group(roles, "color", "Black", &error));
    bcat_model *model = model_of(read_reference("austin_cats.csv"), roles, BCAT_CODING_GEOMETRIC);
    bcat_fit *fit = quick_fit(model, 1);
    bcat_table *bands, *details;
    ASSERT_OK(
        bcat_predictive_posterior(fit, 1000, 0, nullptr, 1, nullptr, &bands, nullptr, &error));
    size_t day_4 = row_where(bands, "group", "other") + row_where(bands, "quantity", "hazard") + 3;
    ASSERT_NEAR(numbers_of(bands, "time")[day_4], 4, 0);
    ck_assert(numbers_of(bands, "observed")[day_4] > 2 * numbers_of(bands, "mean")[day_4]);
    bool fits;
    ASSERT_NEAR(verdict_on(fit, &fits, &details), 1.0 / 201, 0);
    ASSERT_NEAR(value_for(details, "survival", "p_value"), 1.0 / 201, 0);
    ck_assert(!fits);
    bcat_table_free(bands);
    bcat_table_free(details);
}
END_TEST

/* One row, which stands for `count` subjects. */
static bcat_model *model_of_row(double time, double event, double count)
{
    bcat_table *table;
    bcat_roles *roles;
    ASSERT_OK(bcat_table_new(1, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "time", &time, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "event", &event, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "count", &count, &error));
    ASSERT_OK(bcat_roles_new("time", "event", nullptr, &roles, &error));
    ASSERT_OK(bcat_roles_set_count(roles, "count", &error));
    return model_of(table, roles, BCAT_CODING_POISSON);
}

START_TEST(a_single_row_can_be_checked)
{
    static const struct {
        double time, event, count;
        size_t steps;
        bool flagged;
    } rows[] = {{7, 0, 1, 7}, {0.3, 1, 1, 60}, {1000, 0, 1e12, 100}, {1, 1, 1e12, 1, true}};
    bcat_model *model = model_of_row(rows[_i].time, rows[_i].event, rows[_i].count);
    bcat_table *bands, *details;
    ASSERT_OK(bcat_predictive_prior(model, 10, 0, nullptr, 1, nullptr, &bands, nullptr, &error));
    ck_assert_uint_eq(bcat_table_rows(bands), 2 * rows[_i].steps);
    ASSERT_NEAR(numbers_of(bands, "time")[rows[_i].steps - 1], rows[_i].time, 0);
    bool fits;
    verdict_on(quick_fit(model, 1), &fits, &details);
    ck_assert(fits != rows[_i].flagged);
    bcat_table_free(bands);
    bcat_table_free(details);
}
END_TEST

static bcat_status cancel_late(void *last, double fraction)
{
    ck_assert(fraction >= *(double *)last - 1e-9);
    *(double *)last = fraction;
    return fraction > 0.9 ? BCAT_ERR_CANCELLED : BCAT_OK;
}

START_TEST(threads_change_nothing_and_limits_hold)
{
    bcat_model *model = shelter_model(&shelters[10], 100, 1, nullptr);
    bcat_control *control;
    bcat_table *bands[2], *none;
    ASSERT_OK(bcat_control_new(&control, &error));
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(bcat_control_set_threads(control, 3 - 2 * i, &error));
        ASSERT_OK(
            bcat_predictive_prior(model, 30, 0, nullptr, 5, control, &bands[i], nullptr, &error));
    }
    ck_assert_mem_eq(numbers_of(bands[0], "mean"), numbers_of(bands[1], "mean"),
                     bcat_table_rows(bands[0]) * sizeof(double));
    ASSERT_REFUSED(
        bcat_predictive_prior(model, 1e8, 0, nullptr, 1, nullptr, &none, nullptr, &error),
        BCAT_ERR_LIMIT, "size");
    ASSERT_REFUSED(
        bcat_predictive_prior(model, 0, 1, (double[]){-1}, 1, nullptr, &none, nullptr, &error),
        BCAT_ERR_ARGUMENT, "times[0]");
    double last = 0;
    ASSERT_OK(bcat_control_set_progress(control, cancel_late, &last, &error));
    ASSERT_REFUSED(bcat_predictive_prior(model, 0, 0, nullptr, 1, control, &none, nullptr, &error),
                   BCAT_ERR_CANCELLED, "cancelled");
    bcat_table_free(bands[0]);
    bcat_table_free(bands[1]);
    bcat_control_free(control);
    bcat_model_free(model);
}
END_TEST

RUN_TESTS({bands_centre_on_the_closed_form, nullptr, 2}, {the_size_sets_the_spread, nullptr, 3},
          {the_prior_gives_its_closed_form}, {censoring_is_like_the_datas},
          {every_model_covers_its_own_data, nullptr, COUNT(shelters)},
          {true_models_are_seldom_flagged}, {wrong_models_are_flagged, nullptr, 3},
          {the_constant_rate_misfits_austin, "austin_cats.csv"},
          {a_single_row_can_be_checked, nullptr, 4}, {threads_change_nothing_and_limits_hold})
