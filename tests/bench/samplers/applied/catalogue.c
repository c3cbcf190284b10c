/* Four models of each kind. The sampler's defaults were tuned on those numbered 1 and 2 alone. */
#include "applied.h"

/* clang-format off */
static const applied_settings catalogue[] = {
    /* name, kind, family, variant, rows, terms, correlation, spread, sizes, sds */
    {"multilevel_1", &multilevel, NORMAL, 1, 500, 2, 0.3, 0.5, {50, 50}, {0.5, 0.2}},
    {"multilevel_2", &multilevel, BERNOULLI, 0, 600, 3, 0.3, 0, {30, 8, 5}, {0.6, 0.4, 0.2}},
    {"multilevel_3", &multilevel, POISSON, 2, 400, 4, 0.5, 0, {35, 35}, {0.5, 0.25}},
    {"multilevel_4", &multilevel, NORMAL, 0, 700, 5, 0.2, 0.7, {80, 12}, {0.3, 0.6}},
    {"item_response_1", &item_response, BERNOULLI, 0, 800, 0, 0, 0, {80, 10}, {1, 1, 0.3}},
    {"item_response_2", &item_response, BERNOULLI, 2, 900, 0, 0, 0, {60, 15}, {1, 1.2, 0.4}},
    {"item_response_3", &item_response, BERNOULLI, 1, 2000, 0, 0, 0, {100, 20}, {1, 1, 0.6}},
    {"item_response_4", &item_response, BERNOULLI, 2, 1500, 0, 0, 0, {150, 25}, {1, 0.8, 0.3}},
    {"horseshoe_1", &horseshoe, NORMAL, 1, 80, 30, 0.3, 0, {4}, {1}},
    {"horseshoe_2", &horseshoe, BERNOULLI, 1, 120, 20, 0.5, 0, {3}, {1.5}},
    {"horseshoe_3", &horseshoe, NORMAL, 1, 60, 80, 0.5, 0, {5}, {1.5}},
    {"horseshoe_4", &horseshoe, POISSON, 3, 150, 25, 0.2, 0, {4}, {0.4}},
    {"hidden_markov_1", &hidden_markov, NORMAL, 0, 200, 0, 0, 0, {2}, {2.5, 0.2}},
    {"hidden_markov_2", &hidden_markov, POISSON, 0, 200, 0, 0, 0, {3}, {1.2, 0.15}},
    {"hidden_markov_3", &hidden_markov, NORMAL, 0, 400, 0, 0, 0, {3}, {3, 0.15}},
    {"hidden_markov_4", &hidden_markov, POISSON, 0, 300, 0, 0, 0, {2}, {1, 0.1}},
    {"dynamics_1", &dynamics, NORMAL, 0, 42, 0, 0, 0, {}, {0.25}},
    {"dynamics_2", &dynamics, NORMAL, 1, 32, 0, 0, 0, {}, {0.15}},
    {"dynamics_3", &dynamics, NORMAL, 2, 36, 0, 0, 0, {}, {0.2}},
    {"dynamics_4", &dynamics, NORMAL, 3, 40, 0, 0, 0, {}, {0.12}},
    {"frailty_1", &frailty, WEIBULL, 0, 400, 3, 0.3, 0, {40}, {0.7}},
    {"frailty_2", &frailty, WEIBULL, 1, 200, 2, 0.3, 0.5, {50}, {0.6}},
    {"frailty_3", &frailty, WEIBULL, 0, 300, 4, 0.4, 0.5, {60}, {0.6}},
    {"frailty_4", &frailty, WEIBULL, 1, 500, 3, 0.2, 0, {25}, {0.5}},
    {"gaussian_process_1", &gaussian_process, NORMAL, 0, 100, 20, 0, 0, {1}, {2}},
    {"gaussian_process_2", &gaussian_process, POISSON, 3, 120, 30, 0, 0, {1}, {3}},
    {"gaussian_process_3", &gaussian_process, NORMAL, 5, 150, 40, 0, 0, {2}, {1.5, 3}},
    {"gaussian_process_4", &gaussian_process, BERNOULLI, 0, 400, 25, 0, 0, {1}, {2.5}},
    /* With no factor, the last sd is the negative binomial's size. */
    {"negative_binomial_1", &multilevel, NEGATIVE_BINOMIAL, 0, 200, 6, 0.6, 1, {}, {[3] = 2}},
    {"negative_binomial_2", &multilevel, NEGATIVE_BINOMIAL, 0, 150, 15, 0.3, 0, {}, {[3] = 5}},
    {"negative_binomial_3", &multilevel, NEGATIVE_BINOMIAL, 0, 400, 10, 0.8, 0.6, {}, {[3] = 0.8}},
    {"negative_binomial_4", &multilevel, NEGATIVE_BINOMIAL, 0, 100, 3, 0.2, 1.5, {}, {[3] = 3}},
};
/* clang-format on */

applied *applied_new(const char *name)
{
    for (size_t i = 0; i < sizeof catalogue / sizeof *catalogue; i++) {
        if (strcmp(name, catalogue[i].name) != 0)
            continue;
        applied *self = bcat__alloc(1, sizeof *self);
        *self = (applied){.is = catalogue[i], .random = bcat__stream(i, BCAT_STREAM_TEST, 0)};
        size_t rows = self->is.rows, terms = self->is.terms + 1;
        double **arrays[] = {&self->y, &self->event, &self->linear, &self->work, &self->more};
        for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
            *arrays[k] = bcat__doubles(&self->arena, 8 * (rows + terms));
        self->design = bcat__doubles(&self->arena, rows * terms);
        math = bcat__math_kernels_for(bcat__best_isa());
        self->is.kind->prepare(self);
        return self;
    }
    return nullptr;
}

bcat_status applied_density(void *user, const double *x, double *log_density, double *gradient)
{
    const applied *self = user;
    memset(gradient, 0, self->dimension * sizeof *gradient);
    *log_density = self->is.kind->density(self, x, gradient);
    return BCAT_OK;
}
