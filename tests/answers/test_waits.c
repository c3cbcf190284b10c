/* Every quantity, for every choice of whom to ask about, under every design. */
#include "answers/definition.h"

enum { SIZE = 24, DRAWS = 12, MOST_DRAWS = 150, MOST_GROUPS = SITES, NO_GROUP = MOST_GROUPS };

/* The groups that an answer should have, each with its subjects. */
typedef struct groups {
    size_t count, versus;
    const char *labels[MOST_GROUPS];
    size_t sizes[MOST_GROUPS];
    subject subjects[MOST_GROUPS][SIZE];
    double waited;
} groups;

static void join(groups *g, size_t group, const char *label, subject who)
{
    g->count = group < g->count ? g->count : group + 1;
    g->labels[group] = label;
    g->subjects[group][g->sizes[group]++] = who;
}

/* Beside covariates, late entry makes a group's mixture change: test_paths.c has that. */
static design starting_together(design plan)
{
    plan.features &= plan.features & ANY_COVARIATE ? ~(unsigned)LATE_ENTRY : ~0U;
    return plan;
}

static groups wards_of(const study *s)
{
    groups g = {.versus = s->largest_ward};
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++)
        join(&g, who->ward, ward_names[who->ward], *who);
    return g;
}

/* Everyone, with a column put at each of its values. */
static groups contrast_of(const study *s, const char *column, size_t count, const subject *subjects)
{
    static const char *const columns[] = {"ward", "sex", "dose", "site"};
    static const char *const dose_names[] = {"-0.5", "2", "10.25"};
    const char *const *names[] = {ward_names, sex_names, dose_names, site_names};
    const size_t levels[] = {WARDS, SEXES, DOSES, SITES};
    const size_t references[] = {s->largest_ward, s->reference_sex, 0,
                                 index_of("D", SITES, site_names)};
    size_t which = index_of(column, COUNT(columns), columns);
    groups g = {.versus = references[which]};
    for (size_t level = 0; level < levels[which]; level++) {
        for (size_t i = 0; i < count; i++) {
            subject who = subjects[i];
            who.ward = which == 0 ? level : who.ward;
            who.sex = which == 1 ? level : who.sex;
            who.dose = which == 2 ? doses[level] : who.dose;
            who.site = which == 3 ? level : who.site;
            join(&g, level, names[which][level], who);
        }
    }
    return g;
}

/* Each subject weighs its count, times its chance of having waited that long. */
static double expected_answer(const study *s, const groups *g, size_t group, size_t draw,
                              bcat_quantity quantity, size_t cause, double at)
{
    member members[SIZE];
    for (size_t i = 0; i < g->sizes[group]; i++) {
        const subject *who = &g->subjects[group][i];
        members[i] = (member){*who, draw, who->count * follow(s, draw, who, 0, g->waited).survival};
    }
    return answer_for(&(mixture){s, g->sizes[group], members, g->waited}, quantity, cause, at);
}

static bool is_per_cause(bcat_quantity quantity)
{
    return quantity == BCAT_QUANTITY_INCIDENCE || quantity == BCAT_QUANTITY_HAZARD;
}

/* Checks the rows that answer one question, and returns how many they are. */
static size_t assert_question(const study *s, const groups *g, const bcat_table *table,
                              bcat_quantity quantity, size_t cause, double at)
{
    static const char *const names[] = {"survival", "incidence", "hazard", "mean", "quantile"};
    double expected[MOST_GROUPS + 1][MOST_DRAWS] = {{}}, values[MOST_DRAWS];
    for (size_t group = 0; group < g->count; group++)
        for (size_t draw = 0; draw < s->draws; draw++)
            expected[group][draw] = expected_answer(s, g, group, draw, quantity, cause, at);

    size_t found = 0, seen[2][MOST_GROUPS] = {{}};
    const double *ats = numbers_of(table, "at");
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        if (ats[row] != at || strcmp(text_at(table, "quantity", row), names[quantity]) != 0 ||
            (is_per_cause(quantity) &&
             index_of(text_at(table, "cause", row), CAUSES, outcome_names + 1) != cause))
            continue;
        size_t group = index_of(text_at(table, "group", row), g->count, g->labels);
        const char *versus = text_at(table, "versus", row);
        ASSERT_NEAR(seen[versus != nullptr][group]++, 0, 0);
        if (versus)
            ASSERT_NEAR(index_of(versus, g->count, g->labels), g->versus, 0);
        for (size_t draw = 0; draw < s->draws; draw++)
            values[draw] = expected[group][draw] - expected[versus ? g->versus : NO_GROUP][draw];
        /* A quantile is the root of an equation, found to a tolerance. */
        assert_summarises(table, row, "mean", "", s->draws, values,
                          quantity == BCAT_QUANTITY_QUANTILE ? 1e-6 : ROUNDING);
        found++;
    }
    ck_assert_uint_eq(found, g->versus == NO_GROUP ? g->count : 2 * g->count - 1);
    return found;
}

static void assert_run(const study *s, const groups *g, const bcat_waits *waits,
                       bcat_quantity quantity, size_t count, const double *at)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_waits_run(waits, quantity, count, at, &table, &error));
    size_t rows = 0;
    for (size_t cause = 0; cause < (is_per_cause(quantity) ? s->causes : 1); cause++)
        for (size_t i = 0; i < count; i++)
            rows += assert_question(s, g, table, quantity, cause, at[i]);
    ck_assert_uint_eq(bcat_table_rows(table), rows);
    bcat_table_free(table);
}

/* The times are out of order, and lie on, between and beyond the breaks. */
static void assert_every_quantity(const study *s, const groups *g, const bcat_waits *waits)
{
    const double times[] = {7, 0, 15, INFINITY, 4.5, 1}, days[] = {8, 1, 13, 7, 3, 4};
    const double horizons[] = {9.75, 0.5, 7, INFINITY}, shares[] = {0.5, 0.02, 0.9};
    assert_run(s, g, waits, BCAT_QUANTITY_SURVIVAL, COUNT(times), times);
    assert_run(s, g, waits, BCAT_QUANTITY_INCIDENCE, COUNT(times), times);
    assert_run(s, g, waits, BCAT_QUANTITY_HAZARD, COUNT(days), days);
    assert_run(s, g, waits, BCAT_QUANTITY_MEAN, COUNT(horizons), horizons);
    assert_run(s, g, waits, BCAT_QUANTITY_QUANTILE, COUNT(shares), shares);
}

static bcat_waits *waits_of(const study *s)
{
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(s->fit, &waits, &error));
    return waits;
}

START_TEST(a_group_averages_over_its_subjects)
{
    study *s = study_fit(study_new(starting_together(designs[_i]), SIZE, DRAWS));
    groups g = wards_of(s);
    bcat_waits *waits = waits_of(s);
    assert_every_quantity(s, &g, waits);
    bcat_waits_free(waits);
    study_free(s);
}

START_TEST(those_who_have_waited_are_a_selection)
{
    study *s = study_fit(study_new(starting_together(designs[_i]), SIZE, 4));
    groups g = wards_of(s);
    bcat_waits *waits = waits_of(s);
    /* Within a piece, on a break, and past the last. */
    const double waited[] = {s->daily ? 4 : 3.75, 7, 14};
    for (size_t i = 0; i < COUNT(waited); i++) {
        ASSERT_OK(bcat_waits_set_waited(waits, g.waited = waited[i], &error));
        assert_every_quantity(s, &g, waits);
    }
    bcat_waits_free(waits);
    study_free(s);
}

static void assert_contrast(const study *s, bcat_waits *waits, const char *column, size_t count,
                            const subject *subjects)
{
    groups g = contrast_of(s, column, count, subjects);
    ASSERT_OK(bcat_waits_set_contrast(waits, column, &error));
    for (int waited = 0; waited <= 5; waited += 5) {
        ASSERT_OK(bcat_waits_set_waited(waits, g.waited = waited, &error));
        assert_run(s, &g, waits, BCAT_QUANTITY_MEAN, 1, (double[]){14});
        assert_run(s, &g, waits, BCAT_QUANTITY_HAZARD, 1, (double[]){4});
    }
}

START_TEST(a_contrast_puts_everyone_at_each_value)
{
    study *s = study_fit(study_new(starting_together(designs[_i]), SIZE, 4));
    bcat_waits *waits = waits_of(s);
    assert_contrast(s, waits, "ward", s->size, s->subjects);
    if (has(s, DOSE_AND_SEX)) {
        assert_contrast(s, waits, "sex", s->size, s->subjects);
        assert_contrast(s, waits, "dose", s->size, s->subjects);
    }
    if (has(s, FIXED_SITES))
        assert_contrast(s, waits, "site", s->size, s->subjects);
    bcat_waits_free(waits);
    study_free(s);
}

/* The new table lacks some levels, so its own numbering of them is not the model's. */
START_TEST(new_rows_are_answered_one_by_one_or_contrasted)
{
    const subject fresh[] = {{.count = 1, .ward = 2, .sex = 1, .site = 7, .dose = 6, .age = 20},
                             {.count = 1, .ward = 1, .sex = 1, .site = 3, .dose = -3, .age = 2},
                             {.count = 1, .ward = 2, .sex = 1, .site = 11, .dose = 0, .age = 0},
                             {.count = 1, .ward = 2, .sex = 1, .site = 7, .dose = 6, .age = 20}};
    const char *const labels[] = {"1", "2", "3", "4"};
    study *s = study_fit(study_new(starting_together(designs[_i]), SIZE, DRAWS));
    groups g = {.versus = NO_GROUP};
    for (size_t i = 0; i < COUNT(fresh); i++)
        join(&g, i, labels[i], fresh[i]);
    bcat_table *rows = subjects_table(COUNT(fresh), fresh);
    bcat_waits *waits = waits_of(s);
    ASSERT_OK(bcat_waits_set_rows(waits, rows, nullptr, &error));
    assert_every_quantity(s, &g, waits);
    assert_contrast(s, waits, has(s, DOSE_AND_SEX) ? "dose" : "ward", COUNT(fresh), fresh);
    bcat_table_free(rows);
    bcat_waits_free(waits);
    study_free(s);
}

START_TEST(the_summary_asks_the_usual_questions)
{
    const design plan = {BCAT_CODING_POISSON, BREAKS | DOSE_AND_SEX | COUNTS | COMPETING};
    const double shares[] = {0.25, 0.5, 0.75, 0.9}, horizon = 9;
    study *s = study_fit(study_new(plan, SIZE, MOST_DRAWS));
    groups g = wards_of(s);
    bcat_waits *waits = waits_of(s);
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_waits_summary(waits, horizon, &table, &error));
    for (size_t i = 0; i < COUNT(shares); i++)
        assert_question(s, &g, table, BCAT_QUANTITY_QUANTILE, 0, shares[i]);
    assert_question(s, &g, table, BCAT_QUANTITY_MEAN, 0, INFINITY);
    assert_question(s, &g, table, BCAT_QUANTITY_MEAN, 0, horizon);
    for (size_t cause = 0; cause < CAUSES; cause++)
        assert_question(s, &g, table, BCAT_QUANTITY_INCIDENCE, cause, horizon);
    bcat_table_free(table);
    bcat_waits_free(waits);
    study_free(s);
}

START_TEST(very_rare_and_very_common_events_keep_their_precision)
{
    const design plan = {_i % 2 ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC,
                         BREAKS | DOSE_AND_SEX | COMPETING};
    const double times[] = {2, 9, 30};
    study *s = study_new(plan, SIZE, 4);
    shift_baselines(s, _i < 2 ? -8 : 3);
    groups g = wards_of(study_fit(s));
    bcat_waits *waits = waits_of(s);
    assert_run(s, &g, waits, BCAT_QUANTITY_MEAN, COUNT(times), times);
    assert_run(s, &g, waits, BCAT_QUANTITY_INCIDENCE, COUNT(times), times);
    bcat_waits_free(waits);
    study_free(s);
}

RUN_TESTS({a_group_averages_over_its_subjects, .cases = DESIGNS},
          {those_who_have_waited_are_a_selection, .cases = DESIGNS},
          {a_contrast_puts_everyone_at_each_value, .cases = DESIGNS},
          {new_rows_are_answered_one_by_one_or_contrasted, .cases = DESIGNS},
          {the_summary_asks_the_usual_questions},
          {very_rare_and_very_common_events_keep_their_precision, .cases = 4})
