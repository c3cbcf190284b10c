#include "fit/fit.h"

#include "core/error.h"
#include "draws/draws.h"
#include "models/observe.h"
#include "spec/variables.h"

static bcat_status refuse_another_model(const bcat__spec *spec, const bcat_draws *draws,
                                        const bool *used, bcat_error *err)
{
    for (size_t i = 0; i < bcat_draws_variables(draws); i++)
        if (!used[i] && bcat__binds_other_variables(spec, bcat_draws_name(draws, i)))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "the draws are of another model: they hold %s, which this one lacks",
                              bcat_draws_name(draws, i));
    uint32_t meaning = bcat__draws_meaning(draws);
    if (meaning && meaning != bcat__meaning_of(spec))
        return bcat__fail(err, BCAT_ERR_DATA,
                          "the draws are of another model: the names agree, but its event, "
                          "baseline, step of time or knots differ");
    return BCAT_OK;
}

static bcat_status find_variables(bcat_fit *fit, bcat_error *err)
{
    const bcat__spec *spec = fit->spec;
    size_t draws = bcat_draws_chains(fit->draws) * bcat_draws_length(fit->draws);
    const double **values = bcat__take(&fit->arena, spec->variable_count, sizeof *values);
    bool *used = bcat__take(&fit->arena, bcat_draws_variables(fit->draws), sizeof *used);
    if (fit->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < spec->variable_count; i++) {
        /* Draws are usually in the model's order, which spares a search per variable. */
        size_t variable = i;
        const char *name = bcat_draws_name(fit->draws, i);
        if (!name || strcmp(name, spec->variables[i].name) != 0)
            BCAT_TRY(bcat_draws_find(fit->draws, spec->variables[i].name, &variable, err));
        values[i] = bcat_draws_values(fit->draws, variable);
        used[variable] = true;
        BCAT_TRY(bcat__check_range(spec, i, draws, values[i], err));
    }
    BCAT_TRY(refuse_another_model(spec, fit->draws, used, err));
    return bcat__posterior_init(&fit->posterior, spec, draws, values, &fit->arena, err);
}

bcat_status bcat__fit_new(const bcat__spec *spec, const bcat_model *model, const bcat_draws *draws,
                          bcat_fit **out, bcat_error *err)
{
    bcat_fit *fit = bcat__alloc(1, sizeof *fit);
    if (!fit)
        return bcat__out_of_memory(err);
    fit->spec = bcat__spec_retain(spec);
    fit->model = model ? bcat__model_outline(model) : nullptr;
    fit->draws = bcat__draws_retain(draws);
    if (model)
        fit->approximation.rows = fit->approximation.sampled = (double)model->data->rows;
    bcat_status status = model && !fit->model ? bcat__out_of_memory(err) : find_variables(fit, err);
    if (status == BCAT_OK)
        *out = fit;
    else
        bcat_fit_free(fit);
    return status;
}

bcat_status bcat_fit_new(const bcat_model *model, const bcat_draws *draws, bcat_fit **out,
                         bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    BCAT_REQUIRE(draws);
    return bcat__fit_new(model->spec, model, draws, out, err);
}

static bcat_status thin_draws(const bcat_fit *fit, size_t length, bcat__arena *arena,
                              bcat_draws **out, bcat_error *err)
{
    const bcat__spec *spec = fit->spec;
    size_t chains = bcat_draws_chains(fit->draws);
    bcat__posterior thinned;
    const char **names = bcat__take(arena, spec->variable_count, sizeof *names);
    BCAT_TRY(bcat__posterior_thin(&fit->posterior, chains * length, arena, &thinned, err));
    for (size_t i = 0; i < spec->variable_count; i++)
        names[i] = spec->variables[i].name;
    BCAT_TRY(bcat_draws_new(chains, length, spec->variable_count, names, thinned.variables[0], out,
                            err));
    bcat__draws_set_meaning(*out, bcat__draws_meaning(fit->draws));
    return BCAT_OK;
}

bcat_status bcat_fit_thin(const bcat_fit *fit, size_t most, bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    size_t length = bcat__max(most / bcat_draws_chains(fit->draws), 1);
    if (length >= bcat_draws_length(fit->draws)) {
        *out = bcat__fit_retain(fit);
        return BCAT_OK;
    }
    bcat__arena arena = {};
    bcat_draws *draws = nullptr;
    bcat_status status = thin_draws(fit, length, &arena, &draws, err);
    bcat__arena_release(&arena);
    if (status == BCAT_OK)
        status = bcat__fit_new(fit->spec, fit->model, draws, out, err);
    if (status == BCAT_OK)
        (*out)->approximation = fit->approximation;
    bcat_draws_free(draws);
    return status;
}

bcat_status bcat_fit_log_likelihood(const bcat_fit *fit, size_t first, size_t count,
                                    double *log_likelihoods, bcat_error *err)
{
    BCAT_REQUIRE(fit);
    BCAT_REQUIRE(log_likelihoods);
    BCAT_TRY(bcat__require_rows(fit, "the log-likelihood", err));
    const bcat_dataset *data = fit->model->data;
    size_t draws = fit->posterior.draws;
    if (first > data->rows || count > data->rows - first)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "first is %zu and count %zu, but there are %zu rows", first, count,
                          data->rows);
    bcat__arena arena = {};
    double *sums =
        bcat__doubles(&arena, bcat__padded(draws) + bcat__pointwise_scratch(fit->spec, draws));
    if (!sums)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        memset(sums, 0, draws * sizeof *sums);
        if (fit->spec->coding != BCAT_CODING_OBSERVED || data->outcome[first + i] != BCAT_CENSORED)
            bcat__add_row_log_likelihood(&fit->posterior, data, first + i, sums,
                                         sums + bcat__padded(draws));
        memcpy(log_likelihoods + i * draws, sums, draws * sizeof *sums);
    }
    bcat__arena_release(&arena);
    return BCAT_OK;
}

const char *bcat_fit_cause(const bcat_fit *fit, size_t cause)
{
    return fit && cause < fit->spec->schema->causes ? fit->spec->schema->cause_names[cause]
                                                    : nullptr;
}

const bcat_draws *bcat_fit_draws(const bcat_fit *fit)
{
    return fit ? fit->draws : nullptr;
}

bcat_status bcat__require_rows(const bcat_fit *fit, const char *what, bcat_error *err)
{
    return fit->model
               ? BCAT_OK
               : bcat__fail(err, BCAT_ERR_ARGUMENT,
                            "%s needs the training rows, which a saved fit does not hold", what);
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
    bcat__spec_release(fit->spec);
    bcat__arena_release(&fit->arena);
    free(fit);
}
