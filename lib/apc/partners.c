#include "apc/partners.h"

#include <string.h>

/* Four to eight buckets a cell, so that few searches need a second look. */
static unsigned bucket_bits_for(size_t cells)
{
    return 66 - (unsigned)__builtin_clzll(cells);
}

bcat__partners bcat__partners_new(const bcat__pairing *pairing, bcat__arena *arena)
{
    bcat__partners partners = {.query = bcat__doubles(arena, bcat__point_width(&pairing->metric))};
    if (pairing->source == BCAT_FROM_ROSTER) {
        partners.scratch = bcat__doubles(arena, pairing->cells.count + BCAT_PAIR_SLACK);
        return partners;
    }
    partners.found = bcat__found_new(&pairing->tree, 1, pairing->tree.count, arena);
    partners.buckets =
        bcat__reserve(arena, (size_t)1 << bucket_bits_for(pairing->cells.count), sizeof(uint32_t));
    return partners;
}

static inline uint32_t *bucket_of(const bcat__partners *partners, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    size_t at =
        (bits ^ (bits >> 32)) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - partners->bucket_bits);
    while (partners->buckets[at] && partners->values[partners->buckets[at] - 1] != value)
        at = (at + 1) & (((size_t)1 << partners->bucket_bits) - 1);
    return &partners->buckets[at];
}

static inline void add_weight(bcat__partners *partners, uint32_t *bucket, double value,
                              double weight)
{
    if (*bucket) {
        partners->weights[*bucket - 1] += weight;
        return;
    }
    partners->values[partners->count] = value;
    partners->weights[partners->count++] = weight;
    *bucket = (uint32_t)partners->count;
}

static uint32_t *bucket_of_cell(const bcat__pairing *pairing, const bcat__partners *partners,
                                size_t cell)
{
    const uint32_t *numbers = pairing->values.of_row;
    return numbers ? &partners->buckets[numbers[cell]]
                   : bucket_of(partners, pairing->cells.cell[cell].u);
}

/* Lists the partners at other sites. */
static void merge_by_hash(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                          bcat__partners *partners)
{
    const uint32_t *first = pairing->cells.first;
    const bcat__cell *cell = pairing->cells.cell;
    size_t cell_count = first[site + 1] - first[site];
    for (size_t k = 0; k < found->count; k++)
        cell_count += first[found->sites[k] + 1] - first[found->sites[k]];
    bcat__partners list = *partners; /* A copy, which stays in registers. */
    list.count = 0;
    list.bucket_bits = bucket_bits_for(bcat__min(cell_count, pairing->cells.count));
    memset(list.buckets, 0, sizeof(uint32_t) << list.bucket_bits);

    double constant = pairing->apc->constant;
    for (size_t k = 0; k < found->count; k++) {
        size_t other = found->sites[k];
        double weight = 1 / (constant + found->distances[k]);
        for (size_t i = first[other]; i < first[other + 1] && other != site; i++)
            if (cell[i].ends)
                add_weight(&list, bucket_of(&list, cell[i].u), cell[i].u, weight * cell[i].ends);
    }
    *partners = list;
}

/* The same, where so many are partners that a pass over every value costs less than hashing. */
static void merge_by_number(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                            bcat__partners *partners)
{
    const uint32_t *first = pairing->cells.first;
    const bcat__cell *cell = pairing->cells.cell;
    const bcat__kinds *values = &pairing->values;
    double *weights = memset(partners->weights, 0, values->count * sizeof *weights);
    for (size_t k = 0; k < found->count; k++) {
        size_t other = found->sites[k];
        double weight = (other != site) / (pairing->apc->constant + found->distances[k]);
        for (size_t i = first[other]; i < first[other + 1]; i++)
            weights[values->of_row[i]] += weight * cell[i].ends;
    }
    uint32_t count = 0;
    for (size_t number = 0; number < values->count; number++) {
        partners->buckets[number] = 0;
        if (weights[number] == 0)
            continue;
        weights[count] = weights[number];
        partners->values[count] = cell[values->first_row[number]].u;
        partners->buckets[number] = ++count;
    }
    partners->count = count;
}

static void list_found(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                       bcat__partners *partners)
{
    (pairing->values.of_row ? merge_by_number : merge_by_hash)(pairing, site, found, partners);
    partners->other_weight = pairing->apc->kernels->sum(partners->count, partners->weights);
    const bcat__cell *cell = pairing->cells.cell;
    for (size_t i = pairing->cells.first[site]; i < pairing->cells.first[site + 1]; i++)
        if (cell[i].ends || cell[i].starts)
            add_weight(partners, bucket_of_cell(pairing, partners, i), cell[i].u,
                       cell[i].ends / pairing->apc->constant);
}

static void list_roster(const bcat__pairing *pairing, size_t site, bcat__partners *partners)
{
    const bcat__cells *cells = &pairing->cells;
    const bcat__roster *roster = &pairing->roster;
    partners->count = roster->slots;
    memcpy(partners->values, roster->values, roster->slots * sizeof(double));
    bcat__locate_site(&pairing->metric, cells, site, partners->query);
    bcat__roster_weigh(roster, site, partners->query, 0, roster->slots, partners->scratch,
                       partners->weights);
    partners->other_weight = pairing->apc->kernels->sum(roster->slots, partners->weights);
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        partners->weights[roster->slot[i]] += cells->cell[i].ends / pairing->apc->constant;
}

void bcat__list_partners(const bcat__pairing *pairing, size_t site, const bcat__found *found,
                         bcat__partners *partners)
{
    partners->own_rows = bcat__site(&pairing->cells, site).ends;
    if (pairing->source == BCAT_FROM_TREE && !found)
        bcat__find_partners(pairing, 1, &(uint32_t){(uint32_t)site}, partners->found);
    if (pairing->source == BCAT_FROM_ROSTER)
        list_roster(pairing, site, partners);
    else
        list_found(pairing, site, found ? found : partners->found, partners);
}

size_t bcat__slot_of(const bcat__pairing *pairing, const bcat__partners *partners,
                     const bcat__cell *cell)
{
    size_t index = (size_t)(cell - pairing->cells.cell);
    if (pairing->source == BCAT_FROM_ROSTER)
        return pairing->roster.slot[index];
    return *bucket_of_cell(pairing, partners, index) - 1;
}
