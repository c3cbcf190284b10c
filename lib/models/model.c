#include "models/model.h"

#include "core/error.h"
#include "models/observe.h"
#include "spec/variables.h"
#include "table/result.h"

const char *bcat__model_variable(const void *model, size_t variable)
{
    const bcat_model *self = model;
    size_t count = self->spec->variable_count;
    return variable < count ? self->spec->variables[variable].name
                            : self->latent_names[variable - count];
}

size_t bcat_model_parameters(const bcat_model *model)
{
    return model ? model->spec->variable_count : 0;
}

const char *bcat_model_name(const bcat_model *model, size_t parameter)
{
    return parameter < bcat_model_parameters(model) ? model->spec->variables[parameter].name
                                                    : nullptr;
}

bcat_status bcat_model_eval(const bcat_model *model, size_t count, const double *parameters,
                            double *log_likelihood, double *log_prior, bcat_error *err)
{
    BCAT_REQUIRE(model);
    BCAT_REQUIRE(parameters);
    if (count != model->spec->variable_count)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu, but the model has %zu parameters",
                          count, model->spec->variable_count);
    for (size_t i = 0; i < count; i++)
        BCAT_TRY(bcat__check_range(model->spec, i, 1, &parameters[i], err));
    bcat__arena arena = {};
    double *scratch = bcat__doubles(&arena, model->shape.scratch);
    if (!scratch)
        return bcat__out_of_memory(err);
    /* NaN comes only from an overflow, or a boundary, where the density vanishes. */
    if (log_likelihood)
        *log_likelihood =
            fmax(model->evaluator->log_likelihood(model, parameters, scratch), -INFINITY);
    if (log_prior)
        *log_prior = fmax(model->evaluator->log_prior(model, parameters, scratch), -INFINITY);
    bcat__arena_release(&arena);
    return BCAT_OK;
}

bcat_status bcat_model_pieces(const bcat_model *model, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    const bcat__clock *clock = &model->spec->clock;
    const bcat__pieces *pieces = &model->spec->family.pieces;
    bcat__arena arena = {};
    bcat__piece_totals totals;
    bcat_status status = bcat__total_by_piece(clock, model->data, pieces, &arena, &totals, err);
    bcat__result *result = bcat__result_new("$cause,from,to,events,exposure");
    for (size_t cell = 0; status == BCAT_OK && cell < model->spec->schema->causes * pieces->count;
         cell++) {
        size_t piece = cell % pieces->count;
        bcat__result_text(result, model->spec->schema->cause_names[cell / pieces->count]);
        bcat__result_number(result, bcat__user_time(clock, pieces->edges[piece]));
        bcat__result_number(result, bcat__user_time(clock, pieces->edges[piece + 1]));
        bcat__result_number(result, totals.events[cell]);
        bcat__result_number(result, totals.exposure[piece] * bcat__clock_unit(clock));
    }
    bcat__arena_release(&arena);
    return bcat__result_end(status, result, out, err);
}

bcat_model *bcat__model_retain(const bcat_model *model)
{
    bcat__retain(&model->references);
    return (bcat_model *)model;
}

bcat_model *bcat__model_outline(const bcat_model *model)
{
    bcat_model *outline = bcat__alloc(1, sizeof *outline);
    if (!outline)
        return nullptr;
    outline->spec = bcat__spec_retain(model->spec);
    outline->data = bcat__dataset_retain(model->data);
    outline->chains = model->chains;
    outline->length = model->length;
    outline->exact = model->exact;
    return outline;
}

void bcat__model_release(void *model)
{
    bcat_model_free(model);
}

void bcat_model_free(bcat_model *model)
{
    while (model && bcat__release(&model->references)) {
        bcat_model *parent = model->parent;
        bcat__spec_release(model->spec);
        bcat_dataset_free(model->data);
        bcat__arena_release(&model->arena);
        free(model);
        model = parent;
    }
}
