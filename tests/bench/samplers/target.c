/* One density as the samplers see it, for library.py. Gradients are counted here, in the same way
 * for every sampler, and nutpie calls straight in with no interpreter between. */
#include "../harness.h"
#include "applied/applied.h"
#include "density/density.h"
#include "nuts/deceptive.h"
#include "support/posteriors.h"

#include <math.h>
#include <string.h>

typedef void (*constrain_fn)(const void *user, const double *x, double *variables);

static struct {
    bcat_density *density;
    const bcat__density_ops *ops; /* The density's own. */
    bcat__density_ops counting_ops;
    double *scratch;
    constrain_fn constrain; /* NULL if the density maps to its variables itself. */
    void *user;
} target;

uint64_t target_gradients;

static bcat_status counting_eval(const void *self, const double *x, double *log_density,
                                 double *gradient, double *scratch)
{
    target_gradients++;
    return target.ops->eval(self, x, log_density, gradient, scratch);
}

static bcat_status counting_check(const void *self, const double *x, double *log_density,
                                  double *gradient, double *scratch, size_t *unwritten)
{
    target_gradients++;
    return target.ops->eval_checked(self, x, log_density, gradient, scratch, unwritten);
}

bcat_density *target_from_density(bcat_density *density)
{
    target.density = density;
    target.constrain = nullptr;
    target.ops = density->ops;
    target.counting_ops = *density->ops;
    target.counting_ops.eval = counting_eval;
    target.counting_ops.eval_checked = target.ops->eval_checked ? counting_check : nullptr;
    target.scratch = aligned_alloc(64, (density->shape.scratch / 8 + 1) * 64);
    return density;
}

bcat_density *target_from_callbacks(size_t dimension, bcat_density_fn fn, constrain_fn constrain,
                                    void *user)
{
    bcat_density *density = nullptr;
    MUST(bcat_density_new(dimension, fn, user, &density, &error));
    target_from_density(density);
    target.constrain = constrain;
    target.user = user;
    return density;
}

bcat_density *target_from_posterior(const char *name)
{
    posterior *loaded = nullptr;
    MUST(posterior_load(name, &loaded, &error));
    return target_from_callbacks(loaded->dimension, loaded->log_density, loaded->constrain, loaded);
}

/* Refuses a model whose gradient is wrong, which would slow every sampler in its own way. */
bcat_density *target_from_applied(const char *name)
{
    applied *model = applied_new(name);
    bcat_density *density =
        target_from_callbacks(model->dimension, applied_density, nullptr, model);
    double *x = bcat__doubles(&model->arena, model->dimension);
    for (size_t i = 0; i < model->dimension; i++)
        x[i] = -0.5 + 0.3 * sin((double)i);
    bool agrees;
    MUST(bcat_density_check_gradient(density, model->dimension, x, 0, nullptr, &agrees, nullptr,
                                     &error));
    return agrees ? density : nullptr;
}

static deceptive deceptive_target;

bcat_density *target_from_deceptive(size_t kind, size_t form, const char **names)
{
    deceptive_make(kind, form, &deceptive_target);
    names[0] = deceptive_target.kind.name;
    names[1] = deceptive_target.form;
    return target_from_callbacks(deceptive_target.dimension, deceptive_density, nullptr,
                                 &deceptive_target);
}

bool target_is_missed(const bcat_draws *draws)
{
    return deceptive_wrong(&deceptive_target, draws);
}

/* Counting is not thread-safe. */
void target_count_gradients(void)
{
    target.density->ops = &target.counting_ops;
}

void target_guess(double *centre, double *scale)
{
    bcat__density_guess(target.density, centre, scale);
}

/* Copies the draws out, variable after variable, on the natural scale. */
void target_copy_draws(const bcat_draws *draws, double *values)
{
    size_t variables = bcat_draws_variables(draws);
    size_t count = bcat_draws_chains(draws) * bcat_draws_length(draws);
    const double *drawn = bcat_draws_values(draws, 0);
    if (!target.constrain) {
        memcpy(values, drawn, variables * count * sizeof *values);
        return;
    }
    double *x = malloc(2 * variables * sizeof *x), *natural = x + variables;
    for (size_t draw = 0; draw < count; draw++) {
        for (size_t v = 0; v < variables; v++)
            x[v] = drawn[v * count + draw];
        target.constrain(target.user, x, natural);
        for (size_t v = 0; v < variables; v++)
            values[v * count + draw] = natural[v];
    }
    free(x);
}

/* To nutpie, a positive result rejects the point. */
int target_nutpie_eval(size_t, const double *x, double *gradient, double *log_density, const void *)
{
    counting_eval(target.density->self, x, log_density, gradient, target.scratch);
    return !isfinite(*log_density);
}

int target_nutpie_expand(size_t, size_t variables, const double *x, double *values, const void *)
{
    if (target.constrain)
        target.constrain(target.user, x, values);
    else
        target.ops->constrain(target.density->self, x, variables, values, target.scratch);
    return 0;
}
