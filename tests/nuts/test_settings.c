/* Seeds, threads, progress and every setter. */
#include "targets.h"

#include <pthread.h>

static const target correlated = {autoregression, 3, 0.9};

static bcat_nuts *short_sampler(const target *self, uint64_t seed)
{
    bcat_nuts *nuts = sampler_for(self, seed);
    ASSERT_OK(bcat_nuts_set_length(nuts, 100, &error));
    return nuts;
}

static void set_control(bcat_nuts *nuts, size_t threads, bcat_progress_fn progress, void *user)
{
    bcat_control *control;
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_threads(control, threads, &error));
    ASSERT_OK(bcat_control_set_progress(control, progress, user, &error));
    ASSERT_OK(bcat_nuts_set_control(nuts, control, &error));
    bcat_control_free(control);
}

START_TEST(every_seed_and_chain_has_its_own_draws)
{
    const uint64_t seeds[] = {0, 1, 7, 8, 4357, UINT64_C(1) << 32, (UINT64_C(1) << 32) + 1};
    double last[COUNT(seeds) * 4];
    for (size_t k = 0; k < COUNT(seeds); k++) {
        bcat_draws *draws = finish(short_sampler(&correlated, seeds[k]));
        for (size_t chain = 0; chain < 4; chain++)
            last[4 * k + chain] = bcat_draws_values(draws, 0)[100 * chain + 99];
        bcat_draws_free(draws);
    }
    for (size_t i = 0; i < COUNT(last); i++)
        for (size_t j = 0; j < i; j++)
            ck_assert(fabs(last[i] - last[j]) > 1e-9);
}
END_TEST

START_TEST(the_thread_count_changes_nothing)
{
    const target targets[] = {correlated, {funnel, 5, 3}, {one_factor, 515, 0.02}};
    bcat_draws *draws[3];
    for (size_t k = 0; k < 3; k++) {
        bcat_nuts *nuts = short_sampler(&targets[_i], 1);
        ASSERT_OK(bcat_nuts_set_warmup(nuts, 80, &error));
        set_control(nuts, (size_t[]){1, 2, 7}[k], nullptr, nullptr);
        draws[k] = finish(nuts);
        for (size_t v = 0; v < 3; v++)
            ck_assert_mem_eq(bcat_draws_values(draws[k], v), bcat_draws_values(draws[0], v),
                             400 * sizeof(double));
    }
    for (size_t k = 0; k < 3; k++)
        bcat_draws_free(draws[k]);
}
END_TEST

typedef struct watched {
    target shape;
    pthread_t caller;
    size_t calls, fail_at;
    double fraction, cancel_at;
} watched;

static bcat_status watched_density(void *user, const double *x, double *log_density,
                                   double *gradient)
{
    watched *self = user;
    if (!pthread_equal(self->caller, pthread_self()))
        return BCAT_ERR_LIMIT;
    return ++self->calls == self->fail_at ? BCAT_ERR_IO
                                          : autoregression(user, x, log_density, gradient);
}

static bcat_status watch_progress(void *user, double fraction)
{
    watched *self = user;
    ASSERT_NEAR(fmax(fraction, self->fraction), fraction, 0);
    self->fraction = fraction;
    return fraction >= self->cancel_at ? BCAT_ERR_CALLBACK : BCAT_OK;
}

START_TEST(callbacks_stay_on_the_calling_thread_and_can_end_the_run)
{
    watched self = {{watched_density, 3, 0.9}, pthread_self(), .cancel_at = 2};
    bcat_nuts *nuts = short_sampler(&self.shape, 1);
    set_control(nuts, 0, watch_progress, &self);
    bcat_draws *draws;
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    ck_assert(self.fraction == 1);
    size_t calls = self.calls;
    ASSERT_NEAR(calls,
                total(draws, BCAT_STAT_LEAPFROGS) + 4 * sampler_figure(draws, "warmup_gradients"),
                0);
    bcat_draws_free(draws);

    for (self.fail_at = 1; self.fail_at <= calls; self.fail_at += 1 + self.fail_at / 20) {
        self.calls = self.fraction = 0;
        ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_IO, "callback");
        ck_assert(!draws && self.calls == self.fail_at);
    }
    for (int tenth = 0; tenth < 10; tenth++) {
        self.calls = self.fraction = self.fail_at = 0;
        self.cancel_at = tenth / 10.0;
        ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_CANCELLED, "cancelled");
        ck_assert_uint_lt(self.calls, calls);
    }
    bcat_nuts_free(nuts);
}
END_TEST

START_TEST(a_fixed_step_size_is_kept)
{
    bcat_nuts *nuts = short_sampler(&correlated, 1);
    ASSERT_OK(bcat_nuts_set_warmup(nuts, _i ? 50 : 0, &error));
    ASSERT_OK(bcat_nuts_set_step_size(nuts, 0.03, &error));
    bcat_draws *draws = finish(nuts);
    for (size_t i = 0; i < 400; i++)
        ASSERT_NEAR(bcat_draws_statistic(draws, BCAT_STAT_STEP_SIZE)[i], 0.03, 0);
    ck_assert_double_gt(total(draws, BCAT_STAT_ACCEPTANCE), 0.99 * 400);
    bcat_draws_free(draws);
}
END_TEST

/* With the metric fixed at 1, only the step size can follow sds of a thousandth. */
START_TEST(any_warmup_gives_a_usable_step_size)
{
    size_t length = (size_t[]){0, 1, 19, 20, 150}[_i / 2];
    target narrow = {badly_scaled, 2, _i % 2 ? 3 : 0};
    bcat_nuts *nuts = short_sampler(&narrow, 1);
    ASSERT_OK(bcat_nuts_set_warmup(nuts, length, &error));
    ASSERT_OK(bcat_nuts_set_max_depth(nuts, 4, &error));
    if (_i % 2)
        ASSERT_OK(bcat_nuts_set_inverse_metric(nuts, 2, (double[]){1, 1}, &error));
    bcat_draws *draws = finish(nuts);
    ASSERT_NEAR(sampler_figure(draws, "warmup"), length, 0);
    ASSERT_NEAR(sampler_figure(draws, "step_size") / badly_scaled_sd(&narrow, 0), 1.1, 1);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(the_metric_can_be_chosen_or_fixed)
{
    const double covariance[] = {1, 0.9, 0.81, 0.9, 1, 0.9, 0.81, 0.9, 1};
    bcat_nuts *nuts = sampler_for(&correlated, 1);
    if (_i == 0)
        ASSERT_OK(bcat_nuts_set_inverse_metric(nuts, 9, covariance, &error));
    else
        ASSERT_OK(bcat_nuts_set_metric(nuts, _i, &error));
    bcat_draws *draws = finish(nuts);
    ck_assert(uses_metric(draws, (const char *[]){"dense", "diagonal", "low-rank", "dense"}[_i]));
    ck_assert((total(draws, BCAT_STAT_LEAPFROGS) > 8 * 4000) == (_i == BCAT_METRIC_DIAGONAL));
    assert_moments(draws, 2, 0, 1, 0);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(the_acceptance_and_depth_are_obeyed)
{
    double wanted = _i ? 0.99 : 0.7;
    target skewed = {log_gamma, 10, 2};
    bcat_nuts *nuts = sampler_for(&skewed, 1);
    ASSERT_OK(bcat_nuts_set_acceptance(nuts, wanted, &error));
    ASSERT_OK(bcat_nuts_set_max_depth(nuts, 2, &error));
    ASSERT_OK(bcat_nuts_set_chains(nuts, 1, &error));
    bcat_draws *draws = finish(nuts);
    ASSERT_NEAR(sampler_figure(draws, "acceptance"), wanted, (1 - wanted) / 2);
    ck_assert_double_le(total(draws, BCAT_STAT_LEAPFROGS), 3 * 1000);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(chosen_variables_are_kept_in_order)
{
    bcat_draws *all = finish(short_sampler(&correlated, 1));
    bcat_nuts *nuts = short_sampler(&correlated, 1);
    ASSERT_OK(bcat_nuts_set_variables(nuts, 2, (const char *[]){"x[3]", "x[1]"}, &error));
    bcat_draws *some = finish(nuts);
    ck_assert_uint_eq(bcat_draws_variables(some), 2);
    ck_assert_str_eq(bcat_draws_name(some, 0), "x[3]");
    ck_assert_mem_eq(bcat_draws_values(some, 0), bcat_draws_values(all, 2), 400 * sizeof(double));
    bcat_draws_free(some);
    bcat_draws_free(all);
}
END_TEST

START_TEST(chains_begin_at_the_given_points)
{
    target modes = {two_modes, 1, 30};
    bcat_density *density;
    bcat_nuts *nuts;
    bcat_draws *draws;
    ASSERT_OK(bcat_density_new(1, modes.fn, &modes, &density, &error));
    ASSERT_OK(bcat_density_set_starts(density, 2, 1, (double[]){31, -29}, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    for (size_t chain = 0; chain < 4; chain++)
        ASSERT_NEAR(bcat_draws_values(draws, 0)[1000 * chain], chain % 2 ? -30 : 30, 6);
    bcat_draws_free(draws);
    ASSERT_OK(bcat_density_set_bounds(density, 1, (double[]){0}, nullptr, &error));
    ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_ARGUMENT,
                   "point 1, x[1] is outside");
    bcat_nuts_free(nuts);
    bcat_density_free(density);
}
END_TEST

START_TEST(bad_settings_are_named)
{
    bcat_nuts *nuts = sampler_for(&(target){autoregression, 2}, 1);
    const bcat_status bad = BCAT_ERR_ARGUMENT;
    ASSERT_REFUSED(bcat_nuts_set_chains(nuts, 0, &error), bad, "chains is 0");
    ASSERT_REFUSED(bcat_nuts_set_length(nuts, 0, &error), bad, "length is 0");
    ASSERT_REFUSED(bcat_nuts_set_warmup(nuts, SIZE_MAX, &error), bad, "warm-up");
    ASSERT_REFUSED(bcat_nuts_set_max_depth(nuts, 21, &error), bad, "depth is 21");
    ASSERT_REFUSED(bcat_nuts_set_step_size(nuts, NAN, &error), bad, "step_size");
    ASSERT_REFUSED(bcat_nuts_set_acceptance(nuts, 1, &error), bad, "acceptance is 1");
    ASSERT_REFUSED(bcat_nuts_set_metric(nuts, 4, &error), bad, "metric 4");
    const double indefinite[] = {1, 2, 2, 1}, lopsided[] = {1, 0, 0.5, 1};
    ASSERT_REFUSED(bcat_nuts_set_inverse_metric(nuts, 3, indefinite, &error), bad, "count is 3");
    ASSERT_REFUSED(bcat_nuts_set_inverse_metric(nuts, 4, indefinite, &error), bad, "definite");
    ASSERT_REFUSED(bcat_nuts_set_inverse_metric(nuts, 4, lopsided, &error), bad, "symmetric");
    ASSERT_REFUSED(bcat_nuts_set_inverse_metric(nuts, 2, lopsided, &error), bad, "definite");
    const char *names[] = {"x[1]", "x[1]", "y"};
    ASSERT_REFUSED(bcat_nuts_set_variables(nuts, 2, names, &error), bad, "named twice");
    ASSERT_REFUSED(bcat_nuts_set_variables(nuts, 2, names + 1, &error), bad, "named \"y\"");
    ASSERT_REFUSED(bcat_nuts_set_variables(nuts, 3, nullptr, &error), bad, "count is 3");
    bcat_nuts_free(nuts);
}
END_TEST

RUN_TESTS({every_seed_and_chain_has_its_own_draws}, {the_thread_count_changes_nothing, nullptr, 3},
          {callbacks_stay_on_the_calling_thread_and_can_end_the_run},
          {a_fixed_step_size_is_kept, nullptr, 2},
          {any_warmup_gives_a_usable_step_size, nullptr, 10},
          {the_metric_can_be_chosen_or_fixed, nullptr, 4},
          {the_acceptance_and_depth_are_obeyed, nullptr, 2}, {chosen_variables_are_kept_in_order},
          {chains_begin_at_the_given_points}, {bad_settings_are_named})
