/* Posterior predictive checks. Every draw is the same here, so a band is sampling noise alone. */
#include "answers/definition.h"

enum { SAMPLES = 200, SAMPLE_SIZE = 1500, VISIT = 4, VISITS = LAST_TIME / VISIT };

/* About 20,000 subjects, whose waits end at a few visits, so that outcomes tie with censoring. */
static study *large_study(design plan)
{
    plan.features = (plan.features & ~START_STOP) | COUNTS;
    study *s = study_new(plan, 48, 2);
    memcpy(s->values[1], s->values[0], sizeof *s->values);
    for (subject *who = s->subjects; who < s->subjects + s->size; who++) {
        who->count *= 100;
        who->time = VISIT * ceil(who->time / VISIT);
    }
    return s;
}

static bcat_table *bands_of(const study *s, size_t count, const double *times)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_predictive_posterior(s->fit, SAMPLE_SIZE, count, times, 1, nullptr, &table,
                                        nullptr, &error));
    return table;
}

/* The chance that a subject is censored at each visit or, in the last place, never. */
static void censoring_of(const study *s, const subject *who, double chances[VISITS + 1])
{
    double left = 1;
    for (int visit = 0; visit < VISITS; visit++) {
        double time = VISIT * (visit + 1);
        risk_set set = risk_set_at(s, who->ward, time);
        double hazard = set.outcomes[0] > 0 ? set.outcomes[0] / (set.at_risk - set.ended) : 0;
        left -= chances[visit] = time < who->time ? 0 : who->outcome ? left * hazard : left;
    }
    chances[VISITS] = left;
}

typedef struct interval {
    size_t ward, cause;
    double from, to;
} interval;

/* Totals over a ward. The variance is that of events - rate * exposure, over the times of
 * censoring: they may be drawn just once, for all the samples. */
typedef struct totals {
    double events, exposure, variance;
} totals;

static totals expected_totals(const study *s, interval in, double rate)
{
    totals sum = {};
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        double chances[VISITS + 1], start = fmax(in.from, who->entry), mean = 0, square = 0;
        if (who->ward != in.ward)
            continue;
        censoring_of(s, who, chances);
        double present = follow(s, 0, who, who->entry, start).survival;
        for (int visit = 0; visit <= VISITS; visit++) {
            fate f = follow(s, 0, who, start, fmax(fmin(in.to, VISIT * (visit + 1)), start));
            double events = present * f.incidence[in.cause], exposure = present * f.mean_wait;
            sum.events += who->count * chances[visit] * events;
            sum.exposure += who->count * chances[visit] * exposure;
            mean += chances[visit] * (events - rate * exposure);
            square += chances[visit] * pow(events - rate * exposure, 2);
        }
        sum.variance += who->count * fmax(square - mean * mean, 0);
    }
    return sum;
}

static double observed_rate(const study *s, interval in)
{
    double events = 0, exposure = 0;
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        double count = who->count * (who->ward == in.ward);
        events +=
            count * (who->outcome == in.cause + 1 && who->time > in.from && who->time <= in.to);
        exposure += count * fmax(fmin(who->time, in.to) - fmax(who->entry, in.from), 0);
    }
    return events / exposure;
}

static void assert_hazards(const study *s, size_t count, const double *times)
{
    bcat_table *table = bands_of(s, count, times);
    size_t found = 0;
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        if (strcmp(text_at(table, "quantity", row), "hazard") != 0)
            continue;
        const interval in = {index_of(text_at(table, "group", row), WARDS, ward_names),
                             index_of(text_at(table, "cause", row), CAUSES, outcome_names + 1),
                             numbers_of(table, "from")[row], numbers_of(table, "time")[row]};
        totals sum = expected_totals(s, in, 0);
        double rate = sum.events / sum.exposure, sd = numbers_of(table, "sd")[row];
        double variance = expected_totals(s, in, rate).variance / pow(sum.exposure, 2);
        /* A ratio's bias is at most its variance over its mean. */
        ASSERT_NEAR(numbers_of(table, "mean")[row], rate,
                    5 * sqrt(sd * sd / SAMPLES + variance) + sd * sd / rate);
        ASSERT_EXACT(numbers_of(table, "observed")[row], observed_rate(s, in));
        found++;
    }
    ck_assert_uint_eq(found, WARDS * s->causes * count);
    bcat_table_free(table);
}

START_TEST(the_hazard_is_that_of_the_subjects_at_risk)
{
    study *s = study_fit(large_study(designs[_i]));
    assert_hazards(s, 3, (double[]){3, 8, 16});
    study_free(s);
}

/* The hazard rises so steeply that its average shows who was still observed late. */
START_TEST(samples_are_censored_as_the_data_are)
{
    study *s = large_study((design){BCAT_CODING_GEOMETRIC, BREAKS});
    for (size_t i = 0; i < s->size; i++) {
        s->subjects[i].time = VISIT * (i / 6 < 6 ? 1 + i / 18 : 4);
        s->subjects[i].outcome = i / 6 % 3 != 1;
    }
    for (size_t draw = 0; draw < s->draws; draw++)
        memcpy(s->values[draw]->alpha, (double[]){-6, -5, -3, 0}, sizeof s->values[draw]->alpha);
    assert_hazards(study_fit(s), 1, (double[]){16});
    study_free(s);
}

static study *uncensored_study(design plan)
{
    study *s = large_study(plan);
    for (subject *who = s->subjects; who < s->subjects + s->size; who++)
        who->outcome += !who->outcome;
    return s;
}

/* A ward's subjects are alike, so each share is binomial, in the ward's part of the sample. */
START_TEST(shares_are_binomial)
{
    study *s = uncensored_study(
        (design){_i ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC, BREAKS | COMPETING});
    study_fit(s);
    double subjects[WARDS];
    for (size_t ward = 0; ward < WARDS; ward++)
        subjects[ward] = risk_set_at(s, ward, 1).at_risk;
    bcat_table *table = bands_of(s, 2, (double[]){5, 13});
    ck_assert_uint_eq(bcat_table_rows(table), WARDS * (1 + 2 * CAUSES) * 2);
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        if (strcmp(text_at(table, "quantity", row), "hazard") == 0)
            continue;
        const char *cause = text_at(table, "cause", row);
        const subject who = {.ward = index_of(text_at(table, "group", row), WARDS, ward_names)};
        fate f = follow(s, 0, &who, 0, numbers_of(table, "time")[row]);
        double share = cause ? f.incidence[index_of(cause, CAUSES, outcome_names + 1)] : f.survival;
        double size = SAMPLE_SIZE * subjects[who.ward] / (WARDS * mean_of(WARDS, subjects));
        double sd = sqrt(share * (1 - share) / size);
        ASSERT_NEAR(numbers_of(table, "mean")[row], share, 5 * sd / sqrt(SAMPLES));
        ASSERT_NEAR(numbers_of(table, "sd")[row], sd, 5 * sd / sqrt(2 * SAMPLES));
    }
    bcat_table_free(table);
    study_free(s);
}

/* The data wait much longer than the model expects. */
START_TEST(the_verdict_gives_both_values_at_the_worst_place)
{
    study *s = uncensored_study((design){BCAT_CODING_GEOMETRIC, 0});
    for (size_t ward = 0; ward < WARDS; ward++)
        s->values[0]->rate[ward] = s->values[1]->rate[ward] = 0.2 + 0.02 * ward;
    study_fit(s);
    bcat_table *table = nullptr;
    bool fits = true;
    ASSERT_OK(bcat_predictive_verdict(s->fit, 1, nullptr, &fits, &table, &error));
    ck_assert(!fits);
    for (size_t row = 0; row < 2; row++) {
        const interval in = {index_of(text_at(table, "group", row), WARDS, ward_names), 0,
                             numbers_of(table, "from")[row], numbers_of(table, "time")[row]};
        const subject who = {.ward = in.ward};
        double size = risk_set_at(s, in.ward, 1).at_risk, trials = size;
        double observed = risk_set_at(s, in.ward, in.to + 0.5).at_risk / size;
        double expected = follow(s, 0, &who, 0, in.to).survival;
        if (row == row_where(table, "quantity", "hazard")) {
            observed = observed_rate(s, in);
            expected = s->values[0]->rate[in.ward];
            trials = expected_totals(s, in, 0).exposure;
        }
        ASSERT_EXACT(numbers_of(table, "p_value")[row], 1.0 / (SAMPLES + 1));
        ASSERT_EXACT(numbers_of(table, "observed")[row], observed);
        ASSERT_NEAR(numbers_of(table, "expected")[row], expected,
                    5 * sqrt(expected * (1 - expected) / trials / SAMPLES));
    }
    bcat_table_free(table);
    study_free(s);
}

START_TEST(events_in_no_time_have_no_hazard)
{
    bcat_model *model = model_of(table_from("t,e\n0,1\n2,1\n"), BCAT_CODING_POISSON,
                                 "time t; event e; breaks none");
    bcat_fit *fit = fit_at(model, (double[]){0.5});
    bcat_table *table = nullptr;
    ASSERT_OK(
        bcat_predictive_posterior(fit, 0, 1, (double[]){0}, 1, nullptr, &table, nullptr, &error));
    ck_assert(isnan(numbers_of(table, "observed")[row_where(table, "quantity", "hazard")]));
    bcat_table_free(table);
    bcat_fit_free(fit);
}

RUN_TESTS({the_hazard_is_that_of_the_subjects_at_risk, .cases = DESIGNS},
          {samples_are_censored_as_the_data_are}, {shares_are_binomial, .cases = 2},
          {the_verdict_gives_both_values_at_the_worst_place}, {events_in_no_time_have_no_hazard})
