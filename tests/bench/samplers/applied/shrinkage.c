/* Regressions whose coefficients have learnt scales. */
#include "applied.h"

/* The size is the number of true effects, and the variant the local scales' degrees of freedom. */
static void prepare_horseshoe(applied *self)
{
    simulate_design(self, 0.3, self->is.size[0], self->is.sd[0]);
    simulate_outcomes(self, 1);
    self->dimension = 2 * self->is.terms + 3 + family_parameters(self);
}

/* Piironen and Vehtari's (2017). x: the intercept, standard coefficients, their log scales, the
 * global log scale, the slab's log variance, and the family's parameter. */
static double horseshoe_density(const applied *self, const double *x, double *gradient)
{
    size_t terms = self->is.terms, global = 2 * terms + 1, slab = global + 1;
    double *beta = self->event, *scales = beta + terms + 1, *by = scales + terms + 1;
    double slab_precision = exp(-x[slab]), expected = (double)self->is.size[0];
    beta[0] = x[0];
    for (size_t k = 1; k <= terms; k++) {
        scales[k] = 1 / sqrt(exp(-2 * (x[terms + k] + x[global])) + slab_precision);
        beta[k] = scales[k] * x[k];
    }
    predict(self, terms + 1, beta);
    double sum = observe(self, x + slab + 1, gradient + slab + 1);
    propagate(self, terms + 1, memset(by, 0, (terms + 1) * sizeof *by));
    gradient[0] = by[0];
    for (size_t k = 1; k <= terms; k++) {
        double slab_share = scales[k] * scales[k] * slab_precision, by_log = by[k] * beta[k];
        gradient[k] += by[k] * scales[k];
        gradient[terms + k] += by_log * (1 - slab_share);
        gradient[global] += by_log * (1 - slab_share);
        gradient[slab] += by_log * slab_share / 2;
        sum += scale_prior(x[terms + k], self->is.variant, 1, &gradient[terms + k]);
    }
    double scale = expected / ((double)terms - expected) / sqrt((double)self->is.rows);
    gradient[slab] += 8 * slab_precision - 2; /* Inverse gamma(2, 8) */
    return sum - 2 * x[slab] - 8 * slab_precision + normal_prior(1, x, 0, 5, gradient) +
           normal_prior(terms, x + 1, 0, 1, gradient + 1) +
           scale_prior(x[global], 1, scale, &gradient[global]);
}

const model_kind horseshoe = {prepare_horseshoe, horseshoe_density};

/* The variant is twice the Matérn kernel's order, or 0 for the squared exponential. The size is
 * the number of additive functions, which share the terms. */
constexpr double BOUNDARY = 2.5;

static double frequency_of(size_t term)
{
    return M_PI * (double)(term + 1) / (2 * BOUNDARY);
}

static void prepare_process(applied *self)
{
    size_t rows = self->is.rows, functions = self->is.size[0], each = self->is.terms / functions;
    for (size_t i = 0; i < rows; i++) {
        self->design[i] = 1;
        self->linear[i] = self->is.family == BERNOULLI ? 0 : 1;
        for (size_t f = 0; f < functions; f++) {
            double t = 3.4 * bcat__uniform(&self->random) - 1.7, pace = self->is.sd[f];
            self->linear[i] += 0.8 * sin(pace * t + 1) + 0.4 * cos(1.9 * pace * t) + 0.2 * t;
            for (size_t k = 0; k < each; k++)
                self->design[(1 + f * each + k) * rows + i] =
                    sin(frequency_of(k) * (t + BOUNDARY)) / sqrt(BOUNDARY);
        }
    }
    simulate_outcomes(self, 0.5);
    self->dimension = 1 + self->is.terms + 2 * functions + family_parameters(self);
}

/* Solin and Särkkä's (2020) basis. x: the intercept, standard weights, each function's log
 * amplitude and log length, and the family's parameter. */
static double process_density(const applied *self, const double *x, double *gradient)
{
    size_t terms = self->is.terms, functions = self->is.size[0], each = terms / functions;
    size_t top = terms + 1, last = top + 2 * functions;
    double *beta = self->event, *scales = beta + top, *slopes = scales + top, *by = slopes + top;
    double order = self->is.variant;
    beta[0] = x[0];
    for (size_t k = 1; k <= terms; k++) {
        const double *own = x + top + (k - 1) / each * 2;
        double square = pow(frequency_of((k - 1) % each), 2) * exp(2 * own[1]);
        double decay = order > 0 ? (order + 1) * log1p(square / order) : square;
        slopes[k] = 0.5 - (order > 0 ? (order + 1) * square / (order + square) : square) / 2;
        scales[k] = exp(0.45 + own[0] + own[1] / 2 - decay / 4);
        beta[k] = scales[k] * x[k];
    }
    predict(self, top, beta);
    double sum = observe(self, x + last, gradient + last);
    propagate(self, top, memset(by, 0, top * sizeof *by));
    gradient[0] = by[0];
    for (size_t k = 1; k <= terms; k++) {
        double *own = gradient + top + (k - 1) / each * 2;
        gradient[k] = by[k] * scales[k];
        own[0] += by[k] * beta[k];
        own[1] += by[k] * beta[k] * slopes[k];
    }
    for (size_t at = top; at < last; at += 2) {
        double inverse = exp(-x[at + 1]); /* The length is inverse gamma(4, 2). */
        gradient[at + 1] += 2 * inverse - 4;
        sum += scale_prior(x[at], 0, 1, &gradient[at]) - 4 * x[at + 1] - 2 * inverse;
    }
    return sum + normal_prior(1, x, 0, 2, gradient) +
           normal_prior(terms, x + 1, 0, 1, gradient + 1);
}

const model_kind gaussian_process = {prepare_process, process_density};
