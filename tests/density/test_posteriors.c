#include "core/random.h"
#include "support/posteriors.h"
#include "support/support.h"

static double log_density_along(posterior *target, const double *x, size_t axis, double step)
{
    double moved[POSTERIOR_MAX_DIMENSION], gradient[POSTERIOR_MAX_DIMENSION], log_density = 0;
    memcpy(moved, x, sizeof moved);
    moved[axis] += step;
    ASSERT_OK(target->log_density(target, moved, &log_density, gradient));
    return log_density;
}

START_TEST(reference_gradients_match_finite_differences)
{
    posterior *target = nullptr;
    ASSERT_OK(posterior_load(posterior_names[_i], &target, &error));
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, _i);
    for (int point = 0; point < 20; point++) {
        double x[POSTERIOR_MAX_DIMENSION], gradient[POSTERIOR_MAX_DIMENSION], log_density = 0;
        for (size_t axis = 0; axis < COUNT(x); axis++)
            x[axis] = bcat__normal(&random);
        ASSERT_OK(target->log_density(target, x, &log_density, gradient));
        /* Central differences err by step² and by rounding over step, relative to the density. */
        const double step = 1e-5, tolerance = 1e-9 * (1 + fabs(log_density));
        for (size_t axis = 0; axis < target->dimension; axis++) {
            double rise = log_density_along(target, x, axis, step) -
                          log_density_along(target, x, axis, -step);
            ASSERT_NEAR(gradient[axis], rise / (2 * step), tolerance);
        }
    }
    posterior_free(target);
}
END_TEST

RUN_TESTS({reference_gradients_match_finite_differences, "posteriordb/expected.csv",
           POSTERIOR_COUNT})
