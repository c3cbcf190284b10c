#include "apc/pairing.h"

#include "core/error.h"

#include <math.h>

/* Past this many sites, an exact local run takes minutes for digits that its bias makes void. */
enum { MOST_SITES_UNSAMPLED = 250000, DEFAULT_START_ROWS = 30000 };

static bcat__partner_source source_for(const bcat_apc *apc)
{
    if (apc->pairing == BCAT_PAIRS_EXACT)
        return BCAT_FROM_OWN_SITE;
    bool everyone = apc->pairing == BCAT_PAIRS_ALL && !apc->nearest && !bcat__sampled_ends(apc);
    return everyone ? BCAT_FROM_ROSTER : BCAT_FROM_TREE;
}

bcat_status bcat__pairing_open(const bcat_apc *apc, size_t input, uint32_t *first_alike,
                               bcat__pairing *pairing, bcat_error *err)
{
    *pairing = (bcat__pairing){.apc = apc, .input = input, .source = source_for(apc)};
    BCAT_TRY(bcat__cells_build(apc, input, &pairing->arena, &pairing->cells, first_alike, err));

    size_t starts = apc->start_rows;
    if (!starts && apc->pairing == BCAT_PAIRS_LOCAL && pairing->cells.sites > MOST_SITES_UNSAMPLED)
        starts = DEFAULT_START_ROWS;
    if (starts && starts < apc->total)
        bcat__sample_starts(apc, starts, &pairing->cells);
    bcat__keep_share(apc->share, apc->shares, &pairing->cells);

    size_t ends = bcat__sampled_ends(apc) ? apc->end_rows : apc->total;
    pairing->nearest = apc->nearest ? bcat__min(apc->nearest, apc->total) : apc->total;
    if (apc->pairing == BCAT_PAIRS_LOCAL && !apc->nearest) {
        pairing->nearest = (size_t)ceil(sqrt((double)ends));
        pairing->least_distance = 1 / (double)ends;
    }
    if (pairing->source == BCAT_FROM_OWN_SITE)
        pairing->nearest = 0;
    else
        BCAT_TRY(
            bcat__metric_fit(apc, input, &pairing->cells, &pairing->arena, &pairing->metric, err));
    return bcat__pairing_use_fold(pairing, 0, err);
}

/* The sites take the order of the tree, so that partners lie together in memory, and each search
 * finds the points of the one before it in the cache. */
static bcat_status plant_tree(bcat__pairing *pairing, bcat_error *err)
{
    BCAT_TRY(bcat__tree_build(pairing->apc->kernels, &pairing->metric, &pairing->cells,
                              &pairing->ends_arena, &pairing->tree, err));
    if (bcat__sampled_ends(pairing->apc))
        return BCAT_OK;
    BCAT_TRY(bcat__reorder_sites(pairing->tree.sites, &pairing->cells, err));
    for (uint32_t site = 0; site < pairing->tree.count; site++)
        pairing->tree.sites[site] = site;
    return BCAT_OK;
}

bcat_status bcat__pairing_use_fold(bcat__pairing *pairing, size_t fold, bcat_error *err)
{
    const bcat_apc *apc = pairing->apc;
    if (bcat__sampled_ends(apc))
        bcat__sample_ends(apc, apc->end_rows, fold, &pairing->cells);
    if (fold == 1) /* So that a fold's partners reach as far as the whole sample's. */
        pairing->nearest = (pairing->nearest + BCAT_END_FOLDS - 1) / BCAT_END_FOLDS;
    bcat__arena_release(&pairing->ends_arena);
    if (pairing->source == BCAT_FROM_TREE)
        return plant_tree(pairing, err);
    if (pairing->source == BCAT_FROM_ROSTER)
        return bcat__roster_build(apc, &pairing->metric, &pairing->cells, &pairing->ends_arena,
                                  &pairing->roster, err);
    return BCAT_OK;
}

void bcat__pairing_close(bcat__pairing *pairing)
{
    bcat__arena_release(&pairing->ends_arena);
    bcat__arena_release(&pairing->arena);
}

void bcat__find_partners(const bcat__pairing *pairing, size_t site, double *query,
                         bcat__found *found)
{
    bool finds_itself = bcat__site(&pairing->cells, site).ends > 0;
    const bcat__points *points = &pairing->tree.points;
    if (bcat__sampled_ends(pairing->apc))
        bcat__locate_site(&pairing->metric, &pairing->cells, site, query);
    else
        for (size_t k = 0; k < pairing->tree.width; k++)
            query[k] = points->columns[k * points->stride + site];
    bcat__tree_search(&pairing->tree, query, (double)(pairing->nearest + finds_itself),
                      pairing->least_distance, found);
}
