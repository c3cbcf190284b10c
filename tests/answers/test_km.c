/* Kaplan-Meier and Aalen-Johansen, from a count of the subjects at each time. */
#include "answers/definition.h"

enum { SIZE = 240, STEPS_PER_UNIT = 4, HORIZON = 14, STEPS = STEPS_PER_UNIT * HORIZON };

/* At step k, which is time k / 4. The terms are those of Greenwood's sum. */
typedef struct curve {
    double survival[STEPS + 1], terms[STEPS + 1], incidence[CAUSES][STEPS + 1];
} curve;

static curve curve_of(const study *s, size_t ward)
{
    curve c = {.survival = {1}};
    for (size_t k = 1; k <= STEPS; k++) {
        risk_set set = risk_set_at(s, ward, (double)k / STEPS_PER_UNIT);
        ASSERT_NEAR(set.at_risk > set.ended, true, 0);
        c.survival[k] = c.survival[k - 1] * (1 - set.ended / set.at_risk);
        c.terms[k] = set.ended / (set.at_risk * (set.at_risk - set.ended));
        for (size_t cause = 0; cause < CAUSES; cause++)
            c.incidence[cause][k] = c.incidence[cause][k - 1] +
                                    c.survival[k - 1] * set.outcomes[1 + cause] / set.at_risk;
    }
    return c;
}

static void assert_survival(const study *s, const bcat_table *table, size_t row, const curve *c)
{
    double time = numbers_of(table, "time")[row], sum = 0;
    size_t step = (size_t)(time * STEPS_PER_UNIT);
    for (size_t k = 0; k <= step; k++)
        sum += c->terms[k];
    double share = c->survival[step], factor = exp(1.959963984540054 * sqrt(sum));
    size_t ward = index_of(text_at(table, "group", row), WARDS, ward_names);
    ASSERT_EXACT(numbers_of(table, "at_risk")[row], risk_set_at(s, ward, time).at_risk);
    ASSERT_EXACT(numbers_of(table, "survival")[row], share);
    ASSERT_EXACT(numbers_of(table, "se")[row], share * sqrt(sum));
    ASSERT_EXACT(numbers_of(table, "lower")[row], share / factor);
    ASSERT_EXACT(numbers_of(table, "upper")[row], fmin(share * factor, 1));
}

static void assert_summary(const study *s, const bcat_table *table, size_t ward, const curve *c)
{
    double area = 0, variance = 0, subjects = 0;
    for (size_t k = STEPS; k-- > 0;) {
        area += c->survival[k] / STEPS_PER_UNIT;
        variance += area * area * c->terms[k];
    }
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++)
        subjects += who->count * (who->ward == ward);
    ASSERT_EXACT(value_for(table, ward_names[ward], "restricted_mean"), area);
    ASSERT_EXACT(value_for(table, ward_names[ward], "restricted_mean_se"), sqrt(variance));
    if (!has(s, START_STOP))
        ASSERT_EXACT(value_for(table, ward_names[ward], "rows"), subjects);
}

START_TEST(the_curves_follow_their_definitions)
{
    const double times[] = {1, 2.5, 7, HORIZON};
    study *s = study_fit(study_new(designs[_i], SIZE, 2));
    bcat_dataset *data = nullptr;
    bcat_km *km = nullptr;
    bcat_table *survival = nullptr, *incidence = nullptr, *summary = nullptr;
    ASSERT_OK(try_dataset(study_table(s), s->recipe, &data));
    ASSERT_OK(bcat_km_new(data, true, &km, &error));
    ASSERT_OK(bcat_km_survival(km, COUNT(times), times, &survival, &error));
    ASSERT_OK(bcat_km_incidence(km, COUNT(times), times, &incidence, &error));
    ASSERT_OK(bcat_km_summary(km, HORIZON, &summary, &error));
    curve curves[WARDS];
    for (size_t ward = 0; ward < WARDS; ward++) {
        curves[ward] = curve_of(s, ward);
        assert_summary(s, summary, ward, &curves[ward]);
    }
    ck_assert_uint_eq(bcat_table_rows(survival), WARDS * COUNT(times));
    for (size_t row = 0; row < bcat_table_rows(survival); row++)
        assert_survival(s, survival, row,
                        &curves[index_of(text_at(survival, "group", row), WARDS, ward_names)]);
    ck_assert_uint_eq(bcat_table_rows(incidence), WARDS * s->causes * COUNT(times));
    for (size_t row = 0; row < bcat_table_rows(incidence); row++) {
        const curve *c = &curves[index_of(text_at(incidence, "group", row), WARDS, ward_names)];
        size_t cause = index_of(text_at(incidence, "cause", row), CAUSES, outcome_names + 1);
        size_t step = (size_t)(numbers_of(incidence, "time")[row] * STEPS_PER_UNIT);
        ASSERT_EXACT(numbers_of(incidence, "incidence")[row], c->incidence[cause][step]);
    }
    bcat_table_free(summary);
    bcat_table_free(incidence);
    bcat_table_free(survival);
    bcat_km_free(km);
    bcat_dataset_free(data);
    study_free(s);
}

RUN_TESTS({the_curves_follow_their_definitions, .cases = DESIGNS})
