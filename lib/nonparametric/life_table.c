#include "nonparametric/life_table.h"

#include "core/error.h"
#include "core/sort.h"

#include <math.h>
#include <string.h>

bcat__spells bcat__spells_take(const bcat_dataset *data, size_t rows, bcat__arena *arena)
{
    return (bcat__spells){.rows = rows,
                          .causes = data->schema->causes,
                          .entry = data->delayed ? bcat__doubles(arena, rows) : nullptr,
                          .time = bcat__doubles(arena, rows),
                          .count = data->weighted ? bcat__doubles(arena, rows) : nullptr,
                          .outcome = bcat__take(arena, rows, sizeof(uint8_t)),
                          .row = bcat__take(arena, rows, sizeof(uint32_t))};
}

bcat__spells *bcat__spells_of(const bcat_dataset *data, bool by_group, bcat__arena *arena)
{
    size_t count = by_group ? data->schema->grouping.levels : 1;
    bcat__spells *groups = bcat__take(arena, count, sizeof *groups);
    if (!groups)
        return nullptr;
    for (size_t row = 0; row < data->rows; row++)
        groups[by_group ? data->group[row] : 0].rows++;
    for (bcat__spells *group = groups; group < groups + count; group++) {
        *group = bcat__spells_take(data, group->rows, arena);
        group->count = group->count ? group->count : bcat__doubles(arena, group->rows);
        group->rows = 0;
    }
    if (arena->failed)
        return nullptr;
    for (size_t row = 0; row < data->rows; row++) {
        bcat__spells *group = &groups[by_group ? data->group[row] : 0];
        size_t i = group->rows++;
        if (group->entry)
            group->entry[i] = data->entry[row];
        group->time[i] = data->time[row];
        group->count[i] = data->weight[row];
        group->outcome[i] = data->outcome[row];
        group->row[i] = (uint32_t)row;
    }
    return groups;
}

/* The times at which rows leave, then those at which they enter, and the step of each. */
typedef struct instants {
    size_t count;
    const double *time;
    uint32_t *step;
} instants;

/* Small whole numbers are their own steps, and need no sort. Returns the count of steps, or 0. */
static size_t step_by_day(const instants *all)
{
    double limit = fmin(2 * (double)all->count + 16, 1 / (BCAT_TIED - 1));
    size_t steps = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (!(all->time[i] < limit) || (all->step[i] = (uint32_t)all->time[i]) != all->time[i])
            return 0;
        steps = bcat__max(steps, all->step[i] + 1);
    }
    return steps;
}

static bcat_status find_steps(bcat__life_table *table, const instants *all, bcat__arena *scratch,
                              bcat__arena *arena, bcat_error *err)
{
    table->steps = step_by_day(all);
    table->time = bcat__doubles(arena, table->steps ? table->steps : all->count);
    uint32_t *order = bcat__take(scratch, table->steps ? 0 : all->count, sizeof *order);
    if (!table->time || !order)
        return bcat__out_of_memory(err);
    for (size_t step = 0; step < table->steps; step++)
        table->time[step] = (double)step;
    if (table->steps)
        return BCAT_OK;

    BCAT_TRY(bcat__order(all->count, all->time, order, err));
    for (size_t i = 0; i < all->count; i++) {
        double time = all->time[order[i]];
        if (i == 0 || time > BCAT_TIED * table->time[table->steps - 1])
            table->time[table->steps++] = time;
        all->step[order[i]] = (uint32_t)(table->steps - 1);
    }
    return BCAT_OK;
}

static void tally(bcat__life_table *table, const bcat__spells *spells, const uint32_t *step)
{
    double waiting = 0;
    for (size_t i = 0; i < spells->rows; i++) {
        double count = spells->count ? spells->count[i] : 1;
        size_t last = step[i], outcome = spells->outcome[i];
        if (spells->entry && spells->entry[i] > 0) {
            /* A row whose entry ties with its time was at risk only if it had an outcome. */
            size_t first = step[spells->rows + i] + 1;
            if (first > last && outcome == BCAT_CENSORED)
                continue;
            table->at_risk[bcat__min(first, last)] += count;
        } else {
            waiting += count;
        }
        table->censored[outcome * table->steps + last] += count;
    }
    for (size_t k = 0; k < table->steps; k++) {
        for (size_t cause = 0; spells->causes > 1 && cause < spells->causes; cause++)
            table->ended[k] += table->events[cause * table->steps + k];
        table->at_risk[k] += waiting;
        waiting = table->at_risk[k] - table->ended[k] - table->censored[k];
    }
}

static bcat_status build(bcat__life_table *table, const bcat__spells *spells, bcat__arena *scratch,
                         bcat__arena *arena, bcat_error *err)
{
    size_t rows = spells->rows, count = spells->entry ? 2 * rows : rows;
    double *times = spells->entry ? bcat__doubles(scratch, count) : spells->time;
    instants all = {count, times, bcat__take(scratch, count, sizeof *all.step)};
    if (!times || !all.step)
        return bcat__out_of_memory(err);
    if (spells->entry) {
        memcpy(times, spells->time, rows * sizeof *times);
        memcpy(times + rows, spells->entry, rows * sizeof *times);
    }
    BCAT_TRY(find_steps(table, &all, scratch, arena, err));

    /* The events follow the censored, so that an outcome indexes both. */
    table->censored = bcat__doubles(arena, (1 + spells->causes) * table->steps);
    table->at_risk = bcat__doubles(arena, table->steps);
    table->ended = spells->causes > 1 ? bcat__doubles(arena, table->steps) : nullptr;
    if (arena->failed)
        return bcat__out_of_memory(err);
    table->events = table->censored + table->steps;
    table->ended = table->ended ? table->ended : table->events;
    tally(table, spells, all.step);
    return BCAT_OK;
}

bcat_status bcat__life_table_init(bcat__life_table *table, const bcat__spells *spells,
                                  bcat__arena *arena, bcat_error *err)
{
    bcat__arena scratch = {};
    bcat_status status = build(table, spells, &scratch, arena, err);
    bcat__arena_release(&scratch);
    return status;
}

/* Adds `weight` times the survival. */
static void integrate(bcat__integral *sum, const bcat__walk *walk, double weight)
{
    sum->value += weight * walk->survival;
    sum->variance += weight * (2 * sum->covariance + weight * walk->variance);
    sum->covariance += weight * walk->variance;
}

static void pass_time(bcat__walk *walk, double time, double at_risk)
{
    double length = time > walk->time ? time - walk->time : 0;
    integrate(&walk->area, walk, length);
    walk->exposure += length * at_risk;
    walk->time += length;
    walk->at_risk = at_risk;
}

/* The shares that stay and that the cause ends are multinomial, and independent of the past. */
static void pass_outcomes(bcat__walk *walk, double at_risk, double ended, double events)
{
    double stay = (at_risk - ended) / at_risk, hazard = events / at_risk;
    double noise = walk->survival * walk->survival / at_risk;
    integrate(&walk->incidence, walk, hazard);
    walk->incidence.variance += noise * hazard * (1 - hazard);
    walk->incidence.covariance = stay * (walk->incidence.covariance - noise * hazard);
    walk->area.covariance *= stay;
    walk->variance = stay * (stay * walk->variance + noise * (ended / at_risk));
    walk->survival *= stay;
    walk->ended += ended;
    walk->hazard += hazard;
    walk->events += events;
}

void bcat__walk_to(bcat__walk *walk, double time)
{
    const bcat__life_table *table = walk->table;
    const double *events = table->events + walk->cause * table->steps;
    walk->ended = walk->events = walk->censored = walk->exposure = 0;
    size_t k = walk->next_step;
    for (; k < table->steps && table->time[k] <= BCAT_TIED * time; k++) {
        pass_time(walk, table->time[k], table->at_risk[k]);
        if (table->ended[k] > 0)
            pass_outcomes(walk, table->at_risk[k], table->ended[k], events[k]);
        walk->censored += table->censored[k];
    }
    walk->next_step = k;
    if (k == 0 || time > BCAT_TIED * table->time[k - 1])
        pass_time(walk, time, k < table->steps ? table->at_risk[k] : 0);
}

bcat_status bcat__check_times(size_t count, const double *times, bcat_error *err)
{
    if (count && !times)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "times is NULL, but count is %zu", count);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(times[i]) || times[i] < 0 || (i > 0 && times[i] <= times[i - 1]))
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "times[%zu] is %g; times are finite, ascending and not negative", i,
                              times[i]);
    return BCAT_OK;
}
