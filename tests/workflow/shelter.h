/* Simulated shelters, each with a model that is true of it unless it has a surge. The includer
 * defines ASSERT_OK. */
#ifndef TESTS_WORKFLOW_SHELTER_H
#define TESTS_WORKFLOW_SHELTER_H

#include <bayescat/bayescat.h>
#include <math.h>
#include <stdlib.h>

enum {
    AGE = 1,
    PIECES = 2,
    ENTRY = 4,
    BREEDS = 8,
    CHANGING = 16,
    COMPETING = 32,
    SURGE = 64, /* The odds double after day 10. */
    UNCENSORED = 128
};

typedef struct shelter {
    const char *name;
    bcat_coding coding;
    unsigned features;
} shelter;

static const shelter shelters[] = {
    {"geometric", BCAT_CODING_GEOMETRIC, 0},
    {"poisson", BCAT_CODING_POISSON, 0},
    {"imputation", BCAT_CODING_IMPUTATION, 0},
    {"imputation-pinned", BCAT_CODING_IMPUTATION_PINNED, 0},
    {"observed", BCAT_CODING_OBSERVED, UNCENSORED},
    {"beta-geometric", BCAT_CODING_BETA_GEOMETRIC, ENTRY},
    {"competing", BCAT_CODING_GEOMETRIC, COMPETING | ENTRY},
    {"pieces", BCAT_CODING_POISSON, AGE | PIECES | SURGE | ENTRY},
    {"pooled", BCAT_CODING_GEOMETRIC, AGE | BREEDS},
    {"changing", BCAT_CODING_GEOMETRIC, AGE | PIECES | SURGE | CHANGING | ENTRY},
    {"competing-pieces", BCAT_CODING_GEOMETRIC, AGE | PIECES | SURGE | COMPETING},
    {"competing-poisson", BCAT_CODING_POISSON, AGE | COMPETING},
};

static const double shelter_breaks[] = {4, 10};

static inline bcat_table *shelter_cats(size_t cats)
{
    static const char *const names[] = {"colour", "age", "breed", "entry", "adoption", "transfer"};
    bcat_table *table;
    double *values = calloc(cats, sizeof *values);
    ASSERT_OK(bcat_table_new(cats, &table, &error));
    for (size_t column = 0; column < sizeof names / sizeof *names; column++) {
        for (size_t i = 0; i < cats; i++) {
            size_t colour = i % 2, breed = i % 5, entry = i % 3 ? 0 : i % 7;
            double cat[] = {(double)colour, sin((double)i),       (double)breed,
                            (double)entry,  colour ? 0.08 : 0.05, 0.04};
            values[i] = cat[column];
        }
        ASSERT_OK(bcat_table_add_numbers(table, names[column], values, &error));
    }
    free(values);
    return table;
}

static inline bcat_table *shelter_waits(const shelter *kind, size_t cats, uint64_t seed)
{
    bcat_table *subjects = shelter_cats(cats), *waits;
    bcat_simulator *simulator;
    bcat_clock clock =
        kind->coding == BCAT_CODING_POISSON ? BCAT_CLOCK_CONTINUOUS : BCAT_CLOCK_DAYS;
    ASSERT_OK(bcat_simulator_new(subjects, clock, 2, shelter_breaks, &simulator, &error));
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Adoption", "adoption", &error));
    if (kind->features & COMPETING)
        ASSERT_OK(bcat_simulator_add_outcome(simulator, "Transfer", "transfer", &error));
    if (kind->features & AGE)
        ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", "age", nullptr, 1,
                                            (double[]){0.7}, &error));
    if (kind->features & SURGE)
        ASSERT_OK(bcat_simulator_add_effect(simulator, "Adoption", nullptr, nullptr, 3,
                                            (double[]){0, 0, log(2)}, &error));
    if (kind->coding == BCAT_CODING_BETA_GEOMETRIC)
        ASSERT_OK(bcat_simulator_set_shape(simulator, 1.5, &error));
    if (kind->features & ENTRY)
        ASSERT_OK(bcat_simulator_set_window(simulator, "entry", nullptr, nullptr, &error));
    if (!(kind->features & UNCENSORED))
        ASSERT_OK(bcat_simulator_set_censoring(simulator, 40, 0.03, &error));
    ASSERT_OK(bcat_simulator_run(simulator, seed, nullptr, &waits, &error));
    bcat_simulator_free(simulator);
    bcat_table_free(subjects);
    return waits;
}

static inline bcat_dataset *shelter_data(const shelter *kind, size_t cats, uint64_t seed)
{
    bcat_table *waits = shelter_waits(kind, cats, seed);
    bcat_roles *roles;
    bcat_dataset *data;
    ASSERT_OK(bcat_roles_new("time", "outcome", "Adoption", &roles, &error));
    ASSERT_OK(bcat_roles_set_group(roles, "colour", nullptr, &error));
    if (kind->features & AGE)
        ASSERT_OK(bcat_roles_add_covariate(roles, "age", nullptr, &error));
    if (kind->features & BREEDS)
        ASSERT_OK(bcat_roles_add_pooled(roles, "breed", &error));
    if (kind->features & ENTRY)
        ASSERT_OK(bcat_roles_set_entry(roles, "entry", &error));
    if (kind->features & COMPETING)
        ASSERT_OK(bcat_roles_add_cause(roles, "Transfer", &error));
    ASSERT_OK(bcat_dataset_new(waits, roles, &data, &error));
    bcat_roles_free(roles);
    bcat_table_free(waits);
    return data;
}

/* With a `rate_prior`, which may be NULL, for a model that has one rate per group. */
static inline bcat_model *shelter_model(const shelter *kind, size_t cats, uint64_t seed,
                                        const double rate_prior[2])
{
    bcat_dataset *data = shelter_data(kind, cats, seed);
    bcat_model_options *options;
    bcat_model *model;
    ASSERT_OK(bcat_model_options_new(&options, &error));
    if (kind->features & AGE)
        ASSERT_OK(bcat_model_options_set_breaks(options, kind->features & PIECES ? 2 : 0,
                                                shelter_breaks, &error));
    if (kind->features & CHANGING)
        ASSERT_OK(bcat_model_options_add_changing(options, "age", &error));
    if (rate_prior)
        ASSERT_OK(bcat_model_options_set_prior(options, BCAT_PRIOR_RATE, nullptr, rate_prior[0],
                                               rate_prior[1], &error));
    ASSERT_OK(bcat_model_new(data, kind->coding, options, &model, &error));
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    return model;
}

/* Releases the model. The chains are short, as a check needs only 200 draws. */
static inline bcat_fit *quick_fit(bcat_model *model, uint64_t seed)
{
    bcat_density *density;
    bcat_nuts *nuts;
    bcat_draws *draws;
    bcat_fit *fit;
    ASSERT_OK(bcat_model_density(model, &density, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_set_seed(nuts, seed, &error));
    ASSERT_OK(bcat_nuts_set_length(nuts, 100, &error));
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    bcat_model_free(model);
    return fit;
}

#endif
