/* Follows each subject from time 0. Censoring is one more outcome, tried last each day. */
#include "core/error.h"
#include "core/parallel.h"
#include "kernels/isa.h"
#include "simulate/simulator.h"
#include "simulate/trials.h"

#include <float.h>

enum { ROWS_PER_TASK = 2048 };

#define UNSEEN UINT32_MAX
#define DAYS_BETWEEN_POLLS 1e6

typedef struct run {
    const bcat_simulator *simulator;
    uint64_t seed;
    size_t rows;
    double *chances; /* [thread][piece][outcome + 1] */
    double *times;
    uint32_t *outcomes; /* A place among the names, or UNSEEN. */
} run;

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
            double scaled = base * exp(fmax(fmin(*chance, 700), -700));
            *chance = simulator->daily ? scaled / (1 - base + scaled) : scaled;
        }
    }
}

static void set_censoring(const bcat_simulator *simulator, double chance, double *chances)
{
    for (size_t piece = 1; piece <= simulator->pieces.count; piece++)
        chances[piece * (simulator->outcomes + 1) - 1] = chance;
}

/* Writes the outcome as bcat__try_luck numbers it. */
static bcat_status wait_until(const bcat__luck *luck, double *time, double limit,
                              bcat__random *random, bcat__worker *worker, size_t *outcome)
{
    const double *last = luck->chance + (luck->pieces - 1) * luck->outcomes;
    double leaving = 0;
    for (size_t i = 0; i < luck->outcomes; i++)
        leaving += last[i];
    double step = luck->daily ? DAYS_BETWEEN_POLLS : DBL_MAX;
    if (leaving == 0 && isinf(limit))
        limit = luck->edges[luck->pieces - 1];
    *outcome = 0;
    while (!*outcome && *time < fmin(limit, DBL_MAX)) {
        *outcome = bcat__try_luck(luck, time, fmin(limit, *time + step), random);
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

/* Follows the subject that starts at `row` through the rows that continue it. */
static bcat_status follow_subject(const run *r, size_t row, bcat__worker *worker)
{
    const bcat_simulator *simulator = r->simulator;
    double *chances = r->chances + worker->index * chances_size(simulator);
    const bcat__luck luck = {simulator->daily, simulator->outcomes + 1, simulator->pieces.count,
                             simulator->pieces.edges, chances};
    bcat__random random = bcat__stream(r->seed, BCAT_STREAM_SIMULATE, row);
    double own = own_chance(simulator, row, &random), time = 0;
    size_t outcome = 0;
    do {
        double entry = simulator->entries ? simulator->entries[row] : 0;
        double stop = fmin(simulator->limit, simulator->stops ? simulator->stops[row] : INFINITY);
        fill_chances(simulator, row, simulator->shape > 0 ? own : simulator->chances[0][row],
                     chances);
        BCAT_TRY(wait_until(&luck, &time, entry, &random, worker, &outcome));
        if (outcome || entry > stop || (entry == stop && entry > 0))
            break;
        set_censoring(simulator, simulator->censoring, chances);
        BCAT_TRY(wait_until(&luck, &time, stop, &random, worker, &outcome));
        if (!outcome && time < stop)
            return bcat__fail(worker->err, BCAT_ERR_DATA, "%s never leaves and is never censored",
                              bcat__table_place(simulator->subjects, row).text);
        r->times[row] = time;
        r->outcomes[row] = (uint32_t)(outcome % luck.outcomes);
    } while (!outcome && ++row < r->rows && simulator->continues && simulator->continues[row]);
    return BCAT_OK;
}

static bcat_status follow_rows(void *context, size_t task, bcat__worker *worker)
{
    const run *r = context;
    for (size_t row = task * ROWS_PER_TASK; row < bcat__min((task + 1) * ROWS_PER_TASK, r->rows);
         row++)
        if (!r->simulator->continues || !r->simulator->continues[row])
            BCAT_TRY(follow_subject(r, row, worker));
    return BCAT_OK;
}

static bcat_status tabulate(const run *r, uint32_t *seen, bcat_table **out, bcat_error *err)
{
    const bcat_simulator *simulator = r->simulator;
    size_t count = 0;
    for (size_t row = 0; row < r->rows; row++) {
        if (r->outcomes[row] == UNSEEN)
            continue;
        r->times[count] = r->times[row];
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
    bcat__arena arena = {0};
    run r = {.simulator = simulator,
             .seed = seed,
             .rows = rows,
             .chances = bcat__doubles(&arena, threads * chances_size(simulator)),
             .times = bcat__doubles(&arena, rows),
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
