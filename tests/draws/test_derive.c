/* The mean of unit normals, under a flat prior. */
#include "nuts/targets.h"

enum { ROWS = 8 };
static const double y[ROWS] = {0.3, -1.1, 0.8, 1.4, -0.2, 0.1, -0.9, -0.4}; /* Their mean is 0. */

static bcat_status posterior(void *, const double *mean, double *log_density, double *gradient)
{
    *log_density = -ROWS * *mean * *mean / 2;
    *gradient = -ROWS * *mean;
    return BCAT_OK;
}

static const char *const names[] = {"next", "wait", "far", "log_lik"};
static const size_t sizes[] = {1, 1, 1, ROWS};

static bcat_status quantities(void *, const double *mean, bcat_random *random, double *values)
{
    values[0] = *mean + bcat_random_normal(random);
    values[1] = bcat_random_gamma(random, 4);
    values[2] = *mean > 100;
    for (size_t i = 0; i < ROWS; i++)
        values[3 + i] = -pow(y[i] - *mean, 2) / 2;
    return BCAT_OK;
}

static bcat_draws *derived(size_t threads, uint64_t seed)
{
    bcat_draws *sampled = finish(sampler_for(&(target){posterior, 1}, 0)), *draws;
    bcat_control *control;
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_threads(control, threads, &error));
    ASSERT_OK(bcat_draws_set_control(sampled, control, &error));
    ASSERT_OK(
        bcat_draws_derive(sampled, 4, names, sizes, quantities, nullptr, seed, &draws, &error));
    ck_assert(total(draws, BCAT_STAT_ENERGY) == total(sampled, BCAT_STAT_ENERGY));
    bcat_control_free(control);
    bcat_draws_free(sampled);
    return draws;
}

START_TEST(predictions_follow_their_closed_form_and_a_constant_is_no_fault)
{
    bcat_draws *draws = derived(1, 0);
    assert_moments(draws, 1, 0, sqrt(1 + 1.0 / ROWS), 0);
    assert_moments(draws, 2, 4, 2, 0);
    ck_assert(trusted(draws));
    bcat_table *summary;
    ASSERT_OK(bcat_draws_summary(draws, &summary, &error));
    ck_assert(value_for(summary, "far", "mean") == 0);
    ck_assert_str_eq(text_at(summary, "variable", 3 + ROWS), "log_lik[8]");
    bcat_table_free(summary);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(log_likelihoods_give_the_exact_leave_one_out_density)
{
    bcat_draws *draws = derived(1, 0);
    bcat_loo *loo;
    bcat_table *points;
    ASSERT_REFUSED(bcat_loo_from_draws(draws, "log", nullptr, &loo, &error), BCAT_ERR_DATA,
                   "no variable is named \"log\"");
    ASSERT_OK(bcat_loo_from_draws(draws, "log_lik", nullptr, &loo, &error));
    ASSERT_OK(bcat_loo_pointwise(loo, &points, &error));
    ck_assert_uint_eq(bcat_table_rows(points), ROWS);
    double variance = ROWS / (ROWS - 1.0);
    /* The weights vary by under 0.7 of their mean, so 0.07 is five errors of 2500 draws. */
    for (size_t i = 0; i < ROWS; i++)
        ASSERT_NEAR(numbers_of(points, "elpd_loo")[i],
                    -(log(variance) + y[i] * y[i] * variance) / 2, 0.07);
    bcat_table_free(points);
    bcat_loo_free(loo);
    bcat_draws_free(draws);
}
END_TEST

static bcat_status one_normal(void *status, const double *, bcat_random *random, double *value)
{
    *value = bcat_random_normal(random);
    return status ? *(const bcat_status *)status : BCAT_OK;
}

START_TEST(streams_depend_on_the_seed_and_not_on_the_threads)
{
    bcat_draws *one = derived(1, 5), *three = derived(3, 5), *other = derived(1, 6), *again;
    ck_assert_mem_eq(bcat_draws_values(one, 1), bcat_draws_values(three, 1), sizeof(double[4000]));
    ck_assert(*bcat_draws_values(one, 1) != *bcat_draws_values(other, 1));
    ASSERT_OK(bcat_draws_derive(one, 1, (const char *[]){"z"}, nullptr, one_normal, nullptr, 5,
                                &again, &error));
    ck_assert(*bcat_draws_values(again, 0) + *bcat_draws_values(again, 4 + ROWS) !=
              *bcat_draws_values(again, 1));
    bcat_draws_free(one);
    bcat_draws_free(three);
    bcat_draws_free(other);
    bcat_draws_free(again);
}
END_TEST

START_TEST(mistakes_are_named)
{
    bcat_draws *draws, *out;
    ASSERT_OK(bcat_draws_new(2, ROWS / 2, 1, names, y, &draws, &error));
    ASSERT_REFUSED(
        bcat_draws_derive(draws, 1, names, nullptr, one_normal, nullptr, 0, &out, &error),
        BCAT_ERR_ARGUMENT, "both \"next\"");
    ASSERT_REFUSED(
        bcat_draws_derive(draws, 1, names + 1, (size_t[]){0}, one_normal, nullptr, 0, &out, &error),
        BCAT_ERR_ARGUMENT, "no elements");
    ASSERT_REFUSED(
        bcat_draws_derive(draws, 1, names + 1, (size_t[]){2}, one_normal, nullptr, 0, &out, &error),
        BCAT_ERR_CALLBACK, "left wait[2] unwritten");
    ASSERT_REFUSED(bcat_draws_derive(draws, 1, names + 1, nullptr, one_normal,
                                     &(bcat_status){BCAT_ERR_IO}, 0, &out, &error),
                   BCAT_ERR_IO, "draw 1 of chain 1");
    ck_assert_ptr_null(out);
    bcat_draws_free(draws);
}
END_TEST

RUN_TESTS({predictions_follow_their_closed_form_and_a_constant_is_no_fault},
          {log_likelihoods_give_the_exact_leave_one_out_density},
          {streams_depend_on_the_seed_and_not_on_the_threads}, {mistakes_are_named})
