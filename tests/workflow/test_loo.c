/* PSIS-LOO of the built-in models. */
#include "workflow/waiting.h"

enum { ROWS = 12, EVENTS = 9, EXPOSURE = 78 };
static const char *const names[] = {"days", "event", "count"};
static const double waits[2][ROWS] = {{3, 1, 7, 3, 12, 5, 9, 2, 10, 10, 10, 6},
                                      {1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1}};

/* Releases the table. */
static bcat_loo *loo_of(bcat_table *table, bcat_coding coding)
{
    bcat_fit *fit = fit_table(table, coding);
    bcat_loo *loo;
    ASSERT_OK(bcat_loo_from_fit(fit, nullptr, &loo, &error));
    bcat_fit_free(fit);
    return loo;
}

static bcat_table *plain_table(void)
{
    return table_of(ROWS, 2, names, (const double *)waits);
}

/* Each score is within 4 errors of the exact one. The ratios 1 / L have a relative variance of
 * E[L] E[1 / L] - 1 under the posterior without the row. */
static void assert_exact(const bcat_loo *loo, bcat_coding coding, size_t observations,
                         const size_t *rows)
{
    bcat_table *table;
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    ck_assert_uint_eq(bcat_table_rows(table), observations);
    double exposure = coding == BCAT_CODING_OBSERVED ? EXPOSURE - 30 : EXPOSURE;
    for (size_t i = 0; i < observations; i++) {
        size_t row = rows ? rows[i] : i;
        double days = waits[0][row], event = waits[1][row];
        double exact = log_predictive(coding, EVENTS - event, exposure - days, days, event, 1);
        double inverse = log_predictive(coding, EVENTS - event, exposure - days, days, event, -1);
        /* Taken at a fifth of the draws, which NUTS exceeds here for any function. */
        double mcse = sqrt(expm1(exact + inverse) / 800);
        ASSERT_NEAR(numbers_of(table, "elpd_loo")[i], exact, 4 * mcse);
    }
    bcat_table_free(table);
}

START_TEST(conjugate_models_match_exact_leave_one_out)
{
    bcat_coding coding = _i;
    bcat_loo *loo = loo_of(plain_table(), coding);
    if (coding == BCAT_CODING_OBSERVED)
        assert_exact(loo, coding, EVENTS, (size_t[]){0, 1, 2, 3, 4, 5, 6, 7, 11});
    else
        assert_exact(loo, coding, ROWS, nullptr);
    bcat_loo_free(loo);
}
END_TEST

/* So many distinct rows are scored from half of the draws. */
START_TEST(thinned_draws_match_exact_leave_one_out)
{
    enum { MANY = 17000 };
    static double values[2][MANY];
    double exposure = 0;
    for (size_t i = 0; i < MANY; i++) {
        exposure += values[0][i] = -log((i + 0.5) / MANY);
        values[1][i] = 1;
    }
    bcat_loo *loo = loo_of(table_of(MANY, 2, names, (double *)values), BCAT_CODING_POISSON);
    bcat_table *table;
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    for (size_t i = 0; i < MANY; i += 100) {
        double days = values[0][i];
        double exact = log_predictive(BCAT_CODING_POISSON, MANY - 1, exposure - days, days, 1, 1);
        /* The log-likelihood's posterior sd is under (1 + days) / sqrt(MANY). */
        ASSERT_NEAR(numbers_of(table, "elpd_loo")[i], exact, 4 * (1 + days) / sqrt(MANY * 800.0));
    }
    bcat_table_free(table);
    bcat_loo_free(loo);
}
END_TEST

static bcat_status compare(const bcat_loo *a, const bcat_loo *b, bcat_table **out)
{
    return bcat_loo_compare(2, (const char *[]){"a", "b"}, (const bcat_loo *[]){a, b}, out, &error);
}

START_TEST(a_count_stands_for_alike_observations)
{
    const double counted[3][9] = {
        {3, 1, 7, 12, 5, 9, 2, 10, 6}, {1, 1, 1, 1, 1, 1, 1, 0, 1}, {2, 1, 1, 1, 1, 1, 1, 3, 1}};
    bcat_loo *loos[] = {loo_of(plain_table(), BCAT_CODING_GEOMETRIC),
                        loo_of(table_of(9, 3, names, (double *)counted), BCAT_CODING_GEOMETRIC)};
    bcat_table *totals[2];
    for (size_t m = 0; m < 2; m++)
        ASSERT_OK(compare(loos[m], loos[m], &totals[m]));
    /* The statistics and the seed are the same, and so are the draws. */
    for (size_t column = 1; column < 9; column++)
        ASSERT_NEAR(bcat_table_numbers(totals[1], column)[0],
                    bcat_table_numbers(totals[0], column)[0], 1e-10);
    for (size_t m = 0; m < 2; m++) {
        bcat_table_free(totals[m]);
        bcat_loo_free(loos[m]);
    }
}
END_TEST

START_TEST(a_subjects_rows_are_left_out_together)
{
    /* Each wait is cut after its first day, and again after its fourth, into scattered rows. */
    enum { CUT_ROWS = 31 };
    const double cuts[] = {0, 1, 4, INFINITY};
    double cells[4][CUT_ROWS];
    size_t row = 0;
    for (size_t piece = 0; piece < 3; piece++) {
        for (size_t i = 0; i < ROWS; i++) {
            if (waits[0][i] <= cuts[piece])
                continue;
            cells[0][row] = fmin(waits[0][i], cuts[piece + 1]);
            cells[1][row] = cells[0][row] == waits[0][i] ? waits[1][i] : 0;
            cells[2][row] = cuts[piece];
            cells[3][row++] = 100 - i;
        }
    }
    ck_assert_uint_eq(row, CUT_ROWS);
    const char *const columns[] = {"days", "event", "entry", "subject"};
    bcat_loo *cut = loo_of(table_of(CUT_ROWS, 4, columns, (double *)cells), BCAT_CODING_GEOMETRIC);
    bcat_loo *whole = loo_of(plain_table(), BCAT_CODING_GEOMETRIC);
    bcat_table *table;
    ASSERT_OK(compare(cut, whole, &table));
    ASSERT_NEAR(numbers_of(table, "elpd_diff")[1], 0, 1e-10);
    ASSERT_NEAR(numbers_of(table, "se_diff")[1], 0, 1e-10);
    bcat_table_free(table);
    bcat_loo_free(cut);
    bcat_loo_free(whole);
}
END_TEST

static bcat_model *model_with_covariate(bcat_coding coding)
{
    bcat_table *table = plain_table();
    const double x[ROWS] = {0, 1, 0, 2, 1, 0, 2, 1, 0, 1, 1, 2};
    const double fate[ROWS] = {1, 1, 2, 1, 1, 2, 1, 1, 0, 0, 0, 1};
    ASSERT_OK(bcat_table_add_numbers(table, "x", x, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "fate", fate, &error));
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model_options *options;
    bcat_model *model;
    ASSERT_OK(bcat_roles_new("days", "fate", "1", &roles, &error));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    if (coding == BCAT_CODING_BETA_GEOMETRIC) {
        ASSERT_OK(bcat_roles_set_group(roles, "x", nullptr, &error));
    } else {
        ASSERT_OK(bcat_roles_add_covariate(roles, "x", nullptr, &error));
        ASSERT_OK(bcat_roles_set_censored(roles, "0", &error));
        ASSERT_OK(bcat_model_options_set_breaks(options, 2, (double[]){3, 8}, &error));
    }
    ASSERT_OK(bcat_dataset_new(table, roles, &data, &error));
    ASSERT_OK(bcat_model_new(data, coding, options, &model, &error));
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return model;
}

/* If the posterior is a point, leaving a row out changes nothing. Some rows here differ only in a
 * covariate, and must not be taken for alike. */
START_TEST(a_point_posterior_scores_the_log_likelihood)
{
    enum { LENGTH = 30, MOST = 16 };
    const bcat_coding codings[] = {BCAT_CODING_GEOMETRIC, BCAT_CODING_POISSON,
                                   BCAT_CODING_BETA_GEOMETRIC};
    bcat_model *model = model_with_covariate(codings[_i]);
    size_t count = bcat_model_parameters(model);
    ck_assert_uint_le(count, MOST);
    const char *parameters[MOST];
    double point[MOST], values[MOST][LENGTH], expected;
    for (size_t k = 0; k < count; k++) {
        parameters[k] = bcat_model_name(model, k);
        point[k] = 0.1 + 0.07 * k;
        for (size_t d = 0; d < LENGTH; d++)
            values[k][d] = point[k];
    }
    bcat_draws *draws;
    bcat_fit *fit;
    bcat_loo *loo;
    bcat_table *totals;
    ASSERT_OK(bcat_model_eval(model, count, point, &expected, nullptr, &error));
    ASSERT_OK(bcat_draws_new(1, LENGTH, count, parameters, (double *)values, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    ASSERT_OK(bcat_loo_from_fit(fit, nullptr, &loo, &error));
    ASSERT_OK(compare(loo, loo, &totals));
    ASSERT_NEAR(numbers_of(totals, "elpd_loo")[0], expected, 1e-10);
    bcat_table_free(totals);
    bcat_loo_free(loo);
    bcat_fit_free(fit);
    bcat_draws_free(draws);
    bcat_model_free(model);
}
END_TEST

static bcat_table *some_rows(size_t count, const size_t *rows)
{
    bcat_table *table = plain_table(), *subset;
    ASSERT_OK(bcat_table_subset(table, count, rows, &subset, &error));
    bcat_table_free(table);
    return subset;
}

START_TEST(only_like_is_compared_with_like)
{
    const size_t reordered[] = {0, 1, 2, 3, 5, 4, 6, 7, 8, 9, 10, 11};
    double recoded[2][ROWS];
    memcpy(recoded, waits, sizeof recoded);
    recoded[1][9] = 1;
    const struct {
        bcat_loo *loo;
        const char *reason;
    } others[] = {
        {loo_of(some_rows(ROWS - 1, reordered), BCAT_CODING_GEOMETRIC), "\"b\" has 11"},
        {loo_of(some_rows(ROWS, reordered), BCAT_CODING_GEOMETRIC), "observation 5"},
        {loo_of(table_of(ROWS, 2, names, (double *)recoded), BCAT_CODING_GEOMETRIC), "tion 10"},
        {loo_of(plain_table(), BCAT_CODING_OBSERVED), "\"b\" has 9"},
        {loo_of(plain_table(), BCAT_CODING_POISSON), "one scale"}};
    bcat_loo *loo = loo_of(plain_table(), BCAT_CODING_GEOMETRIC);
    bcat_table *table;
    for (size_t k = 0; k < COUNT(others); k++) {
        ASSERT_REFUSED(compare(loo, others[k].loo, &table), BCAT_ERR_DATA, others[k].reason);
        bcat_loo_free(others[k].loo);
    }
    bcat_loo_free(loo);
}
END_TEST

RUN_TESTS({conjugate_models_match_exact_leave_one_out, nullptr, BCAT_CODING_OBSERVED + 1},
          {thinned_draws_match_exact_leave_one_out}, {a_count_stands_for_alike_observations},
          {a_subjects_rows_are_left_out_together},
          {a_point_posterior_scores_the_log_likelihood, nullptr, 3},
          {only_like_is_compared_with_like})
