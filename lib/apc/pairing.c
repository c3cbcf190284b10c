#include "apc/pairing.h"

#include "core/error.h"

#include <math.h>
#include <string.h>

/* Past this many sites, an exact local run takes minutes for digits that its bias makes void. */
enum { MOST_SITES_UNSAMPLED = 250000, DEFAULT_START_ROWS = 50000 };

static bcat__partner_source source_for(const bcat_apc *apc)
{
    if (apc->pairing == BCAT_PAIRS_EXACT)
        return BCAT_FROM_OWN_SITE;
    bool everyone = apc->pairing == BCAT_PAIRS_ALL && !apc->nearest && !bcat__sampled_ends(apc);
    return everyone ? BCAT_FROM_ROSTER : BCAT_FROM_TREE;
}

bcat_status bcat__pairing_open(const bcat_apc *apc, size_t input, uint32_t *cell_of_row,
                               bcat__pairing *pairing, bcat_error *err)
{
    *pairing = (bcat__pairing){.apc = apc, .input = input, .source = source_for(apc)};
    BCAT_TRY(bcat__cells_build(apc, input, &pairing->arena, &pairing->cells, cell_of_row, err));

    size_t starts = apc->start_rows;
    if (!starts && apc->pairing == BCAT_PAIRS_LOCAL && pairing->cells.sites > MOST_SITES_UNSAMPLED)
        starts = DEFAULT_START_ROWS;
    if (starts && starts < apc->total)
        bcat__sample_starts(apc, starts, &pairing->cells);

    size_t ends = bcat__sampled_ends(apc) ? apc->end_rows : apc->total;
    pairing->nearest = apc->nearest ? bcat__min(apc->nearest, apc->total) : apc->total;
    if (apc->pairing == BCAT_PAIRS_LOCAL && !apc->nearest) {
        pairing->nearest = (size_t)ceil(sqrt((double)ends));
        pairing->least_distance = 1 / (double)ends;
    }
    if (pairing->source != BCAT_FROM_OWN_SITE)
        BCAT_TRY(
            bcat__metric_fit(apc, input, &pairing->cells, &pairing->arena, &pairing->metric, err));
    return bcat__pairing_use_fold(pairing, 0, err);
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
    if (pairing->source == BCAT_FROM_ROSTER)
        return bcat__roster_build(apc, pairing->input, &pairing->metric, &pairing->cells,
                                  &pairing->ends_arena, &pairing->roster, err);
    return BCAT_OK;
}

void bcat__pairing_close(bcat__pairing *pairing)
{
    bcat__arena_release(&pairing->ends_arena);
    bcat__arena_release(&pairing->arena);
}

bcat__partners bcat__partners_new(const bcat__pairing *pairing, bcat__arena *arena)
{
    bcat__partners partners = {.query = bcat__doubles(arena, bcat__point_width(&pairing->metric))};
    if (pairing->source == BCAT_FROM_ROSTER) {
        partners.scratch = bcat__doubles(arena, pairing->cells.count + BCAT_PAIR_SLACK);
        partners.slot = pairing->roster.slot;
    } else {
        partners.found = bcat__found_new(pairing->tree.count, arena);
        partners.slot = partners.slots = bcat__take(arena, pairing->cells.values, sizeof(uint32_t));
    }
    return partners;
}

/* A slot left over from an earlier site shows itself by holding another value. */
static inline void add_weight(bcat__partners *partners, const bcat__key *u, const bcat__cell *cell,
                              double weight)
{
    double value = bcat__key_value(u, cell->row);
    size_t slot = partners->slots[cell->value];
    if (slot < partners->count && partners->values[slot] == value) {
        partners->weights[slot] += weight;
        return;
    }
    partners->slots[cell->value] = (uint32_t)partners->count;
    partners->values[partners->count] = value;
    partners->weights[partners->count++] = weight;
}

static void merge_found(const bcat__pairing *pairing, size_t site, bcat__partners *partners)
{
    const bcat__cells *cells = &pairing->cells;
    const bcat__key *u = &pairing->apc->inputs[pairing->input].data;
    double constant = pairing->apc->constant, other_weight = 0;
    partners->count = 0;
    for (size_t k = 0; k < partners->found.count; k++) {
        size_t other = partners->found.sites[k];
        if (other == site)
            continue;
        double weight = 1 / (constant + partners->found.distances[k]);
        for (size_t i = cells->first[other]; i < cells->first[other + 1]; i++)
            if (cells->cell[i].ends) {
                add_weight(partners, u, &cells->cell[i], weight * cells->cell[i].ends);
                other_weight += weight * cells->cell[i].ends;
            }
    }
    partners->other_weight = other_weight;
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        if (cells->cell[i].ends || cells->cell[i].starts)
            add_weight(partners, u, &cells->cell[i], cells->cell[i].ends / constant);
}

static void list_roster(const bcat__pairing *pairing, size_t site, bcat__partners *partners)
{
    const bcat__cells *cells = &pairing->cells;
    partners->count = cells->values;
    memcpy(partners->values, pairing->roster.values, cells->values * sizeof(double));
    bcat__roster_weigh(&pairing->roster, site, partners->query, 0, cells->values, partners->scratch,
                       partners->weights);
    partners->other_weight = pairing->apc->kernels->sum(cells->values, partners->weights);
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        partners->weights[partners->slot[cells->cell[i].value]] +=
            cells->cell[i].ends / pairing->apc->constant;
}

void bcat__list_partners(const bcat__pairing *pairing, size_t site, bcat__partners *partners)
{
    bcat__cell own = bcat__site(&pairing->cells, site);
    partners->own_rows = own.ends;
    bcat__locate(&pairing->metric, 1, &own.row, partners->query, 1);
    if (pairing->source == BCAT_FROM_ROSTER) {
        list_roster(pairing, site, partners);
        return;
    }
    /* The search finds the start row itself first. */
    if (pairing->source == BCAT_FROM_TREE)
        bcat__tree_search(&pairing->tree, partners->query,
                          (double)(pairing->nearest + (own.ends > 0)), pairing->least_distance,
                          &partners->found);
    merge_found(pairing, site, partners);
}
