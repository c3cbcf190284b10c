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
        TIMED(exact ? "exact" : "fit",
              bcat_fit_sample(model, exact, nullptr, &fits[exact], &error));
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
    bcat_table *chains;
    MUST(bcat_draws_sampler(bcat_fit_draws(fit), &chains, &error));
    double gradients = 0;
    for (size_t chain = 0; chain < bcat_table_rows(chains); chain++)
        gradients +=
            column_of(chains, "gradients")[chain] + column_of(chains, "warmup_gradients")[chain];
    print_figure("gradients", gradients);
    bcat_table_free(chains);
    print_figure("variables", (double)bcat_table_rows(table));
    bcat_table_free(table);
}

/* Every table that the survival program writes. */
static void time_answers(const bcat_fit *fit)
{
    bcat_analysis *analysis;
    const bcat_table *table;
    MUST(bcat_analysis_new(fit, 1, nullptr, &analysis, &error));
    for (size_t i = 0; bcat_analysis_table_name(i); i++) {
        char name[64];
        snprintf(name, sizeof name, "table %s", bcat_analysis_table_name(i));
        TIMED(name, bcat_analysis_table(analysis, bcat_analysis_table_name(i), &table, &error));
    }
    bcat_analysis_free(analysis);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    if (argc == 5 && strcmp(argv[1], "hard") == 0) {
        size_t index = strtoul(argv[2], nullptr, 10);
        if (index < HARD_COHORTS)
            compare_with_exact(hard_cohorts[index], strtoul(argv[3], nullptr, 10),
                               strtoul(argv[4], nullptr, 10));
        return EXIT_SUCCESS;
    }
    cohort c = {.rows = strtoul(argv[1], nullptr, 10), .covariates = strtoul(argv[2], nullptr, 10)};
    bool answers = false, exact = false;
    const char *csv = nullptr;
    for (char **word = argv + 4; *word; word++) {
        if (strcmp(*word, "awkward") == 0)
            c.awkward = true, c.rare = 0.001;
        else if (strcmp(*word, "days") == 0)
            c.step = 1;
        else if (strncmp(*word, "sites=", strlen("sites=")) == 0)
            c.sites = strtoul(strchr(*word, '=') + 1, nullptr, 10);
        else if (strncmp(*word, "csv=", strlen("csv=")) == 0)
            csv = strchr(*word, '=') + 1;
        else if (strcmp(*word, "answers") == 0)
            answers = true;
        else if (strcmp(*word, "exact") == 0)
            exact = true;
        else
            c.baseline = *word;
    }
    bcat_table *table = simulate_cohort(&c, strtoul(argv[3], nullptr, 10));
    bcat_dataset *data = nullptr;
    bcat_model *model = nullptr;
    bcat_fit *fit = nullptr;
    if (csv) {
        MUST(bcat_table_write_csv(table, csv, &error));
    } else {
        TIMED("dataset", cohort_dataset(&c, table, &data, &error));
        TIMED("model", cohort_model(&c, data, exact, 0, &model, &error));
        bcat_control *one_thread;
        MUST(bcat_control_new(&one_thread, &error));
        MUST(bcat_control_set_threads(one_thread, 1, &error));
        TIMED("fit", bcat_fit_sample(model, 1, one_thread, &fit, &error));
        bcat_control_free(one_thread);
        print_figure("table_megabytes", 8e-6 * (double)(c.rows * bcat_table_columns(table)));
        print_figure("megabytes", peak_megabytes());
        bcat_model_free(model);
        describe_fit(fit);
    }
    if (fit && answers)
        time_answers(fit);
    bcat_fit_free(fit);
    bcat_dataset_free(data);
    bcat_table_free(table);
    return EXIT_SUCCESS;
}
