#include "core/random.h"
#include "workflow/waiting.h"

enum { ROWS = 240, DAYS = 0, EVENT = 1, WHEN = 2 };
static const char *const names[] = {"days", "event", "when"};
static double cells[3][ROWS];

/* Rows in no order of `when`, whose chance per day is 0.1 until it reaches 120. */
static void simulate_halves(double later_chance)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t i = 0; i < ROWS; i++) {
        cells[WHEN][i] = i * 7 % ROWS;
        cells[DAYS][i] = cells[EVENT][i] = 0;
        while (cells[DAYS][i] < 20 && !cells[EVENT][i]) {
            cells[DAYS][i]++;
            cells[EVENT][i] = bcat__uniform(&random) < (cells[WHEN][i] < 120 ? 0.1 : later_chance);
        }
    }
}

static bcat_fit *fit_cells(void)
{
    return fit_table(table_of(ROWS, 3, names, (double *)cells), BCAT_CODING_GEOMETRIC);
}

static bcat_table *scores_of(bcat_fit *fit, const char *column, size_t parts)
{
    bcat_split *split;
    bcat_table *scores;
    ASSERT_OK(bcat_split_new(fit, column, parts, 2, nullptr, &split, &error));
    bcat_fit_free(fit);
    ASSERT_OK(bcat_split_scores(split, &scores, &error));
    bcat_split_free(split);
    return scores;
}

typedef enum training { EVERY_ROW, SAME_PART, OTHER_PARTS } training;

/* The exact score of a part, each row predicted from the training rows other than itself. The
 * Monte Carlo errors of the rows come from the same draws, so `mcse` adds them up. */
static double exact_score(size_t parts, size_t part, training from, double *mcse)
{
    double score = 0;
    *mcse = 0;
    for (size_t i = 0; i < ROWS; i++) {
        if ((size_t)cells[WHEN][i] * parts / ROWS != part)
            continue;
        double events = 0, exposure = 0, days = cells[DAYS][i], event = cells[EVENT][i];
        for (size_t j = 0; j < ROWS; j++) {
            bool same = (size_t)cells[WHEN][j] * parts / ROWS == part;
            bool trains = j != i && (from == EVERY_ROW || same == (from == SAME_PART));
            events += trains * cells[EVENT][j];
            exposure += trains * cells[DAYS][j];
        }
        double exact = log_predictive(BCAT_CODING_GEOMETRIC, events, exposure, days, event, 1);
        double square = log_predictive(BCAT_CODING_GEOMETRIC, events, exposure, days, event, 2);
        score += exact;
        *mcse += sqrt(expm1(square - 2 * exact) / 1000);
    }
    return score;
}

START_TEST(each_part_matches_its_exact_scores)
{
    const char *const columns[] = {"elpd_combined", "elpd_separate", "elpd_held_out"};
    size_t parts = 2 + _i;
    simulate_halves(0.3);
    bcat_table *scores = scores_of(fit_cells(), "when", parts);
    ck_assert_uint_eq(bcat_table_rows(scores), parts + 1);
    for (training from = EVERY_ROW; from <= OTHER_PARTS; from++) {
        const double *elpd = numbers_of(scores, columns[from]);
        double total = 0, mcse;
        for (size_t part = 0; part < parts; part++) {
            double exact = exact_score(parts, part, from, &mcse);
            ASSERT_NEAR(elpd[part], exact, 4 * mcse);
            total += elpd[part];
        }
        ASSERT_NEAR(elpd[parts], total, 1e-9);
    }
    ck_assert_str_eq(text_at(scores, "from", 1), parts == 2 ? "120" : "80");
    ck_assert_str_eq(text_at(scores, "to", parts), "239");
    ck_assert_double_gt(value_for(scores, "all", "separate_diff"),
                        2 * value_for(scores, "all", "separate_se"));
    ck_assert_double_lt(value_for(scores, "all", "held_out_diff"), 0);
    bcat_table_free(scores);
}
END_TEST

static bcat_status watch(void *user, double fraction)
{
    double *last = user;
    ck_assert_double_ge(fraction, *last - 1e-12);
    *last = fraction;
    return fraction > last[1] ? BCAT_ERR_CANCELLED : BCAT_OK;
}

START_TEST(estimates_widen_in_small_parts_and_progress_is_reported)
{
    simulate_halves(0.1);
    bcat_fit *fit = fit_cells();
    bcat_control *control;
    bcat_split *split;
    double progress[] = {0, 0.5}; /* The last fraction, and where to cancel. */
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_progress(control, watch, progress, &error));
    ASSERT_REFUSED(bcat_split_new(fit, nullptr, 4, 1, control, &split, &error), BCAT_ERR_CANCELLED,
                   "cancelled");
    progress[0] = 0;
    progress[1] = 2;
    ASSERT_OK(bcat_split_new(fit, nullptr, 4, 1, control, &split, &error));
    ASSERT_NEAR(progress[0], 1, 1e-12);

    bcat_table *estimates;
    ASSERT_OK(bcat_split_estimates(split, &estimates, &error));
    ck_assert_str_eq(text_at(estimates, "part", 4), "all");
    double a = 1, n = 11;
    for (size_t i = 60; i < 120; i++) {
        a += cells[EVENT][i];
        n += cells[DAYS][i];
    }
    double sd = sqrt(a * (n - a) / (n + 1)) / n;
    ASSERT_NEAR(numbers_of(estimates, "mean")[1], a / n, 4 * sd / sqrt(1000));
    ASSERT_NEAR(numbers_of(estimates, "sd")[1], sd, 4 * sd / sqrt(2000));
    ck_assert(bcat_split_fit(split, 3) && !bcat_split_fit(split, 4));
    bcat_table_free(estimates);
    bcat_split_free(split);
    bcat_control_free(control);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(ties_stay_together_and_missing_cells_are_reported)
{
    simulate_halves(0.1);
    for (size_t i = 0; i < ROWS; i++)
        cells[WHEN][i] = i < 10 ? NAN : fmax(floor(i / 10.0), 21);
    bcat_table *scores = scores_of(fit_cells(), "when", _i ? 3 : 0);
    const double sizes[] = {210, 10, 10, 230};
    ck_assert_mem_eq(numbers_of(scores, "observations"), sizes, sizeof sizes);
    ck_assert_ptr_nonnull(strstr(text_at(scores, "note", 3), "10 of 240"));
    bcat_table_free(scores);
}
END_TEST

START_TEST(dates_are_cut_in_order_and_subjects_stay_whole)
{
    const char *const columns[] = {"days", "event", "entry", "subject"};
    const double rows[4][6] = {
        {2, 3, 4, 5, 6, 7}, {0, 0, 1, 1, 1, 1}, {0, 0, 0, 0, 2, 3}, {1, 2, 3, 4, 1, 2}};
    bcat_table *table = table_of(6, 4, columns, (double *)rows);
    ASSERT_OK(bcat_table_add_dates(table, "date", (double[]){31, 0, 59, 1, 0, 365}, &error));
    bcat_table *scores = scores_of(fit_table(table, BCAT_CODING_POISSON), "Date", 2);
    ck_assert_str_eq(text_at(scores, "to", 0), "1970-01-02");
    ck_assert_str_eq(text_at(scores, "to", 1), "1970-03-01");
    ASSERT_NEAR(value_for(scores, "1", "observations"), 2, 0);
    ASSERT_NEAR(value_for(scores, "1", "events"), 2, 0);
    bcat_table_free(scores);
}
END_TEST

START_TEST(impossible_splits_are_refused)
{
    simulate_halves(0.1);
    bcat_fit *fit = fit_cells();
    bcat_split *split;
    ASSERT_REFUSED(bcat_split_new(fit, "absent", 2, 1, nullptr, &split, &error), BCAT_ERR_DATA,
                   "absent");
    ASSERT_REFUSED(bcat_split_new(fit, "when", 1, 1, nullptr, &split, &error), BCAT_ERR_ARGUMENT,
                   "parts is 1");
    ASSERT_REFUSED(bcat_split_new(fit, "event", 3, 1, nullptr, &split, &error), BCAT_ERR_DATA,
                   "number 2");
    ASSERT_REFUSED(bcat_split_new(fit, "when", 0, 1, nullptr, &split, &error), BCAT_ERR_LIMIT,
                   "240 parts");
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({each_part_matches_its_exact_scores, nullptr, 2},
          {estimates_widen_in_small_parts_and_progress_is_reported},
          {ties_stay_together_and_missing_cells_are_reported, nullptr, 2},
          {dates_are_cut_in_order_and_subjects_stay_whole}, {impossible_splits_are_refused})
