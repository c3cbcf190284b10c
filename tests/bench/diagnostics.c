/* Times a summary or PSIS-LOO of the chains in a file of raw doubles, and writes the result.
 *
 *     diagnostics summary|loo INPUT CHAINS LENGTH COLUMNS OUTPUT */
#include "harness.h"

#include <math.h>
#include <string.h>

typedef struct input {
    size_t chains, length, columns;
    double *values;
} input;

static input read_input(char **words)
{
    input in = {strtoul(words[1], nullptr, 10), strtoul(words[2], nullptr, 10),
                strtoul(words[3], nullptr, 10), nullptr};
    size_t count = in.chains * in.length * in.columns;
    in.values = malloc(count * sizeof *in.values);
    FILE *file = fopen(words[0], "rb");
    if (!in.values || !file || fread(in.values, sizeof *in.values, count, file) != count) {
        perror(words[0]);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return in;
}

/* Scores the input, or summarises `draws` if there are any. */
static bcat_table *run_once(const input *in, bcat_draws *draws, const bcat_control *control)
{
    bcat_table *table;
    if (draws) {
        MUST(bcat_draws_set_control(draws, control, &error));
        MUST(bcat_draws_summary(draws, &table, &error));
        return table;
    }
    bcat_loo *loo;
    MUST(bcat_loo_from_array(in->chains, in->length, in->columns, in->values, nullptr, control,
                             &loo, &error));
    MUST(bcat_loo_pointwise(loo, &table, &error));
    bcat_loo_free(loo);
    return table;
}

static double best_seconds(const input *in, bcat_draws *draws, size_t threads, const char *output)
{
    bcat_control *control;
    MUST(bcat_control_new(&control, &error));
    MUST(bcat_control_set_threads(control, threads, &error));
    double best = INFINITY;
    for (int repeat = 0; repeat < 3; repeat++) {
        double start = wall_seconds();
        bcat_table *table = run_once(in, draws, control);
        best = fmin(best, wall_seconds() - start);
        MUST(bcat_table_write_csv(table, output, &error));
        bcat_table_free(table);
    }
    bcat_control_free(control);
    return best;
}

int main(int argc, char **argv)
{
    if (argc < 7)
        return EXIT_FAILURE;
    input in = read_input(argv + 2);
    bcat_draws *draws = nullptr;
    if (strcmp(argv[1], "loo") != 0)
        MUST(bcat_draws_new(in.chains, in.length, in.columns, nullptr, in.values, &draws, &error));
    print_figure("one_thread", best_seconds(&in, draws, 1, argv[6]));
    print_figure("all_threads", best_seconds(&in, draws, 0, argv[6]));
    bcat_draws_free(draws);
    free(in.values);
    return EXIT_SUCCESS;
}
