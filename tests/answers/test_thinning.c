/* Large questions are answered from some of the draws, or some of the subjects, evenly spaced. Each
 * count of draws here is under twice what is kept, so a whole-number stride would miss the end. */
#include "answers/definition.h"

enum { MOST_DRAWS = 1900 };

static const design by_age = {BCAT_CODING_POISSON, BREAKS | AGE};

static void assert_thinned(double actual, const study *s, const double *values, size_t kept)
{
    ASSERT_NEAR(actual, mean_of(s->draws, values), thinning_error(s->draws, values, kept));
}

static bcat_table *answers_of(const study *s, const bcat_table *rows, bcat_quantity quantity,
                              double at)
{
    bcat_waits *waits = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_waits_new(s->fit, &waits, &error));
    if (rows)
        ASSERT_OK(bcat_waits_set_rows(waits, rows, nullptr, &error));
    ASSERT_OK(bcat_waits_run(waits, quantity, 1, &at, &table, &error));
    bcat_waits_free(waits);
    return table;
}

START_TEST(waits_keep_1000_draws)
{
    study *s = study_fit(study_new(by_age, 1100, MOST_DRAWS));
    bcat_table *rows = subjects_table(s->size, s->subjects);
    bcat_table *table = answers_of(s, rows, BCAT_QUANTITY_SURVIVAL, 14);
    for (size_t row = 0; row < s->size; row += 157) {
        double values[MOST_DRAWS];
        for (size_t draw = 0; draw < s->draws; draw++)
            values[draw] = follow(s, draw, &s->subjects[row], 0, 14).survival;
        assert_thinned(numbers_of(table, "mean")[row], s, values, 1000);
    }
    bcat_table_free(table);
    bcat_table_free(rows);
    study_free(s);
}

START_TEST(imputation_keeps_256_draws)
{
    study *s = study_fit(study_new(by_age, 24, 500));
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_fit_impute(s->fit, nullptr, &table, &error));
    ck_assert_uint_gt(bcat_table_rows(table), 0);
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const subject *who = s->spells[(size_t)numbers_of(table, "row")[row]].subject;
        double values[MOST_DRAWS];
        for (size_t draw = 0; draw < s->draws; draw++)
            values[draw] = who->time + follow(s, draw, who, who->time, INFINITY).mean_wait;
        assert_thinned(numbers_of(table, "mean")[row], s, values, 256);
    }
    bcat_table_free(table);
    study_free(s);
}

/* With everyone else alike, the comparison of the sexes is the difference of two predictions. */
START_TEST(comparisons_keep_100_draws)
{
    study *s = study_new((design){BCAT_CODING_POISSON, BREAKS | DOSE_AND_SEX}, 24, 780);
    const subject male = {.ward = s->largest_ward, .sex = 1, .dose = 2};
    const subject female = {.ward = s->largest_ward, .sex = 0, .dose = 2};
    for (subject *who = s->subjects; who < s->subjects + s->size; who++) {
        who->dose = who->ward == male.ward ? male.dose : who->dose;
        who->sex = who->ward == male.ward ? who->sex : male.sex;
    }
    study_fit(s);
    bcat_apc *apc = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_fit_apc(s->fit, BCAT_QUANTITY_MEAN, 14, &apc, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_EXACT, &error));
    ASSERT_OK(bcat_apc_run(apc, &table, &error));
    double values[MOST_DRAWS];
    for (size_t draw = 0; draw < s->draws; draw++)
        values[draw] =
            follow(s, draw, &female, 0, 14).mean_wait - follow(s, draw, &male, 0, 14).mean_wait;
    assert_thinned(value_for(table, "sex", "per_unit_signed"), s, values, 100);
    bcat_table_free(table);
    bcat_apc_free(apc);
    study_free(s);
}

/* The score plus p_loo is the log of the mean likelihood. */
START_TEST(loo_keeps_1000_draws)
{
    study *s = study_fit(study_new(by_age, 34000, MOST_DRAWS));
    bcat_loo *loo = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_loo_from_fit(s->fit, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    for (size_t row = 0; row < s->size; row += 4857) {
        double values[MOST_DRAWS];
        for (size_t draw = 0; draw < s->draws; draw++)
            values[draw] = exp(log_likelihood_of(s, draw, &s->subjects[row]));
        double lpd = numbers_of(table, "elpd_loo")[row] + numbers_of(table, "p_loo")[row];
        assert_thinned(exp(lpd), s, values, 1000);
    }
    bcat_table_free(table);
    bcat_loo_free(loo);
    study_free(s);
}

/* A ward's subjects are alike, so a sample's share on day 1 is binomial. */
START_TEST(predictive_checks_keep_200_draws)
{
    study *s = study_new((design){BCAT_CODING_GEOMETRIC, 0}, 24, 390);
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_predictive_posterior(study_fit(s)->fit, 6000, 1, (double[]){1}, 1, nullptr,
                                        &table, nullptr, &error));
    for (size_t ward = 0; ward < WARDS; ward++) {
        double values[MOST_DRAWS];
        for (size_t draw = 0; draw < s->draws; draw++)
            values[draw] = 1 - s->values[draw]->rate[ward];
        /* The smallest ward has 1,000 subjects in each sample. */
        double mean = mean_of(s->draws, values), noise = sqrt(mean * (1 - mean) / 1000 / 200);
        ASSERT_NEAR(value_for(table, ward_names[ward], "mean"), mean,
                    thinning_error(s->draws, values, 200) + 5 * noise);
    }
    bcat_table_free(table);
    study_free(s);
}

/* In order of risk the shares fall from at most 1 to at least 0, so a systematic sample of n misses
 * their mean by at most 1 / n. A random one would miss it by about ten times that. */
START_TEST(a_large_group_keeps_2048_subjects_in_order_of_risk)
{
    study *s = study_new((design){BCAT_CODING_POISSON, AGE | COUNTS}, 18000, 2);
    for (subject *who = s->subjects; who < s->subjects + s->size; who++)
        who->count *= who->age > 10 ? 3 : 1;
    s->values[0][0].age = 0.25;
    s->values[1][0].age = 0.2;
    bcat_table *table = answers_of(study_fit(s), nullptr, BCAT_QUANTITY_SURVIVAL, 1.5);
    double sums[WARDS] = {}, totals[WARDS] = {};
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        for (size_t draw = 0; draw < s->draws; draw++) {
            sums[who->ward] += who->count * follow(s, draw, who, 0, 1.5).survival;
            totals[who->ward] += who->count;
        }
    }
    for (size_t ward = 0; ward < WARDS; ward++)
        ASSERT_NEAR(value_for(table, ward_names[ward], "mean"), sums[ward] / totals[ward],
                    1.0 / 2048);
    bcat_table_free(table);
    study_free(s);
}

/* Nine times the sample is here the whole group, so the error is exact. */
START_TEST(a_sampled_group_reports_its_error)
{
    study *s = study_new((design){BCAT_CODING_POISSON, AGE | COUNTS}, 12000, 2);
    s->values[1][0] = s->values[0][0];
    bcat_table *table = answers_of(study_fit(s), nullptr, BCAT_QUANTITY_SURVIVAL, 1.5);
    double sums[WARDS] = {}, totals[WARDS] = {}, largest = 0;
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        sums[who->ward] += who->count * follow(s, 0, who, 0, 1.5).survival;
        totals[who->ward] += who->count;
    }
    for (size_t ward = 0; ward < WARDS; ward++) {
        double gap = fabs(value_for(table, ward_names[ward], "mean") - sums[ward] / totals[ward]);
        ASSERT_NEAR(value_for(table, ward_names[ward], "sampling_error"), gap, 1e-11);
        largest = fmax(largest, gap);
    }
    ck_assert_double_gt(largest, 1e-9);
    bcat_table_free(table);
    study_free(s);
}

RUN_TESTS({a_sampled_group_reports_its_error}, {waits_keep_1000_draws},
          {imputation_keeps_256_draws}, {comparisons_keep_100_draws}, {loo_keeps_1000_draws},
          {predictive_checks_keep_200_draws}, {a_large_group_keeps_2048_subjects_in_order_of_risk})
