/* Default settings cope with awkward posteriors, and do not hide hopeless ones. */
#include "targets.h"

static double gradients_per_draw(const bcat_draws *draws)
{
    return (sampler_figure(draws, "gradients") + sampler_figure(draws, "warmup_gradients")) /
           bcat_draws_length(draws);
}

/* Beyond 512 dimensions there is no Laplace start, so the windows must find the scales. */
START_TEST(far_and_badly_scaled_targets_are_found)
{
    target awkward = {badly_scaled, _i ? 520 : 20, 6, 1000};
    bcat_nuts *nuts = sampler_for(&awkward, 1);
    ASSERT_OK(bcat_nuts_set_length(nuts, 500, &error));
    bcat_draws *draws = finish(nuts);
    for (size_t i = 0; i < awkward.dimension; i += awkward.dimension / 5)
        assert_moments(draws, i, awkward.b, badly_scaled_sd(&awkward, i), 0);
    ck_assert_double_lt(gradients_per_draw(draws), 15);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(the_metric_takes_the_cheapest_form_that_fits)
{
    const target targets[] = {{autoregression, 60, 0},
                              {autoregression, 12, 0.99},
                              {one_factor, 520, 0.02},
                              {autoregression, 520, 0.9}};
    const char *forms[] = {"diagonal", "dense", "low-rank", "sparse"};
    bcat_nuts *nuts = sampler_for(&targets[_i], 1);
    ASSERT_OK(bcat_nuts_set_variables(nuts, 5, nullptr, &error));
    bcat_draws *draws = finish(nuts);
    ck_assert(uses_metric(draws, forms[_i]) && trusted(draws));
    ck_assert_double_lt(gradients_per_draw(draws), 15);
    assert_moments(draws, 4, 0, 1, 0);
    bcat_draws_free(draws);
}
END_TEST

/* Neither has a better metric to find, and the first's many frequencies hide its U-turns. */
START_TEST(many_dimensions_waste_neither_warm_up_nor_steps)
{
    const target targets[] = {{autoregression, 600, 0.5}, {log_gamma, 600, 1}};
    bcat_nuts *nuts = sampler_for(&targets[_i], 1);
    ASSERT_OK(bcat_nuts_set_length(nuts, 100, &error));
    bcat_draws *draws = finish(nuts);
    ck_assert_double_lt(sampler_figure(draws, "warmup"), 500);
    ck_assert_double_le(total(draws, BCAT_STAT_LEAPFROGS) / 400, 32);
    bcat_draws_free(draws);
}
END_TEST

/* A Poisson regression on a covariate in the hundreds, which most random starts overflow. */
static bcat_status unscaled_poisson(void *, const double *x, double *log_density, double *gradient)
{
    *log_density = gradient[0] = gradient[1] = 0;
    for (int row = 1; row <= 2; row++) {
        double covariate = 150 * row, linear = x[0] + x[1] * covariate, count = 40 * row;
        *log_density += count * linear - exp(linear);
        gradient[0] += count - exp(linear);
        gradient[1] += (count - exp(linear)) * covariate;
    }
    return BCAT_OK;
}

START_TEST(wild_starting_points_are_survived)
{
    bcat_draws *draws = finish(sampler_for(&(target){unscaled_poisson, 2}, _i));
    ck_assert(trusted(draws));
    /* The slope is a difference of two log-gamma variables. */
    assert_moments(draws, 1, log(79.5 / 39.5) / 150, sqrt(1 / 39.5 + 1 / 79.5) / 150, 0);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(the_funnel_is_flagged)
{
    bcat_draws *draws = finish(sampler_for(&(target){funnel, 10, 3}, _i));
    ck_assert(!trusted(draws));
    bcat_draws_free(draws);
}
END_TEST

/* Four independent chains share a mode one time in eight; 11 or more in 24 has chance 1e-4. */
START_TEST(distant_modes_are_flagged)
{
    size_t missed = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        bcat_draws *draws = finish(sampler_for(&(target){two_modes, 2, 6}, seed));
        missed += trusted(draws);
        bcat_draws_free(draws);
    }
    ck_assert_uint_le(missed, 10);
}
END_TEST

/* Normal in the first a coordinates, and flat in the rest. */
static bcat_status partly_flat(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    *log_density = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        gradient[i] = i < self->a ? -x[i] : 0;
        *log_density += x[i] * gradient[i] / 2;
    }
    return BCAT_OK;
}

START_TEST(a_flat_density_is_named_improper)
{
    target flat = {partly_flat, 1 + _i, _i};
    bcat_nuts *nuts = sampler_for(&flat, 1);
    bcat_draws *draws;
    ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_NUMERIC, "possibly improper");
    ck_assert_ptr_nonnull(strstr(error.message, _i ? "x[2]" : "x[1]"));
    bcat_nuts_free(nuts);
}
END_TEST

/* Standard normal, but above a the log-density (b = 0) or the gradient (b = 1) is NaN. */
static bcat_status spoilt(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    *log_density = *x > self->a && self->b == 0 ? NAN : -*x * *x / 2;
    *gradient = *x > self->a && self->b == 1 ? NAN : -*x;
    return BCAT_OK;
}

START_TEST(nan_everywhere_is_refused)
{
    target nowhere = {spoilt, 1, -INFINITY, _i};
    bcat_nuts *nuts = sampler_for(&nowhere, 1);
    bcat_draws *draws;
    ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_NUMERIC,
                   _i ? "the gradient by x[1]" : "the log-density");
    bcat_nuts_free(nuts);
}
END_TEST

START_TEST(nan_above_two_diverges_and_is_never_stored)
{
    bcat_draws *draws = finish(sampler_for(&(target){spoilt, 1, 2, _i}, 1));
    ck_assert_double_gt(total(draws, BCAT_STAT_DIVERGENT), 0);
    ck_assert(isfinite(total(draws, BCAT_STAT_ENERGY)));
    for (size_t i = 0; i < 4000; i++)
        ASSERT_NEAR(fmin(bcat_draws_values(draws, 0)[i], 2), bcat_draws_values(draws, 0)[i], 0);
    assert_share_below(draws, 0, 0, 1 / erfc(-M_SQRT2));
    bcat_draws_free(draws);
}
END_TEST

/* The second coordinate starts so large that no step changes it. */
START_TEST(a_coordinate_that_never_moves_spoils_nothing)
{
    target stuck = {partly_flat, 2, 1};
    bcat_density *density;
    bcat_nuts *nuts;
    ASSERT_OK(bcat_density_new(2, stuck.fn, &stuck, &density, &error));
    ASSERT_OK(bcat_density_set_starts(density, 1, 2, (double[]){0.5, 1e30}, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_set_metric(nuts, _i, &error));
    ASSERT_OK(bcat_nuts_set_max_depth(nuts, 5, &error));
    bcat_draws *draws = finish(nuts);
    assert_moments(draws, 0, 0, 1, 0);
    ck_assert(bcat_draws_values(draws, 1)[3999] == 1e30 && !trusted(draws));
    bcat_draws_free(draws);
    bcat_density_free(density);
}
END_TEST

RUN_TESTS({far_and_badly_scaled_targets_are_found, nullptr, 2},
          {the_metric_takes_the_cheapest_form_that_fits, nullptr, 4},
          {many_dimensions_waste_neither_warm_up_nor_steps, nullptr, 2},
          {wild_starting_points_are_survived, nullptr, 8}, {the_funnel_is_flagged, nullptr, 3},
          {distant_modes_are_flagged}, {a_flat_density_is_named_improper, nullptr, 2},
          {nan_everywhere_is_refused, nullptr, 2},
          {nan_above_two_diverges_and_is_never_stored, nullptr, 2},
          {a_coordinate_that_never_moves_spoils_nothing, nullptr, 4})
