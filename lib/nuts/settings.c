/* The sampler's handle and its setters. */
#include "nuts/settings.h"

#include "core/error.h"
#include "core/linalg.h"
#include "nuts/tree.h"

#include <math.h>
#include <string.h>

enum { MAX_CHAINS = 1024, MAX_ITERATIONS = 1000000000, MAX_DENSE = 4096 };

bcat_status bcat_nuts_new(const bcat_density *density, bcat_nuts **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(density);
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    **out = (bcat_nuts){.density = bcat__density_retain(density),
                        .chains = 4,
                        .length = 1000,
                        .warmup = BCAT_AUTOMATIC_WARMUP,
                        .max_depth = 10,
                        .kept = density->shape.kept};
    return BCAT_OK;
}

void bcat_nuts_free(bcat_nuts *nuts)
{
    if (!nuts)
        return;
    bcat_density_free(nuts->density);
    free(nuts->fixed_metric);
    free(nuts->variables);
    free(nuts);
}

static bcat_status set_count(const char *what, size_t value, size_t least, size_t most,
                             size_t *setting, bcat_error *err)
{
    if (value < least || value > most)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s is %zu; it must be from %zu to %zu", what,
                          value, least, most);
    *setting = value;
    return BCAT_OK;
}

bcat_status bcat_nuts_set_seed(bcat_nuts *nuts, uint64_t seed, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    nuts->seed = seed;
    return BCAT_OK;
}

bcat_status bcat_nuts_set_chains(bcat_nuts *nuts, size_t chains, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    return set_count("chains", chains, 1, MAX_CHAINS, &nuts->chains, err);
}

bcat_status bcat_nuts_set_length(bcat_nuts *nuts, size_t length, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    return set_count("length", length, 1, MAX_ITERATIONS, &nuts->length, err);
}

bcat_status bcat_nuts_set_warmup(bcat_nuts *nuts, size_t iterations, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    return set_count("the warm-up", iterations, 0, MAX_ITERATIONS, &nuts->warmup, err);
}

bcat_status bcat_nuts_set_max_depth(bcat_nuts *nuts, size_t depth, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    return set_count("depth", depth, 1, BCAT_DEEPEST_TREE, &nuts->max_depth, err);
}

bcat_status bcat_nuts_set_step_size(bcat_nuts *nuts, double step_size, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    if (!(step_size >= 0 && isfinite(step_size)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "step_size is %g; it must be finite and not negative", step_size);
    nuts->step_size = step_size;
    return BCAT_OK;
}

bcat_status bcat_nuts_set_acceptance(bcat_nuts *nuts, double acceptance, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    if (!(acceptance > 0 && acceptance < 1))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "acceptance is %g; it must lie strictly between 0 and 1", acceptance);
    nuts->acceptance = acceptance;
    return BCAT_OK;
}

bcat_status bcat_nuts_set_control(bcat_nuts *nuts, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    nuts->control = bcat__control(control);
    return BCAT_OK;
}

static bcat_status replace_metric(bcat_nuts *nuts, bcat_metric metric, double *fixed)
{
    free(nuts->fixed_metric);
    nuts->fixed_metric = fixed;
    nuts->metric = metric;
    return BCAT_OK;
}

bcat_status bcat_nuts_set_metric(bcat_nuts *nuts, bcat_metric metric, bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    if ((unsigned)metric > BCAT_METRIC_DENSE)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "metric %d is unknown", (int)metric);
    if (metric == BCAT_METRIC_DENSE && nuts->density->shape.dimension > MAX_DENSE)
        return bcat__fail(err, BCAT_ERR_LIMIT, "a dense metric has at most %d dimensions, not %zu",
                          MAX_DENSE, nuts->density->shape.dimension);
    return replace_metric(nuts, metric, nullptr);
}

static bool take_roots(size_t count, double *variances)
{
    for (size_t i = 0; i < count; i++) {
        if (!(variances[i] > 0 && isfinite(variances[i])))
            return false;
        variances[i] = sqrt(variances[i]);
    }
    return true;
}

static bool symmetric(size_t size, const double *matrix)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++) {
            double scale = sqrt(fabs(matrix[i * size + i])) * sqrt(fabs(matrix[j * size + j]));
            if (!(fabs(matrix[i * size + j] - matrix[j * size + i]) <= 1e-8 * scale))
                return false;
        }
    return true;
}

bcat_status bcat_nuts_set_inverse_metric(bcat_nuts *nuts, size_t count, const double *covariance,
                                         bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    BCAT_REQUIRE(covariance);
    size_t dimension = nuts->density->shape.dimension;
    bool diagonal = count == dimension;
    if (!diagonal && count != dimension * dimension)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "count is %zu; it must be the dimension, %zu, or its square", count,
                          dimension);
    double *factor = bcat__alloc(count, sizeof *factor);
    if (!factor)
        return bcat__out_of_memory(err);
    memcpy(factor, covariance, count * sizeof *factor);
    if (diagonal ? take_roots(count, factor)
                 : symmetric(dimension, factor) && bcat__cholesky(dimension, factor))
        return replace_metric(nuts, diagonal ? BCAT_METRIC_DIAGONAL : BCAT_METRIC_DENSE, factor);
    free(factor);
    return bcat__fail(err, BCAT_ERR_ARGUMENT, "covariance is not symmetric and positive definite");
}

static bcat_status find_variables(const bcat_density *density, size_t count,
                                  const char *const *names, size_t *variables, bool *taken,
                                  bcat_error *err)
{
    size_t total = density->shape.variables, variable = 0;
    for (size_t k = 0; k < count; k++) {
        if (!names[k])
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "names[%zu] is NULL", k);
        /* Going on from the last one found makes names in their own order cheap. */
        for (size_t tried = 1; strcmp(names[k], bcat_density_name(density, variable)) != 0;
             tried++) {
            if (tried == total)
                return bcat__fail(err, BCAT_ERR_ARGUMENT, "no variable is named \"%s\"", names[k]);
            variable = (variable + 1) % total;
        }
        if (taken[variable])
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "\"%s\" is named twice", names[k]);
        taken[variable] = true;
        variables[k] = variable;
    }
    return BCAT_OK;
}

bcat_status bcat_nuts_set_variables(bcat_nuts *nuts, size_t count, const char *const *names,
                                    bcat_error *err)
{
    BCAT_REQUIRE(nuts);
    const bcat_density *density = nuts->density;
    size_t kept = 0, *variables = nullptr;
    BCAT_TRY(set_count("count", count, 0, density->shape.variables, &kept, err));
    if (names && count > 0) {
        variables = bcat__alloc(count, sizeof *variables);
        bool *taken = bcat__alloc(density->shape.variables, sizeof *taken);
        bcat_status status = variables && taken
                                 ? find_variables(density, count, names, variables, taken, err)
                                 : bcat__out_of_memory(err);
        free(taken);
        if (status != BCAT_OK) {
            free(variables);
            return status;
        }
    }
    free(nuts->variables);
    nuts->variables = variables;
    nuts->kept = kept ? kept : density->shape.kept;
    return BCAT_OK;
}
