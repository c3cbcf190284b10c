#include "calibration/ranks.h"
#include "core/random.h"
#include "core/special.h"
#include "support/tables.h"
#include "workflow/shelter.h"

/* Releases the calibration. */
static bcat_table *summary_of(bcat_calibration *calibration, size_t trials, bool expected)
{
    bool calibrated;
    bcat_table *summary;
    ASSERT_OK(bcat_calibration_run(calibration, trials, 1, &calibrated, &summary, nullptr, &error));
    for (size_t row = 0; expected && row < bcat_table_rows(summary); row++)
        ck_assert_msg(numbers_of(summary, "calibrated")[row] == 1, "%s: %s",
                      text_at(summary, "variable", row), text_at(summary, "message", row));
    ck_assert(calibrated == expected);
    bcat_calibration_free(calibration);
    return summary;
}

static bcat_calibration *calibration_of(const shelter *kind, const double *rate_prior)
{
    bcat_model *model = shelter_model(kind, 60, 1, rate_prior);
    bcat_calibration *calibration;
    ASSERT_OK(
        bcat_calibration_from_model(model, kind->features & AGE ? 0 : 20, &calibration, &error));
    bcat_model_free(model);
    return calibration;
}

static const double firm_prior[] = {4, 60};

START_TEST(every_model_is_calibrated)
{
    /* Under a firm prior no wait is so long that the trial has to censor it. */
    const double *prior = shelters[_i].features & UNCENSORED ? firm_prior : nullptr;
    size_t trials = shelters[_i].features & PIECES ? 24 : 40;
    bcat_table *summary = summary_of(calibration_of(&shelters[_i], prior), trials, true);
    ck_assert_uint_eq(row_where(summary, "variable", "log_likelihood") + 1,
                      bcat_table_rows(summary));
    bcat_table_free(summary);
}
END_TEST

START_TEST(ignored_censoring_is_caught)
{
    const shelter censored = {"", BCAT_CODING_OBSERVED, 0};
    bcat_table *summary = summary_of(calibration_of(&censored, firm_prior), 100, false);
    ck_assert_str_eq(text_at(summary, "message", 0), "the posterior lies too high");
    bcat_table_free(summary);
}
END_TEST

/* A user's model: the logit of a chance with a Beta(2, 6) prior, from a few tries. */
typedef enum bug { NO_BUG, DROPPED_JACOBIAN, NO_DENSITY, FAILURE } bug;

typedef struct tries {
    bug planted;
    double hits, misses;
} tries;

static bcat_status tries_density(void *user, const double *x, double *log_density, double *gradient)
{
    const tries *data = user;
    double jacobian = data->planted != DROPPED_JACOBIAN;
    double a = 1 + jacobian + data->hits, b = 5 + jacobian + data->misses;
    *log_density = a * x[0] - (a + b) * bcat__softplus(x[0]);
    gradient[0] = a - (a + b) * bcat__logistic(x[0]);
    return BCAT_OK;
}

static bcat_status tries_trial(void *user, uint64_t seed, void *room, double *truth,
                               bcat_density **posterior)
{
    tries *data = room;
    data->planted = *(const bug *)user;
    if (data->planted >= NO_DENSITY)
        return data->planted == FAILURE ? BCAT_ERR_CALLBACK : BCAT_OK;
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double chance = bcat__beta(&random, 2, 6);
    for (int i = 0; i < 2; i++)
        ++*(bcat__uniform(&random) < chance ? &data->hits : &data->misses);
    truth[0] = bcat__logit(chance);
    return bcat_density_new(1, tries_density, data, posterior, nullptr);
}

static bcat_calibration *calibration_with(bug *planted, size_t threads, bcat_progress_fn progress)
{
    bcat_calibration *calibration;
    bcat_control *control;
    ASSERT_OK(bcat_calibration_new(1, sizeof(tries), tries_trial, planted, &calibration, &error));
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_threads(control, threads, &error));
    ASSERT_OK(bcat_control_set_progress(control, progress, nullptr, &error));
    ASSERT_OK(bcat_calibration_set_control(calibration, control, &error));
    bcat_control_free(control);
    return calibration;
}

START_TEST(a_dropped_jacobian_is_caught)
{
    bcat_table_free(summary_of(calibration_with(&(bug){NO_BUG}, 2, nullptr), 300, true));
    bcat_table *summary =
        summary_of(calibration_with(&(bug){DROPPED_JACOBIAN}, 2, nullptr), 300, false);
    ck_assert_str_eq(text_at(summary, "message", 0), "the posterior lies too low");
    bcat_table_free(summary);
}
END_TEST

START_TEST(ranks_do_not_depend_on_threads)
{
    bcat_table *ranks[2];
    bug planted = NO_BUG;
    for (size_t i = 0; i < 2; i++) {
        bool calibrated;
        bcat_calibration *calibration = calibration_with(&planted, 1 + 2 * i, nullptr);
        ASSERT_OK(
            bcat_calibration_run(calibration, 20, 7, &calibrated, nullptr, &ranks[i], &error));
        bcat_calibration_free(calibration);
    }
    ck_assert_uint_eq(bcat_table_rows(ranks[0]), 40);
    ck_assert_str_eq(text_at(ranks[0], "variable", 20), "log_density");
    ck_assert_mem_eq(numbers_of(ranks[0], "rank"), numbers_of(ranks[1], "rank"),
                     40 * sizeof(double));
    bcat_table_free(ranks[0]);
    bcat_table_free(ranks[1]);
}
END_TEST

/* Ranks of truths that lie at shift + scale * z in the posterior's sds. */
static bool passes(size_t trials, double shift, double scale, uint64_t seed, bcat_table **summary)
{
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double values[200];
    for (size_t i = 0; i < trials; i++)
        values[i] = 50 * erfc(-(shift + scale * bcat__normal(&random)) / sqrt(2));
    bcat__ranks ranks = {1, trials, (const char *[]){"x"}, nullptr, values};
    bool calibrated;
    *summary = nullptr;
    ASSERT_OK(bcat__ranks_test(&ranks, &calibrated, summary, nullptr, &error));
    return calibrated;
}

START_TEST(the_uniformity_test_keeps_its_level)
{
    enum { RUNS = 2000 };
    double small = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        bcat_table *summary;
        passes(20, 0, 1, seed, &summary);
        small += numbers_of(summary, "p_value")[0] <= 0.05;
        bcat_table_free(summary);
    }
    /* Of three tests at a third of the level each, two are exact and independent. */
    double slack = 4 * sqrt(0.05 / RUNS);
    ck_assert(small / RUNS < 0.05 + slack && small / RUNS > 0.033 - slack);
}
END_TEST

START_TEST(the_uniformity_test_names_the_fault)
{
    static const struct {
        double shift, scale;
        const char *word;
    } faults[] = {{-0.7, 1, "high"}, {0.7, 1, "low"}, {0, 1.6, "narrow"}, {0, 0.6, "wide"}};
    bcat_table *summary;
    double scale = faults[_i].scale;
    ck_assert(!passes(200, faults[_i].shift, scale, 1, &summary));
    ck_assert_ptr_nonnull(strstr(text_at(summary, "message", 0), faults[_i].word));
    ASSERT_NEAR(numbers_of(summary, "bias")[0], -faults[_i].shift, 4 * scale / sqrt(200));
    ASSERT_NEAR(numbers_of(summary, "spread")[0], scale, 4 * scale / sqrt(400));
    bcat_table_free(summary);
}
END_TEST

static bcat_status cancel(void *, double fraction)
{
    return fraction > 0.2 ? BCAT_ERR_CANCELLED : BCAT_OK;
}

START_TEST(failures_are_named)
{
    bug planted = NO_BUG;
    bool calibrated;
    bcat_calibration *calibration = calibration_with(&planted, 2, cancel);
    ASSERT_REFUSED(bcat_calibration_run(calibration, 5, 1, &calibrated, nullptr, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "trials is 5");
    ASSERT_REFUSED(bcat_calibration_run(calibration, 20, 1, &calibrated, nullptr, nullptr, &error),
                   BCAT_ERR_CANCELLED, "cancelled");
    planted = NO_DENSITY;
    ASSERT_REFUSED(bcat_calibration_run(calibration, 20, 1, &calibrated, nullptr, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "no density");
    planted = FAILURE;
    ASSERT_REFUSED(bcat_calibration_run(calibration, 20, 1, &calibrated, nullptr, nullptr, &error),
                   BCAT_ERR_CALLBACK, "trial 1:");
    bcat_calibration_free(calibration);
}
END_TEST

RUN_TESTS({every_model_is_calibrated, nullptr, COUNT(shelters)}, {ignored_censoring_is_caught},
          {a_dropped_jacobian_is_caught}, {ranks_do_not_depend_on_threads},
          {the_uniformity_test_keeps_its_level}, {the_uniformity_test_names_the_fault, nullptr, 4},
          {failures_are_named})
