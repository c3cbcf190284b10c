#include "deceptive.h"

#include "core/random.h"
#include "core/special.h"

#include <stdlib.h>

static const deceptive_kind kinds[DECEPTIVE_KINDS] = {
    {"second mode", 5, 0.2, 6, 1, 1, 1, 0, 0}, {"long tail", 5, 0.02, 0, 10, 1, 1, 0, 0},
    {"halo", 5, 0.1, 0, 5, 5, 1, 0, 0},        {"shoulder", 5, 0.05, 4, 1, 1, 1, 0, 0},
    {"wide", 5, 0.1, 0, 3, 1, 1, 0, 0},        {"twins", 2, 0.3, 20, 1, 1, 0.1, -1, 0},
    {"mild funnel", 5, 0, 0, 1, 1, 1, 0, 1},   {"funnel", 10, 0, 0, 1, 1, 1, 0, 1.5}};

static const struct {
    const char *name;
    size_t dimension;    /* 0 for the kind's own. */
    double unit, spread; /* The sd of the logs of the coordinates' units. */
} forms[DECEPTIVE_FORMS] = {{"plain", 0, 1, 0},
                            {"turned", 0, 1, 0},
                            {"turned, 3 dimensions, small units", 3, 0.05, 0},
                            {"turned, 12 dimensions, mixed units", 12, 3, 1.5},
                            {"turned, 30 dimensions", 30, 1, 0}};

void deceptive_make(size_t kind, size_t form, deceptive *out)
{
    size_t dimension = forms[form].dimension ? forms[form].dimension : kinds[kind].dimension;
    *out = (deceptive){.kind = kinds[kind], .form = forms[form].name, .dimension = dimension};
    bcat__random random = bcat__stream(kind, BCAT_STREAM_TEST, form);
    double length = 0;
    for (size_t i = 0; i < dimension; i++) {
        out->direction[i] = form ? bcat__normal(&random) : i == 0;
        out->inverse_units[i] = exp(forms[form].spread * bcat__normal(&random)) / forms[form].unit;
        length = hypot(length, out->direction[i]);
    }
    for (size_t i = 0; i < dimension; i++)
        out->direction[i] /= length;
}

static double standard(const deceptive *self, size_t i, double x)
{
    return (x * self->inverse_units[i] - self->kind.origin * self->direction[i]) / self->kind.unit;
}

bcat_status deceptive_density(void *user, const double *x, double *log_density, double *gradient)
{
    const deceptive *self = user;
    const deceptive_kind *kind = &self->kind;
    double z = 0, across = 0, others = (double)self->dimension - 1, by_z, precision;
    for (size_t i = 0; i < self->dimension; i++) {
        gradient[i] = standard(self, i, x[i]);
        z += self->direction[i] * gradient[i];
    }
    for (size_t i = 0; i < self->dimension; i++) {
        gradient[i] -= z * self->direction[i];
        across += gradient[i] * gradient[i];
    }
    if (kind->funnel_sd > 0) {
        precision = exp(-z);
        *log_density = -(pow(z / kind->funnel_sd, 2) + others * z + precision * across) / 2;
        by_z = (precision * across - others) / 2 - z / pow(kind->funnel_sd, 2);
    } else {
        double gap = (z - kind->shift) / kind->width, narrowing = pow(kind->other_widths, -2);
        double first = log(1 - kind->share) - (z * z + across) / 2;
        double second = log(kind->share / kind->width) + others * log(narrowing) / 2 -
                        (gap * gap + across * narrowing) / 2;
        double share = bcat__logistic(second - first);
        *log_density = first + bcat__softplus(second - first);
        by_z = -(1 - share) * z - share * gap / kind->width;
        precision = 1 - share + share * narrowing;
    }
    for (size_t i = 0; i < self->dimension; i++)
        gradient[i] = (by_z * self->direction[i] - precision * gradient[i]) *
                      self->inverse_units[i] / kind->unit;
    return BCAT_OK;
}

bool deceptive_wrong(const deceptive *self, const bcat_draws *draws)
{
    const deceptive_kind *kind = &self->kind;
    size_t chains = bcat_draws_chains(draws), length = bcat_draws_length(draws);
    size_t count = chains * length, mean, mcse;
    double *powers = calloc(2 * count, sizeof *powers);
    for (size_t draw = 0; draw < count; draw++) {
        for (size_t i = 0; i < self->dimension; i++)
            powers[draw] +=
                self->direction[i] * standard(self, i, bcat_draws_values(draws, i)[draw]);
        powers[count + draw] = powers[draw] * powers[draw];
    }
    double second = pow(kind->shift, 2) + pow(kind->width, 2);
    double truth[] = {kind->share * kind->shift, kind->funnel_sd > 0
                                                     ? pow(kind->funnel_sd, 2)
                                                     : 1 + kind->share * (second - 1)};
    bcat_draws *derived;
    bcat_table *summary;
    if (bcat_draws_new(chains, length, 2, nullptr, powers, &derived, nullptr) ||
        bcat_draws_summary(derived, &summary, nullptr) ||
        bcat_table_find(summary, "mean", &mean, nullptr) ||
        bcat_table_find(summary, "mcse_mean", &mcse, nullptr))
        abort();
    bool wrong = false;
    for (size_t k = 0; k < 2; k++)
        wrong |= !(fabs(bcat_table_numbers(summary, mean)[k] - truth[k]) <=
                   4 * bcat_table_numbers(summary, mcse)[k]);
    bcat_table_free(summary);
    bcat_draws_free(derived);
    free(powers);
    return wrong;
}
