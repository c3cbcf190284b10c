/* Times predictive comparisons for apc.py. Built for this very processor, so that the fused loop
 * and the predictor are both as fast as they can be. */
#include "harness.h"

#include "apc/pairing.h"
#include "core/random.h"
#include "kernels/vec.h"

#include <math.h>

enum { WIDTH = 6, OTHERS = WIDTH - 1 };

#define MODEL(u, v1, v2, v3, v4, v5) ((u) * ((v1) + (v2) * (v3)) + (v4) - (v5))

static bcat_status predict(void *, size_t, size_t rows, const double *const *x,
                           double *restrict prediction)
{
    for (size_t r = 0; r < rows; r++)
        prediction[r] = MODEL(x[0][r], x[1][r], x[2][r], x[3][r], x[4][r], x[5][r]);
    return BCAT_OK;
}

/* Correlated normal columns. */
static bcat_table *make_inputs(size_t rows)
{
    bcat_table *table = nullptr;
    MUST(bcat_table_new(rows, &table, &error));
    double *values = calloc(rows, sizeof *values);
    for (size_t column = 0; column < WIDTH; column++) {
        char name[24];
        snprintf(name, sizeof name, "x%zu", column);
        bcat__random shared = bcat__stream(1, BCAT_STREAM_TEST, WIDTH);
        bcat__random own = bcat__stream(1, BCAT_STREAM_TEST, column);
        for (size_t r = 0; r < rows; r++)
            values[r] = 0.6 * bcat__normal(&shared) + 0.8 * bcat__normal(&own);
        MUST(bcat_table_add_numbers(table, name, values, &error));
    }
    free(values);
    return table;
}

static void use_threads(bcat_apc *apc, size_t threads)
{
    MUST(bcat_apc_set_control(apc, &(bcat_control){.threads = threads}, &error));
}

static double first_of(const bcat_table *table, const char *name)
{
    size_t column = 0;
    MUST(bcat_table_find(table, name, &column, &error));
    return bcat_table_numbers(table, column)[0];
}

typedef struct timing {
    double seconds, value, mcse;
} timing;

static timing time_run(const bcat_apc *apc, int repeats)
{
    timing best = {.seconds = INFINITY};
    while (repeats-- > 0) {
        bcat_table *result = nullptr;
        double start = wall_seconds();
        MUST(bcat_apc_run(apc, &result, &error));
        best = (timing){fmin(best.seconds, wall_seconds() - start),
                        first_of(result, "per_unit_absolute"),
                        first_of(result, "per_unit_absolute_mcse")};
        bcat_table_free(result);
    }
    return best;
}

/* All pairs in one loop, with the dimension fixed, the predictor inlined and the points ready.
 * `rows` is a multiple of LANES, and no two share a u. */
static timing time_fused(const bcat_table *inputs, const bcat__all_ends *all_ends, size_t rows)
{
    const double *z = all_ends->points.columns, *u = all_ends->values;
    size_t stride = all_ends->points.stride;
    double start = wall_seconds(), totals[3] = {};
    for (size_t cell = 0; cell < rows; cell++) {
        size_t i = all_ends->point[cell];
        double x[WIDTH];
        for (size_t k = 0; k < WIDTH; k++)
            x[k] = bcat_table_numbers(inputs, k)[all_ends->cells->cell[cell].row];
        double own_f = MODEL(x[0], x[1], x[2], x[3], x[4], x[5]);
        vec with_sign = {}, change = {}, span = {}, weight = {};
        for (size_t j = 0; j < rows; j += LANES) {
            vec distance = vec_fill(1), other = vec_load(u + j), du = other - x[0];
            for (size_t k = 0; k < OTHERS; k++) {
                vec gap = z[k * stride + i] - vec_load(z + k * stride + j);
                distance += gap * gap;
            }
            vec w = 1 / distance, df = MODEL(other, x[1], x[2], x[3], x[4], x[5]) - own_f;
            with_sign += w * (vec)((vec_mask)df ^ ((vec_mask)du & INT64_MIN));
            change += w * vec_abs(df);
            span += w * vec_abs(du);
            weight += w;
        }
        const vec sums[] = {with_sign, change, span};
        for (size_t k = 0; k < 3; k++)
            totals[k] += vec_sum(sums[k]) / (vec_sum(weight) - 1);
    }
    return (timing){wall_seconds() - start, totals[1] / totals[2], isfinite(totals[0]) ? 0 : NAN};
}

static void all_pairs(const bcat_table *inputs, bcat_apc *apc)
{
    MUST(bcat_apc_set_pairing(apc, BCAT_PAIRS_ALL, &error));
    bcat__pairing pairing;
    MUST(bcat__pairing_open(&(bcat__apc_shared){.apc = apc}, 0, nullptr, &pairing, &error));
    timing best[3] = {{INFINITY, 0, 0}, {INFINITY, 0, 0}, {INFINITY, 0, 0}};
    for (size_t turn = 0; turn < 15; turn++) { /* In turns, so that all meet the same noise. */
        size_t threads = turn % 3;
        use_threads(apc, threads);
        timing next = threads ? time_run(apc, 1) : time_fused(inputs, &pairing.all_ends, apc->rows);
        best[threads] = next.seconds < best[threads].seconds ? next : best[threads];
    }
    bcat__pairing_close(&pairing);
    print_figure("fused", best[0].seconds);
    print_figure("fused_value", best[0].value + best[0].mcse);
    print_figure("one_thread", best[1].seconds);
    print_figure("two_threads", best[2].seconds);
    print_figure("value", best[1].value);
}

/* On one core: the whole run, the set-up from the raw table, and searches in no useful order. */
static void local(bcat_apc *apc)
{
    MUST(bcat_apc_set_pairing(apc, BCAT_PAIRS_LOCAL, &error));
    use_threads(apc, 1);
    print_figure("run", time_run(apc, 1).seconds);
    double start = wall_seconds();
    bcat__pairing pairing;
    MUST(bcat__pairing_open(&(bcat__apc_shared){.apc = apc}, 0, nullptr, &pairing, &error));
    bcat__found *found = bcat__found_new(&pairing.neighbours.tree, 1, apc->rows, &pairing.arena);
    found->rows = (double)pairing.neighbours.nearest + 1;
    print_figure("build", wall_seconds() - start);
    size_t queries = bcat__min(apc->rows, 5000);
    start = wall_seconds();
    for (uint32_t row = 0; row < queries; row++) {
        bcat__locate(&pairing.metric, 1, &row, found->query, 1);
        bcat__tree_search(&pairing.neighbours.tree, 1, found);
    }
    print_figure("query", (wall_seconds() - start) / (double)queries);
    bcat__pairing_close(&pairing);
}

static void sampled(bcat_apc *apc, size_t start_rows)
{
    MUST(bcat_apc_set_start_rows(apc, start_rows, &error));
    double start = cpu_seconds();
    timing run = time_run(apc, 1);
    print_figure("seconds", cpu_seconds() - start);
    print_figure("error", run.mcse / run.value);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: apc all|local ROWS, or write ROWS FILE, or sampled ROWS STARTS\n", stderr);
        return EXIT_FAILURE;
    }
    const char *mode = argv[1];
    bcat_table *inputs = make_inputs(strtoul(argv[2], nullptr, 10));
    bcat_apc *apc = nullptr;
    MUST(bcat_apc_new(inputs, predict, nullptr, &apc, &error));
    MUST(bcat_apc_set_inputs(apc, 1, (const char *[]){"x0"}, &error));
    if (strcmp(mode, "write") == 0)
        MUST(bcat_table_write_csv(inputs, argv[3], &error));
    else if (strcmp(mode, "all") == 0)
        all_pairs(inputs, apc);
    else if (strcmp(mode, "local") == 0)
        local(apc);
    else
        sampled(apc, strtoul(argv[3], nullptr, 10));
    print_figure("megabytes", peak_megabytes());
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    return EXIT_SUCCESS;
}
