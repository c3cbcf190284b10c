#include "support/tables.h"

static const double lower[] = {-INFINITY, 1, -INFINITY, -2}, upper[] = {INFINITY, INFINITY, 5, 3};

/* -sum(x^2)/2, with the last derivative multiplied by *user. */
static bcat_status bowl(void *user, const double *x, double *log_density, double *gradient)
{
    *log_density = 0;
    for (size_t i = 0; i < 4; i++) {
        *log_density -= x[i] * x[i] / 2;
        gradient[i] = -x[i];
    }
    gradient[3] *= user ? *(const double *)user : 1;
    return BCAT_OK;
}

/* A wave whose length is *user. */
static bcat_status wave(void *user, const double *x, double *log_density, double *gradient)
{
    double length = *(const double *)user;
    *log_density = 1000 + sin(*x / length);
    *gradient = cos(*x / length) / length;
    return BCAT_OK;
}

static bcat_status failing(void *user, const double *x, double *log_density, double *gradient)
{
    bowl(user, x, log_density, gradient);
    return BCAT_ERR_IO;
}

static bcat_density *bounded_bowl(double *fault)
{
    bcat_density *density;
    ASSERT_OK(bcat_density_new(4, bowl, fault, &density, &error));
    ASSERT_OK(bcat_density_set_bounds(density, 4, lower, upper, &error));
    return density;
}

START_TEST(bounds_add_their_transforms_and_jacobians)
{
    bcat_density *density = bounded_bowl(nullptr);
    const double x[] = {0.5, log(2), log(3), log(4)}, expected[] = {0.5, 3, 2, 2};
    double values[4], back[4], log_density;
    ASSERT_OK(bcat_density_constrain(density, 4, x, 4, values, &error));
    ASSERT_OK(bcat_density_unconstrain(density, 4, values, 4, back, &error));
    for (size_t i = 0; i < 4; i++) {
        ASSERT_NEAR(values[i], expected[i], 1e-14);
        ASSERT_NEAR(back[i], x[i], 1e-14);
    }
    ASSERT_OK(bcat_density_eval(density, 4, x, &log_density, nullptr, &error));
    ASSERT_NEAR(log_density, -(0.25 + 9 + 4 + 4) / 2 + log(2 * 3 * (5 * 0.8 * 0.2)), 1e-13);

    values[1] = 1;
    ASSERT_REFUSED(bcat_density_unconstrain(density, 4, values, 4, back, &error), BCAT_ERR_ARGUMENT,
                   "x[2] is outside");
    /* So far out that the value rounds to its bound, which the callback must never see. */
    ASSERT_OK(
        bcat_density_eval(density, 4, (double[]){0, 0, 0, 50}, &log_density, nullptr, &error));
    ck_assert(log_density == -INFINITY);
    bcat_density_free(density);
}
END_TEST

START_TEST(the_check_finds_a_slightly_wrong_gradient)
{
    double fault = 1;
    bcat_density *density = bounded_bowl(&fault);
    bcat_table *details;
    bool agrees;
    ASSERT_OK(
        bcat_density_check_gradient(density, 4, nullptr, _i, nullptr, &agrees, nullptr, &error));
    ck_assert(agrees);
    fault = 1.001;
    ASSERT_OK(
        bcat_density_check_gradient(density, 4, nullptr, _i, nullptr, &agrees, &details, &error));
    ck_assert(!agrees);
    ck_assert(value_for(details, "x[3]", "agrees") == 1);
    ck_assert(value_for(details, "x[4]", "agrees") == 0);
    bcat_table_free(details);
    fault = NAN;
    ASSERT_OK(
        bcat_density_check_gradient(density, 4, nullptr, _i, nullptr, &agrees, nullptr, &error));
    ck_assert(!agrees);
    bcat_density_free(density);
}
END_TEST

START_TEST(the_check_suits_any_scale)
{
    double length = pow(10, 2 * _i - 8), x = 0.7 * length;
    bcat_density *density;
    bcat_table *details;
    bool agrees;
    ASSERT_OK(bcat_density_new(1, wave, &length, &density, &error));
    ASSERT_OK(bcat_density_check_gradient(density, 1, &x, 0, nullptr, &agrees, &details, &error));
    ck_assert(agrees);
    ck_assert_double_lt(value_for(details, "x[1]", "tolerance") * length, 1e-3);
    bcat_table_free(details);
    bcat_density_free(density);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    bcat_density *density;
    double x[4] = {}, log_density;
    bool agrees;
    ASSERT_REFUSED(bcat_density_new(0, bowl, nullptr, &density, &error), BCAT_ERR_ARGUMENT,
                   "dimension is 0");
    ASSERT_REFUSED(bcat_density_new(4, nullptr, nullptr, &density, &error), BCAT_ERR_ARGUMENT,
                   "fn");
    ASSERT_OK(bcat_density_new(4, failing, nullptr, &density, &error));
    ASSERT_OK(bcat_density_set_names(density, 4, (const char *[]){"a", "b", "c", "d"}, &error));
    ASSERT_REFUSED(bcat_density_set_names(density, 4, (const char *[]){"e", "f", "g", "f"}, &error),
                   BCAT_ERR_ARGUMENT, "named \"f\"");
    ASSERT_REFUSED(bcat_density_set_names(density, 4, (const char *[]){"e", "", "g", "h"}, &error),
                   BCAT_ERR_ARGUMENT, "names[1]");
    ck_assert_str_eq(bcat_density_name(density, 3), "d");
    ck_assert_ptr_null(bcat_density_name(density, 4));
    ASSERT_REFUSED(bcat_density_set_bounds(density, 4, x, (double[]){1, 1, NAN, 1}, &error),
                   BCAT_ERR_ARGUMENT, "lower bound of c");
    ASSERT_REFUSED(bcat_density_set_starts(density, 1, 3, x, &error), BCAT_ERR_ARGUMENT,
                   "variables is 3");
    ASSERT_REFUSED(bcat_density_eval(density, 3, x, &log_density, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "dimension is 3");
    ASSERT_REFUSED(bcat_density_eval(density, 4, x, &log_density, nullptr, &error), BCAT_ERR_IO,
                   "callback");
    ASSERT_REFUSED(bcat_density_check_gradient(density, 4, x, 0, nullptr, &agrees, nullptr, &error),
                   BCAT_ERR_IO, "callback");
    bcat_density_free(density);
}
END_TEST

RUN_TESTS({bounds_add_their_transforms_and_jacobians},
          {the_check_finds_a_slightly_wrong_gradient, nullptr, 5},
          {the_check_suits_any_scale, nullptr, 8}, {bad_arguments_are_named})
