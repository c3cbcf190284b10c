#include "calibration/scenario.h"

#include "checks/cohort.h"
#include "core/error.h"
#include "models/curves.h"
#include "simulate/trials.h"

/* A wide prior allows waits that would take for ever to play out, so those whom the data would
 * never censor are followed this many times as long as their group's last row. */
#define PATIENCE 10

static bcat_status list_subjects(bcat__scenario *scenario, const bcat__cohorts *cohorts,
                                 bcat__arena *arena, bcat_error *err)
{
    *scenario = (bcat__scenario){.rows = bcat__take(arena, cohorts->subjects, sizeof(uint32_t)),
                                 .limits = bcat__doubles(arena, cohorts->subjects)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t group = 0; group < cohorts->count; group++) {
        const bcat__cohort *cohort = &cohorts->groups[group];
        for (size_t i = 0; i < cohort->subjects.rows; i++) {
            scenario->rows[scenario->count] = cohort->subjects.row[i];
            scenario->limits[scenario->count++] =
                fmin(cohort->limit[i], PATIENCE * cohort->last_time);
        }
    }
    return BCAT_OK;
}

bcat_status bcat__scenario_init(bcat__scenario *scenario, const bcat_model *model, size_t size,
                                bcat__arena *arena, bcat_error *err)
{
    bcat__arena scratch = {0};
    bcat__cohorts cohorts;
    bcat_status status = bcat__cohorts_init(&cohorts, model->data, size, 0, &scratch, err);
    if (status == BCAT_OK)
        status = list_subjects(scenario, &cohorts, arena, err);
    bcat__arena_release(&scratch);
    return status;
}

/* Writes one row's chance of each outcome in each piece. */
static void find_chances(bcat__curves *curves, const bcat_dataset *data, size_t row,
                         bcat__random *random, double *chances)
{
    const bcat_model *model = curves->posterior->model;
    bcat__cases subject = {row, 1, data->values};
    bcat__draw_range truth = {0, 1};
    if (model->coding == BCAT_CODING_BETA_GEOMETRIC) {
        /* Those who lasted until their entry have failed that many tries. */
        bcat__curves_set(curves, &subject, truth, 0, INFINITY);
        chances[0] = bcat__beta(random, curves->a[0], curves->b[0] + data->entry[row]);
        return;
    }
    for (size_t cause = 0; cause < data->causes; cause++) {
        double shared, odds;
        bcat__shared_risk(curves->posterior, cause, &subject, truth, &shared);
        for (size_t piece = 0; piece < model->pieces.count; piece++) {
            bcat__piece_odds(curves->posterior, cause, piece, &subject, truth, &shared, &odds);
            chances[piece * data->causes + cause] = model->daily ? 1 / (1 + 1 / odds) : odds;
        }
    }
}

static bcat_status play(const bcat__scenario *scenario, const bcat_model *model,
                        const double *parameters, bcat_dataset *data, bcat__random *random,
                        bcat__arena *arena, bcat_error *err)
{
    const double **values = bcat__take(arena, model->parameters, sizeof *values);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < model->parameters; i++)
        values[i] = &parameters[i];
    bcat__posterior truth;
    BCAT_TRY(bcat__posterior_init(&truth, model, 1, values, arena, err));
    bcat__curves curves;
    bcat__curves_init(&curves, &truth, 1, arena);
    double *chances = bcat__doubles(arena, model->pieces.count * data->causes);
    if (arena->failed)
        return bcat__out_of_memory(err);

    bcat__luck luck = {model->daily, data->causes, model->pieces.count, model->pieces.edges,
                       chances};
    for (size_t row = 0; row < data->rows; row++) {
        find_chances(&curves, data, row, random, chances);
        data->count[row] = 1;
        data->time[row] = data->entry[row];
        data->outcome[row] =
            (uint8_t)bcat__try_luck(&luck, &data->time[row], scenario->limits[row], random);
    }
    return BCAT_OK;
}

bcat_status bcat__scenario_play(const bcat__scenario *scenario, const bcat_model *model,
                                bcat__random *random, double *parameters, bcat_model **out,
                                bcat_error *err)
{
    bcat_dataset *data;
    BCAT_TRY(bcat__dataset_take(model->data, scenario->count, scenario->rows, &data, err));
    model->family->draw_prior(model, random, parameters);
    bcat__arena arena = {0};
    bcat_status status = play(scenario, model, parameters, data, random, &arena, err);
    bcat__arena_release(&arena);
    if (status == BCAT_OK)
        status = bcat__model_rebind(model, data, out, err);
    bcat_dataset_free(data);
    return status;
}
