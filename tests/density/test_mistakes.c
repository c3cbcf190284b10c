/* An output that a callback leaves unwritten is an error that names it. */
#include "support/support.h"

typedef enum mistake { NO_VALUE, ADDED_VALUE, NO_DERIVATIVE, ADDED_DERIVATIVE, NONE } mistake;

static const char *const messages[] = {"log-density unwritten", "log-density unwritten",
                                       "gradient by x[2] unwritten", "gradient by x[2] unwritten"};

/* A standard normal, which errs where x[1] exceeds `from`, and rejects the points below -3. */
typedef struct faulty {
    mistake kind;
    double from;
} faulty;

static bcat_status normal(void *user, const double *x, double *log_density, double *gradient)
{
    const faulty *self = user;
    mistake kind = x[0] > self->from ? self->kind : NONE;
    double value = x[0] < -3 ? -INFINITY : -(x[0] * x[0] + x[1] * x[1]) / 2;
    if (kind != NO_VALUE)
        *log_density = kind == ADDED_VALUE ? *log_density + value : value;
    if (isinf(value))
        return BCAT_OK;
    gradient[0] = -x[0];
    if (kind != NO_DERIVATIVE)
        gradient[1] = kind == ADDED_DERIVATIVE ? gradient[1] - x[1] : -x[1];
    return BCAT_OK;
}

static bcat_density *density_of(faulty *self, bool bounded)
{
    bcat_density *density;
    ASSERT_OK(bcat_density_new(2, normal, self, &density, &error));
    ASSERT_OK(bcat_density_set_bounds(density, 2, bounded ? (double[]){-9, -9} : nullptr, nullptr,
                                      &error));
    ASSERT_OK(bcat_density_set_starts(density, 1, 2, (double[2]){}, &error));
    return density;
}

START_TEST(evaluation_and_the_gradient_check_name_the_mistake)
{
    bcat_density *density = density_of(&(faulty){_i / 2, -INFINITY}, _i % 2);
    double x[] = {2, 2}, log_density = 0, gradient[2] = {};
    ASSERT_REFUSED(bcat_density_eval(density, 2, x, &log_density, gradient, &error),
                   BCAT_ERR_CALLBACK, messages[_i / 2]);
    ASSERT_REFUSED(
        bcat_density_check_gradient(density, 2, nullptr, 0, nullptr, &(bool){}, nullptr, &error),
        BCAT_ERR_CALLBACK, messages[_i / 2]);
    bcat_density_free(density);
}
END_TEST

START_TEST(the_sampler_names_a_mistake_that_only_a_tail_shows)
{
    bcat_density *density = density_of(&(faulty){_i / 2, 1.8}, _i % 2);
    bcat_nuts *nuts;
    bcat_draws *draws;
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    if (_i / 2 == NONE)
        ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    else
        ASSERT_REFUSED(bcat_nuts_run(nuts, &draws, &error), BCAT_ERR_CALLBACK, messages[_i / 2]);
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
}
END_TEST

static bcat_status one_chain_of_two(void *, size_t, double *log_likelihoods)
{
    for (size_t draw = 0; draw < 50; draw++)
        log_likelihoods[draw] = sin((double)draw);
    return BCAT_OK;
}

START_TEST(unwritten_log_likelihoods_are_named)
{
    bcat_loo *loo;
    ASSERT_REFUSED(
        bcat_loo_from_callback(2, 50, 3, one_chain_of_two, nullptr, nullptr, nullptr, &loo, &error),
        BCAT_ERR_CALLBACK, "unwritten, or only added to it, at draw 1 of chain 2");
}
END_TEST

static bcat_status half_a_truth(void *user, uint64_t, void *, double *truth,
                                bcat_density **posterior)
{
    truth[0] = 0;
    return bcat_density_new(2, normal, user, posterior, nullptr);
}

START_TEST(an_unwritten_truth_is_named)
{
    bcat_calibration *calibration;
    faulty right = {NONE};
    ASSERT_OK(bcat_calibration_new(2, 0, half_a_truth, &right, &calibration, &error));
    ASSERT_REFUSED(bcat_calibration_run(calibration, 20, 0, &(bool){}, nullptr, nullptr, &error),
                   BCAT_ERR_CALLBACK, "true value of x[2] unwritten");
    bcat_calibration_free(calibration);
}
END_TEST

RUN_TESTS({evaluation_and_the_gradient_check_name_the_mistake, nullptr, 2 * NONE},
          {the_sampler_names_a_mistake_that_only_a_tail_shows, nullptr, 2 * NONE + 2},
          {unwritten_log_likelihoods_are_named}, {an_unwritten_truth_is_named})
