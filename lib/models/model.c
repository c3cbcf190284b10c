#include "models/model.h"

#include "core/error.h"
#include "core/text.h"
#include "models/breaks.h"
#include "table/result.h"

static bcat_status check_whole_days(const bcat_dataset *data, bcat_error *err)
{
    for (size_t row = 0; row < data->rows; row++) {
        double time = data->time[row], entry = data->entry[row];
        bool whole_time = time == floor(time);
        if (!whole_time || entry != floor(entry))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s: %s %.15g is not a whole number of days; the poisson model takes "
                              "continuous time",
                              bcat__dataset_place(data, row).text, whole_time ? "entry" : "time",
                              whole_time ? entry : time);
        if (time == 0 && data->outcome[row] != BCAT_CENSORED)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s: an event at time 0, but days are counted from 1; the poisson "
                              "model takes continuous time",
                              bcat__dataset_place(data, row).text);
    }
    return BCAT_OK;
}

static bcat_status lay_out_pieces(bcat_model *model, const bcat_model_options *options,
                                  bcat_error *err)
{
    bool by_default = options->break_rule == BCAT_BREAKS_DEFAULT &&
                      (model->data->regression || options->changing);
    if (by_default || options->break_rule == BCAT_BREAKS_CHOSEN)
        return bcat__choose_pieces(model->data, model->daily, &model->arena, &model->pieces, err);
    for (size_t i = 0; i < options->break_count && model->daily; i++)
        if (options->breaks[i] != floor(options->breaks[i]))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "the break %g is not a whole number of days",
                              options->breaks[i]);
    return bcat__pieces_from_breaks(options->break_count, options->breaks, &model->arena,
                                    &model->pieces, err);
}

static bcat_status define(bcat_model *model, const bcat_model_options *options, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    model->math = bcat__math_kernels_for(bcat__best_isa());
    model->kernels = bcat__hazard_kernels_for(bcat__best_isa());
    model->lanes = bcat__curve_kernels_for(bcat__best_isa());
    model->daily = model->coding != BCAT_CODING_POISSON;
    if (model->daily)
        BCAT_TRY(check_whole_days(data, err));
    BCAT_TRY(lay_out_pieces(model, options, err));
    model->onset = model->pieces.count > 1 ? bcat__first_entry(data) : 0;

    bool regression = data->regression || model->pieces.count > 1;
    if (model->coding > BCAT_CODING_POISSON && (regression || data->causes > 1))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s need the geometric or the poisson model",
                          regression ? "covariates, pooling and breaks" : "competing outcomes");
    model->family = regression ? &bcat__regression : &bcat__rates;
    if (model->coding == BCAT_CODING_BETA_GEOMETRIC)
        model->family = &bcat__beta_geometric;

    bcat__choices choices = {options,
                             bcat__take(&model->arena, options->prior_count, sizeof(bool))};
    if (!choices.used)
        return bcat__out_of_memory(err);
    BCAT_TRY(model->family->define(model, &choices, err));
    return model->arena.failed ? bcat__out_of_memory(err) : bcat__check_choices(&choices, err);
}

static bcat_status bind_and_return(bcat_model *model, bcat_status status, bcat_model **out,
                                   bcat_error *err)
{
    if (status == BCAT_OK)
        status = model->family->bind(model, err);
    if (status == BCAT_OK)
        *out = model;
    else
        bcat_model_free(model);
    return status;
}

bcat_status bcat_model_new(const bcat_dataset *data, bcat_coding coding,
                           const bcat_model_options *options, bcat_model **out, bcat_error *err)
{
    static const bcat_model_options defaults;
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    if ((unsigned)coding > BCAT_CODING_BETA_GEOMETRIC)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "coding is %d, which is not a bcat_coding",
                          coding);
    bcat_model *model = bcat__alloc(1, sizeof *model);
    if (!model)
        return bcat__out_of_memory(err);
    model->data = bcat__dataset_retain(data);
    model->coding = coding;
    return bind_and_return(model, define(model, options ? options : &defaults, err), out, err);
}

bcat_status bcat__model_rebind(const bcat_model *model, const bcat_dataset *data, bcat_model **out,
                               bcat_error *err)
{
    *out = NULL;
    bcat_model *bound = bcat__alloc(1, sizeof *bound);
    if (!bound)
        return bcat__out_of_memory(err);
    bound->parent = bcat__model_retain(model->parent ? model->parent : model);
    bound->data = bcat__dataset_retain(data);
    bcat__copy_members(bound, model, bcat_model, math);
    return bind_and_return(bound, BCAT_OK, out, err);
}

bcat_status bcat__model_reserve(bcat_model *model, size_t parameters, bcat_error *err)
{
    model->parameters = parameters;
    model->names = bcat__take(&model->arena, parameters, sizeof *model->names);
    model->ranges = bcat__take(&model->arena, parameters, sizeof *model->ranges);
    model->priors = bcat__take(&model->arena, parameters, sizeof *model->priors);
    return model->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

const char *bcat__cause_prefix(bcat_model *model, size_t cause)
{
    const char *prefix =
        cause ? bcat__arena_format(&model->arena, "%s:", model->data->cause_names[cause]) : NULL;
    return prefix ? prefix : "";
}

double *bcat__mean_exposures(const bcat_dataset *data, bcat__arena *arena)
{
    size_t groups = data->grouping.levels;
    double *means = bcat__doubles(arena, groups), *sizes = bcat__doubles(arena, groups);
    if (!means || !sizes)
        return NULL;
    double exposure = 0, size = 0;
    for (size_t row = 0; row < data->rows; row++) {
        double at_risk = data->count[row] * (data->time[row] - data->entry[row]);
        means[data->group[row]] += at_risk;
        sizes[data->group[row]] += data->count[row];
        exposure += at_risk;
        size += data->count[row];
    }
    double overall = exposure > 0 ? exposure / size : 1;
    for (size_t group = 0; group < groups; group++)
        means[group] = means[group] > 0 ? means[group] / sizes[group] : overall;
    return means;
}

bcat__prior bcat__rate_prior(const bcat_model *model, bcat__choices *choices, const char *name,
                             double mean_exposure)
{
    /* Worth one more row, with an event: weak, and the same in any unit of time. */
    double events = 1, exposure = model->daily ? fmax(mean_exposure, 1) : mean_exposure;
    bcat__choose_prior(choices, BCAT_PRIOR_RATE, name, &events, &exposure);
    return model->daily ? bcat__beta_prior(events, exposure) : bcat__gamma_prior(events, exposure);
}

const char *bcat__model_variable(const void *model, size_t variable)
{
    const bcat_model *self = model;
    return variable < self->parameters ? self->names[variable]
                                       : self->latent_names[variable - self->parameters];
}

bcat_status bcat_model_density(const bcat_model *model, bcat_density **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    return bcat__density_wrap(&model->family->density, bcat__model_retain(model), model->shape, out,
                              err);
}

size_t bcat_model_parameters(const bcat_model *model)
{
    return model ? model->parameters : 0;
}

const char *bcat_model_name(const bcat_model *model, size_t parameter)
{
    return parameter < bcat_model_parameters(model) ? model->names[parameter] : NULL;
}

bcat_status bcat__model_check_range(const bcat_model *model, size_t parameter, size_t count,
                                    const double *values, bcat_error *err)
{
    bcat__range range = model->ranges[parameter];
    double low = range == BCAT_RANGE_REAL ? -INFINITY : 0;
    double high = range == BCAT_RANGE_UNIT ? 1 : INFINITY;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]) || values[i] < low || values[i] > high)
            return bcat__fail(err, BCAT_ERR_DATA, "%s is %g, outside its range of %g to %g",
                              model->names[parameter], values[i], low, high);
    return BCAT_OK;
}

bcat_status bcat_model_eval(const bcat_model *model, size_t count, const double *parameters,
                            double *log_likelihood, double *log_prior, bcat_error *err)
{
    BCAT_REQUIRE(model);
    BCAT_REQUIRE(parameters);
    if (count != model->parameters)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu, but the model has %zu parameters",
                          count, model->parameters);
    for (size_t i = 0; i < count; i++)
        BCAT_TRY(bcat__model_check_range(model, i, 1, &parameters[i], err));
    bcat__arena arena = {0};
    double *scratch = bcat__doubles(&arena, model->shape.scratch);
    if (!scratch)
        return bcat__out_of_memory(err);
    /* NaN comes only from an overflow, or a boundary, where the density vanishes. */
    if (log_likelihood)
        *log_likelihood =
            fmax(model->family->log_likelihood(model, parameters, scratch), -INFINITY);
    if (log_prior)
        *log_prior = fmax(model->family->log_prior(model, parameters, scratch), -INFINITY);
    bcat__arena_release(&arena);
    return BCAT_OK;
}

bcat_status bcat_model_pieces(const bcat_model *model, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    bcat__arena arena = {0};
    bcat__piece_totals totals;
    size_t pieces = model->pieces.count;
    bcat_status status = bcat__total_by_piece(model->data, &model->pieces, &arena, &totals, err);
    if (status == BCAT_OK) {
        bcat__result *result = bcat__result_new("$cause,from,to,events,exposure");
        for (size_t cell = 0; cell < model->data->causes * pieces; cell++) {
            bcat__result_text(result, model->data->cause_names[cell / pieces]);
            bcat__result_numbers(result, 2, &model->pieces.edges[cell % pieces]);
            bcat__result_number(result, totals.events[cell]);
            bcat__result_number(result, totals.exposure[cell % pieces]);
        }
        status = bcat__result_finish(result, out, err);
    }
    bcat__arena_release(&arena);
    return status;
}

bcat_model *bcat__model_retain(const bcat_model *model)
{
    bcat__retain(&model->references);
    return (bcat_model *)model;
}

void bcat__model_release(void *model)
{
    bcat_model_free(model);
}

void bcat_model_free(bcat_model *model)
{
    while (model && bcat__release(&model->references)) {
        bcat_model *parent = model->parent;
        bcat_dataset_free(model->data);
        bcat__arena_release(&model->arena);
        free(model);
        model = parent;
    }
}
