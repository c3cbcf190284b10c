/* Times each step from a simulated table in memory to the posterior, and on to its checks.
 * Usage: many_rows ROWS COVARIATES SEED [WORD...], where a word is a baseline, or
 *   awkward     correlated and heavy-tailed covariates, and two levels of 1 row in 1,000
 *   days        times in whole days
 *   sites=N     N pooled levels
 *   exact       every row in every gradient
 *   answers     the steps after the fit too
 *   csv=FILE    write the table, and stop
 * or: many_rows hard INDEX ROWS LENGTH, which prints nothing past the last hard cohort. */
#include "harness.h"
#include "support/cohort.h"

#include <math.h>

#define TIMED(name, call)                                                                          \
    do {                                                                                           \
        double start = cpu_seconds();                                                              \
        MUST(call);                                                                                \
        print_figure(name, cpu_seconds() - start);                                                 \
    } while (0)

static const double *column_of(const bcat_table *table, const char *name)
{
    size_t column;
    MUST(bcat_table_find(table, name, &column, &error));
    return bcat_table_numbers(table, column);
}

static void print_approximation(const bcat_fit *fit)
{
    bcat_table *table;
    MUST(bcat_fit_approximation(fit, &table, &error));
    for (size_t column = 0; column < bcat_table_columns(table); column++)
        print_figure(bcat_table_name(table, column), bcat_table_numbers(table, column)[0]);
    bcat_table_free(table);
}

/* Fits a hard cohort both ways, with different seeds. */
static void compare_with_exact(cohort c, size_t rows, size_t length)
{
    c.rows = rows;
    bcat_table *table = simulate_cohort(&c, 2);
    bcat_fit *fits[2];
    bcat_dataset *data;
    MUST(cohort_dataset(&c, table, &data, &error));
    print_figure(c.name, 0);
    for (size_t exact = 0; exact < 2; exact++) {
        bcat_model *model;
        MUST(cohort_model(&c, data, exact, length, &model, &error));
        TIMED(exact ? "exact" : "fit", bcat_fit_sample(model, exact, NULL, &fits[exact], &error));
        bcat_model_free(model);
    }
    run_gaps gaps;
    MUST(compare_runs(bcat_fit_draws(fits[0]), bcat_fit_draws(fits[1]), &gaps, &error));
    print_approximation(fits[0]);
    print_figure("variables", (double)bcat_draws_variables(bcat_fit_draws(fits[0])));
    print_figure("mean_errors", gaps.mean_errors);
    print_figure("sd_errors", gaps.sd_errors);
    print_figure("sd_share", gaps.sd_share);
    bcat_fit_free(fits[0]);
    bcat_fit_free(fits[1]);
    bcat_dataset_free(data);
    bcat_table_free(table);
}

static void describe_fit(const bcat_fit *fit)
{
    bcat_table *table;
    print_approximation(fit);
    TIMED("summary", bcat_draws_summary(bcat_fit_draws(fit), &table, &error));
    double least = INFINITY;
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const char *name = bcat_table_text(table, 0, row);
        if (strchr(name, '[') && !strstr(name, "alpha"))
            least = fmin(least, column_of(table, "ess_bulk")[row]);
        if (strstr(name, "[x1]")) {
            print_figure("x1", column_of(table, "mean")[row]);
            print_figure("x1_sd", column_of(table, "sd")[row]);
        }
    }
    print_figure("least_ess", least);
    print_figure("variables", (double)bcat_table_rows(table));
    bcat_table_free(table);
}

/* The calls that the survival program makes. */
static void time_answers(const bcat_dataset *data, const bcat_model *model, const bcat_fit *fit)
{
    bcat_table *tables[12] = {0}, **next = tables, *times;
    bcat_km *km;
    bcat_fit *thinned;
    bcat_waits *waits, *few;
    bcat_loo *loo;
    bcat_apc *apc;
    double horizon;
    TIMED("horizon", bcat_dataset_horizon(data, &horizon, &error));
    TIMED("diagnose", bcat_model_diagnose(model, NULL, next++, &error));
    TIMED("km", bcat_km_new(data, true, &km, &error));
    TIMED("km_summary", bcat_km_summary(km, horizon, next++, &error));
    TIMED("km_curve", bcat_km_survival(km, 0, NULL, next++, &error));
    bcat_km_free(km);
    MUST(bcat_waits_new(fit, &waits, &error));
    TIMED("waits", bcat_waits_summary(waits, horizon, next++, &error));
    TIMED("times", bcat_predictive_times(data, &times, &error));
    MUST(bcat_fit_thin(fit, 400, &thinned, &error));
    MUST(bcat_waits_new(thinned, &few, &error));
    TIMED("curve", bcat_waits_run(few, BCAT_QUANTITY_SURVIVAL, bcat_table_rows(times),
                                  bcat_table_numbers(times, 0), next++, &error));
    TIMED("bands", bcat_predictive_posterior(fit, 0, 0, NULL, 1, NULL, next++, NULL, &error));
    TIMED("prior", bcat_predictive_prior(model, 1000, 0, NULL, 1, NULL, next++, NULL, &error));
    TIMED("verdict", bcat_predictive_verdict(fit, 1, NULL, &(bool){0}, next++, &error));
    TIMED("loo", bcat_loo_from_fit(fit, NULL, &loo, &error));
    MUST(bcat_fit_apc(fit, BCAT_QUANTITY_MEAN, horizon, &apc, &error));
    TIMED("apc", bcat_apc_run(apc, next++, &error));
    print_figure("answers_megabytes", peak_megabytes());
    while (next > tables)
        bcat_table_free(*--next);
    bcat_table_free(times);
    bcat_apc_free(apc);
    bcat_loo_free(loo);
    bcat_waits_free(few);
    bcat_waits_free(waits);
    bcat_fit_free(thinned);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    if (argc == 5 && strcmp(argv[1], "hard") == 0) {
        size_t index = strtoul(argv[2], NULL, 10);
        if (index < HARD_COHORTS)
            compare_with_exact(hard_cohorts[index], strtoul(argv[3], NULL, 10),
                               strtoul(argv[4], NULL, 10));
        return EXIT_SUCCESS;
    }
    cohort c = {.rows = strtoul(argv[1], NULL, 10), .covariates = strtoul(argv[2], NULL, 10)};
    bool answers = false, exact = false;
    const char *csv = NULL;
    for (char **word = argv + 4; *word; word++) {
        if (strcmp(*word, "awkward") == 0)
            c.awkward = true, c.rare = 0.001;
        else if (strcmp(*word, "days") == 0)
            c.step = 1;
        else if (strncmp(*word, "sites=", strlen("sites=")) == 0)
            c.sites = strtoul(strchr(*word, '=') + 1, NULL, 10);
        else if (strncmp(*word, "csv=", strlen("csv=")) == 0)
            csv = strchr(*word, '=') + 1;
        else if (strcmp(*word, "answers") == 0)
            answers = true;
        else if (strcmp(*word, "exact") == 0)
            exact = true;
        else
            c.baseline = *word;
    }
    bcat_table *table = simulate_cohort(&c, strtoul(argv[3], NULL, 10));
    bcat_dataset *data = NULL;
    bcat_model *model = NULL;
    bcat_fit *fit = NULL;
    if (csv) {
        MUST(bcat_table_write_csv(table, csv, &error));
    } else {
        TIMED("dataset", cohort_dataset(&c, table, &data, &error));
        TIMED("model", cohort_model(&c, data, exact, 0, &model, &error));
        TIMED("fit", bcat_fit_sample(model, 1, NULL, &fit, &error));
        print_figure("table_megabytes", 8e-6 * (double)(c.rows * bcat_table_columns(table)));
        print_figure("megabytes", peak_megabytes());
        describe_fit(fit);
    }
    if (fit && answers)
        time_answers(data, model, fit);
    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_dataset_free(data);
    bcat_table_free(table);
    return EXIT_SUCCESS;
}
