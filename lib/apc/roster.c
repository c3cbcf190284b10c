#include "apc/roster.h"

#include "core/error.h"

/* `next` ends up holding, for each value, the point of its first cell. */
static void assign_slots(bcat__roster *roster, uint32_t *next)
{
    const bcat__cells *cells = roster->cells;
    for (size_t i = 0; i < cells->count; i++)
        next[cells->cell[i].value]++;
    size_t lone = cells->values;
    roster->first_extra[0] = (uint32_t)cells->values;
    for (size_t value = 0; value < cells->values; value++) {
        size_t slot = next[value] > 1 ? roster->shared++ : --lone;
        if (next[value] > 1)
            roster->first_extra[slot + 1] = roster->first_extra[slot] + next[value] - 1;
        next[value] = roster->slot[value] = (uint32_t)slot;
    }
}

bcat_status bcat__roster_build(const bcat_apc *apc, size_t input, const bcat__metric *metric,
                               const bcat__cells *cells, bcat__arena *arena, bcat__roster *roster,
                               bcat_error *err)
{
    *roster = (bcat__roster){
        .apc = apc,
        .cells = cells,
        .points = bcat__points_new(metric, cells->count, apc->total > cells->count, arena),
        .values = bcat__doubles(arena, cells->values + BCAT_PAIR_SLACK),
        .slot = bcat__take(arena, cells->values, sizeof(uint32_t)),
        .point = bcat__take(arena, cells->count, sizeof(uint32_t)),
        .first_extra = bcat__take(arena, cells->values + 1, sizeof(uint32_t))};
    uint32_t *next = bcat__take(arena, cells->values, sizeof *next);
    uint32_t *rows = bcat__take(arena, cells->count, sizeof *rows);
    if (arena->failed)
        return bcat__out_of_memory(err);

    assign_slots(roster, next);
    for (size_t i = 0; i < cells->count; i++) {
        const bcat__cell *cell = &cells->cell[i];
        uint32_t point = roster->point[i] = next[cell->value]++;
        if (point < cells->values)
            roster->values[point] = bcat__key_value(&apc->inputs[input].data, cell->row);
        if (point < roster->shared)
            next[cell->value] = roster->first_extra[point];
        if (roster->points.mass)
            roster->points.mass[point] = cell->count;
        rows[point] = cell->row;
    }
    bcat__locate(metric, cells->count, rows, roster->points.columns, roster->points.stride);
    return BCAT_OK;
}

static void weigh_points(const bcat__roster *roster, size_t site, const double *query, size_t first,
                         size_t count, double *weights)
{
    roster->apc->kernels->weigh(&roster->points, query, first, count, roster->apc->constant,
                                weights);
    for (size_t i = roster->cells->first[site]; i < roster->cells->first[site + 1]; i++)
        if (roster->point[i] >= first && roster->point[i] < first + count)
            weights[roster->point[i] - first] = 0;
}

void bcat__roster_weigh(const bcat__roster *roster, size_t site, const double *query, size_t first,
                        size_t count, double *scratch, double *weights)
{
    weigh_points(roster, site, query, first, count, weights);
    if (first >= roster->shared)
        return;
    size_t shared = bcat__min(count, roster->shared - first);
    const uint32_t *extra = roster->first_extra + first;
    weigh_points(roster, site, query, extra[0], extra[shared] - extra[0], scratch);
    for (size_t i = 0; i < shared; i++) {
        size_t size = extra[i + 1] - extra[i];
        weights[i] += size == 1 ? *scratch : roster->apc->kernels->sum(size, scratch);
        scratch += size;
    }
}
