/* Samples a model's posterior, through a stand-in where that is faster and proves as good. */
#include "core/error.h"
#include "fit/fit.h"
#include "models/subsample.h"
#include "table/result.h"

#include <bayescat/nuts.h>

enum { MOST_SAMPLES = 3 };

/* An error with this sd moves no mean by more than as many posterior sds, which is below the Monte
 * Carlo error of 4,000 draws. */
constexpr double MOST_ERROR = 0.01;
constexpr double MOST_TAIL_ERROR = 0.1;
/* The first sample aims at this, and each later one at half as much. */
#define FIRST_AIM (0.4 * MOST_ERROR)

/* So many coordinates are nearly all pooled levels, which start well scaled and mix fast. */
enum { MANY_COORDINATES = 2000, BRIEF_WARMUP = 100, BRIEF_LENGTH = 300 };

static bcat_status run_nuts(const bcat_model *model, bool brief, uint64_t seed,
                            const bcat_control *control, bcat_draws **draws, bcat_error *err)
{
    bcat_density *density;
    bcat_nuts *nuts = nullptr;
    BCAT_TRY(bcat_model_density(model, &density, err));
    bcat_status status = bcat_nuts_new(density, &nuts, err);
    if (status == BCAT_OK)
        status = bcat_nuts_set_seed(nuts, seed, err);
    if (status == BCAT_OK)
        status = bcat_nuts_set_control(nuts, control, err);
    if (status == BCAT_OK && model->chains)
        status = bcat_nuts_set_chains(nuts, model->chains, err);
    if (status == BCAT_OK && (model->length || brief))
        status = bcat_nuts_set_length(nuts, model->length ? model->length : BRIEF_LENGTH, err);
    if (status == BCAT_OK && brief)
        status = bcat_nuts_set_warmup(nuts, BRIEF_WARMUP, err);
    if (status == BCAT_OK)
        status = bcat_nuts_run(nuts, draws, err);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    return status;
}

/* Leaves `draws` NULL if no sample of rows is good enough. `done` is the progress reported. */
static bcat_status try_samples(bcat__subsampler *s, uint64_t seed, const bcat_control *control,
                               double *done, bcat__approximation *record, bcat_draws **draws,
                               bcat_error *err)
{
    for (int attempt = 0; attempt < MOST_SAMPLES; attempt++) {
        double from = *done, span = 0.8 * (1 - from);
        bcat_control stage = bcat__stage(control, from, *done = from + 0.4 * span);
        BCAT_TRY(bcat__draw_subsample(s, ldexp(FIRST_AIM, -attempt), &stage, err));
        if (!s->sample)
            break;
        record->attempts++;
        stage = bcat__stage(control, *done, from + 0.7 * span);
        *done = from + span;
        bcat_error cause;
        bcat_status status = run_nuts(s->sample, false, seed, &stage, draws, &cause);
        if (status == BCAT_ERR_NUMERIC) /* The exact density will tell whose fault that is. */
            continue;
        if (status != BCAT_OK)
            return bcat__fail(err, status, "%s", cause.message);
        bcat__density_error error;
        stage = bcat__stage(control, from + 0.7 * span, *done);
        BCAT_TRY(bcat__check_subsample(s, *draws, &stage, &error, err));
        if (error.sd <= MOST_ERROR && error.largest <= MOST_TAIL_ERROR) {
            record->sampled = (double)s->sample->data->rows;
            record->error = error.sd;
            record->largest_error = error.largest;
            record->checked = (double)error.draws;
            return BCAT_OK;
        }
        bcat_draws_free(*draws);
        *draws = nullptr;
    }
    return BCAT_OK;
}

/* Leaves `draws` NULL if a brief run is not to be trusted. */
static bcat_status try_briefly(const bcat_model *model, uint64_t seed, const bcat_control *control,
                               bcat_draws **draws, bcat_error *err)
{
    bool trusted = model->rough;
    BCAT_TRY(run_nuts(model, true, seed, control, draws, err));
    if (!trusted)
        BCAT_TRY(bcat_draws_diagnose(*draws, &trusted, nullptr, err));
    if (!trusted) {
        bcat_draws_free(*draws);
        *draws = nullptr;
    }
    return BCAT_OK;
}

bcat_status bcat_fit_sample(const bcat_model *model, uint64_t seed, const bcat_control *control,
                            bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    bcat__approximation record = {.rows = (double)model->data->rows,
                                  .sampled = (double)model->data->rows};
    bcat_draws *draws = nullptr;
    bcat_status status = BCAT_OK;
    double done = 0;
    if (bcat__worth_subsampling(model)) {
        bcat__subsampler s;
        bcat_control stage = bcat__stage(control, 0, done = 0.4);
        status = bcat__subsampler_init(&s, model, seed, &stage, err);
        if (status == BCAT_OK)
            status = try_samples(&s, seed, control, &done, &record, &draws, err);
        bcat__subsampler_release(&s);
    } else if (model->shape.dimension > MANY_COORDINATES && !model->latent_names &&
               (model->rough || !model->length)) {
        bcat_control stage = bcat__stage(control, 0, done = 0.8);
        status = try_briefly(model, seed, &stage, &draws, err);
    }
    if (status == BCAT_OK && !draws) {
        bcat_control stage = bcat__stage(control, done, 1);
        status = run_nuts(model, false, seed, &stage, &draws, err);
    } else if (status == BCAT_OK) {
        status = bcat__report(control, 1, err);
    }
    if (status == BCAT_OK)
        status = bcat__fit_new(model->spec, model, draws, out, err);
    if (status == BCAT_OK)
        (*out)->approximation = record;
    bcat_draws_free(draws);
    return status;
}

bcat_status bcat_fit_approximation(const bcat_fit *fit, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    const bcat__approximation *a = &fit->approximation;
    bcat__result *result =
        bcat__result_new("rows,sampled_rows,error_sd,largest_error,draws_checked,samples_tried");
    bcat__result_numbers(
        result, 6,
        (double[]){a->rows, a->sampled, a->error, a->largest_error, a->checked, a->attempts});
    return bcat__result_finish(result, out, err);
}
