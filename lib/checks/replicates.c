#include "checks/replicates.h"

#include "core/distinct.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "models/curves.h"

enum { KINDS_AT_ONCE = 128, SUBJECTS_PER_POLL = 1 << 16 };

typedef struct workspace {
    bcat__curves curves;
    bcat__spells spells;
} workspace;

/* Subjects with the same inputs are of one kind, and share a distribution of waits. */
typedef struct simulation {
    const bcat__replicates *replicates;
    bcat__kinds kinds;
    uint32_t *by_kind;     /* The cohort's subjects, kind after kind. */
    const double **values; /* [input][kind] */
    workspace *workspaces;
} simulation;

static bcat_status find_kinds(simulation *job, bcat__arena *arena, bcat_error *err)
{
    const bcat_dataset *data = job->replicates->posterior->model->data;
    const bcat__spells *subjects = &job->replicates->cohort->subjects;
    size_t inputs = data->input_count, rows = subjects->rows;
    const double **values = bcat__gather_inputs(inputs, data->values, rows, subjects->row, arena);
    bcat__key *keys = bcat__take(arena, inputs, sizeof *keys);
    double *kind_of = bcat__doubles(arena, rows);
    job->by_kind = bcat__take(arena, rows, sizeof *job->by_kind);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t input = 0; input < inputs; input++)
        keys[input].numbers = values[input];
    BCAT_TRY(bcat__distinct(rows, inputs, keys, arena, &job->kinds, err));
    job->values =
        bcat__gather_inputs(inputs, values, job->kinds.count, job->kinds.first_row, arena);
    for (size_t i = 0; i < rows; i++)
        kind_of[i] = job->kinds.of_row[i];
    return bcat__order(rows, kind_of, job->by_kind, err);
}

static bcat_status simulate(const simulation *job, size_t sample, bcat__worker *worker)
{
    const bcat__replicates *replicates = job->replicates;
    const bcat__cohort *cohort = replicates->cohort;
    bcat__curves *curves = &job->workspaces[worker->index].curves;
    bcat__spells *spells = &job->workspaces[worker->index].spells;
    bcat__random random = bcat__stream(replicates->seed, BCAT_STREAM_PREDICTIVE,
                                       cohort->group * BCAT_REPLICATES + sample);
    bcat__draw_range draw = {sample * replicates->posterior->draws / BCAT_REPLICATES, 1};
    /* A small sample skips most kinds. */
    size_t batch = 8 * spells->rows < job->kinds.count ? 1 : KINDS_AT_ONCE;
    bcat__cases ready = {.values = job->values};
    double horizon = replicates->times[replicates->count - 1];

    for (size_t k = 0; k < spells->rows; k++) {
        double place = bcat__choose(k, spells->rows, (double)cohort->subjects.rows, &random);
        size_t subject = job->by_kind[(size_t)place], kind = job->kinds.of_row[subject], cause = 0;
        if (kind >= ready.first + ready.count) {
            ready.first = kind;
            ready.count = bcat__min(batch, job->kinds.count - kind);
            bcat__curves_set(curves, &ready, draw, 0, INFINITY);
        }
        double entry = spells->entry ? (spells->entry[k] = cohort->subjects.entry[subject]) : 0;
        double wait = bcat__curves_sample(curves, kind - ready.first, entry, &random, &cause);
        /* What happens past the horizon is never measured. */
        double limit = cohort->limit[subject] < horizon ? cohort->limit[subject] : horizon;
        spells->time[k] = wait < limit ? wait : limit;
        spells->outcome[k] = (uint8_t)((size_t)(wait <= limit) * (cause + 1));
        if ((k + 1) % SUBJECTS_PER_POLL == 0)
            BCAT_TRY(bcat__poll(worker, 0.5 * (double)k / (double)spells->rows));
    }
    return BCAT_OK;
}

static void measure(const bcat__replicates *replicates, size_t sample,
                    const bcat__life_table *table)
{
    for (size_t cause = 0; cause < replicates->cohort->subjects.causes; cause++) {
        bcat__measure *measures = bcat__measures_of(replicates, sample, cause);
        bcat__walk walk = bcat__walk_start(table, cause);
        for (size_t i = 0; i < replicates->count; i++) {
            bcat__walk_to(&walk, replicates->times[i]);
            measures[i] =
                (bcat__measure){walk.survival, walk.incidence.value, walk.events, walk.exposure};
        }
    }
}

static bcat_status run_sample(void *context, size_t sample, bcat__worker *worker)
{
    const simulation *job = context;
    BCAT_TRY(simulate(job, sample, worker));
    bcat__arena arena = {0};
    bcat__life_table table;
    bcat_status status =
        bcat__life_table_init(&table, &job->workspaces[worker->index].spells, &arena, worker->err);
    if (status == BCAT_OK)
        measure(job->replicates, sample, &table);
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__replicates_run(bcat__replicates *replicates, const bcat_control *control,
                                 bcat__arena *arena, bcat_error *err)
{
    const bcat_dataset *data = replicates->posterior->model->data;
    size_t threads = bcat__thread_count(control, BCAT_REPLICATES, false);
    simulation job = {.replicates = replicates,
                      .workspaces = bcat__take(arena, threads, sizeof *job.workspaces)};
    BCAT_TRY(find_kinds(&job, arena, err));
    for (size_t i = 0; i < threads; i++) {
        bcat__curves_init(&job.workspaces[i].curves, replicates->posterior,
                          bcat__min(job.kinds.count, KINDS_AT_ONCE), arena);
        job.workspaces[i].spells = bcat__spells_take(data, replicates->size, arena);
    }
    replicates->measures =
        bcat__take(arena, BCAT_SAMPLES * data->causes * replicates->count, sizeof(bcat__measure));
    if (arena->failed)
        return bcat__out_of_memory(err);
    measure(replicates, BCAT_OBSERVED, replicates->observed);
    const bcat__cohort *cohort = replicates->cohort;
    bcat_control stage = bcat__stage(control, cohort->before, cohort->before + cohort->share);
    return bcat__parallel_for(&stage, threads, BCAT_REPLICATES, run_sample, &job, err);
}
