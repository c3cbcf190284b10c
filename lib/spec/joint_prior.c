#include "spec/joint_prior.h"

#include "spec/units.h"
#include "spec/variables.h"

static double walk_log_prior(const bcat__spec *spec, const bcat__prior_block *block,
                             const double *values, double *gradient)
{
    const bcat__prior *steps = spec->priors + block->first;
    double by_mean = 0, mean = spec->math->dot(block->count, spec->weights, values);
    double sum = bcat__prior_log_density(&spec->priors[block->prior], mean, &by_mean);
    gradient[0] += by_mean * spec->weights[0];
    for (size_t k = 1; k < block->count; k++) {
        double by_step = 0;
        sum += bcat__prior_log_density(&steps[k], values[k] - values[k - 1], &by_step);
        gradient[k] += by_step + by_mean * spec->weights[k];
        gradient[k - 1] -= by_step;
    }
    return sum;
}

/* The sd comes just before the values. */
static double penalised_log_prior(const bcat__spec *spec, const bcat__prior_block *block,
                                  const double *values, double *gradient)
{
    double tau = values[-1], precision = 1 / (tau * tau), count = (double)block->count;
    double squares = spec->math->dot(block->count, values, values);
    spec->lanes->add_scaled(block->count, -precision, values, gradient);
    gradient[-1] += (precision * squares - count) / tau;
    return M_LN2 + bcat__prior_log_density(&spec->priors[block->prior], tau, &gradient[-1]) -
           0.5 * precision * squares - count * log(tau * sqrt(2 * M_PI));
}

double bcat__standard_log_prior(const bcat__spec *spec, const double *standard, double *gradient)
{
    double sum = 0;
    for (const bcat__prior_block *b = spec->blocks; b < spec->blocks + spec->block_count; b++) {
        if (b->kind == BCAT_BLOCK_SINGLE)
            sum += bcat__prior_log_density(&spec->priors[b->prior], standard[b->first],
                                           &gradient[b->first]);
        else
            sum += (b->kind == BCAT_BLOCK_WALK ? walk_log_prior : penalised_log_prior)(
                spec, b, standard + b->first, gradient + b->first);
    }
    return sum;
}

void bcat__draw_prior(const bcat__spec *spec, bcat__random *random, double *values, double *scratch)
{
    size_t count = bcat__coefficient_count(spec);
    double *standard = memset(scratch, 0, count * sizeof *scratch), *user = scratch + count;
    for (const bcat__prior_block *b = spec->blocks; b < spec->blocks + spec->block_count; b++) {
        double *own = standard + b->first,
               first = bcat__prior_draw(&spec->priors[b->prior], random);
        if (b->kind == BCAT_BLOCK_PENALISED) {
            own[-1] = fabs(first);
            for (size_t i = 0; i < b->count; i++)
                own[i] = own[-1] * bcat__normal(random);
            continue;
        }
        for (size_t k = 1; k < b->count; k++) {
            own[k] = own[k - 1] + bcat__prior_draw(&spec->priors[b->first + k], random);
            first -= spec->weights[k] * own[k];
        }
        for (size_t k = 0; k < b->count; k++)
            own[k] += first;
    }
    bcat__to_user_units(spec, memcpy(user, standard, count * sizeof *user));
    bcat__to_variables(spec, standard, user, spec->variable_count, values);
}
