/* Predicts each fold from a short refit to the others. */
#include "validation/cross_validate.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fit/fit.h"
#include "models/build.h"
#include "validation/folds.h"
#include "validation/risks.h"
#include "validation/scores.h"

#include <bayescat/validation.h>

/* A refit has one chain of this length. Its Monte Carlo error adds about a hundredth to the
 * variance that a prediction has from its training rows. */
enum { REFIT_DRAWS = 160 };

/* From MANY_ROWS on, a fit costs little more for more rows, and one fold says enough. */
enum { USUAL_FOLDS = 5, MANY_ROWS = 20000, MOST_ROWS_HELD_OUT = 100000 };
/* A refit then needs no more than this many events for each variable, or a fold. With more it would
 * predict better by less than the scores' standard errors. */
enum { EVENTS_PER_VARIABLE = 500 };

constexpr double REFIT_SHARE = 0.9; /* Of a fold's time. */

typedef struct fold_job {
    const bcat_model *model;
    bcat__held_out held;
    bcat__folds folds;
    size_t training; /* How many of the other folds a refit sees. */
    size_t threads;  /* For each fold. */
} fold_job;

static bcat_status predict_fold(void *context, size_t fold, bcat__worker *worker)
{
    const fold_job *job = context;
    bcat_control control = {.threads = job->threads, .progress = bcat__poll_worker, .user = worker};
    bcat_control fitting = bcat__stage(&control, 0, REFIT_SHARE);
    bcat_control predicting = bcat__stage(&control, REFIT_SHARE, 1);
    bcat__random seeds = bcat__stream(job->folds.seed, BCAT_STREAM_FOLDS, UINT64_MAX - fold);
    bcat_dataset *data = nullptr;
    bcat_model *model = nullptr;
    bcat_fit *fit = nullptr;
    bcat_status status =
        bcat__rows_outside_fold(&job->folds, fold, job->training, &data, worker->err);
    if (status == BCAT_OK)
        status = bcat__model_rebind(job->model, data, &model, worker->err);
    if (status == BCAT_OK) {
        model->chains = 1;
        model->length = REFIT_DRAWS;
        model->rough = true;
        status = bcat_fit_sample(model, bcat__random_bits(&seeds), &fitting, &fit, worker->err);
    }
    if (status == BCAT_OK)
        status = bcat__predict_part(&job->held, fold, &fit->posterior, &predicting, worker->err);
    bcat_fit_free(fit);
    bcat_model_free(model);
    bcat_dataset_free(data);
    return status;
}

static bcat_status hold_out(fold_job *job, double horizon, size_t folds, uint64_t seed,
                            bcat_error *err)
{
    const bcat_dataset *data = job->model->data;
    bcat__held_out *held = &job->held;
    bool one_fold = folds == 0 && data->rows >= MANY_ROWS;
    folds = folds ? folds : bcat__max(USUAL_FOLDS, (data->rows - 1) / MOST_ROWS_HELD_OUT + 1);
    held->folds = held->parts = one_fold ? 1 : folds;
    BCAT_TRY(bcat__deal_folds(data, folds, seed, &held->arena, &job->folds, err));
    BCAT_TRY(bcat__rows_in_folds(&job->folds, held->parts, held->starts, &held->data, err));
    held->inputs = data->schema->input_count;
    held->values = held->data->values;
    size_t events = 0;
    for (size_t row = 0; row < data->rows; row++)
        events += data->outcome[row] == BCAT_EVENT;
    size_t needed = EVENTS_PER_VARIABLE * job->model->spec->variable_count / (events / folds + 1);
    job->training = one_fold ? bcat__min(needed + 1, folds - 1) : folds - 1;
    if (job->training < folds - 1)
        held->note = bcat__arena_format(
            &held->arena, "one subject in %zu was held out, and the refit saw %zu in %zu", folds,
            job->training, folds);
    else if (one_fold)
        held->note = bcat__arena_format(&held->arena, "one subject in %zu was held out", folds);
    return bcat__follow_held_out(held, horizon, err);
}

static bcat_status predict(fold_job *job, const bcat_control *control, bcat_error *err)
{
    size_t parts = job->held.parts;
    job->threads = parts == 1 ? bcat__control(control).threads : 1;
    return bcat__parallel_for(control, bcat__thread_count(control, parts, false), parts,
                              predict_fold, job, err);
}

bcat_status bcat_fit_cross_validate(const bcat_fit *fit, double horizon, size_t folds,
                                    uint64_t seed, const bcat_control *control, bcat_table **scores,
                                    bcat_table **calibration, bcat_error *err)
{
    BCAT_TRY(bcat__begin_validation(horizon, scores, calibration, err));
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "cross-validation", err));
    if (folds == 1 || folds > BCAT_MOST_FOLDS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "folds is %zu; it must be from 2 to %d, or 0 to choose", folds,
                          BCAT_MOST_FOLDS);
    fold_job job = {.model = fit->model};
    bcat_status status = hold_out(&job, horizon, folds, seed, err);
    if (status == BCAT_OK)
        status = predict(&job, control, err);
    if (status == BCAT_OK)
        status = bcat__score_held_out(&job.held, scores, calibration, err);
    bcat__held_out_release(&job.held);
    return status;
}

bcat_status bcat__validate_in_sample(const bcat_fit *fit, double horizon, uint64_t seed,
                                     const bcat_control *control, bcat_table **scores,
                                     bcat_error *err)
{
    if (fit->model->data->rows < MANY_ROWS)
        return bcat_fit_validate(fit, nullptr, horizon, control, scores, nullptr, err);
    fold_job job = {.model = fit->model};
    bcat_status status = hold_out(&job, horizon, 0, seed, err);
    job.held.folds = 0;
    job.held.note = "the fit has seen these rows, which cross-validation holds out";
    if (status == BCAT_OK)
        status = bcat__predict_part(&job.held, 0, &fit->posterior, control, err);
    if (status == BCAT_OK)
        status = bcat__score_held_out(&job.held, scores, nullptr, err);
    bcat__held_out_release(&job.held);
    return status;
}
