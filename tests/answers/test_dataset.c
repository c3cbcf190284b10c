/* What a dataset says of its rows, and that counts, subsets and origins keep their meaning. */
#include "answers/definition.h"

enum { SIZE = 120 };

static bcat_dataset *dataset_of(bcat_table *table, const char *recipe)
{
    bcat_dataset *data = nullptr;
    ASSERT_OK(try_dataset(table, recipe, &data));
    return data;
}

START_TEST(the_summary_totals_each_group)
{
    study *s = study_fit(study_new(designs[_i], SIZE, 2));
    bcat_dataset *data = dataset_of(study_table(s), s->recipe);
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_dataset_summary(data, &table, &error));
    const char *const columns[] = {"rows",     "events",   "competing",
                                   "censored", "exposure", "event_exposure"};
    double totals[WARDS][COUNT(columns)] = {{}};
    for (const spell *at = s->spells; at < s->spells + s->rows; at++) {
        double length = at->time - at->entry, event = at->outcome == 1;
        const double own[] = {1, event, at->outcome > 1, at->outcome == 0, length, event * length};
        for (size_t i = 0; at->subject && i < COUNT(columns); i++)
            totals[at->subject->ward][i] += at->subject->count * own[i];
    }
    for (size_t ward = 0; ward < WARDS; ward++)
        for (size_t i = 0; i < COUNT(columns); i++)
            ASSERT_EXACT(value_for(table, ward_names[ward], columns[i]), totals[ward][i]);
    bcat_table_free(table);
    bcat_dataset_free(data);
    study_free(s);
}

/* 95 of the 100 have ended by time 3, though most rows are later. */
START_TEST(the_horizon_applies_the_counts)
{
    bcat_dataset *data = dataset_of(table_from("t,e,n\n9,0,2\n1,1,50\n3,1,25\n6,1,1\n2,0,20\n"
                                               "7,1,1\n8,1,1\n"),
                                    "time t; event e; count n");
    double horizon = 0;
    ASSERT_OK(bcat_dataset_horizon(data, &horizon, &error));
    ASSERT_EXACT(horizon, 3);
    bcat_dataset_free(data);
}

/* Of the 200 outcomes, Transfer and Return have 5% or more, and Death and Escape have less. */
START_TEST(an_outcome_is_rare_by_its_share_of_the_subjects_that_ended)
{
    bcat_dataset *data =
        dataset_of(table_from("t,e,n\n1,Adoption,160\n2,Transfer,18\n3,Return,10\n4,Death,9\n"
                              "5,Escape,3\n6,Waiting,800\n"),
                   "time t; event e=Adoption; count n; censored Waiting");
    const char *const causes[] = {"Adoption", "Transfer", "Return", "other", "other", nullptr};
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_dataset_table(data, &table, &error));
    for (size_t row = 0; row < COUNT(causes); row++)
        ck_assert_pstr_eq(text_at(table, "outcome", row), causes[row]);
    bcat_table_free(table);
    bcat_dataset_free(data);
}

START_TEST(entries_and_times_count_from_the_origin)
{
    const char *const files[] = {"born,seen,t,e\n100,103,110,1\n-4,-4,1,0\n",
                                 "born,seen,t,e\n2024-02-27,2024-03-01,2024-03-08,1\n"
                                 "2023-12-30,2023-12-30,2024-01-04,0\n"};
    const double entries[] = {3, 0}, times[] = {10, 5};
    bcat_dataset *data =
        dataset_of(table_from(files[_i]), "time t; event e; origin born; entry seen");
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_dataset_table(data, &table, &error));
    for (size_t row = 0; row < COUNT(times); row++) {
        ASSERT_EXACT(numbers_of(table, "entry")[row], entries[row]);
        ASSERT_EXACT(numbers_of(table, "time")[row], times[row]);
    }
    bcat_table_free(table);
    bcat_dataset_free(data);
}

/* The rows of two subjects in three, backwards. A model of them scores just those subjects. */
START_TEST(a_subset_keeps_all_that_its_rows_say)
{
    const design plans[] = {{BCAT_CODING_POISSON, COUNTS | LATE_ENTRY | COMPETING | DOSE_AND_SEX},
                            {BCAT_CODING_GEOMETRIC, START_STOP | LATE_ENTRY | POOLED_SITES}};
    study *s = study_fit(study_new(plans[_i], SIZE, 2));
    size_t rows[DOSES * SIZE], count = 0, subjects = 0;
    for (size_t row = s->rows; row-- > 0;)
        if ((s->spells[row].subject - s->subjects) % 3 != 1)
            rows[count++] = row;
    double expected = 0, actual = 0, *point = study_point(s, 0);
    for (size_t i = 0; i < SIZE; i++) {
        expected += (i % 3 != 1) * s->subjects[i].count * log_likelihood_of(s, 0, &s->subjects[i]);
        subjects += i % 3 != 1;
    }
    bcat_dataset *data = dataset_of(study_table(s), s->recipe), *subset = nullptr;
    bcat_model_options *options = nullptr;
    bcat_model *model = nullptr;
    bcat_fit *fit = nullptr;
    bcat_loo *loo = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_dataset_subset(data, count, rows, &subset, &error));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    ASSERT_OK(bcat_model_options_set_breaks(options, 0, nullptr, &error));
    ASSERT_OK(bcat_model_new(subset, s->design.coding, options, &model, &error));
    ASSERT_OK(
        bcat_model_eval(model, bcat_model_parameters(model), point, &actual, nullptr, &error));
    ASSERT_EXACT(actual, expected);
    ASSERT_OK(bcat_fit_new(model, bcat_fit_draws(s->fit), &fit, &error));
    ASSERT_OK(bcat_loo_from_fit(fit, nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    ck_assert_uint_eq(bcat_table_rows(table), subjects);
    free(point);
    bcat_table_free(table);
    bcat_loo_free(loo);
    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_model_options_free(options);
    bcat_dataset_free(subset);
    bcat_dataset_free(data);
    study_free(s);
}

RUN_TESTS({the_summary_totals_each_group, .cases = DESIGNS}, {the_horizon_applies_the_counts},
          {an_outcome_is_rare_by_its_share_of_the_subjects_that_ended},
          {entries_and_times_count_from_the_origin, .cases = 2},
          {a_subset_keeps_all_that_its_rows_say, .cases = 2})
