/* A default run that is trusted is right. tests/bench/sampler_trust.py has the full table. */
#include "deceptive.h"
#include "targets.h"

#include <gsl/gsl_cdf.h>

enum { SEEDS = 3, RUNS = SEEDS * DECEPTIVE_FORMS };

/* The shares of nutpie's runs that were trusted and wrong, but at least 1%, and trusted and right.
 */
static const double peer[DECEPTIVE_KINDS][2] = {{0.01, 0},    {0.18, 0.72}, {0.23, 0.17},
                                                {0.01, 0.99}, {0.02, 0.98}, {0.16, 0},
                                                {0.01, 0.36}, {0.02, 0.11}};

static bcat_draws *sample(deceptive *shape, size_t points, const double *starts, uint64_t seed)
{
    bcat_density *density;
    bcat_nuts *nuts;
    ASSERT_OK(bcat_density_new(shape->dimension, deceptive_density, shape, &density, &error));
    ASSERT_OK(bcat_density_set_starts(density, points, shape->dimension, starts, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_set_seed(nuts, seed, &error));
    bcat_density_free(density);
    return finish(nuts);
}

START_TEST(runs_deserve_trust_as_often_as_the_peers)
{
    unsigned wrong = 0, right = 0;
    for (size_t run = 0; run < RUNS; run++) {
        deceptive shape;
        deceptive_make(_i, run % DECEPTIVE_FORMS, &shape);
        bcat_draws *draws = sample(&shape, 0, nullptr, run);
        if (trusted(draws))
            ++*(deceptive_wrong(&shape, draws) ? &wrong : &right);
        bcat_draws_free(draws);
    }
    ck_assert_msg(wrong == 0 || gsl_cdf_binomial_Q(wrong - 1, peer[_i][0], RUNS) > 1e-3,
                  "%u runs were trusted and wrong", wrong);
    ck_assert_msg(gsl_cdf_binomial_P(right, peer[_i][1], RUNS) > 1e-3,
                  "only %u runs were trusted and right", right);
}
END_TEST

/* One chain starts on the near side of the second mode, and often leaves it during warm-up. */
START_TEST(a_second_mode_that_a_chain_met_is_sampled_or_reported)
{
    deceptive shape;
    deceptive_make(0, 0, &shape);
    const double starts[4][5] = {{}, {0.5}, {-0.5}, {5}};
    for (uint64_t seed = 0; seed < 20; seed++) {
        bcat_draws *draws = sample(&shape, 4, *starts, seed);
        ck_assert(!trusted(draws) || !deceptive_wrong(&shape, draws));
        bcat_draws_free(draws);
    }
}
END_TEST

/* The density is highest at z = -10, over six sds below the mean. */
START_TEST(chains_that_start_in_a_funnels_neck_find_its_bulk)
{
    deceptive shape;
    deceptive_make(DECEPTIVE_KINDS - 1, 0, &shape);
    bcat_draws *draws = sample(&shape, 1, (double[10]){-10}, _i);
    assert_moments(draws, 0, 0, shape.kind.funnel_sd, 0);
    ck_assert_double_lt(sampler_figure(draws, "warmup_gradients"),
                        sampler_figure(draws, "gradients"));
    bcat_draws_free(draws);
}
END_TEST

RUN_TESTS({runs_deserve_trust_as_often_as_the_peers, nullptr, DECEPTIVE_KINDS},
          {a_second_mode_that_a_chain_met_is_sampled_or_reported},
          {chains_that_start_in_a_funnels_neck_find_its_bulk, nullptr, 3})
