/* The draws have the right distribution, tails included. */
#include "nuts/langevin.h"
#include "nuts/tree.h"
#include "support/posteriors.h"
#include "targets.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_psi.h>

static const double tails[] = {0.01, 0.05, 0.5, 0.95, 0.99};

enum { TRIALS = 40000, LONG_RUN = 10000 };

typedef struct trials {
    target shape;
    bcat__metric metric;
    bcat__dynamics dynamics;
    bcat__langevin langevin; /* Trees, if it has no trajectories. */
    double below[COUNT(tails)], square;
} trials;

static bcat_status move_exact_draws(void *context, size_t task, bcat__worker *worker)
{
    trials *t = context;
    bcat_density *density;
    bcat__arena arena = {};
    ASSERT_OK(bcat_density_new(2, t->shape.fn, &t->shape, &density, &error));
    bcat__integrator *integrator =
        bcat__integrator_take(density, bcat__sampler_kernels_for(bcat__best_isa()), 6, &arena);
    bcat__noise noise = bcat__noise_take(2, bcat__stream(1, BCAT_STREAM_TEST, task), &arena);
    bcat__probe point = bcat__probe_take(density, &arena);
    for (size_t trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < 2; i++)
            point.x[i] = log(bcat__exponential(&noise.random));
        ASSERT_OK(bcat__probe_eval(density, &point, &error));
        bcat__integrator_enter(integrator, &t->metric, &point, &noise, worker);
        for (size_t move = 0; move < 3; move++)
            ASSERT_OK(t->langevin.trajectories
                          ? bcat__langevin_move(integrator, t->dynamics, &t->langevin, move == 0)
                          : bcat__tree_move(integrator, t->dynamics, 6));
        double x = bcat__current_state(integrator)->x[0];
        for (size_t k = 0; k < COUNT(tails); k++)
            t->below[k] += (double)(-expm1(-exp(x)) < tails[k]) / TRIALS;
        t->square += exp(2 * x) / TRIALS;
    }
    bcat__arena_release(&arena);
    bcat_density_free(density);
    return BCAT_OK;
}

/* Exact draws stay exact and independent, however ill the dynamics and metric suit the target. */
START_TEST(transitions_preserve_the_target)
{
    double scale[8] = {1.3, 0.6}, stretch[8] = {0.7}, rows[16] = {0.6, 0.8, [8] = -0.9, 0.4};
    /* The longer steps are often halved, and some of those cannot be retraced. */
    const bcat__dynamics dynamics[] = {{.step_size = 0.8},
                                       {.step_size = 1.4, .exact_step = 1.4, .halvings = 5},
                                       {.step_size = 2.5, .exact_step = 0.5, .halvings = 2},
                                       {.step_size = 0.3, .exact_step = 0.5, .halvings = 5}};
    const bcat__langevin plans[] = {{}, {3, 1.5, 0.8}};
    trials t = {.shape = {log_gamma, 2, 1},
                .metric = {scale, stretch, {rows, _i % 3, 8}, _i % 3 == 2},
                .dynamics = dynamics[_i / 2],
                .langevin = plans[_i % 2]};
    ASSERT_OK(bcat__parallel_for(nullptr, 1, 1, move_exact_draws, &t, &error));
    for (size_t k = 0; k < COUNT(tails); k++)
        ASSERT_NEAR(t.below[k], tails[k], 5 * sqrt(tails[k] * (1 - tails[k]) / TRIALS));
    ASSERT_NEAR(t.square, 2, 5 * sqrt((24.0 - 4) / TRIALS));
}
END_TEST

static bcat_draws *long_run(bcat_nuts *nuts)
{
    ASSERT_OK(bcat_nuts_set_length(nuts, LONG_RUN, &error));
    return finish(nuts);
}

START_TEST(skewed_targets_have_their_moments_and_tails)
{
    target skewed = {log_gamma, 2, (double[]){1, 5, 30}[_i]};
    bcat_draws *draws = long_run(sampler_for(&skewed, 1));
    assert_moments(draws, 0, gsl_sf_psi(skewed.a), sqrt(gsl_sf_psi_1(skewed.a)), 0);
    for (size_t k = 0; k < COUNT(tails); k++)
        assert_share_below(draws, 1, log(gsl_cdf_gamma_Pinv(tails[k], skewed.a, 1)), tails[k]);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(heavy_tails_are_reached)
{
    target heavy = {student, 2, (double[]){3, 7, 20}[_i]};
    bcat_draws *draws = long_run(sampler_for(&heavy, 1));
    if (heavy.a > 4)
        assert_moments(draws, 0, 0, sqrt(heavy.a / (heavy.a - 2)), 0);
    for (size_t k = 0; k < COUNT(tails); k++)
        assert_share_below(draws, 1, gsl_cdf_tdist_Pinv(tails[k], heavy.a), tails[k]);
    bcat_draws_free(draws);
}
END_TEST

START_TEST(bounds_truncate_the_target)
{
    target normal = {autoregression, 3, 0};
    const double lower[] = {0, -INFINITY, -0.5}, upper[] = {INFINITY, -1, 2};
    bcat_density *density;
    bcat_nuts *nuts;
    ASSERT_OK(bcat_density_new(3, normal.fn, &normal, &density, &error));
    ASSERT_OK(bcat_density_set_bounds(density, 3, lower, upper, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    bcat_draws *draws = long_run(nuts);
    assert_moments(draws, 0, sqrt(2 / M_PI), sqrt(1 - 2 / M_PI), 0);
    for (size_t i = 0; i < 3; i++) {
        double from = gsl_cdf_ugaussian_P(lower[i]), to = gsl_cdf_ugaussian_P(upper[i]);
        for (size_t k = 0; k < COUNT(tails); k++)
            assert_share_below(draws, i, gsl_cdf_ugaussian_Pinv(from + tails[k] * (to - from)),
                               tails[k]);
    }
    bcat_draws_free(draws);
    bcat_density_free(density);
}
END_TEST

static bcat_draws *constrained(const posterior *model, const bcat_draws *draws)
{
    size_t size = bcat_draws_chains(draws) * bcat_draws_length(draws);
    double *values = calloc(size * model->dimension, sizeof *values);
    for (size_t draw = 0; draw < size; draw++) {
        double x[POSTERIOR_MAX_DIMENSION], variables[POSTERIOR_MAX_DIMENSION];
        for (size_t i = 0; i < model->dimension; i++)
            x[i] = bcat_draws_values(draws, i)[draw];
        model->constrain(model, x, variables);
        for (size_t i = 0; i < model->dimension; i++)
            values[i * size + draw] = variables[i];
    }
    bcat_draws *result;
    ASSERT_OK(bcat_draws_new(bcat_draws_chains(draws), bcat_draws_length(draws), model->dimension,
                             nullptr, values, &result, &error));
    free(values);
    return result;
}

START_TEST(reference_posteriors_match)
{
    posterior *model;
    bcat_density *density;
    bcat_nuts *nuts;
    ASSERT_OK(posterior_load(posterior_names[_i], &model, &error));
    ASSERT_OK(bcat_density_new(model->dimension, model->log_density, model, &density, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    bcat_draws *raw = finish(nuts), *draws = constrained(model, raw);
    ck_assert(trusted(draws));
    ck_assert_double_le(total(raw, BCAT_STAT_DIVERGENT), 3);

    bcat_table *expected = read_reference("posteriordb/expected.csv");
    size_t first = row_where(expected, "posterior", posterior_names[_i]);
    for (size_t i = 0; i < model->dimension; i++)
        assert_moments(draws, i, numbers_of(expected, "mean")[first + i],
                       numbers_of(expected, "sd")[first + i],
                       numbers_of(expected, "mcse_mean")[first + i]);
    bcat_table_free(expected);
    bcat_draws_free(draws);
    bcat_draws_free(raw);
    bcat_density_free(density);
    posterior_free(model);
}
END_TEST

RUN_TESTS({transitions_preserve_the_target, nullptr, 8},
          {skewed_targets_have_their_moments_and_tails, nullptr, 3},
          {heavy_tails_are_reached, nullptr, 3}, {bounds_truncate_the_target},
          {reference_posteriors_match, "posteriordb/expected.csv", POSTERIOR_COUNT})
