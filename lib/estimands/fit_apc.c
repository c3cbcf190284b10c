/* A fit as the predictor of average predictive comparisons. */
#include "apc/apc.h"
#include "core/distinct.h"
#include "core/error.h"
#include "estimands/questions.h"
#include "fit/fit.h"

#include <bayescat/waits.h>

/* Inputs share the draws. With the fewest, a mean is within a tenth of a posterior sd. */
enum { DRAWS_OF_ALL_INPUTS = 2000, FEWEST_DRAWS = 100, MOST_DRAWS = 400 };

/* The default limit on a run, in exponentials, of which the most take a second or two. More rows
 * narrow the posterior, and so call for a smaller error. */
constexpr double LEAST_WORK = 1.2e8;
constexpr double WORK_PER_ROW = 2000;
constexpr double MOST_WORK = 4e8;

/* What a prediction costs beside its curve. */
constexpr double OVERHEAD = 4;
constexpr double TERMS_PER_EXPONENTIAL = 8;

/* However costly the predictions, every input keeps this many start rows. */
enum { FEWEST_STARTS = 80 };

typedef struct predictor {
    bcat_fit *fit;
    bcat__arena arena;
    bcat__posterior posterior;
    bcat__question question;
} predictor;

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
            BCAT_TRY(bcat__table_borrow_numbers(*out, input->column, data->values[i], err));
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

static size_t default_limit(const predictor *p)
{
    const bcat__spec *spec = p->fit->spec;
    double cost = OVERHEAD +
                  bcat__curves_cost(spec, bcat__clock_time(&spec->clock, p->question.at)) +
                  (double)(spec->predictors * spec->fixed_terms) / TERMS_PER_EXPONENTIAL;
    double work =
        fmin(fmax(WORK_PER_ROW * (double)p->fit->model->data->rows, LEAST_WORK), MOST_WORK);
    return bcat__max((size_t)(work / cost), spec->schema->input_count * p->posterior.draws *
                                                FEWEST_STARTS * BCAT_CASES_PER_START);
}

/* Rows of one subject with the same inputs count once, so that splitting follow-up changes nothing.
 */
static bcat_status count_subjects(const bcat_dataset *data, bcat__arena *scratch, bcat_apc *apc,
                                  bcat_error *err)
{
    if (!data->subject)
        return bcat_apc_set_counts(apc, data->count, err);
    size_t inputs = data->schema->input_count;
    bcat__key *keys = bcat__take(scratch, inputs + 1, sizeof *keys);
    double *counts = bcat__take(scratch, data->rows, sizeof *counts);
    if (scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < inputs; i++)
        keys[i].numbers = data->values[i];
    keys[inputs].codes = data->subject;
    bcat__kinds kinds;
    BCAT_TRY(bcat__distinct(data->rows, inputs + 1, keys, scratch, &kinds, err));
    for (size_t row = 0; row < data->rows; row++) {
        double *count = &counts[kinds.first_row[kinds.of_row[row]]];
        *count = fmax(*count, data->count[row]);
    }
    return bcat_apc_set_counts(apc, counts, err);
}

static bcat_status weigh_rows(predictor *p, bcat_apc *apc, bcat_error *err)
{
    const bcat_dataset *data = p->fit->model->data;
    if (!data->weighted)
        return BCAT_OK;
    double *weights = bcat__doubles(&p->arena, data->rows);
    if (!weights)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        weights[row] = (float)(data->weight[row] / data->count[row]);
    apc->weights = weights;
    return BCAT_OK;
}

/* Takes over `p`. */
static bcat_status start_comparison(predictor *p, bcat__arena *scratch, bcat_apc **out,
                                    bcat_error *err)
{
    const bcat_model *model = p->fit->model;
    bcat_table *inputs = nullptr;
    size_t draws =
        bcat__min(bcat__max(DRAWS_OF_ALL_INPUTS / model->spec->schema->input_count, FEWEST_DRAWS),
                  MOST_DRAWS);
    bcat_status status =
        bcat__posterior_thin(&p->fit->posterior, draws, &p->arena, &p->posterior, err);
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
    BCAT_TRY(count_subjects(model->data, scratch, *out, err));
    BCAT_TRY(weigh_rows(p, *out, err));
    return bcat_apc_set_prediction_limit(*out, default_limit(p), err);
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
    bcat__arena scratch = {};
    bcat_status status = start_comparison(p, &scratch, out, err);
    bcat__arena_release(&scratch);
    if (status != BCAT_OK) {
        bcat_apc_free(*out);
        *out = nullptr;
    }
    return status;
}
