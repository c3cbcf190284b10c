#include "apc/all_ends.h"

#include "core/error.h"

/* Gives the first slots to the values that several cells share. `sizes` is zeroed scratch. */
static void assign_slots(bcat__all_ends *all, uint32_t *sizes)
{
    const bcat__cells *cells = all->cells;
    for (size_t i = 0; i < cells->count; i++)
        sizes[cells->cell[i].value]++;
    size_t lone = all->slots = cells->values;
    all->first_extra[0] = (uint32_t)cells->values;
    for (size_t value = 0; value < cells->values; value++) {
        size_t slot = sizes[value] > 1 ? all->shared++ : --lone;
        if (sizes[value] > 1)
            all->first_extra[slot + 1] = all->first_extra[slot] + sizes[value] - 1;
        sizes[value] = (uint32_t)slot;
    }
    for (size_t i = 0; i < cells->count; i++)
        all->slot[i] = sizes[cells->cell[i].value];
}

bcat_status bcat__all_ends_build(const bcat_apc *apc, const bcat__mahalanobis *metric,
                                 const bcat__cells *cells, bcat__arena *arena, bcat__all_ends *all,
                                 bcat_error *err)
{
    *all =
        (bcat__all_ends){.apc = apc,
                         .cells = cells,
                         .points = bcat__points_new(&(bcat__space){.metric = metric}, cells->count,
                                                    apc->total > cells->count, arena),
                         .values = bcat__doubles(arena, cells->count + BCAT_PAIR_SLACK),
                         .slot = bcat__take(arena, cells->count, sizeof(uint32_t)),
                         .point = bcat__take(arena, cells->count, sizeof(uint32_t)),
                         .first_extra = bcat__take(arena, cells->count + 1, sizeof(uint32_t))};
    uint32_t *placed = bcat__take(arena, cells->count, sizeof *placed);
    uint32_t *rows = bcat__take(arena, cells->count, sizeof *rows);
    if (arena->failed)
        return bcat__out_of_memory(err);
    assign_slots(all, rows);

    for (size_t i = 0; i < cells->count; i++) {
        uint32_t slot = all->slot[i], earlier = placed[slot]++;
        uint32_t point = all->point[i] = earlier ? all->first_extra[slot] + earlier - 1 : slot;
        all->values[slot] = cells->cell[i].u;
        if (all->points.mass)
            all->points.mass[point] = cells->cell[i].count;
        rows[point] = cells->cell[i].row;
    }
    bcat__locate(metric, cells->count, rows, all->points.columns, all->points.stride);
    return BCAT_OK;
}

static void weigh_points(const bcat__all_ends *all, size_t site, const double *query, size_t first,
                         size_t count, double *weights)
{
    all->apc->kernels->weigh(&all->points, query, first, count, all->apc->constant, weights);
    for (size_t i = all->cells->first[site]; i < all->cells->first[site + 1]; i++)
        if (all->point[i] >= first && all->point[i] < first + count)
            weights[all->point[i] - first] = 0;
}

void bcat__all_ends_weigh(const bcat__all_ends *all, size_t site, const double *query, size_t first,
                          size_t count, double *scratch, double *weights)
{
    weigh_points(all, site, query, first, count, weights);
    if (first >= all->shared)
        return;
    size_t shared = bcat__min(count, all->shared - first);
    const uint32_t *extra = all->first_extra + first;
    weigh_points(all, site, query, extra[0], extra[shared] - extra[0], scratch);
    for (size_t i = 0; i < shared; i++) {
        size_t size = extra[i + 1] - extra[i];
        weights[i] += size == 1 ? *scratch : all->apc->kernels->sum(size, scratch);
        scratch += size;
    }
}
