/* Regressions with effects for groups. */
#include "applied.h"

#include "core/special.h"

/* In a multilevel model, whether the second factor is a slope within the groups of the first, and
 * whether it is then correlated with their intercepts. With no factor it is a plain regression. */
enum { INTERCEPTS, SLOPES, CORRELATED_SLOPES };

static const double *multiplier_of(const applied *self, size_t factor)
{
    return self->design + (factor == 1 && self->is.variant != INTERCEPTS ? self->is.rows : 0);
}

static void prepare_multilevel(applied *self)
{
    const applied_settings *is = &self->is;
    simulate_design(self, is->family == BERNOULLI ? -0.4 : 1, is->terms,
                    0.8 / sqrt((double)is->terms));
    self->dimension = is->terms + 1 + family_parameters(self) + (is->variant == CORRELATED_SLOPES);
    for (size_t f = 0; f < MOST_FACTORS && is->size[f]; f++) {
        const double *effects = simulate_factor(self, f);
        if (f == 1 && is->variant != INTERCEPTS)
            self->level[1] = self->level[0];
        for (size_t i = 0; i < is->rows; i++)
            self->linear[i] += effects[self->level[f][i]] * multiplier_of(self, f)[i];
        self->dimension += 1 + is->size[f];
    }
    simulate_outcomes(self, is->family == NORMAL ? 0.7 : is->sd[MOST_FACTORS - 1]);
}

/* x: the coefficients; each factor's log sd and standard effects; any correlation's atanh; the
 * family's parameter. */
static double multilevel_density(const applied *self, const double *x, double *gradient)
{
    const applied_settings *is = &self->is;
    size_t terms = is->terms + 1, last = self->dimension - family_parameters(self);
    size_t first[MOST_FACTORS + 1] = {terms + 1};
    double rho = is->variant == CORRELATED_SLOPES ? tanh(x[last - 1]) : 0;
    double shared[MOST_FACTORS] = {0, rho}, own[MOST_FACTORS] = {1, sqrt(1 - rho * rho), 1, 1};
    predict(self, terms, x);
    for (size_t f = 0; f < MOST_FACTORS && is->size[f]; f++) {
        first[f + 1] = first[f] + is->size[f] + 1;
        double sd = exp(x[first[f] - 1]), *effects = self->work;
        for (size_t j = 0; j < is->size[f]; j++)
            effects[j] = sd * (own[f] * x[first[f] + j] + shared[f] * x[first[0] + j]);
        for (size_t i = 0; i < is->rows; i++)
            self->linear[i] += effects[self->level[f][i]] * multiplier_of(self, f)[i];
    }
    double sum = observe(self, x + last, gradient + last) + normal_prior(terms, x, 0, 5, gradient);
    propagate(self, terms, gradient);
    for (size_t f = 0; f < MOST_FACTORS && is->size[f]; f++) {
        double sd = exp(x[first[f] - 1]), *by = memset(self->work, 0, is->size[f] * sizeof *by);
        for (size_t i = 0; i < is->rows; i++)
            by[self->level[f][i]] += sd * self->linear[i] * multiplier_of(self, f)[i];
        for (size_t j = 0; j < is->size[f]; j++) {
            double z = x[first[f] + j], partner = x[first[0] + j];
            gradient[first[f] + j] += by[j] * own[f];
            gradient[first[0] + j] += by[j] * shared[f];
            gradient[first[f] - 1] += by[j] * (own[f] * z + shared[f] * partner);
            if (f == 1 && is->variant == CORRELATED_SLOPES)
                gradient[last - 1] += by[j] * own[f] * (own[f] * partner - rho * z);
        }
        sum += normal_prior(is->size[f], x + first[f], 0, 1, gradient + first[f]) +
               scale_prior(x[first[f] - 1], 0, 1, &gradient[first[f] - 1]);
    }
    if (is->variant == CORRELATED_SLOPES) /* LKJ(2) */
        gradient[last - 1] -= 4 * rho;
    return sum + 4 * log(own[1]);
}

const model_kind multilevel = {prepare_multilevel, multilevel_density};

/* Whether frailties are log-normal about the intercept, or gamma with mean 1. */
enum { LOG_NORMAL, GAMMA };

static void prepare_frailty(applied *self)
{
    simulate_design(self, -1, self->is.terms, 0.4);
    const double *effects = simulate_factor(self, 0);
    for (size_t i = 0; i < self->is.rows; i++)
        self->linear[i] += effects[self->level[0][i]];
    simulate_outcomes(self, 1.4);
    self->dimension = self->is.terms + 3 + self->is.size[0];
}

/* x: the coefficients, the log shape, the frailties' log sd, and their logs. */
static double frailty_density(const applied *self, const double *x, double *gradient)
{
    size_t terms = self->is.terms + 1, log_sd = terms + 1, first = terms + 2;
    size_t groups = self->is.size[0];
    double centre = self->is.variant == LOG_NORMAL ? x[0] : 0;
    predict(self, terms, x);
    for (size_t i = 0; i < self->is.rows; i++)
        self->linear[i] += x[first + self->level[0][i]] - centre;
    double sum = observe(self, x + terms, gradient + terms);
    propagate(self, terms, gradient);
    for (size_t i = 0; i < self->is.rows; i++)
        gradient[first + self->level[0][i]] += self->linear[i];
    if (self->is.variant == LOG_NORMAL) {
        gradient[0] = 0;
        sum += centred_prior(groups, x, first, 0, log_sd, gradient);
    } else {
        double shape = exp(-2 * x[log_sd]), digamma, excess = 0;
        for (size_t j = first; j < first + groups; j++) {
            excess += x[j] - exp(x[j]);
            gradient[j] -= shape * expm1(x[j]);
        }
        double constant = shape * log(shape) - log_gamma_with_slope(shape, &digamma);
        sum += shape * excess + (double)groups * constant;
        gradient[log_sd] -= 2 * shape * (excess + (double)groups * (log(shape) + 1 - digamma));
    }
    return sum + normal_prior(terms, x, 0, 3, gradient) +
           scale_prior(x[log_sd], 0, 1, &gradient[log_sd]);
}

const model_kind frailty = {prepare_frailty, frailty_density};

/* Whether the items' parameters have fixed priors, or learnt ones in either form. */
enum { FIXED, CENTRED, NON_CENTRED };

/* The sizes are of persons and items. The rows take the items in turn, each for the next person. */
static void prepare_items(applied *self)
{
    size_t persons = self->is.size[0], items = self->is.size[1], rows = self->is.rows;
    const double *ability = simulate_factor(self, 0), *difficulty = simulate_factor(self, 1);
    for (size_t j = 0; j < items; j++)
        self->work[j] = exp(0.2 + self->is.sd[2] * bcat__normal(&self->random));
    for (size_t i = 0; i < rows; i++) {
        size_t person = self->level[0][i] = i * persons / rows,
               item = self->level[1][i] = i % items;
        self->linear[i] = self->work[item] * (ability[person] - difficulty[item]);
    }
    simulate_outcomes(self, 0);
    self->dimension = persons + 2 * items + (self->is.variant == FIXED ? 0 : 4);
}

/* x: abilities, log discriminations, difficulties, then the mean and log sd of the last two. */
static double items_density(const applied *self, const double *x, double *gradient)
{
    size_t persons = self->is.size[0], items = self->is.size[1], top = persons + 2 * items;
    bool standard = self->is.variant == NON_CENTRED;
    double *values = self->event, *by = memset(values + 2 * items, 0, 2 * items * sizeof *by);
    for (size_t j = 0; j < 2 * items; j++) {
        const double *learnt = x + top + j / items * 2;
        values[j] = standard ? learnt[0] + exp(learnt[1]) * x[persons + j] : x[persons + j];
        values[j] = j < items ? exp(values[j]) : values[j];
    }
    const size_t *person = self->level[0], *item = self->level[1];
    for (size_t i = 0; i < self->is.rows; i++)
        self->linear[i] = values[item[i]] * (x[person[i]] - values[items + item[i]]);
    double sum = observe(self, nullptr, nullptr) + normal_prior(persons, x, 0, 1, gradient);
    for (size_t i = 0; i < self->is.rows; i++) {
        double pull = self->linear[i] * values[item[i]];
        gradient[person[i]] += pull;
        by[item[i]] += pull * (x[person[i]] - values[items + item[i]]);
        by[items + item[i]] -= pull;
    }
    for (size_t k = 0; k < 2; k++) {
        size_t first = persons + k * items, mean = top + 2 * k;
        double sd = standard ? exp(x[mean + 1]) : 1;
        for (size_t j = 0; j < items; j++) {
            gradient[first + j] += sd * by[k * items + j];
            if (standard) {
                gradient[mean] += by[k * items + j];
                gradient[mean + 1] += sd * by[k * items + j] * x[first + j];
            }
        }
        if (self->is.variant == CENTRED)
            sum += centred_prior(items, x, first, mean, mean + 1, gradient);
        else
            sum += normal_prior(items, x + first, 0, standard ? 1 : k ? 2 : 0.5, gradient + first);
        if (self->is.variant != FIXED)
            sum += normal_prior(1, x + mean, 0, k ? 3 : 1, gradient + mean) +
                   scale_prior(x[mean + 1], 0, k ? 2 : 1, gradient + mean + 1);
    }
    return sum;
}

const model_kind item_response = {prepare_items, items_density};
