#include "targets.h"

bcat_status autoregression(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    *log_density = -x[0] * x[0] / 2;
    gradient[0] = -x[0];
    for (size_t i = 1; i < self->dimension; i++) {
        double shock = x[i] - self->a * x[i - 1];
        gradient[i] = -shock / (1 - self->a * self->a);
        gradient[i - 1] -= self->a * gradient[i];
        *log_density += shock * gradient[i] / 2;
    }
    return BCAT_OK;
}

bcat_status one_factor(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    double common = 0;
    for (size_t i = 0; i < self->dimension; i++)
        common += x[i];
    common *= self->a / (1 - self->a + self->dimension * self->a);
    *log_density = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        gradient[i] = (common - x[i]) / (1 - self->a);
        *log_density += x[i] * gradient[i] / 2;
    }
    return BCAT_OK;
}

double badly_scaled_sd(const target *self, size_t coordinate)
{
    return pow(10, self->a * (2.0 * coordinate / (self->dimension - 1) - 1));
}

bcat_status badly_scaled(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    double sd = badly_scaled_sd(self, 0), ratio = badly_scaled_sd(self, 1) / sd;
    *log_density = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        double z = (x[i] - self->b) / sd;
        *log_density -= z * z / 2;
        gradient[i] = -z / sd;
        sd *= ratio;
    }
    return BCAT_OK;
}

bcat_status log_gamma(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    *log_density = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        *log_density += self->a * x[i] - exp(x[i]);
        gradient[i] = self->a - exp(x[i]);
    }
    return BCAT_OK;
}

bcat_status student(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    *log_density = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        *log_density -= (self->a + 1) / 2 * log1p(x[i] * x[i] / self->a);
        gradient[i] = -(self->a + 1) * x[i] / (self->a + x[i] * x[i]);
    }
    return BCAT_OK;
}

bcat_status funnel(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    double precision = exp(-x[0]);
    gradient[0] = -x[0] / (self->a * self->a);
    *log_density = x[0] * gradient[0] / 2;
    for (size_t i = 1; i < self->dimension; i++) {
        gradient[i] = -precision * x[i];
        gradient[0] -= (1 + x[i] * gradient[i]) / 2;
        *log_density += (x[i] * gradient[i] - x[0]) / 2;
    }
    return BCAT_OK;
}

bcat_status two_modes(void *user, const double *x, double *log_density, double *gradient)
{
    const target *self = user;
    double lean = 0, squares = 0;
    for (size_t i = 0; i < self->dimension; i++) {
        lean += self->a * x[i];
        squares += x[i] * x[i];
    }
    *log_density = fabs(lean) + log1p(exp(-2 * fabs(lean))) - squares / 2;
    for (size_t i = 0; i < self->dimension; i++)
        gradient[i] = self->a * tanh(lean) - x[i];
    return BCAT_OK;
}

bcat_nuts *sampler_for(const target *self, uint64_t seed)
{
    bcat_density *density;
    bcat_nuts *nuts;
    ASSERT_OK(bcat_density_new(self->dimension, self->fn, (void *)self, &density, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    bcat_density_free(density);
    ASSERT_OK(bcat_nuts_set_seed(nuts, seed, &error));
    return nuts;
}

bcat_draws *finish(bcat_nuts *nuts)
{
    bcat_draws *draws;
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    bcat_nuts_free(nuts);
    return draws;
}

bool trusted(const bcat_draws *draws)
{
    bool verdict;
    ASSERT_OK(bcat_draws_diagnose(draws, &verdict, nullptr, &error));
    return verdict;
}

static size_t size_of(const bcat_draws *draws)
{
    return bcat_draws_chains(draws) * bcat_draws_length(draws);
}

double total(const bcat_draws *draws, bcat_statistic statistic)
{
    double sum = 0;
    for (size_t i = 0; i < size_of(draws); i++)
        sum += bcat_draws_statistic(draws, statistic)[i];
    return sum;
}

double sampler_figure(const bcat_draws *draws, const char *column)
{
    bcat_table *report;
    ASSERT_OK(bcat_draws_sampler(draws, &report, &error));
    double figure = numbers_of(report, column)[0];
    bcat_table_free(report);
    return figure;
}

bool uses_metric(const bcat_draws *draws, const char *name)
{
    bcat_table *report;
    ASSERT_OK(bcat_draws_sampler(draws, &report, &error));
    bool same = strcmp(text_at(report, "metric", 0), name) == 0;
    bcat_table_free(report);
    return same;
}

/* Frees `values`, which holds a function of each draw. */
static void assert_mean(const bcat_draws *draws, double *values, double expected, double slack)
{
    bcat_draws *derived;
    bcat_table *summary;
    ASSERT_OK(bcat_draws_new(bcat_draws_chains(draws), bcat_draws_length(draws), 1, nullptr, values,
                             &derived, &error));
    ASSERT_OK(bcat_draws_summary(derived, &summary, &error));
    ASSERT_NEAR(*numbers_of(summary, "mean"), expected,
                5 * hypot(*numbers_of(summary, "mcse_mean"), slack));
    bcat_table_free(summary);
    bcat_draws_free(derived);
    free(values);
}

void assert_moments(const bcat_draws *draws, size_t variable, double mean, double sd, double slack)
{
    for (int power = 1; power <= 2; power++) {
        double *values = calloc(size_of(draws), sizeof *values);
        for (size_t i = 0; i < size_of(draws); i++)
            values[i] = pow((bcat_draws_values(draws, variable)[i] - mean) / sd, power);
        assert_mean(draws, values, power - 1, power * slack / sd);
    }
}

void assert_share_below(const bcat_draws *draws, size_t variable, double value, double share)
{
    double *values = calloc(size_of(draws), sizeof *values);
    for (size_t i = 0; i < size_of(draws); i++)
        values[i] = bcat_draws_values(draws, variable)[i] < value;
    assert_mean(draws, values, share, 0);
}
