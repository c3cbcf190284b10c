/* Every route through the library against the plain double loop. */
#include "apc/plain.h"

#include "kernels/isa.h"

static void assert_measure(double actual, double expected)
{
    if (!isnan(actual) || !isnan(expected))
        ASSERT_NEAR(actual, expected, 1e-10 * fmax(1, fabs(expected)));
}

static void assert_row(const bcat_table *result, size_t row, const double expected[MEASURES])
{
    for (size_t m = 0; m < MEASURES; m++)
        assert_measure(measure_at(result, row, m, ""), expected[m]);
}

static const struct {
    const char *kinds;
    size_t rows;
} tables[] = {
    {"n", 120},    /* No v at all. */
    {"nn", 2},     /* Fewer rows than local pairing asks for. */
    {"nnnn", 3},   /* Fewer rows than columns. */
    {"nnnn", 150}, /* No ties. */
    {"nr", 600},   /* Tiles, and a tree of two tiers. */
    {"rw", 200},   /* Ties at the last place. */
    {"nb", 300},   /* Crowded sites. */
    {"wbt", 150},  /* Alike rows. */
    {"ntmb", 130}, /* Rare levels, and several text columns. */
    {"nckr", 100}, /* Collinear and constant columns. */
};

static const plain_options variants[] = {
    {BCAT_PAIRS_LOCAL, .constant = 1},
    {BCAT_PAIRS_ALL, .constant = 1},
    {BCAT_PAIRS_EXACT, .constant = 1},
    {BCAT_PAIRS_ALL, .constant = 0.25, .raw = true},
    {BCAT_PAIRS_ALL, .nearest = 3, .constant = 1e-14},
};

static bcat_apc *apc_with(const bcat_table *inputs, plain_options options)
{
    bcat_apc *apc = wavy_apc(inputs, options.pairing);
    ASSERT_OK(bcat_apc_set_nearest(apc, options.nearest, &error));
    ASSERT_OK(bcat_apc_set_constant(apc, options.constant, &error));
    ASSERT_OK(bcat_apc_set_renormalise(apc, !options.raw, &error));
    return apc;
}

START_TEST(every_pairing_matches_the_double_loop)
{
    bcat_table *inputs = random_inputs(tables[_i].kinds, tables[_i].rows, 1);
    const bcat_table *results[COUNT(variants)];
    for (size_t v = 0; v < COUNT(variants); v++) {
        bcat_apc *apc = apc_with(inputs, variants[v]);
        results[v] = run(apc);
        bcat_apc_free(apc);
    }
    for (size_t input = 0; input < bcat_table_columns(inputs); input++) {
        double *distances = plain_distances(inputs, input), expected[MEASURES];
        for (size_t v = 0; v < COUNT(variants); v++) {
            plain_apc(inputs, input, distances, variants[v], expected);
            assert_row(results[v], input, expected);
        }
        free(distances);
    }
    bcat_table_free(inputs);
}
END_TEST

/* Rounding u leaves it over a batch of values, some of them shared. */
START_TEST(tiles_match_the_double_loop_in_every_instruction_set)
{
    enum { ROWS = 800 };
    bcat_table *source = random_inputs("nn", ROWS, 2);
    double u[ROWS], v[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        u[row] = round(500 * input_at(source, 0, row)) / 500;
        v[row] = input_at(source, 1, row % (ROWS - 20));
    }
    bcat_table *inputs = table_of_uv(ROWS, u, v);
    double *distances = plain_distances(inputs, 0), first[MEASURES], second[MEASURES];
    plain_apc(inputs, 0, distances, (plain_options){BCAT_PAIRS_ALL, .constant = 1}, first);
    plain_apc(inputs, 0, distances, (plain_options){BCAT_PAIRS_ALL, .constant = 1, .draw = 1},
              second);
    const char *const sets[] = {"baseline", "avx2", "avx512"};
    for (bcat__isa isa = 0, best = bcat__best_isa(); isa <= best; isa++) {
        setenv("BAYESCAT_ISA", sets[isa], 1);
        bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_ALL);
        ASSERT_OK(bcat_apc_set_draws(apc, 2, &error));
        ASSERT_OK(bcat_apc_set_inputs(apc, 1, (const char *[]){"u"}, &error));
        const bcat_table *result = run(apc);
        for (size_t m = 0; m < MEASURES; m++)
            assert_measure(measure_at(result, 0, m, ""), (first[m] + second[m]) / 2);
        bcat_apc_free(apc);
    }
    free(distances);
    bcat_table_free(inputs);
    bcat_table_free(source);
}
END_TEST

START_TEST(each_draw_gives_one_comparison)
{
    bcat_table *inputs = random_inputs(_i ? "ntr" : "nb", 220, 3);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    ASSERT_OK(bcat_apc_set_draws(apc, 2, &error));
    const bcat_table *result = run(apc);
    for (size_t input = 0; input < 2; input++) {
        double *distances = plain_distances(inputs, input), a[MEASURES], b[MEASURES];
        plain_apc(inputs, input, distances, (plain_options){.constant = 1}, a);
        plain_apc(inputs, input, distances, (plain_options){.constant = 1, .draw = 1}, b);
        for (size_t m = 0; m < MEASURES; m++) {
            double mean = (a[m] + b[m]) / 2, gap = fabs(a[m] - b[m]);
            assert_measure(measure_at(result, input, m, ""), mean);
            assert_measure(measure_at(result, input, m, "_sd"), gap / sqrt(2));
            assert_measure(measure_at(result, input, m, "_q5"), mean - 0.45 * gap);
            assert_measure(measure_at(result, input, m, "_q50"), mean);
            assert_measure(measure_at(result, input, m, "_q95"), mean + 0.45 * gap);
        }
        free(distances);
    }
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* The groups cut across alike rows, and some rows have none. */
START_TEST(a_group_is_a_set_of_start_rows)
{
    enum { ROWS = 120 };
    bcat_table *inputs = random_inputs("wrb", ROWS, 4);
    double labels[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        labels[row] = row % 3 == 2 ? NAN : (double)(row % 3);
    bcat_table *groups = table_of_uv(ROWS, labels, labels);
    bcat_apc *apc = apc_with(inputs, variants[_i]);
    ASSERT_OK(bcat_apc_set_groups(apc, groups, "u", &error));
    bcat_table_free(groups);
    const bcat_table *result = run(apc);
    ck_assert_uint_eq(bcat_table_rows(result), 9);
    ck_assert_str_eq(text_at(result, "group", 1), "1");
    ck_assert_ptr_null(text_at(result, "group", 2));
    double *distances = plain_distances(inputs, 0), expected[MEASURES];
    for (size_t group = 0; group < 3; group++) {
        bool is_start[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            is_start[row] = row % 3 == group;
        plain_options options = variants[_i];
        options.is_start = is_start;
        plain_apc(inputs, 0, distances, options, expected);
        assert_row(result, group, expected);
    }
    free(distances);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(each_row_has_its_own_comparison)
{
    enum { ROWS = 90 };
    bcat_table *inputs = random_inputs("wtb", ROWS, 5), *result = nullptr;
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    ASSERT_OK(bcat_apc_set_draws(apc, 2, &error));
    ASSERT_OK(bcat_apc_run_by_row(apc, bcat_table_name(inputs, _i), &result, &error));
    ck_assert_uint_eq(bcat_table_rows(result), ROWS);
    double *distances = plain_distances(inputs, _i), a[MEASURES], b[MEASURES];
    for (size_t row = 0; row < ROWS; row++) {
        bool is_start[ROWS] = {};
        is_start[row] = true;
        plain_options options = {.constant = 1, .is_start = is_start};
        plain_apc(inputs, _i, distances, options, a);
        options.draw = 1;
        plain_apc(inputs, _i, distances, options, b);
        for (size_t m = 0; m < MEASURES; m++) {
            assert_measure(measure_at(result, row, m, ""), (a[m] + b[m]) / 2);
            assert_measure(measure_at(result, row, m, "_sd"), fabs(a[m] - b[m]) / sqrt(2));
        }
    }
    free(distances);
    bcat_table_free(result);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

START_TEST(the_listed_pairs_add_up_to_the_comparison)
{
    enum { ROWS = 100 };
    bcat_table *inputs = random_inputs("rwb", ROWS, 6), *pairs = nullptr;
    bcat_apc *apc = apc_with(inputs, variants[_i]);
    ASSERT_OK(bcat_apc_pairs(apc, "a", 0, &pairs, &error));
    double *distances = plain_distances(inputs, 0), expected[MEASURES];
    plain_apc(inputs, 0, distances, variants[_i], expected);

    const double *start = numbers_of(pairs, "start"), *end = numbers_of(pairs, "end");
    const double *count = numbers_of(pairs, "count"), *distance = numbers_of(pairs, "distance");
    const double *weight = numbers_of(pairs, variants[_i].raw ? "raw_weight" : "weight");
    const double *u0 = numbers_of(pairs, "start_value"),
                 *f0 = numbers_of(pairs, "start_prediction");
    const double *u1 = numbers_of(pairs, "end_value"), *f1 = numbers_of(pairs, "end_prediction");
    double change = 0, span = 0, total = 0;
    for (size_t k = 0; k < bcat_table_rows(pairs); k++) {
        assert_measure(distance[k], distances[(size_t)(start[k] * ROWS + end[k])]);
        ASSERT_NEAR(u1[k], input_at(inputs, 0, (size_t)end[k]), 0);
        change += count[k] * weight[k] * (f1[k] - f0[k]) * copysign(1, u1[k] - u0[k]);
        span += count[k] * weight[k] * fabs(u1[k] - u0[k]);
        total += count[k] * weight[k];
    }
    assert_measure(change / span, expected[0]);
    assert_measure(change / total, expected[2]);
    free(distances);
    bcat_table_free(pairs);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

RUN_TESTS({every_pairing_matches_the_double_loop, .cases = COUNT(tables)},
          {tiles_match_the_double_loop_in_every_instruction_set},
          {each_draw_gives_one_comparison, .cases = 2},
          {a_group_is_a_set_of_start_rows, .cases = COUNT(variants)},
          {each_row_has_its_own_comparison, .cases = 3},
          {the_listed_pairs_add_up_to_the_comparison, .cases = COUNT(variants)})
