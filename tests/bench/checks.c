/* Measures how often the checks cry wolf, what they catch, and how long they take. */
#include "harness.h"

#define ASSERT_OK MUST
#include "../workflow/shelter.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Models that leave out something that is so. */
static const shelter wrong[] = {{"constant, but the odds double", BCAT_CODING_GEOMETRIC, SURGE},
                                {"ignores censoring", BCAT_CODING_OBSERVED, 0}};

static void count_flags(const shelter *kind, size_t cats, size_t runs)
{
    double flagged = 0;
    for (size_t run = 0; run < runs; run++) {
        bool fits;
        uint64_t seed = run + 1000 * kind->features + 1000000 * (cats + kind->coding);
        bcat_fit *fit = quick_fit(shelter_model(kind, cats, seed, nullptr), seed);
        MUST(bcat_predictive_verdict(fit, seed, nullptr, &fits, nullptr, &error));
        flagged += !fits;
        bcat_fit_free(fit);
    }
    print_figure(kind->name, flagged);
}

/* Prints the least p-value, times the number of variables. */
static void calibrate(const shelter *kind, size_t cats, size_t trials)
{
    const double *prior = kind->features & UNCENSORED ? (const double[]){4, 60} : nullptr;
    bcat_model *model = shelter_model(kind, cats, 1, prior);
    bcat_calibration *calibration;
    bcat_table *summary;
    bool calibrated;
    size_t column;
    MUST(bcat_calibration_from_model(model, 0, &calibration, &error));
    MUST(bcat_calibration_run(calibration, trials, 1, &calibrated, &summary, nullptr, &error));
    MUST(bcat_table_find(summary, "p_value", &column, &error));
    double least = 1, variables = (double)bcat_table_rows(summary);
    for (size_t row = 0; row < bcat_table_rows(summary); row++)
        least = fmin(least, variables * bcat_table_numbers(summary, column)[row]);
    print_figure(kind->name, least);
    bcat_table_free(summary);
    bcat_calibration_free(calibration);
    bcat_model_free(model);
}

static void time_checks(bcat_fit *fit)
{
    bcat_table *bands;
    bool fits;
    double start = wall_seconds();
    MUST(bcat_predictive_posterior(fit, 0, 0, nullptr, 1, nullptr, &bands, nullptr, &error));
    print_figure("bands", wall_seconds() - start);
    start = wall_seconds();
    MUST(bcat_predictive_verdict(fit, 1, nullptr, &fits, nullptr, &error));
    print_figure("verdict", wall_seconds() - start);
    print_figure("flagged", !fits);
    bcat_table_free(bands);
    bcat_fit_free(fit);
}

/* Borrows the draws of a smaller shelter, since only the checks are timed. */
static bcat_fit *large_fit(const shelter *kind, size_t cats)
{
    bcat_fit *small = quick_fit(shelter_model(kind, 1000, 1, nullptr), 1), *fit;
    bcat_model *model = shelter_model(kind, cats, 1, nullptr);
    MUST(bcat_fit_new(model, bcat_fit_draws(small), &fit, &error));
    bcat_model_free(model);
    bcat_fit_free(small);
    return fit;
}

static bcat_model *austin_model(const char *path, const char *name)
{
    bcat_table *table;
    bcat_roles *roles;
    bcat_dataset *data;
    bcat_model *model;
    MUST(bcat_table_read_csv(path, &table, &error));
    MUST(bcat_roles_new("days_to_event", "out_event", "Adoption", &roles, &error));
    MUST(bcat_roles_set_group(roles, "color", "Black", &error));
    if (strcmp(name, "regression") == 0) {
        MUST(bcat_roles_add_covariate(roles, "intake_age", nullptr, &error));
        MUST(bcat_roles_add_covariate(roles, "in_event", nullptr, &error));
        MUST(bcat_roles_set_censored(roles, "Censored", &error));
    }
    bcat_coding coding = strcmp(name, "poisson") == 0 ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC;
    MUST(bcat_dataset_new(table, roles, &data, &error));
    MUST(bcat_model_new(data, coding, nullptr, &model, &error));
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return model;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: checks true|wrong|calibrate CATS RUNS, checks time CATS SHELTER, "
                        "or checks austin FILE MODEL\n");
        return EXIT_FAILURE;
    }
    size_t cats = strtoul(argv[2], nullptr, 10), runs = strtoul(argv[3], nullptr, 10);
    if (strcmp(argv[1], "austin") == 0)
        time_checks(quick_fit(austin_model(argv[2], argv[3]), 1));
    for (size_t i = 0; strcmp(argv[1], "wrong") == 0 && i < COUNT(wrong); i++)
        count_flags(&wrong[i], cats, runs);
    for (const shelter *kind = shelters; kind < shelters + COUNT(shelters); kind++) {
        if (strcmp(argv[1], "true") == 0)
            count_flags(kind, cats, runs);
        else if (strcmp(argv[1], "calibrate") == 0)
            calibrate(kind, cats, runs);
        else if (strcmp(argv[1], "time") == 0 && strcmp(argv[3], kind->name) == 0)
            time_checks(large_fit(kind, cats));
    }
    return EXIT_SUCCESS;
}
