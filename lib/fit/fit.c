#include "fit/fit.h"

#include "core/error.h"
#include "draws/draws.h"

#include <bayescat/nuts.h>

bcat_status bcat_fit_sample(const bcat_model *model, uint64_t seed, const bcat_control *control,
                            bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    bcat_density *density = NULL;
    bcat_nuts *nuts = NULL;
    bcat_draws *draws = NULL;
    bcat_status status = bcat_model_density(model, &density, err);
    if (status == BCAT_OK)
        status = bcat_nuts_new(density, &nuts, err);
    if (status == BCAT_OK)
        status = bcat_nuts_set_seed(nuts, seed, err);
    if (status == BCAT_OK)
        status = bcat_nuts_set_control(nuts, control, err);
    if (status == BCAT_OK)
        status = bcat_nuts_run(nuts, &draws, err);
    if (status == BCAT_OK)
        status = bcat_fit_new(model, draws, out, err);
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    return status;
}

static bcat_status find_parameters(bcat_fit *fit, bcat_error *err)
{
    const bcat_model *model = fit->model;
    size_t draws = bcat_draws_chains(fit->draws) * bcat_draws_length(fit->draws);
    const double **values = bcat__take(&fit->arena, model->parameters, sizeof *values);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < model->parameters; i++) {
        /* Draws are usually in the model's order, which spares a search per parameter. */
        size_t variable = i;
        const char *name = bcat_draws_name(fit->draws, i);
        if (!name || strcmp(name, model->names[i]) != 0)
            BCAT_TRY(bcat_draws_find(fit->draws, model->names[i], &variable, err));
        values[i] = bcat_draws_values(fit->draws, variable);
        BCAT_TRY(bcat__model_check_range(model, i, draws, values[i], err));
    }
    return bcat__posterior_init(&fit->posterior, model, draws, values, &fit->arena, err);
}

bcat_status bcat_fit_new(const bcat_model *model, const bcat_draws *draws, bcat_fit **out,
                         bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    BCAT_REQUIRE(draws);
    bcat_fit *fit = bcat__alloc(1, sizeof *fit);
    if (!fit)
        return bcat__out_of_memory(err);
    fit->model = bcat__model_retain(model);
    fit->draws = bcat__draws_retain(draws);
    bcat_status status = find_parameters(fit, err);
    if (status == BCAT_OK)
        *out = fit;
    else
        bcat_fit_free(fit);
    return status;
}

const bcat_draws *bcat_fit_draws(const bcat_fit *fit)
{
    return fit ? fit->draws : NULL;
}

bcat_fit *bcat__fit_retain(const bcat_fit *fit)
{
    bcat__retain(&fit->references);
    return (bcat_fit *)fit;
}

void bcat_fit_free(bcat_fit *fit)
{
    if (!fit || !bcat__release(&fit->references))
        return;
    bcat_model_free(fit->model);
    bcat_draws_free(fit->draws);
    bcat__arena_release(&fit->arena);
    free(fit);
}
