#include "checks/replicates.h"

#include "core/distinct.h"
#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "predict/curves.h"

enum { KINDS_AT_ONCE = 128, SUBJECTS_AT_ONCE = 512, SUBJECTS_PER_POLL = 1 << 16 };

typedef struct replicate_room {
    bcat__curves curves;
    bcat__spells spells;
} replicate_room;

/* Subjects with the same inputs are of one kind, and share a distribution of waits. */
typedef struct replication {
    const bcat__replicates *replicates;
    bcat__kinds kinds;
    uint32_t *by_kind;     /* The cohort's subjects, kind after kind. */
    const double **values; /* [input][kind] */
    replicate_room *workspaces;
} replication;

static bcat_status find_kinds(replication *job, bcat__arena *arena, bcat_error *err)
{
    const bcat_dataset *data = job->replicates->data;
    const bcat__spells *subjects = &job->replicates->cohort->subjects;
    size_t inputs = data->schema->input_count, rows = subjects->rows;
    const double **values = bcat__gather_inputs(inputs, data->values, rows, subjects->row, arena);
    double *kind_of = bcat__doubles(arena, rows);
    job->by_kind = bcat__take(arena, rows, sizeof *job->by_kind);
    if (arena->failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__distinct_cases(inputs, values, rows, 0, nullptr, arena, &job->kinds, err));
    job->values =
        bcat__gather_inputs(inputs, values, job->kinds.count, job->kinds.first_row, arena);
    for (size_t i = 0; i < rows; i++)
        kind_of[i] = job->kinds.of_row[i];
    return bcat__order(rows, kind_of, job->by_kind, err);
}

/* Subjects whose waits are drawn together. */
typedef struct pending {
    size_t first, count; /* Among the spells. */
    uint32_t lanes[SUBJECTS_AT_ONCE];
    double entries[SUBJECTS_AT_ONCE], limits[SUBJECTS_AT_ONCE];
} pending;

static void draw_waits(const bcat__clock *clock, replicate_room *own, pending *p,
                       bcat__random *random)
{
    double *times = own->spells.time + p->first;
    uint8_t *outcomes = own->spells.outcome + p->first;
    bcat__curves_sample(&own->curves,
                        &(bcat__sampled_waits){p->count, p->lanes, p->entries, times, outcomes},
                        random);
    for (size_t i = 0; i < p->count; i++) {
        double wait = (times[i] - clock->from_zero) * bcat__clock_unit(clock);
        times[i] = wait < p->limits[i] ? wait : p->limits[i];
        outcomes[i] = wait <= p->limits[i] * (1 + 1e-12) ? outcomes[i] : BCAT_CENSORED;
    }
    p->first += p->count;
    p->count = 0;
}

static bcat_status simulate(const replication *job, size_t sample, bcat__worker *worker)
{
    const bcat__replicates *replicates = job->replicates;
    const bcat__group_subjects *cohort = replicates->cohort;
    const bcat__clock *clock = &replicates->posterior->spec->clock;
    replicate_room *own = &job->workspaces[worker->index];
    bcat__spells *spells = &own->spells;
    bcat__random random = bcat__stream(replicates->seed, BCAT_STREAM_PREDICTIVE,
                                       cohort->group * BCAT_REPLICATES + sample);
    bcat__lane_source ready = {replicates->posterior,
                               {.values = job->values},
                               {sample * replicates->posterior->draws / BCAT_REPLICATES, 1}};
    /* A small sample skips most kinds. */
    size_t batch = 8 * spells->rows < job->kinds.count ? 1 : KINDS_AT_ONCE;
    double horizon = replicates->times[replicates->count - 1]; /* Nothing later is measured. */
    pending p;
    p.first = p.count = 0;

    for (size_t k = 0; k < spells->rows; k++) {
        double place = bcat__choose(k, spells->rows, (double)cohort->subjects.rows, &random);
        size_t subject = job->by_kind[(size_t)place], kind = job->kinds.of_row[subject];
        bool is_new = kind >= ready.cases.first + ready.cases.count;
        if (p.count == SUBJECTS_AT_ONCE || (is_new && p.count))
            draw_waits(clock, own, &p, &random);
        if (is_new) {
            ready.cases.first = kind;
            ready.cases.count = bcat__min(batch, job->kinds.count - kind);
            bcat__curves_set(&own->curves, &ready, 0, INFINITY);
        }
        if (spells->count)
            spells->count[k] = cohort->subjects.count[subject];
        p.entries[p.count] =
            spells->entry
                ? bcat__clock_start(clock, spells->entry[k] = cohort->subjects.entry[subject])
                : 0;
        p.limits[p.count] = cohort->limit[subject] < horizon ? cohort->limit[subject] : horizon;
        p.lanes[p.count++] = (uint32_t)(kind - ready.cases.first);
        if ((k + 1) % SUBJECTS_PER_POLL == 0)
            BCAT_TRY(bcat__poll(worker, 0.5 * (double)k / (double)spells->rows));
    }
    draw_waits(clock, own, &p, &random);
    return BCAT_OK;
}

static void measure(const bcat__replicates *replicates, size_t sample,
                    const bcat__life_table *table)
{
    for (size_t cause = 0; cause < replicates->cohort->subjects.causes; cause++) {
        bcat__sample_point *measures = bcat__measures_of(replicates, sample, cause);
        bcat__walk walk = bcat__walk_start(table, cause);
        for (size_t i = 0; i < replicates->count; i++) {
            bcat__walk_to(&walk, replicates->times[i]);
            measures[i] = (bcat__sample_point){walk.survival, walk.incidence.value, walk.events,
                                               walk.exposure};
        }
    }
}

static bcat_status run_sample(void *context, size_t sample, bcat__worker *worker)
{
    const replication *job = context;
    BCAT_TRY(simulate(job, sample, worker));
    bcat__arena arena = {};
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
    const bcat_dataset *data = replicates->data;
    size_t threads = bcat__thread_count(control, BCAT_REPLICATES, false);
    replication job = {.replicates = replicates,
                       .workspaces = bcat__take(arena, threads, sizeof *job.workspaces)};
    BCAT_TRY(find_kinds(&job, arena, err));
    for (size_t i = 0; i < threads; i++) {
        job.workspaces[i].curves =
            bcat__curves_new(replicates->posterior->spec, KINDS_AT_ONCE, arena);
        job.workspaces[i].spells = bcat__spells_take(data, replicates->size, arena);
    }
    replicates->measures = bcat__take(
        arena, BCAT_SAMPLES * data->schema->causes * replicates->count, sizeof(bcat__sample_point));
    if (arena->failed)
        return bcat__out_of_memory(err);
    measure(replicates, BCAT_OBSERVED, replicates->observed);
    const bcat__group_subjects *cohort = replicates->cohort;
    bcat_control stage = bcat__stage(control, cohort->before, cohort->before + cohort->share);
    return bcat__parallel_for(&stage, threads, BCAT_REPLICATES, run_sample, &job, err);
}
