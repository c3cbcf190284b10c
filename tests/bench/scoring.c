/* Times the scorer on a file of new rows, and measures its error against every draw. */
#include "harness.h"

#include <math.h>

enum { COVARIATES = 20, DRAWS = 4000, CHECKED = 250, REPEATS = 3, CELLS = 5 };

static const double *column_of(const bcat_table *table, const char *name)
{
    size_t column;
    MUST(bcat_table_find(table, name, &column, &error));
    return bcat_table_numbers(table, column);
}

static bcat_fit *fit_file(const char *path, const char *baseline, bool competing)
{
    bcat_table *table;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model_options *options;
    bcat_model *model;
    bcat_fit *fit;
    MUST(bcat_table_read_csv(path, &table, &error));
    MUST(bcat_roles_new("time", "outcome", "1", &roles, &error));
    if (competing)
        MUST(bcat_roles_set_censored(roles, "0", &error));
    for (size_t i = 0; i < COVARIATES; i++)
        MUST(bcat_roles_add_covariate(roles, bcat_table_name(table, i), nullptr, &error));
    MUST(bcat_dataset_new(table, roles, &data, &error));
    MUST(bcat_model_options_new(&options, &error));
    MUST(bcat_model_options_set_baseline(options, baseline, &error));
    MUST(bcat_model_new(data, BCAT_CODING_AUTO, options, &model, &error));
    MUST(bcat_fit_sample(model, 1, nullptr, &fit, &error));
    bcat_model_free(model);
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return fit;
}

/* Two calls of exp for each draw, with the linear predictors given for free. */
static double plain_loop_seconds(const double *predictors)
{
    volatile double kept = 0;
    double start = cpu_seconds();
    for (size_t row = 0; row < CHECKED; row++) {
        double sum = 0;
        for (size_t draw = 0; draw < DRAWS; draw++)
            sum += exp(-exp(predictors[row] + 0.1 * predictors[draw]));
        kept += sum / DRAWS;
    }
    return kept > 0 ? (cpu_seconds() - start) / CHECKED : NAN;
}

static double one_row_seconds(const bcat_scorer *scorer, size_t rows, const double *const *inputs,
                              const double *waited)
{
    double start = cpu_seconds(), mean;
    for (size_t row = 0; row < rows; row++) {
        const double *own[COVARIATES];
        for (size_t i = 0; i < COVARIATES; i++)
            own[i] = inputs[i] + row;
        MUST(
            bcat_scorer_run_waited(scorer, 1, own, waited ? waited + row : nullptr, &mean, &error));
    }
    return (cpu_seconds() - start) / (double)rows;
}

/* In posterior sds. bcat_waits_run uses every draw for so few rows. */
static void print_errors(const bcat_fit *fit, const bcat_table *table, bcat_quantity quantity,
                         double at, bool waited, const double *means, const double *cells)
{
    static const char *const names[CELLS] = {"mean", "sd", "q5", "q50", "q95"};
    double worst = 0, worst_cell = 0, squares = 0;
    size_t rows[CHECKED], batches = 4;
    for (size_t first = 0; first < batches * CHECKED; first += CHECKED) {
        bcat_table *some, *exact;
        bcat_waits *waits;
        for (size_t i = 0; i < CHECKED; i++)
            rows[i] = first + i;
        MUST(bcat_table_subset(table, CHECKED, rows, &some, &error));
        MUST(bcat_waits_new(fit, &waits, &error));
        MUST(bcat_waits_set_rows(waits, some, nullptr, &error));
        if (waited)
            MUST(bcat_waits_set_waited_column(waits, "waited", &error));
        MUST(bcat_waits_run(waits, quantity, 1, &at, &exact, &error));
        for (size_t i = 0; i < CHECKED; i++) {
            double sd = column_of(exact, "sd")[i];
            worst = fmax(worst, fabs(means[first + i] - column_of(exact, "mean")[i]) / sd);
            for (size_t cell = 1; cell < CELLS && sd > 0; cell++) {
                double miss =
                    (cells[(first + i) * CELLS + cell] - column_of(exact, names[cell])[i]) / sd;
                worst_cell = fmax(worst_cell, fabs(miss));
                squares += miss * miss;
            }
        }
        bcat_table_free(exact);
        bcat_waits_free(waits);
        bcat_table_free(some);
    }
    print_figure("worst_mean", worst);
    print_figure("worst_cell", worst_cell);
    print_figure("rms_cell", sqrt(squares / (double)(batches * CHECKED * (CELLS - 1))));
}

int main(int argc, char **argv)
{
    if (argc != 7) {
        fprintf(stderr,
                "usage: scoring TRAINING NEW BASELINE plain|median|waited|competing ROWS FIT\n");
        return EXIT_FAILURE;
    }
    bool median = strcmp(argv[4], "median") == 0;
    bcat_quantity quantity = median ? BCAT_QUANTITY_QUANTILE : BCAT_QUANTITY_SURVIVAL;
    double at = median ? 0.5 : 30;
    bcat_fit *fit = fit_file(argv[1], argv[3], strcmp(argv[4], "competing") == 0);
    bcat_table *table;
    bcat_scorer *scorer;
    MUST(bcat_fit_save(fit, argv[6], &error));
    MUST(bcat_table_read_csv(argv[2], &table, &error));
    double start = cpu_seconds();
    MUST(bcat_scorer_new(fit, quantity, at, &scorer, &error));
    print_figure("prepare", cpu_seconds() - start);

    size_t rows = strtoul(argv[5], nullptr, 10), few = rows / 10;
    const double *inputs[COVARIATES],
        *waited = strcmp(argv[4], "waited") == 0 ? column_of(table, "waited") : nullptr;
    for (size_t i = 0; i < COVARIATES; i++)
        inputs[i] = column_of(table, bcat_scorer_input(scorer, i));
    double *means = calloc(rows, sizeof *means), *cells = calloc(few * CELLS, sizeof *cells);
    double plain = INFINITY, one = INFINITY, wall = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        plain = fmin(plain, plain_loop_seconds(inputs[0]));
        one = fmin(one, one_row_seconds(scorer, few, inputs, waited));
        start = wall_seconds();
        MUST(bcat_scorer_run_waited(scorer, rows, inputs, waited, means, &error));
        wall = fmin(wall, (wall_seconds() - start) / (double)rows);
    }
    start = wall_seconds();
    MUST(bcat_scorer_intervals(scorer, few, inputs, waited, cells, &error));
    print_figure("intervals", (wall_seconds() - start) / (double)few);
    print_figure("plain", plain);
    print_figure("one", one);
    print_figure("wall", wall);
    print_errors(fit, table, quantity, at, waited, means, cells);
    free(means);
    free(cells);
    bcat_scorer_free(scorer);
    bcat_table_free(table);
    bcat_fit_free(fit);
    return EXIT_SUCCESS;
}
