#include "apc/roster.h"

#include "core/error.h"

/* Gives the first slots to the values that several cells share. `sizes` is zeroed scratch. */
static void assign_slots(bcat__roster *roster, const bcat__kinds *values, uint32_t *sizes)
{
    for (size_t i = 0; i < roster->cells->count; i++)
        sizes[values->of_row[i]]++;
    size_t lone = roster->slots = values->count;
    roster->first_extra[0] = (uint32_t)values->count;
    for (size_t value = 0; value < values->count; value++) {
        size_t slot = sizes[value] > 1 ? roster->shared++ : --lone;
        if (sizes[value] > 1)
            roster->first_extra[slot + 1] = roster->first_extra[slot] + sizes[value] - 1;
        sizes[value] = (uint32_t)slot;
    }
    for (size_t i = 0; i < roster->cells->count; i++)
        roster->slot[i] = sizes[values->of_row[i]];
}

bcat_status bcat__roster_build(const bcat_apc *apc, const bcat__metric *metric,
                               const bcat__cells *cells, bcat__arena *arena, bcat__roster *roster,
                               bcat_error *err)
{
    *roster = (bcat__roster){
        .apc = apc,
        .cells = cells,
        .points = bcat__points_new(metric, cells->count, apc->total > cells->count, arena),
        .values = bcat__doubles(arena, cells->count + BCAT_PAIR_SLACK),
        .slot = bcat__take(arena, cells->count, sizeof(uint32_t)),
        .point = bcat__take(arena, cells->count, sizeof(uint32_t)),
        .first_extra = bcat__take(arena, cells->count + 1, sizeof(uint32_t))};
    uint32_t *placed = bcat__take(arena, cells->count, sizeof *placed);
    uint32_t *rows = bcat__take(arena, cells->count, sizeof *rows);
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat__kinds values;
    BCAT_TRY(bcat__number_values(cells, arena, &values, err));
    assign_slots(roster, &values, rows);

    for (size_t i = 0; i < cells->count; i++) {
        uint32_t slot = roster->slot[i], earlier = placed[slot]++;
        uint32_t point = roster->point[i] =
            earlier ? roster->first_extra[slot] + earlier - 1 : slot;
        roster->values[slot] = cells->cell[i].u;
        if (roster->points.mass)
            roster->points.mass[point] = cells->cell[i].count;
        rows[point] = cells->cell[i].row;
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
