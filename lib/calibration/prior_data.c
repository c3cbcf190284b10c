#include "calibration/prior_data.h"

#include "checks/subjects.h"
#include "core/error.h"
#include "models/build.h"
#include "predict/curves.h"
#include "spec/joint_prior.h"

/* A wide prior allows waits without end, so those whom the data would
 * never censor are followed this many times as long as their group's last row. */
#define PATIENCE 10

/* It also allows waits so short that rounding loses them beside their entry. Such data are drawn
 * again, which leaves every posterior as it is. */
constexpr double LEAST_WAIT = 1e-9;
enum { MOST_ATTEMPTS = 20 };

static bcat_status list_subjects(bcat__prior_data *plan, const bcat__subjects *cohorts,
                                 bcat__arena *arena, bcat_error *err)
{
    *plan = (bcat__prior_data){.rows = bcat__take(arena, cohorts->subjects, sizeof(uint32_t)),
                               .limits = bcat__doubles(arena, cohorts->subjects)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t group = 0; group < cohorts->count; group++) {
        const bcat__group_subjects *cohort = &cohorts->groups[group];
        for (size_t i = 0; i < cohort->subjects.rows; i++) {
            plan->rows[plan->count] = cohort->subjects.row[i];
            plan->limits[plan->count++] = fmin(cohort->limit[i], PATIENCE * cohort->last_time);
        }
    }
    return BCAT_OK;
}

bcat_status bcat__prior_data_init(bcat__prior_data *plan, const bcat_model *model, size_t size,
                                  bcat__arena *arena, bcat_error *err)
{
    bcat__arena scratch = {};
    bcat__subjects cohorts;
    bcat_status status = bcat__choose_subjects(&cohorts, model->data, size, 0, &scratch, err);
    if (status == BCAT_OK)
        status = list_subjects(plan, &cohorts, arena, err);
    bcat__arena_release(&scratch);
    return status;
}

/* A row that was seen only at inspections is seen at the same ones again. */
static void record(bcat_dataset *data, size_t row, double wait, uint8_t cause, double limit)
{
    double first = data->time[row], last = bcat__end_of(data, row);
    bool inspected = data->upper && (last > first || data->outcome[row] == BCAT_CENSORED);
    limit = inspected ? last : limit;
    bool ended = wait <= limit * (1 + 1e-12);
    data->count[row] = data->weight[row] = 1;
    data->outcome[row] = ended ? cause : BCAT_CENSORED;
    data->time[row] = !ended ? limit : !inspected ? wait : wait <= first ? data->entry[row] : first;
    if (data->upper)
        data->upper[row] = !ended || !inspected ? data->time[row] : wait <= first ? first : last;
}

static bcat_status draw_waits(const bcat__prior_data *plan, const bcat__spec *spec, double *values,
                              bcat_dataset *data, bcat__random *random, bcat__arena *arena,
                              bcat_error *err)
{
    enum { BATCH = 64 };
    double *scratch = bcat__doubles(arena, 2 * bcat__coefficient_count(spec));
    bcat__curves curves = bcat__curves_new(spec, BATCH, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat__posterior truth;
    bcat__draw_prior(spec, random, values, scratch);
    BCAT_TRY(bcat__posterior_of_points(&truth, spec, 1, values, arena, err));
    data->weighted = data->repeated = false;
    for (size_t first = 0; first < data->rows; first += BATCH) {
        uint32_t lanes[BATCH], count = (uint32_t)bcat__min(BATCH, data->rows - first);
        double entries[BATCH], waits[BATCH];
        uint8_t causes[BATCH];
        for (uint32_t i = 0; i < count; i++) {
            lanes[i] = i;
            entries[i] = bcat__clock_start(&spec->clock, data->entry[first + i]);
        }
        bcat__curves_set(&curves,
                         &(bcat__lane_source){&truth, {first, count, data->values}, {0, 1}}, 0,
                         INFINITY);
        bcat__curves_sample(&curves, &(bcat__sampled_waits){count, lanes, entries, waits, causes},
                            random);
        for (size_t i = 0; i < count; i++)
            record(data, first + i, bcat__user_time(&spec->clock, waits[i]), causes[i],
                   plan->limits[first + i]);
    }
    return BCAT_OK;
}

static bool loses_waits(const bcat_dataset *data)
{
    for (size_t row = 0; row < data->rows; row++)
        if (data->outcome[row] != BCAT_CENSORED && data->entry[row] > 0 &&
            bcat__end_of(data, row) <= data->entry[row] * (1 + LEAST_WAIT))
            return true;
    return false;
}

bcat_status bcat__prior_data_draw(const bcat__prior_data *plan, const bcat_model *model,
                                  bcat__random *random, double *parameters, bcat_model **out,
                                  bcat_error *err)
{
    bcat_status status = BCAT_OK;
    *out = nullptr;
    for (size_t attempt = 1; status == BCAT_OK && !*out; attempt++) {
        bcat_dataset *data;
        BCAT_TRY(bcat__dataset_take(model->data, plan->count, plan->rows, &data, err));
        bcat__arena arena = {};
        status = draw_waits(plan, model->spec, parameters, data, random, &arena, err);
        bcat__arena_release(&arena);
        if (status == BCAT_OK && (attempt == MOST_ATTEMPTS || !loses_waits(data)))
            status = bcat__model_rebind(model, data, out, err);
        bcat_dataset_free(data);
    }
    return status;
}
