/* The EM algorithm shares each interval's events among its steps by the present estimate, and takes
 * Kaplan-Meier's of the result. */
#include "nonparametric/turnbull.h"

#include "core/error.h"
#include "core/pieces.h"

constexpr double TOLERANCE = 1e-10; /* Of the change in the survival curve. */
constexpr double MOST_WORK = 3e8;   /* Intervals and steps, times iterations. */

enum { FEWEST_ITERATIONS = 200, MOST_ITERATIONS = 100000 };

typedef struct event_interval {
    size_t first, end; /* Its steps. */
    double count;
} event_interval;

typedef struct estimation {
    bcat__life_table *table;
    size_t count;
    event_interval *intervals;
    double *entering, *exact; /* By step. */
    double *mass, *tail;      /* The estimate: in a step, and from it on. */
    double *pull;
} estimation;

/* The steps are those of a life table in which each interval has a row that leaves at either end.
 */
static bcat_status find_steps(estimation *e, const bcat_dataset *data, const bcat__spells *spells,
                              bcat__arena *scratch, bcat__arena *arena, bcat_error *err)
{
    size_t rows = spells->rows;
    bcat__spells ends = bcat__spells_take(data, 2 * rows, scratch);
    ends.count = bcat__doubles(scratch, 2 * rows);
    if (scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < rows; i++) {
        if (ends.entry)
            ends.entry[i] = spells->entry[i];
        ends.time[i] = data->upper[spells->row[i]];
        ends.count[i] = spells->count[i];
        ends.outcome[i] = spells->outcome[i];
        ends.time[rows + i] = spells->time[i];
    }
    return bcat__life_table_init(e->table, &ends, arena, err);
}

static size_t step_at(const bcat__life_table *table, double time)
{
    size_t step = 0;
    for (size_t span = table->steps; span > 1; span -= span / 2)
        step += table->time[step + span / 2] <= time ? span / 2 : 0;
    return step;
}

/* Only a step that ends an interval, with the start of one since the last such step, has mass. */
static void start_estimate(estimation *e, const bcat_dataset *data, const bcat__spells *spells)
{
    const bcat__life_table *table = e->table;
    double *starts = e->pull, staying = 0;
    for (size_t k = 0; k < table->steps; k++) {
        e->entering[k] = table->at_risk[k] - staying;
        staying = table->at_risk[k] - table->ended[k] - table->censored[k];
        starts[k] += e->entering[k] > 1e-9;
        starts[k + 1] = table->censored[k] > 0;
        table->earliest[k] = table->time[k - (k > 0)];
    }
    for (size_t i = 0; i < spells->rows; i++) {
        size_t last = step_at(table, data->upper[spells->row[i]]);
        size_t first = bcat__min(step_at(table, spells->time[i]) + 1, last);
        if (spells->outcome[i] == BCAT_CENSORED)
            continue;
        starts[first] = 1;
        if (spells->time[i] == data->upper[spells->row[i]])
            table->earliest[last] = table->time[last];
        if (first == last)
            e->exact[last] += spells->count[i];
        else
            e->intervals[e->count++] = (event_interval){first, last + 1, spells->count[i]};
    }
    bool open = false;
    for (size_t k = 0; k < table->steps; k++) {
        open |= starts[k] > 0;
        e->mass[k] = open && table->ended[k] > 0;
        open &= e->mass[k] == 0;
    }
    for (size_t k = table->steps; k-- > 0;)
        e->tail[k] = e->tail[k + 1] + e->mass[k];
}

/* Returns the largest change in the survival curve. */
static double iterate(estimation *e)
{
    bcat__life_table *table = e->table;
    memset(e->pull, 0, (table->steps + 1) * sizeof *e->pull);
    for (const event_interval *i = e->intervals; i < e->intervals + e->count; i++) {
        double pull =
            i->count / fmax(e->tail[i->first] - e->tail[i->end], 1e-12 * e->tail[i->first]);
        e->pull[i->first] += pull;
        e->pull[i->end] -= pull;
    }
    double pull = 0, at_risk = 0, survival = 1, change = 0;
    for (size_t k = 0; k < table->steps; k++) {
        pull += e->pull[k];
        at_risk += e->entering[k];
        table->ended[k] =
            fmin(e->exact[k] + fmax(pull, 0) * e->mass[k], at_risk = fmax(at_risk, 0));
        table->at_risk[k] = at_risk;
        change = fmax(change, fabs(survival - e->tail[k]));
        e->tail[k] = survival;
        /* With late entry, others may follow a step at which all leave. */
        e->mass[k] = table->ended[k] > 0 ? survival * fmin(table->ended[k] / at_risk, 1 - 1e-6) : 0;
        survival -= e->mass[k];
        at_risk -= table->ended[k] + table->censored[k];
    }
    e->tail[table->steps] = survival;
    return change;
}

static bcat_status estimate(estimation *e, const bcat_dataset *data, const bcat__spells *spells,
                            bcat__arena *scratch, bcat__arena *arena, bcat_error *err)
{
    BCAT_TRY(find_steps(e, data, spells, scratch, arena, err));
    size_t steps = e->table->steps;
    e->intervals = bcat__take(scratch, spells->rows, sizeof *e->intervals);
    e->table->earliest = bcat__doubles(arena, steps);
    double *arrays = bcat__doubles(scratch, 5 * (steps + 1));
    if (scratch->failed || arena->failed)
        return bcat__out_of_memory(err);
    e->entering = arrays;
    e->exact = e->entering + steps + 1;
    e->mass = e->exact + steps + 1;
    e->tail = e->mass + steps + 1;
    e->pull = e->tail + steps + 1;
    start_estimate(e, data, spells);
    double most =
        fmin(fmax(MOST_WORK / (double)(e->count + 4 * steps), FEWEST_ITERATIONS), MOST_ITERATIONS);
    for (size_t i = 0; i < (size_t)most && iterate(e) > TOLERANCE;)
        i++;
    return BCAT_OK;
}

bcat_status bcat__turnbull(bcat__life_table *table, const bcat_dataset *data,
                           const bcat__spells *spells, bcat__arena *arena, bcat_error *err)
{
    bcat__arena scratch = {};
    bcat_status status =
        estimate(&(estimation){.table = table}, data, spells, &scratch, arena, err);
    bcat__arena_release(&scratch);
    return status;
}
