#include "apc/partners.h"

#include "core/random.h"

#include <string.h>

enum { FIRST_THINNING_STREAM = 2 };

bcat__partners bcat__partners_new(const bcat__pairing *pairing, bcat__arena *arena)
{
    bcat__partners partners = {.query = bcat__doubles(arena, bcat__point_width(&pairing->metric))};
    if (pairing->source == BCAT_FROM_ALL_ENDS) {
        partners.scratch = bcat__doubles(arena, pairing->cells.count + BCAT_PAIR_SLACK);
        return partners;
    }
    partners.found =
        bcat__found_new(&pairing->neighbours.tree, 1, pairing->neighbours.tree.count, arena);
    partners.slots = bcat__take(arena, pairing->cells.values, sizeof(uint32_t));
    partners.numbers = bcat__reserve(arena, pairing->cells.values, sizeof(uint32_t));
    return partners;
}

static inline double mass_of(const bcat__cell *cell)
{
    return (double)cell->weight * cell->ends;
}

static inline void add_weight(bcat__partners *list, const bcat__cell *cell, double weight)
{
    uint32_t slot = list->slots[cell->value];
    if (slot) {
        list->weights[slot - 1] += weight;
        return;
    }
    list->numbers[list->count] = cell->value;
    list->values[list->count] = cell->u;
    list->weights[list->count++] = weight;
    list->slots[cell->value] = (uint32_t)list->count;
}

static void list_found(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                       bcat__partners *partners)
{
    const uint32_t *first = pairing->cells.first;
    const bcat__cell *cell = pairing->cells.cell;
    bcat__partners list = *partners; /* A copy, which stays in registers. */
    while (list.count > 0)
        list.slots[list.numbers[--list.count]] = 0;

    double constant = pairing->apc->constant;
    list.other_weight = 0;
    for (size_t k = 0; k < found->count; k++) {
        size_t other = found->sites[k];
        double weight = 1 / (constant + found->distances[k]);
        for (size_t i = first[other]; i < first[other + 1] && other != site; i++)
            if (cell[i].ends) {
                add_weight(&list, &cell[i], weight * mass_of(&cell[i]));
                list.other_weight += weight * mass_of(&cell[i]);
            }
    }
    for (size_t i = first[site]; i < first[site + 1]; i++)
        if (cell[i].ends || cell[i].starts)
            add_weight(&list, &cell[i], mass_of(&cell[i]) / constant);
    *partners = list;
}

/* Cuts a list down to what a limit on predictions allows, by a systematic sample in proportion to
 * weight. That leaves the expectation of every sum as it was. The values of the site's starts all
 * stay. */
static void thin(const bcat__pairing *pairing, size_t site, bcat__partners *list)
{
    const bcat__cells *cells = &pairing->cells;
    size_t most = 0, own = 0;
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        most += cells->cell[i].starts ? pairing->cases_per_start : 0;
    list->dropped = 0;
    if (list->count <= most)
        return;
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
        double *weight =
            cells->cell[i].starts ? &list->weights[list->slots[cells->cell[i].value] - 1] : nullptr;
        if (weight && !signbit(*weight)) {
            *weight = -*weight; /* Marks it. */
            own++;
        }
    }
    list->dropped = (double)(list->count - most) / (double)(list->count - own);
    double step = 0;
    for (size_t k = 0; k < list->count; k++)
        step += fmax(list->weights[k], 0) / (double)(most - own);
    bcat__random random =
        bcat__stream(pairing->apc->seed, BCAT_STREAM_APC_END, FIRST_THINNING_STREAM + site);
    double passed = bcat__uniform(&random);
    size_t count = 0;
    for (size_t k = 0; k < list->count; k++) {
        bool stays = signbit(list->weights[k]);
        passed += stays ? 0 : list->weights[k] / step;
        double hits = floor(passed);
        passed -= hits;
        list->slots[list->numbers[k]] = stays || hits > 0 ? (uint32_t)count + 1 : 0;
        list->weights[count] = stays ? -list->weights[k] : hits * step;
        list->values[count] = list->values[k];
        list->numbers[count] = list->numbers[k];
        count += stays || hits > 0;
    }
    list->count = count;
}

static void list_all(const bcat__pairing *pairing, size_t site, bcat__partners *partners)
{
    const bcat__cells *cells = &pairing->cells;
    const bcat__all_ends *all_ends = &pairing->all_ends;
    partners->count = all_ends->slots;
    memcpy(partners->values, all_ends->values, all_ends->slots * sizeof(double));
    bcat__locate_site(&pairing->metric, cells, site, partners->query);
    bcat__all_ends_weigh(all_ends, site, partners->query, 0, all_ends->slots, partners->scratch,
                         partners->weights);
    partners->other_weight = pairing->apc->kernels->sum(all_ends->slots, partners->weights);
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        partners->weights[all_ends->slot[i]] += cells->cell[i].ends / pairing->apc->constant;
}

void bcat__list_partners(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                         bcat__partners *partners)
{
    const bcat__cells *cells = &pairing->cells;
    partners->own_rows = partners->own_mass = 0;
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
        partners->own_rows += cells->cell[i].ends;
        partners->own_mass += mass_of(&cells->cell[i]);
    }
    if (pairing->source == BCAT_FROM_TREE && !found)
        bcat__find_partners(&pairing->neighbours, 1, &(uint32_t){(uint32_t)site}, partners->found);
    if (pairing->source == BCAT_FROM_ALL_ENDS)
        list_all(pairing, site, partners);
    else
        list_found(pairing, site, found ? found : partners->found, partners);
    if (pairing->cases_per_start)
        thin(pairing, site, partners);
}

size_t bcat__slot_of(const bcat__pairing *pairing, const bcat__partners *partners,
                     const bcat__cell *cell)
{
    if (pairing->source == BCAT_FROM_ALL_ENDS)
        return pairing->all_ends.slot[cell - pairing->cells.cell];
    return partners->slots[cell->value] - 1;
}
