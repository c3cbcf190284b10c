#include "embedding/inputs.h"

#include "support/support.h"

#include <sys/mman.h>
#include <unistd.h>

struct inputs given;

/* Outside any test, where Check's assertions cannot be used. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        if ((call) != BCAT_OK) {                                                                   \
            fprintf(stderr, "%s: %s\n", #call, error.message);                                     \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

bcat_status standard_normal(void *user, const double *x, double *log_density, double *gradient)
{
    *log_density = 0;
    for (size_t i = 0; i < *(const size_t *)user; i++) {
        *log_density -= x[i] * x[i] / 2;
        gradient[i] = -x[i];
    }
    return BCAT_OK;
}

static bcat_table *three_columns(const char *const names[3])
{
    bcat_table *table;
    MUST(bcat_table_new(CATS, &table, &error));
    for (size_t i = 0, column; i < 3; i++) {
        MUST(bcat_table_find(given.cats, names[i], &column, &error));
        MUST(bcat_table_add_column(table, names[i], given.cats, column, &error));
    }
    return table;
}

static void make_tables(void)
{
    static const char *const outcomes[] = {"Adoption", "Transfer", "Adoption", "Censored",
                                           "Adoption"};
    int file = memfd_create("cats", 0);
    dprintf(file, "Days,Outcome,Colour,Age,Breed,Arrived,Left,Entry,Chance,Name\n");
    for (int i = 0; i < CATS; i++)
        dprintf(file, "%d,%s,%s,%.2f,%c,2020-01-%02d,2020-02-%02d,%d,0.1,Cat %d\n", 2 + i * i % 31,
                outcomes[i % 5], i % 3 ? "WHITE" : "Black", i * 7 % 23 / 4.0, 'A' + i % 4,
                1 + i / 2, 1 + i % 28, i % 7 == 0, i);
    snprintf(given.csv_path, sizeof given.csv_path, "/proc/self/fd/%d", file);
    MUST(bcat_table_read_csv(given.csv_path, &given.cats, &error));
    given.features = three_columns((const char *[]){"age", "days", "colour"});
    given.subjects = three_columns((const char *[]){"days", "colour", "chance"});
}

static bcat_draws *sample_briefly(const bcat_density *density)
{
    bcat_nuts *nuts;
    bcat_draws *draws;
    MUST(bcat_nuts_new(density, &nuts, &error));
    MUST(bcat_nuts_set_chains(nuts, CHAINS, &error));
    MUST(bcat_nuts_set_length(nuts, LENGTH, &error));
    MUST(bcat_nuts_run(nuts, &draws, &error));
    bcat_nuts_free(nuts);
    return draws;
}

static void make_fit(const bcat_dataset *data, const bcat_model_options *options,
                     bcat_model **model, bcat_fit **fit)
{
    bcat_density *density;
    MUST(bcat_model_new(data, BCAT_CODING_GEOMETRIC, options, model, &error));
    MUST(bcat_model_density(*model, &density, &error));
    bcat_draws *draws = sample_briefly(density);
    MUST(bcat_fit_new(*model, draws, fit, &error));
    bcat_draws_free(draws);
    bcat_density_free(density);
}

static void make_fits(void)
{
    bcat_roles *roles;
    MUST(bcat_roles_new("days", "outcome", "adoption", &roles, &error));
    MUST(bcat_roles_set_group(roles, "colour", nullptr, &error));
    MUST(bcat_dataset_new(given.cats, roles, &given.grouped, &error));
    make_fit(given.grouped, nullptr, &given.simple, &given.simple_fit);

    bcat_model_options *options;
    MUST(bcat_roles_set_entry(roles, "entry", &error));
    MUST(bcat_roles_set_censored(roles, "censored", &error));
    MUST(bcat_roles_add_covariate(roles, "age", nullptr, &error));
    MUST(bcat_roles_add_pooled(roles, "breed", &error));
    MUST(bcat_dataset_new(given.cats, roles, &given.detailed, &error));
    MUST(bcat_model_options_new(&options, &error));
    MUST(bcat_model_options_set_breaks(options, 1, (double[]){10}, &error));
    make_fit(given.detailed, options, &given.regression, &given.regression_fit);
    bcat_model_options_free(options);
    bcat_roles_free(roles);

    size_t size;
    MUST(bcat_fit_save_bytes(given.regression_fit, 0, nullptr, &size, &error));
    char *bytes = malloc(size);
    MUST(bcat_fit_save_bytes(given.regression_fit, size, bytes, &size, &error));
    int file = memfd_create("fit", 0);
    MUST(write(file, bytes, size) != (ssize_t)size);
    snprintf(given.fit_path, sizeof given.fit_path, "/proc/self/fd/%d", file);
    free(bytes);
}

[[gnu::constructor]] static void make_inputs(void)
{
    static size_t variables = VARIABLES;
    for (size_t i = 0; i < COUNT(given.noise); i++)
        given.noise[i] = sin((double)(i * i));
    make_tables();
    MUST(bcat_density_new(variables, standard_normal, &variables, &given.normal, &error));
    given.draws = sample_briefly(given.normal);
    make_fits();
}
