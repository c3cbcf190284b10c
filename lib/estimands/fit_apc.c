/* A fit as the predictor of average predictive comparisons. */
#include "apc/apc.h"
#include "core/distinct.h"
#include "core/error.h"
#include "estimands/questions.h"
#include "fit/fit.h"

#include <bayescat/waits.h>

enum { MOST_DRAWS = 400, FEWEST_DRAWS = 100, FEW_PARTNERS = 32, FEWEST_STARTS = 500 };

/* The hazards that a run may evaluate by default: about a second's work. */
#define HAZARD_BUDGET 2e8

typedef struct predictor {
    bcat_fit *fit;
    bcat__arena arena;
    bcat__posterior posterior;
    bcat__question question;
} predictor;

/* How a run is cut down to the budget. */
typedef struct effort {
    size_t draws;
    size_t starts; /* 0 for every row. */
} effort;

/* A comparison of two levels starts from the first, so that is where the reference goes. */
static bool is_reversed(const bcat__input *input)
{
    return input->levels == 2 && input->reference == 1;
}

/* Scratch holds a batch for each input, a pointer to each, and then the curves. */
static size_t inputs_size(const bcat_dataset *data)
{
    return data->schema->input_count * BCAT_APC_BATCH + bcat__padded(data->schema->input_count);
}

static void predict(const void *user, const bcat__batch *batch)
{
    const predictor *p = user;
    const bcat_dataset *data = p->fit->model->data;
    const double **inputs =
        (const double **)(batch->scratch + data->schema->input_count * BCAT_APC_BATCH);
    for (size_t i = 0; i < data->schema->input_count; i++) {
        double *restored = batch->scratch + i * BCAT_APC_BATCH;
        inputs[i] = is_reversed(&data->schema->inputs[i]) ? restored : batch->inputs[i];
        for (size_t row = 0; row < batch->rows && inputs[i] == restored && !batch->repeated; row++)
            restored[row] = 1 - batch->inputs[i][row];
    }
    bcat__answerer answerer = bcat__answerer_in(&p->posterior, 1, &p->question, BCAT_APC_BATCH,
                                                batch->scratch + inputs_size(data));
    bcat__answer_cases(&answerer, (bcat__cases){0, batch->rows, inputs}, 0,
                       (bcat__draw_range){batch->draw, 1}, batch->prediction, 0);
}

static void release(void *user)
{
    predictor *p = user;
    bcat_fit_free(p->fit);
    bcat__arena_release(&p->arena);
    free(p);
}

static bcat_status tabulate_inputs(const bcat_dataset *data, bcat__arena *scratch, bcat_table **out,
                                   bcat_error *err)
{
    uint32_t *codes = bcat__take(scratch, data->rows, sizeof *codes);
    if (!codes)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat_table_new(data->rows, out, err));
    for (size_t i = 0; i < data->schema->input_count; i++) {
        const bcat__input *input = &data->schema->inputs[i];
        if (input->levels == 0) {
            BCAT_TRY(bcat_table_add_numbers(*out, input->column, data->values[i], err));
            continue;
        }
        bool reversed = is_reversed(input);
        for (size_t row = 0; row < data->rows; row++)
            codes[row] = (uint32_t)data->values[i][row] ^ reversed;
        const char *const *names =
            reversed ? (const char *const[]){input->names[1], input->names[0]} : input->names;
        BCAT_TRY(bcat__table_add_levels(*out, input->column, codes, input->levels, names, err));
    }
    return BCAT_OK;
}

static bcat_status plan_effort(const bcat_model *model, double horizon, bcat__arena *scratch,
                               effort *plan, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    bcat__key *keys = bcat__take(scratch, data->schema->input_count, sizeof *keys);
    if (!keys)
        return bcat__out_of_memory(err);
    /* A distinct row is predicted at most once for each value of an input among its partners. */
    double partners = 0;
    bcat__kinds kinds;
    for (size_t i = 0; i < data->schema->input_count; i++) {
        bcat__arena own = {0};
        keys[i].numbers = data->values[i];
        bcat_status status = bcat__distinct(data->rows, 1, &keys[i], &own, &kinds, err);
        bcat__arena_release(&own);
        BCAT_TRY(status);
        partners += fmin((double)kinds.count, sqrt((double)data->rows));
    }
    BCAT_TRY(bcat__distinct(data->rows, data->schema->input_count, keys, scratch, &kinds, err));
    double hazards = bcat__curves_cost(model->spec, bcat__clock_time(&model->spec->clock, horizon));
    double draws = HAZARD_BUDGET / (hazards * partners * (double)kinds.count);
    double starts =
        HAZARD_BUDGET / (hazards * (double)data->schema->input_count * FEW_PARTNERS * FEWEST_DRAWS);
    plan->draws = (size_t)fmax(fmin(draws, MOST_DRAWS), FEWEST_DRAWS);
    plan->starts = draws < FEWEST_DRAWS ? (size_t)fmax(starts, FEWEST_STARTS) : 0;
    return BCAT_OK;
}

/* Takes over `p`. */
static bcat_status start_comparison(predictor *p, bcat__arena *scratch, bcat_apc **out,
                                    bcat_error *err)
{
    const bcat_model *model = p->fit->model;
    bcat_table *inputs = NULL;
    effort plan = {0};
    bcat_status status = plan_effort(model, p->question.at, scratch, &plan, err);
    if (status == BCAT_OK)
        status =
            bcat__posterior_thin(&p->fit->posterior, plan.draws, &p->arena, &p->posterior, err);
    if (status == BCAT_OK)
        status = tabulate_inputs(model->data, scratch, &inputs, err);
    const bcat__predictor described = {predict, release, p, p->posterior.draws,
                                       inputs_size(model->data) +
                                           bcat__answerer_size(model->spec, BCAT_APC_BATCH)};
    if (status == BCAT_OK)
        status = bcat__apc_new(inputs, &described, out, err);
    else
        release(p);
    bcat_table_free(inputs);
    BCAT_TRY(status);
    BCAT_TRY(bcat_apc_set_counts(*out, model->data->count, err));
    if (plan.starts == 0)
        return BCAT_OK;
    BCAT_TRY(bcat_apc_set_nearest(*out, FEW_PARTNERS, err));
    return bcat_apc_set_start_rows(*out, plan.starts, err);
}

bcat_status bcat_fit_apc(const bcat_fit *fit, bcat_quantity quantity, double horizon,
                         bcat_apc **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    if (quantity != BCAT_QUANTITY_MEAN && quantity != BCAT_QUANTITY_INCIDENCE &&
        quantity != BCAT_QUANTITY_EVENTS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "quantity must be the mean, the incidence or the events");
    if (!(horizon > 0 && isfinite(horizon)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "horizon is %g; it must be finite and positive",
                          horizon);
    if (fit->spec->schema->input_count == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the model has no group or covariate to compare");
    BCAT_TRY(bcat__require_rows(fit, "a predictive comparison", err));
    predictor *p = bcat__alloc(1, sizeof *p);
    if (!p)
        return bcat__out_of_memory(err);
    *p = (predictor){.fit = bcat__fit_retain(fit), .question = {quantity, 0, horizon}};
    bcat__arena scratch = {0};
    bcat_status status = start_comparison(p, &scratch, out, err);
    bcat__arena_release(&scratch);
    if (status != BCAT_OK) {
        bcat_apc_free(*out);
        *out = NULL;
    }
    return status;
}
