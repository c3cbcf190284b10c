#include "support/analysis.h"

#define PLAIN "time t; event e; "

static bcat_table *described(bcat_status (*describe)(const bcat_dataset *, bcat_table **,
                                                     bcat_error *),
                             const char *csv, const char *recipe)
{
    bcat_dataset *data = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(try_dataset(table_from(csv), recipe, &data));
    ASSERT_OK(describe(data, &table, &error));
    bcat_dataset_free(data);
    return table;
}

static const struct {
    const char *csv, *recipe;
    bcat_status status;
    const char *message;
} refusals[] = {
    {"t,e\n1,1\ninf,0\n", PLAIN, BCAT_ERR_DATA, "line 3, column \"t\""},
    {"t,e\n1,1\n1e999,0\n", PLAIN, BCAT_ERR_DATA, "line 3, column \"t\""},
    {"t,e\n1,1\n0x10,0\n", PLAIN, BCAT_ERR_DATA, "line 3, column \"t\""},
    {"t,e\n1,1\n\n12abc,0\n", PLAIN, BCAT_ERR_DATA, "line 4, column \"t\""},
    {"t,e\n1,1\n-3,0\n", PLAIN, BCAT_ERR_DATA, "line 3, column \"t\""},
    {"t,e\n1,1\n3,2\n", PLAIN, BCAT_ERR_DATA, "as in e=VALUE; found \"1\", \"2\""},
    {"t,e\n1,sold\n3,kept\n", "time t; event e=gone", BCAT_ERR_DATA, "sold"},
    {"t,e\n1,1\n", "time days; event e", BCAT_ERR_DATA, "days"},
    {"t,e,g\n1,1,NA\n2,0,\n", PLAIN "by g", BCAT_ERR_DATA, "\"g\" is missing in every one"},
    {"t,e,g\n1,1,a\n", PLAIN "by g=b", BCAT_ERR_DATA, "\"b\""},
    {"t,e,s\n2,1,0\n2,1,3\n", PLAIN "entry s", BCAT_ERR_DATA, "line 3, column \"s\""},
    {"t,e,n\n2,1,1.5\n", PLAIN "count n", BCAT_ERR_DATA, "1.5 is not a count"},
    {"t,e,x\n2,1,1\n3,1,Inf\n", PLAIN "x x", BCAT_ERR_DATA, "line 3, column \"x\""},
    {"t,e,x\n2,1,1.5\n3,1,2.5\n3,1,3.5\n3,1,4.5\n3,1,5.5\n4,1,6.o\n", PLAIN "x x", BCAT_ERR_DATA,
     "line 7"},
    {"t,e,s,id\n5,0,0,1\n9,1,4,1\n", PLAIN "entry s; subject id", BCAT_ERR_DATA, "same subject"},
    {"t,e\n2020-01-05,1\n", PLAIN, BCAT_ERR_DATA, "name the origin"},
    {"t,e,o\n2020-01-05,1,2020-01-07\n", PLAIN "origin o", BCAT_ERR_DATA, "before it begins"},
    {"t,e,o\n2020-01-05,1,2020-01-01\n,,2020-01-02\n", PLAIN "origin o", BCAT_ERR_DATA,
     "has not ended"},
    {"t,e,x\n2,1,1\n", PLAIN "x x; pooled x", BCAT_ERR_ARGUMENT, "two ways"},
    {"t,e,x\n2,1,1\n", PLAIN "x x; interact x=t", BCAT_ERR_DATA, "neither a covariate"},
    {"t,e\n2,a\n3,b\n", "time t; event e=a; censored a", BCAT_ERR_ARGUMENT, "two roles"},
};

START_TEST(bad_input_is_refused_by_cause_and_place)
{
    bcat_dataset *data = nullptr;
    ASSERT_REFUSED(try_dataset(table_from(refusals[_i].csv), refusals[_i].recipe, &data),
                   refusals[_i].status, refusals[_i].message);
    ck_assert_ptr_null(data);
}
END_TEST

static const char *const spellings[][2] = {
    {"t,e,g\n2,1,a\n3,0,a\n4,1,b\n", PLAIN "by g=a"},
    {"T,E,G\n2.0,TRUE,A\n3,no,A\n4,yes,B\n", PLAIN "by g=a"},
    {"t,e,g\n2,yes,a\n3,no,a\n4,TRUE,b\n", "time t; event e=yes; by g=a"},
    {"t,e,g,unused\n2,2,a,NA\n3,1,a,\n9,NA,a,1\n4,2,c,x\n", "time t; event e=2; by g=a"},
    {"t,e,g,n\n2,1,a,1\n3,0,a,1\n7,1,a,0\n4,1,b,1\n", PLAIN "by g=a; count n"},
    {"o,t,e,g\n2020-02-27 23:00,2020-02-29,1,a\n2020-03-01,,,a\n2019-12-30,2020-01-03,1,b\n",
     PLAIN "by g=a; origin o=2020-03-04"},
};

START_TEST(every_spelling_gives_the_same_totals)
{
    bcat_table *summary = described(bcat_dataset_summary, spellings[_i][0], spellings[_i][1]);
    ASSERT_NEAR(value_for(summary, "a", "events"), 1, 0);
    ASSERT_NEAR(value_for(summary, "a", "censored"), 1, 0);
    ASSERT_NEAR(value_for(summary, "a", "exposure"), 5, 0);
    ASSERT_NEAR(value_for(summary, "a", "event_exposure"), 2, 0);
    ASSERT_NEAR(value_for(summary, "other", "exposure"), 4, 0);
    bcat_table_free(summary);
}
END_TEST

START_TEST(missing_cells_are_counted_by_column)
{
    bcat_table *omitted = described(
        bcat_dataset_omitted, "t,e,x,y\n1,1,2e-320,\nNA,1,NA,1\n2,0,,1\n3,1,NA,1\n", PLAIN "x x");
    ck_assert_uint_eq(bcat_table_rows(omitted), 2);
    ASSERT_NEAR(value_for(omitted, "t", "rows"), 1, 0);
    ASSERT_NEAR(value_for(omitted, "x", "rows"), 2, 0);
    ck_assert_str_eq(text_at(omitted, "first", 1), "line 4");
    bcat_table_free(omitted);
}
END_TEST

START_TEST(rare_outcomes_share_a_cause_unless_causes_are_named)
{
    static const char csv[] = "t,e,n\n1,sold,50\n1,moved,45\n1,lost,2\n1,died,3\n1,here,9\n";
    static const char *const recipes[][6] = {
        {"censored here", "sold", "moved", "other", "other", nullptr},
        {"censored here; cause died", "sold", "other", "other", "died", nullptr},
        {"cause died", "sold", nullptr, nullptr, "died", nullptr}};
    char recipe[128];
    snprintf(recipe, sizeof recipe, "time t; event e=sold; count n; %s", recipes[_i][0]);
    bcat_table *rows = described(bcat_dataset_table, csv, recipe);
    for (size_t row = 0; row < 5; row++)
        ck_assert_pstr_eq(text_at(rows, "outcome", row), recipes[_i][1 + row]);
    bcat_table_free(rows);
}
END_TEST

START_TEST(a_subset_keeps_groups_and_outlives_its_parent)
{
    bcat_dataset *data = nullptr, *subset = nullptr;
    bcat_table *summary = nullptr;
    ASSERT_OK(try_dataset(table_from("t,e,g\n2,1,a\n3,0,b\n4,1,b\n"), PLAIN "by g", &data));
    ASSERT_REFUSED(bcat_dataset_subset(data, 1, (size_t[]){3}, &subset, &error), BCAT_ERR_ARGUMENT,
                   "rows[0]");
    ASSERT_OK(bcat_dataset_subset(data, 2, (size_t[]){2, 1}, &subset, &error));
    bcat_dataset_free(data);
    ASSERT_OK(bcat_dataset_summary(subset, &summary, &error));
    ASSERT_NEAR(value_for(summary, "a", "rows"), 0, 0);
    ASSERT_NEAR(value_for(summary, "b", "exposure"), 7, 0);
    bcat_table_free(summary);
    bcat_dataset_free(subset);
}
END_TEST

START_TEST(the_horizon_leaves_out_the_last_twentieth)
{
    bcat_dataset *data = nullptr;
    double horizon;
    ASSERT_OK(try_dataset(table_from("t,e,n\n90,1,5\n10,1,94\n20,0,1\n"), PLAIN "count n", &data));
    ASSERT_OK(bcat_dataset_horizon(data, &horizon, &error));
    ASSERT_NEAR(horizon, 20, 0);
    bcat_dataset_free(data);
    ASSERT_OK(try_dataset(table_from("t,e,n\n1,1,98\n3,1,1\n2,1,1\n"), PLAIN "count n", &data));
    ASSERT_OK(bcat_dataset_horizon(data, &horizon, &error));
    ASSERT_NEAR(horizon, 2, 0);
    bcat_dataset_free(data);
}
END_TEST

RUN_TESTS({bad_input_is_refused_by_cause_and_place, nullptr, COUNT(refusals)},
          {every_spelling_gives_the_same_totals, nullptr, COUNT(spellings)},
          {missing_cells_are_counted_by_column},
          {rare_outcomes_share_a_cause_unless_causes_are_named, nullptr, 3},
          {a_subset_keeps_groups_and_outlives_its_parent},
          {the_horizon_leaves_out_the_last_twentieth})
