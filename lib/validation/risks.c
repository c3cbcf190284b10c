#include "validation/risks.h"

#include "core/error.h"
#include "core/parallel.h"
#include "predict/curves.h"

/* Many cases get fewer draws: the posterior is then usually narrow beside their differences. */
enum { FEWEST_DRAWS = 32, MOST_DRAWS = 1000, LANES_IN_ALL = 1000000, CASES_PER_TASK = 256 };

typedef struct risk_job {
    const bcat__held_out *held;
    size_t first, rows;
    bcat__posterior posterior;
    bcat__kinds kinds; /* Rows with the same inputs must tie exactly. */
    bcat__curves *curves;
    double **lanes;
} risk_job;

/* -log(1 - risk), which still tells rows apart where their risks round to 1. */
static double log_risk(const risk_job *job, size_t worker, size_t row, double from, double to)
{
    const bcat__spec *spec = job->posterior.spec;
    size_t draws = job->posterior.draws;
    bcat__curves *curves = &job->curves[worker];
    double start = bcat__clock_start(&spec->clock, from),
           end = bcat__clock_passed(&spec->clock, to);
    double *lanes = job->lanes[worker], mean = 0;
    bool competing = spec->schema->causes > 1;
    bcat__lane_source source = {&job->posterior, {row, 1, job->held->values}, {0, draws}};
    bcat__curves_set(curves, &source, start, end);
    if (competing)
        bcat__curves_incidence(curves, 0, end, lanes);
    else
        bcat__curves_survival(curves, end, lanes);
    for (size_t draw = 0; draw < draws; draw++)
        mean += lanes[draw];
    mean = fmin(mean / (double)draws, 1);
    return 0.0 - (competing ? log1p(-mean) : log(mean));
}

static bcat_status rank_cases(void *context, size_t task, bcat__worker *worker)
{
    const risk_job *job = context;
    size_t end = bcat__min((task + 1) * CASES_PER_TASK, job->kinds.count);
    for (size_t kind = task * CASES_PER_TASK; kind < end; kind++) {
        size_t row = job->first + job->kinds.first_row[kind];
        job->held->ranking[row] = log_risk(job, worker->index, row, 0, job->held->ranking_time);
    }
    return BCAT_OK;
}

static bcat_status find_risks(void *context, size_t task, bcat__worker *worker)
{
    const risk_job *job = context;
    const bcat__held_out *held = job->held;
    for (size_t i = task * CASES_PER_TASK; i < bcat__min((task + 1) * CASES_PER_TASK, job->rows);
         i++) {
        size_t row = job->first + i, like = job->first + job->kinds.first_row[job->kinds.of_row[i]];
        double value = held->ranking[like], entry = held->data->entry[row];
        if (like != row)
            held->ranking[row] = value;
        if (isnan(held->risk[row]))
            continue;
        if (held->data->delayed)
            value = log_risk(job, worker->index, row, entry, entry + held->horizon);
        held->risk[row] = -expm1(-value);
    }
    return BCAT_OK;
}

static bcat_status predict(risk_job *job, const bcat__posterior *posterior,
                           const bcat_control *control, bcat__arena *arena, bcat_error *err)
{
    const bcat__held_out *held = job->held;
    size_t inputs = held->inputs;
    const double **values = bcat__take(arena, inputs, sizeof *values);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < inputs; i++)
        values[i] = held->values[i] + job->first;
    BCAT_TRY(bcat__distinct_cases(inputs, values, job->rows, 0, nullptr, arena, &job->kinds, err));
    size_t cases = held->parts * (held->data->delayed ? job->rows : job->kinds.count);
    size_t draws = bcat__min(bcat__max(LANES_IN_ALL / cases, FEWEST_DRAWS), MOST_DRAWS);
    BCAT_TRY(bcat__posterior_thin(posterior, draws, arena, &job->posterior, err));

    size_t tasks = (job->rows - 1) / CASES_PER_TASK + 1;
    size_t threads = bcat__thread_count(control, tasks, false);
    job->curves = bcat__take(arena, threads, sizeof *job->curves);
    job->lanes = bcat__take(arena, threads, sizeof *job->lanes);
    for (size_t i = 0; i < threads && !arena->failed; i++) {
        job->curves[i] = bcat__curves_new(posterior->spec, job->posterior.draws, arena);
        job->lanes[i] = bcat__doubles(arena, bcat__padded(job->posterior.draws));
    }
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat_control ranking = bcat__stage(control, 0, 0.5), finding = bcat__stage(control, 0.5, 1);
    BCAT_TRY(bcat__parallel_for(&ranking, threads, (job->kinds.count - 1) / CASES_PER_TASK + 1,
                                rank_cases, job, err));
    return bcat__parallel_for(&finding, threads, tasks, find_risks, job, err);
}

bcat_status bcat__predict_part(const bcat__held_out *held, size_t part,
                               const bcat__posterior *posterior, const bcat_control *control,
                               bcat_error *err)
{
    risk_job job = {.held = held,
                    .first = held->starts[part],
                    .rows = held->starts[part + 1] - held->starts[part]};
    bcat__arena arena = {};
    bcat_status status = job.rows ? predict(&job, posterior, control, &arena, err) : BCAT_OK;
    bcat__arena_release(&arena);
    return status;
}
