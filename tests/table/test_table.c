#include "core/random.h"
#include "csv_text.h"
#include "table/result.h"

START_TEST(arrays_become_columns)
{
    bcat_table *table;
    ASSERT_OK(bcat_table_new(4, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "x", (double[]){1, NAN, 3, 4}, &error));
    ASSERT_OK(bcat_table_add_text(table, "X", (const char *[]){"b", nullptr, "B", "a"}, &error));
    ASSERT_REFUSED(bcat_table_add_dates(table, "d", (double[]){0, 1e9, 0, 0}, &error),
                   BCAT_ERR_DATA, "row 2");
    ASSERT_REFUSED(bcat_table_add_column(table, "x", table, 0, &error), BCAT_ERR_ARGUMENT,
                   "already");
    ASSERT_REFUSED(bcat_table_add_column(table, "y", table, 2, &error), BCAT_ERR_ARGUMENT,
                   "2 columns");
    ck_assert_str_eq(bcat_table_level(table, 1, 0), "a");
    ck_assert_str_eq(text_at(table, "X", 0), "b");
    ck_assert_str_eq(text_at(table, "X", 2), "B");
    ck_assert(bcat__table_is_missing(table, 0, 1) && !bcat_table_text(table, 1, 1));
    ck_assert(!bcat_table_numbers(table, 1) && !bcat_table_name(table, 2));
    size_t column;
    ASSERT_REFUSED(bcat_table_find(table, " x", &column, &error), BCAT_ERR_DATA, "could be any");
    ASSERT_REFUSED(bcat_table_find(table, "z", &column, &error), BCAT_ERR_DATA, "\"x\", \"X\"");
    ASSERT_REFUSED(bcat__table_require(table, 1, BCAT_COLUMN_NUMBER, &error), BCAT_ERR_DATA,
                   "holds text, not numbers");
    bcat_table_free(table);
}
END_TEST

START_TEST(a_subset_keeps_lines_and_levels_and_outlives_its_table)
{
    bcat_table *table = parse("n,c\n1,x\n\n2,y\n3,z\n"), *subset, *shared;
    ASSERT_REFUSED(bcat_table_subset(table, 1, (size_t[]){3}, &subset, &error), BCAT_ERR_ARGUMENT,
                   "rows[0] is 3");
    ASSERT_OK(bcat_table_subset(table, 2, (size_t[]){2, 1}, &subset, &error));
    bcat_table_free(table);
    ASSERT_OK(bcat__table_share(subset, &shared, &error));
    bcat_table_free(subset);
    ASSERT_NEAR(numbers_of(shared, "n")[0], 3, 0);
    ck_assert_str_eq(text_at(shared, "c", 1), "y");
    ck_assert_uint_eq(bcat_table_levels(shared, 1), 3);
    assert_place(shared, 1, "line 4");
    bcat_table_free(shared);
}
END_TEST

/* Keys of two letters with a long common start reach every branch of the sort. */
START_TEST(many_levels_are_sorted_and_distinct)
{
    enum { ROWS = 5000, LONGEST = 24 };
    static char storage[ROWS][LONGEST];
    static const char *cells[ROWS];
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t i = 0, length = bcat__uniform_index(&random, LONGEST); i < length; i++)
            storage[row][i] = i < 9 || bcat__uniform(&random) < 0.7 ? 'a' : 'b';
        cells[row] = storage[row];
    }
    bcat_table *table;
    ASSERT_OK(bcat_table_new(ROWS, &table, &error));
    ASSERT_OK(bcat_table_add_text(table, "c", cells, &error));
    for (size_t row = 0; row < ROWS; row++)
        ASSERT_NEAR(strcmp(bcat_table_text(table, 0, row), cells[row]) != 0, 0, 0);
    for (size_t level = 1; level < bcat_table_levels(table, 0); level++)
        if (strcmp(bcat_table_level(table, 0, level - 1), bcat_table_level(table, 0, level)) >= 0)
            ck_abort_msg("level %zu is out of order", level);
    bcat_table_free(table);
}
END_TEST

START_TEST(any_column_can_be_categories)
{
    bcat_table *table = parse("n,day\n10,2020-01-02\n2.0,\nNA,2020-01-01\n2,2020-01-02\n"), *groups;
    ASSERT_OK(bcat__table_categories(table, 0, &groups, &error));
    ck_assert_uint_eq(bcat_table_levels(groups, 0), 2);
    ck_assert_str_eq(bcat_table_level(groups, 0, 1), "10");
    ck_assert_str_eq(text_at(groups, "n", 3), "2");
    ck_assert_ptr_null(text_at(groups, "n", 2));
    ck_assert_uint_eq(bcat__table_find_level(groups, 0, "10.0"), 1);
    bcat_table_free(groups);
    ASSERT_OK(bcat__table_categories(table, 1, &groups, &error));
    ck_assert_str_eq(bcat_table_level(groups, 0, 0), "2020-01-01");
    ck_assert_uint_eq(bcat__table_find_level(groups, 0, "2 Jan 2020"), 1);
    bcat_table_free(groups);
    bcat_table_free(table);
}
END_TEST

START_TEST(a_level_is_found_however_it_is_typed)
{
    bcat_table *table = parse("flag,sex\nTRUE,F\nFALSE,M\n");
    uint32_t level;
    ck_assert_uint_eq(bcat__table_find_level(table, 0, "yes"), 1);
    ck_assert_uint_eq(bcat__table_find_level(table, 0, "0"), 0);
    ck_assert_uint_eq(bcat__table_find_level(table, 1, " m"), 1);
    ASSERT_REFUSED(bcat__table_require_level(table, 1, "0", &level, &error), BCAT_ERR_DATA,
                   "found \"F\", \"M\"");
    bcat_table_free(table);
}
END_TEST

START_TEST(a_result_is_built_row_by_row)
{
    bcat__result *result = bcat__result_new("$group,low,high,$note");
    for (int row = 0; row < 100; row++) {
        bcat__result_text(result, row % 2 ? "a" : "A");
        bcat__result_numbers(result, 2, (double[]){row, 2 * row});
        bcat__result_text(result, nullptr);
    }
    bcat_table *table;
    ASSERT_OK(bcat__result_finish(result, &table, &error));
    ASSERT_NEAR(value_for(table, "a", "high"), 2, 0);
    ASSERT_NEAR(numbers_of(table, "low")[99], 99, 0);
    ck_assert_ptr_null(text_at(table, "note", 5));
    bcat_table_free(table);

    ASSERT_OK(bcat__result_finish(bcat__result_new("$a,b"), &table, &error));
    ck_assert(bcat_table_rows(table) == 0 && bcat_table_numbers(table, 1));
    bcat_table_free(table);
    result = bcat__result_new("a,b");
    bcat__result_number(result, 1);
    ASSERT_REFUSED(bcat__result_finish(result, &table, &error), BCAT_ERR_ARGUMENT, "\"b\"");
}
END_TEST

RUN_TESTS({arrays_become_columns}, {a_subset_keeps_lines_and_levels_and_outlives_its_table},
          {many_levels_are_sorted_and_distinct}, {any_column_can_be_categories},
          {a_level_is_found_however_it_is_typed}, {a_result_is_built_row_by_row})
