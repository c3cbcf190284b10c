/* Times a regression on rows that cannot collapse.
 * Usage: regression gradient|answers ROWS geometric|poisson one|default */
#include "core/memory.h"
#include "core/random.h"
#include "harness.h"
#include "kernels/math_kernels.h"

#include <math.h>
#include <string.h>

enum { COVARIATES = 20, TIMES = 50, TABLES = 7 };

#define TIMED(name, call)                                                                          \
    do {                                                                                           \
        double start = cpu_seconds();                                                              \
        MUST(call);                                                                                \
        print_figure(name, cpu_seconds() - start);                                                 \
    } while (0)

static bcat_table *simulate(size_t rows, bcat_roles *roles)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    double *column = calloc(rows, sizeof *column);
    char names[COVARIATES + 1][8] = {[COVARIATES] = "chance"};
    bcat_table *subjects, *waits;
    MUST(bcat_table_new(rows, &subjects, &error));
    for (int i = 0; i <= COVARIATES; i++) {
        for (size_t row = 0; row < rows; row++)
            column[row] = i < COVARIATES ? bcat__normal(&random) : 0.02;
        if (i < COVARIATES)
            snprintf(names[i], sizeof names[i], "x%d", i);
        MUST(bcat_table_add_numbers(subjects, names[i], column, &error));
    }
    free(column);

    bcat_simulator *simulator;
    MUST(bcat_simulator_new(subjects, BCAT_CLOCK_DAYS, 0, nullptr, &simulator, &error));
    MUST(bcat_simulator_add_outcome(simulator, "event", "chance", &error));
    MUST(bcat_simulator_set_censoring(simulator, INFINITY, 0.01, &error));
    for (int i = 0; i < COVARIATES; i++) {
        double effect = 0.2 * sin(i);
        MUST(bcat_simulator_add_effect(simulator, "event", names[i], nullptr, 1, &effect, &error));
        MUST(bcat_roles_add_covariate(roles, names[i], nullptr, &error));
    }
    TIMED("simulate", bcat_simulator_run(simulator, 1, nullptr, &waits, &error));
    bcat_simulator_free(simulator);
    bcat_table_free(subjects);
    return waits;
}

/* Bytes a second that one core reads over as much memory: the better of one stream and two. */
static double bandwidth(size_t doubles)
{
    const bcat__math_kernels *math = bcat__math_kernels_for(bcat__best_isa());
    double *values = bcat__resize_dense(nullptr, doubles, sizeof *values), best = INFINITY, sum = 0;
    for (size_t i = 0; i < doubles; i++)
        values[i] = 1;
    for (int repeat = 0; repeat < 10; repeat++) {
        double start = wall_seconds();
        sum += repeat % 2 ? math->dot(doubles, values, values)
                          : 2 * math->dot(doubles / 2, values, values + doubles / 2);
        best = fmin(best, wall_seconds() - start);
    }
    free(values);
    return sum / 10 * sizeof *values / best;
}

static void time_gradient(const bcat_model *model, size_t rows)
{
    bcat_density *density;
    MUST(bcat_model_density(model, &density, &error));
    size_t dimension = bcat_density_dimension(density);
    double x[64], gradient[64], value, best = INFINITY;
    for (size_t i = 0; i < dimension; i++)
        x[i] = i + COVARIATES < dimension ? -4 : 0.2 * sin((double)i);
    for (int repeat = 0; repeat < 20; repeat++) {
        double start = wall_seconds();
        MUST(bcat_density_eval(density, dimension, x, &value, gradient, &error));
        best = fmin(best, wall_seconds() - start);
    }
    /* The gradient needs the covariates and a time; the data also hold an event. */
    size_t doubles = rows * (COVARIATES + 1);
    print_figure("pieces", (double)(dimension - COVARIATES));
    print_figure("gradient", best);
    print_figure("memory_ratio",
                 1e6 * peak_megabytes() / (double)((doubles + rows) * sizeof(double)));
    print_figure("bytes", (double)(doubles * sizeof(double)));
    print_figure("bandwidth", bandwidth(doubles));
    bcat_density_free(density);
}

static void time_answers(const bcat_dataset *data, const bcat_model *model)
{
    bcat_table *tables[TABLES];
    bcat_km *km;
    bcat_split *split;
    bcat_fit *fit;
    bcat_waits *waits;
    bcat_apc *apc;
    bcat_loo *loo;
    double times[TIMES];
    for (int i = 0; i < TIMES; i++)
        times[i] = 2 * i;
    TIMED("diagnose", bcat_model_diagnose(model, nullptr, &tables[0], &error));
    TIMED("fit", bcat_fit_sample(model, 1, nullptr, &fit, &error));
    MUST(bcat_waits_new(fit, &waits, &error));
    TIMED("waits", bcat_waits_summary(waits, 90, &tables[1], &error));
    TIMED("curve", bcat_waits_run(waits, BCAT_QUANTITY_SURVIVAL, TIMES, times, &tables[2], &error));
    TIMED("impute", bcat_fit_impute(fit, nullptr, &tables[3], &error));
    MUST(bcat_fit_apc(fit, BCAT_QUANTITY_MEAN, 90, &apc, &error));
    TIMED("apc", bcat_apc_run(apc, &tables[4], &error));
    TIMED("loo", bcat_loo_from_fit(fit, nullptr, &loo, &error));
    TIMED("summary", bcat_draws_summary(bcat_fit_draws(fit), &tables[5], &error));
    TIMED("km", bcat_km_new(data, true, &km, &error));
    TIMED("bands",
          bcat_predictive_posterior(fit, 0, 0, nullptr, 1, nullptr, &tables[6], nullptr, &error));
    TIMED("verdict", bcat_predictive_verdict(fit, 1, nullptr, &(bool){}, nullptr, &error));
    TIMED("split", bcat_split_new(fit, "x0", 2, 1, nullptr, &split, &error));
    for (size_t i = 0; i < TABLES; i++)
        bcat_table_free(tables[i]);
    bcat_split_free(split);
    bcat_km_free(km);
    bcat_loo_free(loo);
    bcat_apc_free(apc);
    bcat_waits_free(waits);
    bcat_fit_free(fit);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return EXIT_FAILURE;
    size_t rows = strtoul(argv[2], nullptr, 10);
    bcat_coding coding =
        strcmp(argv[3], "poisson") == 0 ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model_options *options;
    bcat_model *model;
    MUST(bcat_roles_new("time", "outcome", "event", &roles, &error));
    bcat_table *table = simulate(rows, roles);
    MUST(bcat_model_options_new(&options, &error));
    if (strcmp(argv[4], "one") == 0)
        MUST(bcat_model_options_set_breaks(options, 0, nullptr, &error));
    TIMED("dataset", bcat_dataset_new(table, roles, &data, &error));
    TIMED("model", bcat_model_new(data, coding, options, &model, &error));
    if (strcmp(argv[1], "gradient") == 0)
        time_gradient(model, rows);
    else
        time_answers(data, model);
    bcat_model_free(model);
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return EXIT_SUCCESS;
}
