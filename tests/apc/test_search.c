/* The kernels and the tree, in every instruction set, against scalar loops. */
#include "apc/fixtures.h"

#include "apc/pairing.h"
#include "core/random.h"
#include "core/sort.h"

static double distance_between(const bcat__points *points, const double *query, size_t i)
{
    const double *at = points->columns + i;
    double sum = 0;
    for (size_t k = 0; k < points->dimension; k++, at += points->stride)
        sum += (query[k] - *at) * (query[k] - *at);
    if (points->has_level && query[points->dimension] != *at)
        sum += query[points->dimension + 1] + at[points->stride];
    return sum;
}

static void check_sums(const bcat__pair_kernels *kernels, size_t count, const double *w,
                       const double *u, const double *f)
{
    bcat__sums sums = {};
    bcat__split split = {0, -INFINITY, INFINITY};
    for (size_t i = 0; i < count; i++) {
        sums.signed_change += w[i] * (u[i] > 0.5 ? f[i] - 0.25 : 0.25 - f[i]);
        sums.change += w[i] * fabs(f[i] - 0.25);
        sums.span += w[i] * fabs(u[i] - 0.5);
        sums.weight += w[i];
        if (u[i] <= u[0])
            split = (bcat__split){split.mass + w[i], fmax(split.below, u[i]), split.above};
        else
            split.above = fmin(split.above, u[i]);
    }
    bcat__sums actual = kernels->compare(count, w, u, f, 0.5, 0.25);
    ASSERT_NEAR(actual.signed_change, sums.signed_change, 1e-13);
    ASSERT_NEAR(actual.change, sums.change, 1e-13);
    ASSERT_NEAR(actual.span, sums.span, 1e-13);
    ASSERT_NEAR(actual.weight, sums.weight, 1e-13);
    ASSERT_NEAR(kernels->sum(count, w), sums.weight, 1e-13);
    bcat__split sides = kernels->split(count, u, w, u[0]);
    ASSERT_NEAR(sides.mass, split.mass, 1e-13);
    ASSERT_NEAR(sides.below, split.below, 0);
    ASSERT_NEAR(sides.above, split.above, 0);
    ASSERT_NEAR(kernels->select(count, u, w, split.mass - 1e-9), count ? split.below : INFINITY, 0);

    sums = (bcat__sums){};
    for (size_t i = 0; i < BCAT_FEW_VALUES; i++) {
        actual = kernels->compare(BCAT_FEW_VALUES, w, u, f, u[i], f[i]);
        sums.signed_change += w[i] * actual.signed_change;
        sums.change += w[i] * actual.change;
        sums.span += w[i] * actual.span;
    }
    actual = kernels->compare_few(w, u, f);
    ASSERT_NEAR(actual.signed_change, sums.signed_change, 1e-13);
    ASSERT_NEAR(actual.change, sums.change, 1e-13);
    ASSERT_NEAR(actual.span, sums.span, 1e-13);
}

START_TEST(kernels_match_scalar_loops_at_every_length)
{
    enum { MOST = 70, STRIDE = MOST + BCAT_PAIR_SLACK + 1 };
    double columns[5][STRIDE], weights[STRIDE];
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (size_t k = 0; k < 5; k++)
        for (size_t i = 0; i < STRIDE; i++)
            columns[k][i] = k == 2 ? (double)(i % 3) : bcat__uniform(&random);
    const double query[] = {0.3, 0.6, 1, 0.7};
    const bcat__points points = {&columns[0][0], STRIDE, 2, _i, _i ? columns[4] : nullptr};
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++)
        for (size_t count = 0; count <= MOST; count++) {
            const bcat__pair_kernels *kernels = bcat__pair_kernels_for(isa);
            check_sums(kernels, count, columns[0], columns[1], columns[3]);
            kernels->weigh(&points, query, 1, count, 0.5, weights);
            for (size_t i = 1; i <= count; i++)
                ASSERT_NEAR(weights[i - 1] * (0.5 + distance_between(&points, query, i)),
                            _i ? columns[4][i] : 1, 1e-14);
        }
}
END_TEST

/* Returns how many points are wanted, and sets the distance of the last. */
static size_t search_plainly(const bcat__kd_tree *tree, const double *query, double rows,
                             double least, double *limit)
{
    double *distances = calloc(tree->count, sizeof *distances), passed = 0;
    uint32_t *order = calloc(tree->count, sizeof *order);
    for (size_t i = 0; i < tree->count; i++)
        distances[i] = distance_between(&tree->points, query, i);
    ASSERT_OK(bcat__order(tree->count, distances, order, &error));
    size_t count = 0;
    for (*limit = least; count < tree->count; count++) {
        if (passed < rows)
            *limit = fmax(least, distances[order[count]]) * (1 + 1e-10);
        if (distances[order[count]] > *limit)
            break;
        passed += tree->points.mass ? tree->points.mass[order[count]] : 1;
    }
    free(distances);
    free(order);
    return count;
}

static const char *const shapes[] = {"nn", "nnnnnnnn", "nrrw", "nmnb"};

START_TEST(the_tree_finds_what_a_full_scan_finds)
{
    bcat_table *inputs = random_inputs(shapes[_i], 4500, 2); /* Three tiers, if no rows tie. */
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_LOCAL);
    for (bcat__isa isa = 0; isa <= bcat__best_isa(); isa++) {
        apc->kernels = bcat__pair_kernels_for(isa);
        bcat__pairing pairing;
        ASSERT_OK(
            bcat__pairing_open(&(bcat__apc_shared){.apc = apc}, 0, nullptr, &pairing, &error));
        bcat__found found = *bcat__found_new(&pairing.neighbours.tree, 1, SIZE_MAX, &pairing.arena);
        for (uint32_t row = 0; row < 32; row++) {
            double *query = found.query, limit = 0;
            found.rows = ldexp(1, (int)row % 14);
            found.least_distance = row % 3 ? 0 : 0.05;
            pairing.neighbours.tree.flat = row >= 16;
            bcat__locate(&pairing.metric, 1, &row, query, 1);
            bcat__tree_search(&pairing.neighbours.tree, 1, &found);
            ck_assert_uint_eq(found.count,
                              search_plainly(&pairing.neighbours.tree, query, found.rows,
                                             found.least_distance, &limit));
            for (size_t k = 0; k < found.count; k++) {
                double point[MOST_COLUMNS];
                uint32_t other = bcat__site_row(&pairing.cells, found.sites[k]);
                bcat__locate(&pairing.metric, 1, &other, point, 1);
                bcat__points alone = pairing.neighbours.tree.points;
                alone.columns = point;
                alone.stride = 1;
                ASSERT_NEAR(found.distances[k], fmin(distance_between(&alone, query, 0), limit),
                            1e-10);
            }
        }
        bcat__pairing_close(&pairing);
    }
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

/* Each search starts from a guess that the one before it leaves, and is never its own result. */
START_TEST(matched_searches_find_what_a_full_scan_finds)
{
    bcat_table *inputs = random_inputs(shapes[_i], 1500, 3);
    bcat_apc *apc = wavy_apc(inputs, BCAT_PAIRS_MATCHED);
    bcat__apc_shared shared;
    bcat__pairing pairing;
    ASSERT_OK(bcat__apc_shared_open(apc, nullptr, &shared, &error));
    ASSERT_OK(bcat__pairing_open(&shared, 0, nullptr, &pairing, &error));
    bcat__kd_tree *tree = &pairing.neighbours.tree;
    bcat__found *found = bcat__found_new(tree, 1, SIZE_MAX, &pairing.arena);
    for (uint32_t site = 0; site < pairing.cells.sites; site += 1 + site % 7) {
        bcat__find_partners(&pairing.neighbours, 1, &site, found);
        double *own = &tree->points.columns[site], place = *own, limit = 0;
        *own = INFINITY;
        size_t expected =
            search_plainly(tree, found->query, found->rows, found->least_distance, &limit);
        ck_assert_uint_eq(found->count, found->rows > 0 ? expected : 0);
        for (size_t k = 0; k < found->count; k++)
            ASSERT_NEAR(found->distances[k],
                        fmin(distance_between(&tree->points, found->query, found->sites[k]), limit),
                        1e-10);
        *own = place;
    }
    bcat__pairing_close(&pairing);
    bcat__arena_release(&shared.arena);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
}
END_TEST

RUN_TESTS({matched_searches_find_what_a_full_scan_finds, .cases = COUNT(shapes)},
          {kernels_match_scalar_loops_at_every_length, .cases = 2},
          {the_tree_finds_what_a_full_scan_finds, .cases = COUNT(shapes)})
