/* Follows each subject from time 0. Censoring is one more outcome, tried last each day. */
#include "core/error.h"
#include "core/parallel.h"
#include "kernels/isa.h"
#include "simulate/simulator.h"
#include "simulate/trials.h"

#include <float.h>

enum { ROWS_PER_TASK = 2048 };

#define UNSEEN UINT32_MAX
constexpr double DAYS_BETWEEN_POLLS = 1e6;

typedef struct simulation {
    const bcat_simulator *simulator;
    uint64_t seed;
    size_t rows;
    double *chances; /* [thread][piece][outcome + 1] */
    double *times, *uppers;
    uint32_t *outcomes; /* A place among the names, or UNSEEN. */
} simulation;

static size_t chances_size(const bcat_simulator *simulator)
{
    /* Padded, so that threads share no cache line. */
    return bcat__padded(simulator->pieces.count * (simulator->outcomes + 1));
}

/* `own` replaces the first outcome's chance. */
static void fill_chances(const bcat_simulator *simulator, size_t row, double own, double *chances)
{
    size_t width = simulator->outcomes + 1;
    memset(chances, 0, chances_size(simulator) * sizeof *chances);
    for (const bcat__influence *i = simulator->influences; i; i = i->next)
        for (size_t piece = 0; piece < simulator->pieces.count; piece++)
            chances[piece * width + i->outcome] +=
                (i->weights ? i->weights[row] : 1) * i->effects[piece];
    for (size_t piece = 0; piece < simulator->pieces.count; piece++) {
        for (size_t outcome = 0; outcome < simulator->outcomes; outcome++) {
            double *chance = &chances[piece * width + outcome];
            double base = outcome ? simulator->chances[outcome][row] : own;
            const bcat__wear *wear = simulator->wears[outcome];
            double scaled =
                base * exp(fmax(fmin(wear && wear->stretches ? -*chance : *chance, 700), -700));
            *chance = simulator->daily ? scaled / (1 - base + scaled) : scaled;
        }
    }
}

static void set_censoring(const bcat_simulator *simulator, double chance, double *chances)
{
    for (size_t piece = 1; piece <= simulator->pieces.count; piece++)
        chances[piece * (simulator->outcomes + 1) - 1] = chance;
}

/* Writes the outcome as bcat__run_trials numbers it. */
static bcat_status wait_until(const bcat__trials *trials, double *time, double limit,
                              bcat__random *random, bcat__worker *worker, size_t *outcome)
{
    const double *last = trials->chance + (trials->pieces - 1) * trials->outcomes;
    double leaving = 0;
    for (size_t i = 0; i < trials->outcomes; i++)
        leaving += last[i];
    double step = trials->daily ? DAYS_BETWEEN_POLLS : DBL_MAX;
    if (leaving == 0 && isinf(limit))
        limit = trials->edges[trials->pieces - 1];
    *outcome = 0;
    while (!*outcome && *time < fmin(limit, DBL_MAX)) {
        *outcome = bcat__run_trials(trials, time, fmin(limit, *time + step), random);
        if (!*outcome && *time < limit)
            BCAT_TRY(bcat__poll(worker, 0));
    }
    return BCAT_OK;
}

static double own_chance(const bcat_simulator *simulator, size_t row, bcat__random *random)
{
    double mean = simulator->chances[0][row], shape = simulator->shape;
    bool differs = shape > 0 && mean > 1e-290 && mean < 1;
    return differs ? bcat__beta(random, shape, shape * (1 - mean) / mean) : mean;
}

/* A row is inspected at each multiple of the period, and when its observation ends. */
static void inspect(const simulation *r, size_t row, double entry, double stop)
{
    double period = r->simulator->inspections, time = r->times[row];
    bool ended = r->outcomes[row] != BCAT_CENSORED;
    r->uppers[row] = ended ? fmin(ceil(time / period) * period, stop) : NAN;
    if (ended || time < stop)
        r->times[row] =
            fmax((ended ? ceil(time / period) - 1 : floor(time / period)) * period, entry);
}

/* Follows the subject that starts at `row` through the rows that continue it. */
static bcat_status follow_subject(const simulation *r, size_t row, bcat__worker *worker)
{
    const bcat_simulator *simulator = r->simulator;
    double *chances = r->chances + worker->index * chances_size(simulator);
    const bcat__wear *wears[BCAT_MAX_CAUSES + 1] = {};
    double shapes[BCAT_MAX_CAUSES + 1] = {}, lives[BCAT_MAX_CAUSES + 1];
    const bcat__trials trials = {simulator->daily,
                                 simulator->outcomes + 1,
                                 simulator->pieces.count,
                                 simulator->pieces.edges,
                                 chances,
                                 wears,
                                 shapes,
                                 lives};
    bcat__random random = bcat__stream(r->seed, BCAT_STREAM_SIMULATE, row);
    double own = own_chance(simulator, row, &random), time = 0;
    bool cured = simulator->cures && bcat__uniform(&random) < simulator->cures[row];
    for (size_t i = 0; i < simulator->outcomes; i++) {
        wears[i] = simulator->wears[i];
        shapes[i] = wears[i] ? simulator->shapes[i][row] : 0;
        lives[i] = wears[i] ? wears[i]->life(shapes[i], &random) : 0;
    }
    size_t outcome = 0;
    do {
        double entry = simulator->entries ? simulator->entries[row] : 0;
        double stop = fmin(simulator->limit, simulator->stops ? simulator->stops[row] : INFINITY);
        fill_chances(simulator, row,
                     cured                  ? 0
                     : simulator->shape > 0 ? own
                                            : simulator->chances[0][row],
                     chances);
        BCAT_TRY(wait_until(&trials, &time, entry, &random, worker, &outcome));
        if (outcome || entry > stop || (entry == stop && entry > 0))
            break;
        set_censoring(simulator, simulator->censoring, chances);
        BCAT_TRY(wait_until(&trials, &time, stop, &random, worker, &outcome));
        if (!outcome && (time < stop || time >= DBL_MAX))
            return bcat__fail(worker->err, BCAT_ERR_DATA, "%s never leaves and is never censored",
                              bcat__table_place(simulator->subjects, row).text);
        r->times[row] = time;
        r->outcomes[row] = (uint32_t)(outcome % trials.outcomes);
        if (simulator->inspections > 0)
            inspect(r, row, entry, stop);
        double kept = simulator->kept[r->outcomes[row] != BCAT_CENSORED];
        if (kept < 1 && bcat__uniform(&random) >= kept)
            r->outcomes[row] = UNSEEN;
    } while (!outcome && ++row < r->rows && simulator->continues && simulator->continues[row]);
    return BCAT_OK;
}

static bcat_status follow_rows(void *context, size_t task, bcat__worker *worker)
{
    const simulation *r = context;
    for (size_t row = task * ROWS_PER_TASK; row < bcat__min((task + 1) * ROWS_PER_TASK, r->rows);
         row++)
        if (!r->simulator->continues || !r->simulator->continues[row])
            BCAT_TRY(follow_subject(r, row, worker));
    return BCAT_OK;
}

static bcat_status tabulate(const simulation *r, uint32_t *seen, bcat_table **out, bcat_error *err)
{
    const bcat_simulator *simulator = r->simulator;
    size_t count = 0;
    for (size_t row = 0; row < r->rows; row++) {
        if (r->outcomes[row] == UNSEEN)
            continue;
        r->times[count] = r->times[row];
        r->uppers[count] = r->uppers[row];
        r->outcomes[count] = r->outcomes[row];
        seen[count++] = (uint32_t)row;
    }
    bcat_table *table;
    BCAT_TRY(count == r->rows ? bcat__table_share(simulator->subjects, &table, err)
                              : bcat__table_take(simulator->subjects, count, seen, &table, err));
    bcat_status status = bcat_table_add_numbers(table, "time", r->times, err);
    if (status == BCAT_OK)
        status = bcat__table_add_levels(table, "outcome", r->outcomes, simulator->outcomes + 1,
                                        simulator->names, err);
    if (status == BCAT_OK && simulator->inspections > 0)
        status = bcat_table_add_numbers(table, "upper", r->uppers, err);
    for (size_t i = 0; i < count; i++)
        r->uppers[i] = 1 / simulator->kept[r->outcomes[i] != BCAT_CENSORED];
    if (status == BCAT_OK && simulator->kept[0] * simulator->kept[1] < 1)
        status = bcat_table_add_numbers(table, "weight", r->uppers, err);
    if (status == BCAT_OK)
        *out = table;
    else
        bcat_table_free(table);
    return status;
}

bcat_status bcat_simulator_run(const bcat_simulator *simulator, uint64_t seed,
                               const bcat_control *control, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(simulator);
    if (simulator->outcomes == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the simulator has no outcome");
    size_t rows = bcat_table_rows(simulator->subjects);
    size_t tasks = (rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    size_t threads = bcat__thread_count(control, tasks, false);
    bcat__arena arena = {};
    simulation r = {.simulator = simulator,
                    .seed = seed,
                    .rows = rows,
                    .chances = bcat__doubles(&arena, threads * chances_size(simulator)),
                    .times = bcat__doubles(&arena, rows),
                    .uppers = bcat__doubles(&arena, rows),
                    .outcomes = bcat__take(&arena, rows, sizeof(uint32_t))};
    uint32_t *seen = bcat__take(&arena, rows, sizeof *seen);
    bcat_status status = arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
    for (size_t row = 0; row < rows && status == BCAT_OK; row++)
        r.outcomes[row] = UNSEEN;
    if (status == BCAT_OK)
        status = bcat__parallel_for(control, threads, tasks, follow_rows, &r, err);
    if (status == BCAT_OK)
        status = tabulate(&r, seen, out, err);
    bcat__arena_release(&arena);
    return status;
}
