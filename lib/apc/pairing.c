#include "apc/pairing.h"

#include "apc/mismatch.h"
#include "core/error.h"

#include <math.h>

/* An exact local run past either limit takes minutes, for digits that its bias makes void. Work is
 * counted in pairs, and a pair costs as much as searching COORDINATES_PER_PAIR coordinates. */
enum { MOST_SITES_UNSAMPLED = 250000, MOST_WORK_UNSAMPLED = 450000000, SAMPLED_WORK = 250000000 };
enum { MOST_DEFAULT_STARTS = 30000, FEWEST_DEFAULT_STARTS = 200, COORDINATES_PER_PAIR = 64 };
enum { PROBES = 32, SITES_PER_PROBE = 128, CACHED_COORDINATES = 1 << 14 };

/* Matched rows that nearly tie are all partners. The radius is this many rows' share of a standard
 * deviation, and no more than the most. */
constexpr double NEAR_TIE_ROWS = 10;
constexpr double MOST_NEAR_TIE = 0.1;

/* The truly nearest rows grow distant fast, so they are fewer than matched partners. */
enum { NEAREST_ONE_IN = 3, FEWEST_NEAREST = 3 };

/* Close partners are scarce if those found are this many times too far apart in u. */
constexpr double STRETCHED = 1.15;

bcat_status bcat__apc_shared_open(const bcat_apc *apc, uint32_t *row_of, bcat__apc_shared *shared,
                                  bcat_error *err)
{
    *shared = (bcat__apc_shared){.apc = apc};
    if (apc->pairing != BCAT_PAIRS_MATCHED)
        return BCAT_OK;
    shared->apc = &shared->subtable.apc;
    BCAT_TRY(bcat__subtable_build(apc, &shared->arena, &shared->subtable, row_of, err));
    BCAT_TRY(bcat__features_build(&shared->subtable, &shared->arena, &shared->features, err));
    return bcat__linear_fit(&shared->features, BCAT_NO_INPUT, &shared->arena, &shared->linear, err);
}

static bcat__partner_source source_for(const bcat_apc *apc)
{
    if (apc->pairing == BCAT_PAIRS_EXACT)
        return BCAT_FROM_OWN_SITE;
    bool everyone = apc->pairing == BCAT_PAIRS_ALL && !apc->nearest && !bcat__sampled_ends(apc);
    return everyone && !apc->limit && !apc->weights ? BCAT_FROM_ALL_ENDS : BCAT_FROM_TREE;
}

/* Of one start site. */
typedef struct cost {
    size_t pairs, measured;
} cost;

/* Searches from a few sites, unless there are too few for the cost to matter. */
static bcat_status probe(const bcat__pairing *pairing, cost *mean, bcat_error *err)
{
    const bcat__cells *cells = &pairing->cells;
    const bcat__kd_tree *tree = &pairing->neighbours.tree;
    size_t probes = bcat__min(PROBES, cells->sites / SITES_PER_PROBE), pairs = 0, measured = 0;
    if (probes == 0 || pairing->source != BCAT_FROM_TREE || pairing->neighbours.matching)
        return BCAT_OK;
    bcat__arena arena = {};
    bcat__found *found = bcat__found_new(tree, 1, tree->count, &arena);
    for (size_t i = 0; found && i < probes; i++) {
        uint32_t site = (uint32_t)((2 * i + 1) * cells->sites / (2 * probes));
        bcat__find_partners(&pairing->neighbours, 1, &site, found);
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
    size_t work =
        mean.pairs + mean.measured * pairing->neighbours.tree.width / COORDINATES_PER_PAIR;
    size_t sites = pairing->cells.sites, starts = MOST_DEFAULT_STARTS;
    if (pairing->apc->start_rows || pairing->apc->pairing != BCAT_PAIRS_LOCAL ||
        (sites <= MOST_SITES_UNSAMPLED && sites * work <= MOST_WORK_UNSAMPLED))
        return pairing->apc->start_rows;
    while (starts * work > SAMPLED_WORK && starts / 2 >= FEWEST_DEFAULT_STARTS)
        starts /= 2;
    return starts;
}

/* Lowers the start rows to what a limit on predictions allows, unless the user has set them. */
static bcat_status fit_limit(const bcat__pairing *pairing, size_t *starts, bcat_error *err)
{
    const bcat_apc *apc = pairing->apc;
    size_t cases = bcat__cases_each(apc),
           each = bcat__min(pairing->cells.values, BCAT_CASES_PER_START);
    if (!apc->limit || apc->start_rows || pairing->cells.count <= cases / each)
        return BCAT_OK;
    if (cases < 2 * BCAT_CASES_PER_START)
        return bcat__fail(err, BCAT_ERR_LIMIT,
                          "a limit of %zu predictions is too few for %zu inputs and %zu draws",
                          apc->limit, apc->chosen_count, apc->draws);
    *starts = *starts ? bcat__min(*starts, cases / each) : cases / each;
    return BCAT_OK;
}

/* Samples the start rows, and suits the search to the data. */
static bcat_status plan(bcat__pairing *pairing, bcat_error *err)
{
    const bcat_apc *apc = pairing->apc;
    bcat__cells *cells = &pairing->cells;
    bcat__neighbours *neighbours = &pairing->neighbours;
    bcat__kd_tree *tree = &neighbours->tree;
    cost mean = {};
    BCAT_TRY(probe(pairing, &mean, err));
    size_t starts = start_rows_for(pairing, mean);
    BCAT_TRY(fit_limit(pairing, &starts, err));
    bool sampled = starts && starts < apc->total;
    if (sampled && neighbours->matching && !apc->start_rows)
        BCAT_TRY(bcat__sample_telling_starts(neighbours, pairing->input, starts, cells,
                                             &pairing->arena, &pairing->sample, err));
    else if (sampled)
        bcat__sample_starts(apc, BCAT_START_SAMPLE, starts, cells);
    size_t start_cells = starts ? bcat__min(starts, cells->count) : cells->count;
    if (apc->limit)
        pairing->cases_per_start =
            bcat__max(bcat__cases_each(apc) / start_cells, BCAT_CASES_PER_START);
    bcat__keep_share(apc->share, apc->shares, cells);
    tree->flat = tree->count * tree->width > CACHED_COORDINATES && 2 * mean.measured > tree->count;

    /* In the order of the tree, partners lie together in memory, and each search finds the points
     * of the one before it in the cache. */
    neighbours->in_tree_order = pairing->source == BCAT_FROM_TREE && !bcat__sampled_ends(apc);
    return neighbours->in_tree_order ? bcat__reorder_sites(tree->sites, cells, err) : BCAT_OK;
}

static bcat_status use_mahalanobis(bcat__pairing *pairing, size_t ends, bcat_error *err)
{
    const bcat_apc *apc = pairing->apc;
    bcat__neighbours *neighbours = &pairing->neighbours;
    if (apc->pairing == BCAT_PAIRS_LOCAL && !apc->nearest) {
        neighbours->nearest = (size_t)ceil(sqrt((double)ends));
        neighbours->least_distance = 1 / (double)ends;
    }
    neighbours->metric = &pairing->metric;
    BCAT_TRY(bcat__mahalanobis_fit(apc, pairing->input, &pairing->cells, &pairing->arena,
                                   &pairing->metric, err));
    return pairing->source == BCAT_FROM_TREE
               ? bcat__neighbours_build(neighbours, err)
               : bcat__all_ends_build(apc, &pairing->metric, &pairing->cells, &pairing->arena,
                                      &pairing->all_ends, err);
}

/* Keeps the matched partners, unless the truly nearest rows prove to be more alike in u. Where
 * close ones are scarce, keeps only the closest. */
static bcat_status check_matching(bcat__pairing *pairing, bcat_error *err)
{
    bcat__neighbours *matched = &pairing->neighbours, nearest = *matched;
    nearest.arena = (bcat__arena){};
    nearest.dimension = pairing->matching.dimension;
    size_t fewest =
        bcat__min(matched->nearest, (size_t)(FEWEST_NEAREST * pairing->matching.copies));
    if (!pairing->apc->nearest)
        nearest.nearest = bcat__max(matched->nearest / NEAREST_ONE_IN, fewest);
    bcat__mismatch mismatch = {};
    bcat_status status = bcat__neighbours_build(&nearest, err);
    if (status == BCAT_OK)
        status = bcat__measure_mismatch(matched, &nearest, &mismatch, err);
    pairing->facts.mismatch = mismatch.ratio;
    pairing->facts.fell_back = mismatch.significant;
    pairing->facts.scarce = mismatch.stretch[mismatch.significant] > STRETCHED;
    bcat__arena_release(mismatch.significant ? &matched->arena : &nearest.arena);
    if (mismatch.significant)
        *matched = nearest;
    if (pairing->facts.scarce != 0 && !pairing->apc->nearest)
        matched->nearest = fewest;
    return status;
}

static bcat_status use_matching(bcat__pairing *pairing, const bcat__linear *all, size_t ends,
                                bcat_error *err)
{
    bcat__neighbours *neighbours = &pairing->neighbours;
    bcat__matching *matching = &pairing->matching;
    double copies = pairing->facts.copies = bcat__copies(pairing->apc, &pairing->cells);
    if (!pairing->apc->nearest) {
        double observations = (double)ends / copies;
        neighbours->nearest = (size_t)(copies * ceil(cbrt(observations) - 1e-9));
        neighbours->least_distance = pow(fmin(NEAR_TIE_ROWS / observations, MOST_NEAR_TIE), 2);
    }
    BCAT_TRY(bcat__matching_fit(all, pairing->input, &pairing->cells, neighbours->nearest,
                                &pairing->arena, matching, err));
    neighbours->matching = matching;
    neighbours->dimension = matching->scores;
    BCAT_TRY(bcat__neighbours_build(neighbours, err));
    pairing->facts.mismatch = 1;
    pairing->facts.unfitted = matching->unfitted;
    return matching->dimension > matching->scores ? check_matching(pairing, err) : BCAT_OK;
}

bcat_status bcat__pairing_open(const bcat__apc_shared *shared, size_t input, uint32_t *first_alike,
                               bcat__pairing *pairing, bcat_error *err)
{
    const bcat_apc *apc = shared->apc;
    bcat__cells *cells = &pairing->cells;
    *pairing = (bcat__pairing){.apc = apc,
                               .input = input,
                               .source = source_for(apc),
                               .neighbours = {.apc = apc, .cells = cells},
                               .facts = {.rows = (double)apc->total,
                                         .copies = 1,
                                         .inflation = fmax(shared->subtable.inflation, 1)}};
    BCAT_TRY(bcat__cells_build(apc, input, &pairing->arena, cells, first_alike, err));
    BCAT_TRY(bcat__number_values(cells, err));
    size_t ends = bcat__sampled_ends(apc) ? apc->end_rows : apc->total;
    if (bcat__sampled_ends(apc))
        bcat__sample_ends(apc, ends, 0, cells);
    if (pairing->source != BCAT_FROM_OWN_SITE) {
        pairing->neighbours.nearest =
            apc->nearest ? bcat__min(apc->nearest, apc->total) : apc->total;
        BCAT_TRY(apc->pairing == BCAT_PAIRS_MATCHED
                     ? use_matching(pairing, &shared->linear, ends, err)
                     : use_mahalanobis(pairing, ends, err));
    }
    return plan(pairing, err);
}

bcat_status bcat__pairing_use_fold(bcat__pairing *pairing, size_t fold, bcat_error *err)
{
    bcat__neighbours *neighbours = &pairing->neighbours;
    bcat__sample_ends(pairing->apc, pairing->apc->end_rows, fold, &pairing->cells);
    if (fold == 1) /* So that a fold's partners reach as far as the whole sample's. */
        neighbours->nearest = (neighbours->nearest + BCAT_END_FOLDS - 1) / BCAT_END_FOLDS;
    return pairing->source == BCAT_FROM_TREE ? bcat__neighbours_build(neighbours, err) : BCAT_OK;
}

void bcat__pairing_close(bcat__pairing *pairing)
{
    bcat__arena_release(&pairing->neighbours.arena);
    bcat__arena_release(&pairing->arena);
}
