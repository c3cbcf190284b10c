/* Synthetic chains whose behaviour is known. */
#ifndef TESTS_DRAWS_CHAINS_H
#define TESTS_DRAWS_CHAINS_H

#include "core/random.h"
#include "support/tables.h"

/* Stationary standard normal chains in which neighbours have correlation `rho`. */
static inline double *autoregressive(size_t chains, size_t length, double rho, uint64_t seed)
{
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double *values = malloc(chains * length * sizeof *values);
    for (size_t i = 0; i < chains * length; i++) {
        double z = bcat__normal(&random);
        values[i] = i % length ? rho * values[i - 1] + sqrt(1 - rho * rho) * z : z;
    }
    return values;
}

static inline bcat_draws *draws_of(size_t chains, size_t length, size_t variables,
                                   const double *values)
{
    bcat_draws *draws;
    ASSERT_OK(bcat_draws_new(chains, length, variables, nullptr, values, &draws, &error));
    return draws;
}

static inline bcat_table *summary_of(size_t chains, size_t length, const double *values)
{
    bcat_draws *draws = draws_of(chains, length, 1, values);
    bcat_table *summary;
    ASSERT_OK(bcat_draws_summary(draws, &summary, &error));
    bcat_draws_free(draws);
    return summary;
}

#endif
