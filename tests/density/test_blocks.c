#include "nuts/targets.h"

/* A free variable, a Dirichlet(1, 2, 3, 4) simplex, a bounded variable, three ordered normals,
 * three ordered exponentials, an LKJ(2) factor of size 4, and another free variable. */
enum { SIMPLEX = 1, BOUNDED = 5, ORDERED = 6, POSITIVE = 9, FACTOR = 12, LAST = 28, VARIABLES };
enum { DIMENSION = VARIABLES - 1 - 10 };

static bcat_status model(void *, const double *x, double *log_density, double *gradient)
{
    *log_density = 0;
    for (size_t i = 0; i < VARIABLES; i++) {
        size_t row = (i - FACTOR) / 4, column = (i - FACTOR) % 4;
        if (i >= SIMPLEX && i < BOUNDED) {
            *log_density += (double)(i - SIMPLEX) * log(x[i]);
            gradient[i] = (double)(i - SIMPLEX) / x[i];
        } else if (i == BOUNDED || (i >= POSITIVE && i < FACTOR)) {
            *log_density -= x[i];
            gradient[i] = -1;
        } else if (i < FACTOR || i == LAST) {
            *log_density -= x[i] * x[i] / 2;
            gradient[i] = -x[i];
        } else if (row > 0 && column <= row) { /* The fixed entries are left unwritten. */
            *log_density += row == column ? (double)(5 - row) * log(x[i]) : 0;
            gradient[i] = row == column ? (double)(5 - row) / x[i] : 0;
        }
    }
    return BCAT_OK;
}

static bcat_density *with_blocks(bcat_density_fn fn)
{
    double lower[VARIABLES];
    for (size_t i = 0; i < VARIABLES; i++)
        lower[i] = i == BOUNDED ? 0 : -INFINITY;
    bcat_density *density;
    ASSERT_OK(bcat_density_new(VARIABLES, fn, nullptr, &density, &error));
    ASSERT_OK(bcat_density_add_block(density, BCAT_BLOCK_CORRELATION_CHOLESKY, FACTOR, 4, &error));
    ASSERT_OK(bcat_density_add_block(density, BCAT_BLOCK_ORDERED, ORDERED, 3, &error));
    ASSERT_OK(bcat_density_set_bounds(density, VARIABLES, lower, nullptr, &error));
    ASSERT_OK(bcat_density_add_block(density, BCAT_BLOCK_SIMPLEX, SIMPLEX, 4, &error));
    ASSERT_OK(bcat_density_add_block(density, BCAT_BLOCK_POSITIVE_ORDERED, POSITIVE, 3, &error));
    ck_assert_uint_eq(bcat_density_dimension(density), DIMENSION);
    return density;
}

static bcat_status last_correlation(void *, const double *x, bcat_random *, double *value)
{
    *value = 0;
    for (size_t k = 0; k < 3; k++)
        *value += x[FACTOR + 8 + k] * x[FACTOR + 12 + k];
    return BCAT_OK;
}

START_TEST(each_block_has_its_known_distribution)
{
    bcat_density *density = with_blocks(model);
    bcat_nuts *nuts;
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    bcat_draws *sampled = finish(nuts), *draws;
    ASSERT_OK(bcat_draws_derive(sampled, 1, (const char *[]){"r"}, nullptr, last_correlation,
                                nullptr, 0, &draws, &error));
    ck_assert(trusted(draws));
    for (size_t k = 0; k < 4; k++) {
        double mean = (double)(k + 1) / 10;
        assert_moments(draws, SIMPLEX + k, mean, sqrt(mean * (1 - mean) / 11), 0);
    }
    assert_moments(draws, BOUNDED, 1, 1, 0);
    assert_moments(draws, LAST, 0, 1, 0);
    /* Order statistics of three. */
    assert_moments(draws, ORDERED, -1.5 / sqrt(M_PI), sqrt(1 + (2 * sqrt(3) - 9) / 4 / M_PI), 0);
    assert_moments(draws, ORDERED + 1, 0, sqrt(1 - sqrt(3) / M_PI), 0);
    assert_moments(draws, POSITIVE, 1.0 / 3, 1.0 / 3, 0);
    assert_moments(draws, POSITIVE + 2, 11.0 / 6, 7.0 / 6, 0);
    /* Under LKJ(eta) in K dimensions every correlation has the variance 1 / (2 eta + K - 1). */
    assert_moments(draws, FACTOR + 4, 0, 1 / sqrt(7), 0);
    assert_moments(draws, FACTOR + 12, 0, 1 / sqrt(7), 0);
    assert_moments(draws, VARIABLES, 0, 1 / sqrt(7), 0);
    bcat_draws_free(draws);
    bcat_draws_free(sampled);
    bcat_density_free(density);
}
END_TEST

static bcat_status wavy(void *, const double *x, double *log_density, double *gradient)
{
    *log_density = 0;
    for (size_t i = 0; i < VARIABLES; i++) {
        *log_density += sin(x[i] + (double)i);
        gradient[i] = cos(x[i] + (double)i);
    }
    return BCAT_OK;
}

START_TEST(gradients_and_inverses_hold_at_any_point)
{
    bcat_density *density = with_blocks(wavy);
    double x[DIMENSION], values[VARIABLES], back[DIMENSION];
    for (size_t i = 0; i < DIMENSION; i++)
        x[i] = _i * sin((double)(i * i) + _i);
    bool agrees;
    ASSERT_OK(
        bcat_density_check_gradient(density, DIMENSION, x, 0, nullptr, &agrees, nullptr, &error));
    ck_assert(agrees);
    ASSERT_OK(bcat_density_constrain(density, DIMENSION, x, VARIABLES, values, &error));
    ASSERT_OK(bcat_density_unconstrain(density, VARIABLES, values, DIMENSION, back, &error));
    for (size_t i = 0; i < DIMENSION; i++)
        ASSERT_NEAR(back[i], x[i], 1e-10);
    bcat_density_free(density);
}
END_TEST

START_TEST(values_that_break_a_constraint_are_named_and_never_reach_the_callback)
{
    static const struct {
        size_t variable, coordinate;
        const char *text;
    } cases[] = {{SIMPLEX + 2, SIMPLEX, "the simplex from x[2]"},
                 {ORDERED, ORDERED, "the ordered block from x[7]"},
                 {POSITIVE + 1, POSITIVE - 1, "the ordered block from x[10]"},
                 {FACTOR + 1, FACTOR - 1, "the Cholesky factor from x[13]"},
                 {FACTOR + 9, FACTOR + 3, "the Cholesky factor from x[13]"}};
    bcat_density *density = with_blocks(wavy);
    double x[DIMENSION] = {}, values[VARIABLES], log_density;
    ASSERT_OK(bcat_density_constrain(density, DIMENSION, x, VARIABLES, values, &error));
    values[cases[_i].variable] += 2;
    x[cases[_i].coordinate] = -1000;
    ASSERT_OK(bcat_density_eval(density, DIMENSION, x, &log_density, nullptr, &error));
    ck_assert(log_density == -INFINITY);
    ASSERT_REFUSED(bcat_density_unconstrain(density, VARIABLES, values, DIMENSION, x, &error),
                   BCAT_ERR_ARGUMENT, cases[_i].text);
    bcat_density_free(density);
}
END_TEST

START_TEST(impossible_blocks_are_refused)
{
    bcat_density *density = with_blocks(wavy);
    const bcat_block factor = BCAT_BLOCK_CORRELATION_CHOLESKY, simplex = BCAT_BLOCK_SIMPLEX;
    ASSERT_REFUSED(bcat_density_add_block(density, simplex, 0, 2, &error), BCAT_ERR_ARGUMENT,
                   "overlaps the simplex from x[2]");
    ASSERT_REFUSED(bcat_density_add_block(density, simplex, LAST, 2, &error), BCAT_ERR_ARGUMENT,
                   "passes the last");
    ASSERT_REFUSED(bcat_density_add_block(density, factor, 0, SIZE_MAX, &error), BCAT_ERR_ARGUMENT,
                   "passes the last");
    ASSERT_REFUSED(bcat_density_add_block(density, factor, 0, 1, &error), BCAT_ERR_ARGUMENT,
                   "too small");
    ASSERT_REFUSED(bcat_density_add_block(density, (bcat_block)9, 0, 1, &error), BCAT_ERR_ARGUMENT,
                   "unknown");
    ASSERT_REFUSED(
        bcat_density_set_bounds(density, VARIABLES, (double[VARIABLES]){}, nullptr, &error),
        BCAT_ERR_ARGUMENT, "overlaps the bounds of");
    bcat_nuts *nuts;
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_REFUSED(bcat_density_add_block(density, BCAT_BLOCK_ORDERED, 0, 1, &error),
                   BCAT_ERR_ARGUMENT, "before making a sampler");
    bcat_nuts_free(nuts);
    bcat_density_free(density);
}
END_TEST

RUN_TESTS({each_block_has_its_known_distribution},
          {gradients_and_inverses_hold_at_any_point, nullptr, 4},
          {values_that_break_a_constraint_are_named_and_never_reach_the_callback, nullptr, 5},
          {impossible_blocks_are_refused})
