/* What the scenarios start from. Made before main(), and from then on only read. */
#ifndef TESTS_EMBEDDING_INPUTS_H
#define TESTS_EMBEDDING_INPUTS_H

#include <bayescat/bayescat.h>

enum { CATS = 60, CHAINS = 2, LENGTH = 40, VARIABLES = 3 };

extern struct inputs {
    char csv_path[32], fit_path[32]; /* The cats and their regression, in files in memory. */
    double noise[VARIABLES * CHAINS * LENGTH];
    bcat_table *cats;     /* Of every column that a dataset can use. */
    bcat_table *features; /* age, days, colour */
    bcat_table *subjects; /* days, colour, chance */
    bcat_density *normal;
    bcat_draws *draws;
    bcat_dataset *grouped, *detailed; /* By colour; and with covariates and competing causes. */
    bcat_model *simple, *regression;
    bcat_fit *simple_fit, *regression_fit;
} given;

/* Independent standard normal variables; `user` points to their number, a size_t. */
bcat_status standard_normal(void *user, const double *x, double *log_density, double *gradient);

#endif
