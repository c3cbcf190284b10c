#include "apc/pairing.h"

#include "core/error.h"

#include <math.h>

/* An exact local run past either limit takes minutes, for digits that its bias makes void. Work is
 * counted in pairs, and a pair costs as much as searching COORDINATES_PER_PAIR coordinates. */
enum { MOST_SITES_UNSAMPLED = 250000, MOST_WORK_UNSAMPLED = 450000000, SAMPLED_WORK = 250000000 };
enum { MOST_DEFAULT_STARTS = 30000, FEWEST_DEFAULT_STARTS = 200, COORDINATES_PER_PAIR = 64 };
enum { PROBES = 32, SITES_PER_PROBE = 128, CACHED_COORDINATES = 1 << 14 };

static bcat__partner_source source_for(const bcat_apc *apc)
{
    if (apc->pairing == BCAT_PAIRS_EXACT)
        return BCAT_FROM_OWN_SITE;
    bool everyone = apc->pairing == BCAT_PAIRS_ALL && !apc->nearest && !bcat__sampled_ends(apc);
    return everyone ? BCAT_FROM_ALL_ENDS : BCAT_FROM_TREE;
}

static void set_query(const bcat__pairing *pairing, size_t site, bcat__found *found)
{
    bool finds_itself = bcat__site(&pairing->cells, site).ends > 0;
    found->rows = (double)(pairing->nearest + finds_itself);
    found->least_distance = pairing->least_distance;
    const bcat__points *points = &pairing->tree.points;
    if (!pairing->in_tree_order)
        bcat__locate_site(&pairing->metric, &pairing->cells, site, found->query);
    else
        for (size_t k = 0; k < pairing->tree.width; k++)
            found->query[k] = points->columns[k * points->stride + site];
}

void bcat__find_partners(const bcat__pairing *pairing, size_t count, const uint32_t *sites,
                         bcat__found *found)
{
    for (size_t i = 0; i < count; i++)
        set_query(pairing, sites[i], &found[i]);
    bcat__tree_search(&pairing->tree, count, found);
}

/* Of one start site. */
typedef struct cost {
    size_t pairs, measured;
} cost;

/* Searches from a few sites, unless there are too few for the cost to matter. */
static bcat_status probe(const bcat__pairing *pairing, cost *mean, bcat_error *err)
{
    const bcat__cells *cells = &pairing->cells;
    const bcat__kd_tree *tree = &pairing->tree;
    size_t probes = bcat__min(PROBES, cells->sites / SITES_PER_PROBE), pairs = 0, measured = 0;
    if (probes == 0 || pairing->source != BCAT_FROM_TREE)
        return BCAT_OK;
    bcat__arena arena = {0};
    bcat__found *found = bcat__found_new(tree, 1, tree->count, &arena);
    for (size_t i = 0; found && i < probes; i++) {
        uint32_t site = (uint32_t)((2 * i + 1) * cells->sites / (2 * probes));
        bcat__find_partners(pairing, 1, &site, found);
        measured += found->measured;
        for (size_t k = 0; k < found->count; k++)
            pairs += cells->first[found->sites[k] + 1] - cells->first[found->sites[k]];
    }
    bcat__arena_release(&arena);
    *mean = (cost){pairs / probes, measured / probes};
    return found ? BCAT_OK : bcat__out_of_memory(err);
}

/* 0 for every row. The steps are coarse, so that rounding in the probes hardly ever matters. */
static size_t start_rows_for(const bcat__pairing *pairing, cost mean)
{
    size_t work = mean.pairs + mean.measured * pairing->tree.width / COORDINATES_PER_PAIR;
    size_t sites = pairing->cells.sites, starts = MOST_DEFAULT_STARTS;
    if (pairing->apc->start_rows || pairing->apc->pairing != BCAT_PAIRS_LOCAL ||
        (sites <= MOST_SITES_UNSAMPLED && sites * work <= MOST_WORK_UNSAMPLED))
        return pairing->apc->start_rows;
    while (starts * work > SAMPLED_WORK && starts / 2 >= FEWEST_DEFAULT_STARTS)
        starts /= 2;
    return starts;
}

/* Samples the start rows, and suits the search to the data. */
static bcat_status plan(bcat__pairing *pairing, bcat_error *err)
{
    const bcat_apc *apc = pairing->apc;
    bcat__cells *cells = &pairing->cells;
    bcat__kd_tree *tree = &pairing->tree;
    cost mean = {0};
    BCAT_TRY(probe(pairing, &mean, err));
    size_t starts = start_rows_for(pairing, mean);
    if (starts && starts < apc->total)
        bcat__sample_starts(apc, starts, cells);
    bcat__keep_share(apc->share, apc->shares, cells);
    tree->flat = tree->count * tree->width > CACHED_COORDINATES && 2 * mean.measured > tree->count;

    /* In the order of the tree, partners lie together in memory, and each search finds the points
     * of the one before it in the cache. */
    pairing->in_tree_order = pairing->source == BCAT_FROM_TREE && !bcat__sampled_ends(apc);
    return pairing->in_tree_order ? bcat__reorder_sites(tree->sites, cells, err) : BCAT_OK;
}

bcat_status bcat__pairing_open(const bcat_apc *apc, size_t input, uint32_t *first_alike,
                               bcat__pairing *pairing, bcat_error *err)
{
    *pairing = (bcat__pairing){.apc = apc, .input = input, .source = source_for(apc)};
    bcat__cells *cells = &pairing->cells;
    BCAT_TRY(bcat__cells_build(apc, input, &pairing->arena, cells, first_alike, err));
    BCAT_TRY(bcat__number_values(cells, err));

    size_t ends = bcat__sampled_ends(apc) ? apc->end_rows : apc->total;
    pairing->nearest = apc->nearest ? bcat__min(apc->nearest, apc->total) : apc->total;
    if (apc->pairing == BCAT_PAIRS_LOCAL && !apc->nearest) {
        pairing->nearest = (size_t)ceil(sqrt((double)ends));
        pairing->least_distance = 1 / (double)ends;
    }
    if (pairing->source == BCAT_FROM_OWN_SITE)
        pairing->nearest = 0;
    else
        BCAT_TRY(bcat__mahalanobis_fit(apc, input, cells, &pairing->arena, &pairing->metric, err));
    BCAT_TRY(bcat__pairing_use_fold(pairing, 0, err));
    return plan(pairing, err);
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
        return bcat__tree_build(apc->kernels, &pairing->metric, &pairing->cells,
                                &pairing->ends_arena, &pairing->tree, err);
    if (pairing->source == BCAT_FROM_ALL_ENDS)
        return bcat__all_ends_build(apc, &pairing->metric, &pairing->cells, &pairing->ends_arena,
                                    &pairing->all_ends, err);
    return BCAT_OK;
}

void bcat__pairing_close(bcat__pairing *pairing)
{
    bcat__arena_release(&pairing->ends_arena);
    bcat__arena_release(&pairing->arena);
}
