/* Matched pairs: their accuracy, what they say of it, and what they must not depend on. */
#include "apc/populations.h"

#include "core/random.h"
#include "table/table.h"

#define CENTRE(name, expression)                                                                   \
    static double name(size_t width, const double *v)                                              \
    {                                                                                              \
        (void)width, (void)v;                                                                      \
        return expression;                                                                         \
    }

CENTRE(nothing, 0)
CENTRE(last, v[width - 1])
CENTRE(square, v[2] * v[2] + v[4])
CENTRE(product, v[1] * v[width - 1])
CENTRE(product_of_three, v[1] * v[2] * v[4])
CENTRE(corner, 2.0 * (v[0] > 0 && v[2] > -0.5 && v[3] < 0.3))
CENTRE(ripples, sin(5 * v[1]))
CENTRE(curved_sum, pow(scaled_sum(width, v), 2) / 2)
CENTRE(by_level, sin(v[0] * v[0]) + v[1])
CENTRE(slope_by_level, (v[0] - 1) * v[1])
CENTRE(fast_ripples, sin(25 * v[0]))

static const population dependent[] = {
    {12, 0, scaled_sum, 0.3, 0, 0},    {20, 0, square, 0.5, 0, 0},
    {50, 0, product, 0.5, 0, 0},       {6, 0, product_of_three, 0.5, 0, 0},
    {6, 0, corner, 0.5, 0, 0},         {5, 0, ripples, 0.4, 0, 0},
    {15, 0, curved_sum, 0.5, 0, 0},    {6, 100, by_level, 0.4, 0, 0},
    {6, 3, slope_by_level, 0.4, 0, 0}, {8, 0, scaled_sum, 0.4, 0.4, 0},
    {8, 4000, last, 0.4, 0, 0}, /* A column of identifiers. */
    {8, 2000, last, 0.4, 0, 0}, /* Or of pairs, whose means are noise. */
};

static double relative_error(const bcat_table *result)
{
    return value_for(result, "u", "per_unit_signed") / TRUE_STEP_APC - 1;
}

/* The mean of |e' - e| over N rows has a relative error of 0.81 / sqrt(N). */
START_TEST(matching_finds_a_truth_that_local_pairs_miss)
{
    enum { ROWS = 4000 };
    bcat_apc *apc = step_apc(&dependent[_i], draw_table(&dependent[_i], ROWS, 1));
    ASSERT_NEAR(relative_error(run(apc)), 0, 4 * 0.81 / sqrt(ROWS));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    ASSERT_OK(bcat_apc_set_start_rows(apc, 300, &error));
    const bcat_table *local = run(apc);
    ck_assert_double_lt(relative_error(local), -0.15);
    ck_assert(isnan(value_for(local, "u", "mismatch")));
    bcat_apc_free(apc);
}
END_TEST

static double of_two_texts(size_t, const double *v)
{
    return sin(v[0] * v[0]) + sin(v[1] * v[1]) + v[2];
}

/* The second text has too many levels for a basis. The levels of both have about ten rows each. */
START_TEST(two_texts_may_each_have_over_a_thousand_levels)
{
    enum { ROWS = 12000 };
    const population of = {3, 1201, of_two_texts, 0.4, 0, 1103};
    bcat_apc *apc = step_apc(&of, draw_table(&of, ROWS, 1));
    ASSERT_OK(bcat_apc_set_inputs(apc, 3, (const char *[]){"u", "v0", "v1"}, &error));
    const bcat_table *result = run(apc);
    ASSERT_NEAR(relative_error(result), 0, 4 * 0.81 / sqrt(ROWS));
    ASSERT_NEAR(value_for(result, "v0", "per_unit_absolute"),
                value_for(result, "v1", "per_unit_absolute"),
                4 * hypot(value_for(result, "v0", "per_unit_absolute_se"),
                          value_for(result, "v1", "per_unit_absolute_se")));
    bcat_apc_free(apc);
}
END_TEST

/* With three rows to a level neither text can be fitted, which matters only if u follows them. */
START_TEST(levels_that_cannot_be_fitted_are_noted_if_they_matter)
{
    const population of = {3, 701, _i ? of_two_texts : last, 0.4, 0, 653};
    bcat_apc *apc = step_apc(&of, draw_table(&of, 2000, 1));
    const char *note = text_at(run(apc), "note", 0);
    ck_assert(_i ? note && strstr(note, "too few rows for each level") : !note);
    bcat_apc_free(apc);
}
END_TEST

/* Least squares on all of v would fit the noise, or have no residuals at all. */
START_TEST(a_table_may_be_nearly_as_wide_as_it_is_long)
{
    enum { SEEDS = 40 };
    const population wide = {60, 0, last, 0.5, 0, 0};
    size_t rows = _i ? 130 : 60;
    double sum = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        bcat_apc *apc = step_apc(&wide, draw_table(&wide, rows, seed));
        sum += relative_error(run(apc));
        bcat_apc_free(apc);
    }
    /* Beside the noise, the rows at either end of u have no close partners: about 3 in all. */
    ASSERT_NEAR(sum / SEEDS, 0, 4 * 0.81 / sqrt((double)rows * SEEDS) + 3.0 / (double)rows);
}
END_TEST

/* Over n tables, the root mean square error has a relative error of 1 / sqrt(2n). In the last case
 * most of it comes from sampling the starts, and in the one before from the sample of 5,000. */
START_TEST(the_standard_error_is_the_real_one)
{
    const population of = {4, 0, _i == 1 ? nothing : scaled_sum, 0.7, 0, 0};
    const size_t rows[] = {600, 600, 12000, 2000}, starts[] = {0, 0, 5000, 200},
                 seeds = _i == 2 ? 40 : 150;
    double actual = 0, claimed = 0;
    size_t alarms = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        bcat_apc *apc = step_apc(&of, draw_table(&of, rows[_i], seed));
        ASSERT_OK(bcat_apc_set_start_rows(apc, starts[_i], &error));
        const bcat_table *result = run(apc);
        double se = value_for(result, "u", "per_unit_signed_se"),
               mcse = value_for(result, "u", "per_unit_signed_mcse");
        ck_assert(starts[_i] ? mcse > 0.7 * se && mcse < se : mcse == 0);
        actual += pow(relative_error(result), 2);
        claimed += pow(se / TRUE_STEP_APC, 2);
        alarms += text_at(result, "note", 0) != nullptr;
        bcat_apc_free(apc);
    }
    ASSERT_NEAR(sqrt(actual / claimed), 1, 3.5 / sqrt(2 * (double)seeds));
    ck_assert_uint_le(alarms, seeds / 25);
}
END_TEST

/* With exact pairs, u = 0 or 1 at random and f = uv, the value is a weighted mean of v. Half the
 * rows have v = 1 and P(u) = 1/2, and half have v = 3 and P(u) = 1/5. The delta method gives its
 * variance from the multinomial counts. */
START_TEST(the_standard_error_of_counts_follows_the_delta_method)
{
    const double u[] = {0, 1, 0, 1}, v[] = {1, 1, 3, 3}, n[] = {25000, 25000, 40000, 10000};
    const double weights[] = {n[0] * n[1] / (n[0] + n[1]), n[2] * n[3] / (n[2] + n[3])};
    double total = weights[0] + weights[1], mean = (weights[0] + 3 * weights[1]) / total,
           variance = 0;
    for (size_t k = 0; k < 4; k++)
        variance += n[k] * pow((v[k] - mean) / total * pow(n[k ^ 1] / (n[k] + n[k ^ 1]), 2), 2);
    bcat_table *inputs = table_of_uv(4, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_counts(apc, n, &error));
    ASSERT_OK(bcat_apc_set_pairing(apc, _i ? BCAT_PAIRS_EXACT : BCAT_PAIRS_MATCHED, &error));
    const bcat_table *result = run(apc);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed"), mean, 1e-12);
    ASSERT_NEAR(value_for(result, "u", "per_unit_signed_se") / sqrt(variance), 1, 1e-3);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* No term is as fast as these ripples. Without the nearest rows u would vary as though it were
 * independent of v, over twice as much as it does. */
START_TEST(a_fit_that_fails_gives_way_to_the_nearest_rows_and_says_so)
{
    const population of = {2, 0, fast_ripples, 0.3, 0, 0};
    bcat_apc *apc = step_apc(&of, draw_table(&of, 20000, 1));
    const bcat_table *result = run(apc);
    ck_assert_double_gt(value_for(result, "u", "mismatch"), 1.2);
    ck_assert_ptr_nonnull(strstr(text_at(result, "note", 0), "matched badly: the input differed"));
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    ck_assert_double_lt(fabs(relative_error(result)), fabs(relative_error(run(apc))) / 2);
    bcat_apc_free(apc);
}
END_TEST

START_TEST(an_input_that_the_others_determine_says_so)
{
    const population of = {4, 0, scaled_sum, _i ? 0.002 : 0, 0, 0};
    bcat_apc *apc = step_apc(&(population){4, 0, nothing, 1, 0, 0}, draw_table(&of, 400, 1));
    ck_assert_ptr_nonnull(strstr(text_at(run(apc), "note", 0), "nearly determine this one"));
    bcat_apc_free(apc);
}
END_TEST

/* Each v keeps all of its rows as partners, as though they tied. */
START_TEST(the_notes_example_survives_noise)
{
    bcat__random random = bcat__stream(_i, BCAT_STREAM_TEST, 0);
    double u[100], v[100];
    for (size_t row = 0; row < 100; row++) {
        u[row] = (row < 80 ? 10 : 12) + (row % 2 ? 10 : 0);
        v[row] = (row < 80 ? 3 : 7) + (_i ? 0.001 : 0) * bcat__normal(&random);
    }
    bcat_table *inputs = table_of_uv(100, u, v);
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_product, nullptr, &apc, &error));
    double common = 80 * 40 / 79.0, rare = 20 * 10 / 19.0;
    ASSERT_NEAR(value_for(run(apc), "u", "per_unit_signed"),
                (3 * common + 7 * rare) / (common + rare), _i ? 0.002 : 1e-13);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* More copies than partners: a row must still meet others, and the copies add no precision. */
START_TEST(copies_of_every_row_change_no_value)
{
    enum { ROWS = 700 };
    static double counts[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        counts[row] = 100;
    bcat_apc *apc = step_apc(&dependent[1], draw_table(&dependent[1], ROWS, 2));
    const bcat_table *once = run(apc);
    ASSERT_OK(bcat_apc_set_counts(apc, counts, &error));
    const bcat_table *copied = run(apc);
    double se = value_for(once, "u", "per_unit_signed_se");
    ASSERT_NEAR(value_for(copied, "u", "per_unit_signed"), value_for(once, "u", "per_unit_signed"),
                se);
    ASSERT_NEAR(value_for(copied, "u", "impact_signed"), value_for(once, "u", "impact_signed"),
                value_for(once, "u", "impact_signed_se"));
    ASSERT_NEAR(value_for(copied, "u", "per_unit_signed_se") / se, 1, 0.25);
    bcat_apc_free(apc);
}
END_TEST

static const population curved[] = {{5, 0, corner, 0.5, 0.3, 0},
                                    {8, 0, curved_sum, 0.5, 0, 0},
                                    {4, 3, slope_by_level, 0.4, 0, 0},
                                    {2, 0, fast_ripples, 0.3, 0, 0}};

static bcat_status predict_cube(void *user, size_t, size_t rows, const double *const *x,
                                double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = pow(x[0][row] / *(const double *)user, 3);
    return BCAT_OK;
}

/* Every number is multiplied by `scale`, and those of v shifted. The last may come twice. */
static const bcat_table *run_in_units(const bcat_table *source, double scale, bool redundant)
{
    size_t rows = bcat_table_rows(source), width = bcat_table_columns(source);
    bcat_table *inputs = nullptr;
    ASSERT_OK(bcat_table_new(rows, &inputs, &error));
    for (size_t k = 0; k < width + redundant; k++) {
        const double *numbers = bcat_table_numbers(source, k < width ? k : width - 1);
        const char *name = k < width ? bcat_table_name(source, k) : "again";
        double values[rows];
        for (size_t row = 0; numbers && row < rows; row++)
            values[row] =
                scale * (k ? (double)k * numbers[row] + scale / fabs(scale + 3) : numbers[row]);
        ASSERT_OK(numbers ? bcat_table_add_numbers(inputs, name, values, &error)
                          : bcat_table_add_column(inputs, name, source, k, &error));
    }
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_cube, &scale, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"u"}, &error));
    const bcat_table *result = run(apc);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    return result;
}

static void assert_same_impact(const bcat_table *actual, const bcat_table *expected)
{
    static const char *const names[] = {"impact_signed", "impact_signed_se", "mismatch"};
    for (size_t k = 0; k < COUNT(names); k++)
        ASSERT_NEAR(value_for(actual, "u", names[k]) / value_for(expected, "u", names[k]), 1, 1e-8);
}

/* Also on rounded numbers, where many terms and distances tie. */
START_TEST(units_and_instruction_sets_change_no_choice_of_the_fit)
{
    bcat_table *source = _i < (int)COUNT(curved) ? draw_table(&curved[_i], 1500, 3)
                                                 : random_inputs("rwwbtr", 900, 3);
    const bcat_table *expected = nullptr;
    if (_i == COUNT(curved)) {
        bcat_table *named = nullptr;
        ASSERT_OK(bcat_table_new(900, &named, &error));
        for (size_t k = 0; k < 6; k++)
            ASSERT_OK(bcat_table_add_column(named, k ? bcat_table_name(source, k) : "u", source, k,
                                            &error));
        bcat_table_free(source);
        source = named;
    }
    expected = run_in_units(source, 1, false);
    assert_same_impact(run_in_units(source, 1.8, false), expected);
    assert_same_impact(run_in_units(source, 1e-150, false), expected);
    assert_same_impact(run_in_units(source, 7e150, true), expected);
    setenv("BAYESCAT_ISA", "baseline", 1);
    assert_same_impact(run_in_units(source, 1, false), expected);
    unsetenv("BAYESCAT_ISA");
    bcat_table_free(source);
}
END_TEST

/* The second table is larger than the sample that matching then works on. */
START_TEST(order_and_threads_change_no_bit_of_any_input)
{
    size_t rows = _i ? 6000 : 1200, reversed[rows];
    for (size_t row = 0; row < rows; row++)
        reversed[row] = rows - 1 - row;
    bcat_table *tables[2] = {draw_table(&curved[2], rows, 4)};
    ASSERT_OK(bcat_table_subset(tables[0], rows, reversed, &tables[1], &error));
    const bcat_table *results[2];
    for (size_t k = 0; k < 2; k++) {
        bcat_apc *apc = step_apc(&curved[2], tables[k]);
        ASSERT_OK(bcat_apc_set_inputs(apc, 0, nullptr, &error));
        ASSERT_OK(bcat_apc_set_start_rows(apc, _i ? 900 : 0, &error));
        use_threads(apc, k ? 3 : 1);
        results[k] = run(apc);
        bcat_apc_free(apc);
    }
    assert_same_numbers(results[0], results[1], 0);
}
END_TEST

/* The listed pairs, the rows and the groups each add up to the whole, and name rows of the table.
 */
START_TEST(every_view_of_a_matching_agrees)
{
    const population *of = &curved[_i ? 2 : 3];
    size_t rows = _i == 2 ? 6000 : 800, starts = _i == 2 ? 700 : rows;
    bcat_table *inputs = draw_table(of, rows, 5), *kept = nullptr, *pairs = nullptr,
               *by_row = nullptr;
    ASSERT_OK(bcat__table_share(inputs, &kept, &error));
    bcat_apc *apc = step_apc(of, inputs);
    ASSERT_OK(bcat_apc_set_start_rows(apc, starts, &error));
    ASSERT_OK(bcat_apc_set_nearest(apc, _i == 1 ? 7 : 0, &error));
    double whole = value_for(run(apc), "u", "impact_signed"), sum = 0, of_row[rows];
    memset(of_row, 0, sizeof of_row);

    ASSERT_OK(bcat_apc_pairs(apc, "u", 0, &pairs, &error));
    ck_assert(_i != 1 || bcat_table_rows(pairs) == 7 * rows);
    const double *start = numbers_of(pairs, "start"), *end = numbers_of(pairs, "end"),
                 *u = numbers_of(kept, "u");
    for (size_t k = 0; k < bcat_table_rows(pairs); k++) {
        ck_assert(start[k] != end[k] && numbers_of(pairs, "end_value")[k] == u[(size_t)end[k]]);
        double change =
            numbers_of(pairs, "end_prediction")[k] - numbers_of(pairs, "start_prediction")[k];
        of_row[(size_t)start[k]] += numbers_of(pairs, "weight")[k] * change *
                                    copysign(1, u[(size_t)end[k]] - u[(size_t)start[k]]);
    }
    ASSERT_OK(bcat_apc_run_by_row(apc, "u", &by_row, &error));
    ck_assert_uint_eq(bcat_table_rows(by_row), starts);
    for (size_t k = 0; k < starts; k++) {
        sum += numbers_of(by_row, "impact_signed")[k];
        ASSERT_NEAR(numbers_of(by_row, "impact_signed")[k],
                    of_row[(size_t)numbers_of(by_row, "row")[k]], 1e-12);
    }
    ASSERT_NEAR(sum / (double)starts, whole, 1e-12);

    if (of->levels) {
        ASSERT_OK(bcat_apc_set_groups(apc, kept, "v0", &error));
        const bcat_table *groups = run(apc);
        for (size_t level = 0; level < of->levels; level++) {
            sum = 0;
            for (size_t row = level; row < rows; row += of->levels)
                sum += of_row[row];
            ASSERT_NEAR(numbers_of(groups, "impact_signed")[level] *
                            numbers_of(groups, "rows")[level],
                        sum, 1e-9);
        }
    }
    bcat_table_free(pairs);
    bcat_table_free(by_row);
    bcat_table_free(kept);
    bcat_apc_free(apc);
}
END_TEST

static bcat_status predict_level(void *, size_t, size_t rows, const double *const *x,
                                 double *prediction)
{
    for (size_t row = 0; row < rows; row++)
        prediction[row] = x[0][row];
    return BCAT_OK;
}

/* u takes one of two neighbouring levels at random, which v's sum decides, so a change of level
 * changes f = u by exactly 1. Only partners across a boundary can differ by more. */
START_TEST(levels_of_u_are_matched)
{
    enum { ROWS = 4000 };
    const population of = {6, 0, nothing, 1, 0, 0};
    bcat_table *source = draw_table(&of, ROWS, 6), *inputs = nullptr;
    static const char *const names[] = {"a", "b", "c", "d", "e"}, *levels[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        double v[6];
        for (size_t k = 0; k < 6; k++)
            v[k] = input_at(source, 1 + k, row);
        double sum = scaled_sum(6, v);
        levels[row] =
            names[(sum > -0.7) + (sum > 0) + (sum > 0.7) + (input_at(source, 0, row) > 0)];
    }
    ASSERT_OK(bcat_table_new(ROWS, &inputs, &error));
    ASSERT_OK(bcat_table_add_text(inputs, "u", levels, &error));
    for (size_t k = 1; k <= 6; k++)
        ASSERT_OK(bcat_table_add_column(inputs, bcat_table_name(source, k), source, k, &error));
    bcat_apc *apc = nullptr;
    ASSERT_OK(bcat_apc_new(inputs, predict_level, nullptr, &apc, &error));
    ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"u"}, &error));
    double matched = value_for(run(apc), "u", "per_unit_absolute");
    ASSERT_OK(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    ck_assert_double_lt(matched - 1, (value_for(run(apc), "u", "per_unit_absolute") - 1) / 4);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    bcat_table_free(source);
}
END_TEST

/* Any mixture of columns, from one row up, runs and keeps a linear model's coefficient. */
START_TEST(any_small_table_gives_a_linear_model_its_coefficient)
{
    bcat__random random = bcat__stream(7, BCAT_STREAM_TEST, _i);
    for (size_t trial = 0; trial < 60; trial++) {
        char kinds[MOST_COLUMNS + 1] = {"nrw"[trial % 3]};
        for (size_t k = bcat__uniform_index(&random, MOST_COLUMNS); k > 0; k--)
            kinds[k] = "nrwbtmkc"[bcat__uniform_index(&random, 8)];
        bcat_table *inputs = random_inputs(kinds, (size_t)exp(6 * bcat__uniform(&random)), trial);
        bcat_apc *apc = nullptr;
        ASSERT_OK(bcat_apc_new(inputs, predict_level, nullptr, &apc, &error));
        ASSERT_OK(bcat_apc_set_end_rows(apc, _i ? 1 + trial : 0, &error));
        const bcat_table *result = run(apc);
        double value = value_for(result, "a", "per_unit_signed");
        ck_assert_msg(isnan(value) ? strstr(text_at(result, "note", 0), "undefined") != nullptr
                                   : fabs(value - 1) < 1e-12,
                      "%s", kinds);
        bcat_apc_free(apc);
        bcat_table_free(inputs);
    }
}
END_TEST

RUN_TESTS({matching_finds_a_truth_that_local_pairs_miss, .cases = COUNT(dependent)},
          {two_texts_may_each_have_over_a_thousand_levels},
          {levels_that_cannot_be_fitted_are_noted_if_they_matter, .cases = 2},
          {a_table_may_be_nearly_as_wide_as_it_is_long, .cases = 2},
          {the_standard_error_is_the_real_one, .cases = 4},
          {the_standard_error_of_counts_follows_the_delta_method, .cases = 2},
          {a_fit_that_fails_gives_way_to_the_nearest_rows_and_says_so},
          {an_input_that_the_others_determine_says_so, .cases = 2},
          {the_notes_example_survives_noise, .cases = 5}, {copies_of_every_row_change_no_value},
          {units_and_instruction_sets_change_no_choice_of_the_fit, .cases = COUNT(curved) + 1},
          {order_and_threads_change_no_bit_of_any_input, .cases = 2},
          {every_view_of_a_matching_agrees, .cases = 3}, {levels_of_u_are_matched},
          {any_small_table_gives_a_linear_model_its_coefficient, .cases = 2})
