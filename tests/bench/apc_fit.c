/* Times all the predictive comparisons of a fit, beside the fit.
 * Usage: apc_fit ROWS COVARIATES [BASELINE] */
#include "core/random.h"
#include "harness.h"

#include <math.h>

/* Correlated normal covariates, whose effects add up to a log hazard with an sd of about 0.7. */
static bcat_table *simulate(size_t rows, size_t covariates, bcat_roles *roles)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    double *x = calloc(3 * rows, sizeof *x), *risk = x + rows, *event = risk + rows;
    bcat_table *table;
    MUST(bcat_table_new(rows, &table, &error));
    for (size_t k = 0; k < covariates; k++) {
        double effect = (k % 2 ? -1 : 1) / sqrt((double)covariates);
        char name[24];
        snprintf(name, sizeof name, "x%zu", k);
        for (size_t row = 0; row < rows; row++) {
            x[row] = 0.5 * x[row] + sqrt(0.75) * bcat__normal(&random);
            risk[row] += effect * x[row];
        }
        MUST(bcat_table_add_numbers(table, name, x, &error));
        MUST(bcat_roles_add_covariate(roles, name, nullptr, &error));
    }
    for (size_t row = 0; row < rows; row++) {
        double wait = 50 * pow(bcat__exponential(&random) * exp(-risk[row]), 0.8);
        double seen = 200 * bcat__uniform(&random);
        x[row] = fmin(wait, seen);
        event[row] = wait < seen;
    }
    MUST(bcat_table_add_numbers(table, "time", x, &error));
    MUST(bcat_table_add_numbers(table, "event", event, &error));
    free(x);
    return table;
}

static double mean_of(const bcat_table *table, const char *name)
{
    size_t column = 0;
    double sum = 0;
    MUST(bcat_table_find(table, name, &column, &error));
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        sum += fabs(bcat_table_numbers(table, column)[row]);
    return sum / (double)bcat_table_rows(table);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model *model;
    bcat_fit *fit;
    bcat_apc *apc;
    bcat_table *result;
    bcat_coding coding = argc > 3 ? (bcat_coding)strtol(argv[3], nullptr, 10) : BCAT_CODING_AUTO;
    MUST(bcat_roles_new("time", "event", "1", &roles, &error));
    bcat_table *table =
        simulate(strtoul(argv[1], nullptr, 10), strtoul(argv[2], nullptr, 10), roles);

    double start = cpu_seconds();
    MUST(bcat_dataset_new(table, roles, &data, &error));
    MUST(bcat_model_new(data, coding, nullptr, &model, &error));
    MUST(bcat_fit_sample(model, 1, nullptr, &fit, &error));
    print_figure("fit", cpu_seconds() - start);

    start = cpu_seconds();
    MUST(bcat_fit_apc(fit, BCAT_QUANTITY_MEAN, 90, &apc, &error));
    print_figure("setup", cpu_seconds() - start);
    MUST(bcat_apc_run(apc, &result, &error));
    print_figure("apc", cpu_seconds() - start);
    double size = mean_of(result, "per_unit_signed");
    print_figure("starts", mean_of(result, "rows"));
    print_figure("mcse", mean_of(result, "per_unit_signed_mcse") / size);
    print_figure("sd", mean_of(result, "per_unit_signed_sd") / size);

    bcat_table_free(result);
    bcat_apc_free(apc);
    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_dataset_free(data);
    bcat_table_free(table);
    bcat_roles_free(roles);
    return EXIT_SUCCESS;
}
