#include "apc/cells.h"

#include "core/error.h"
#include "core/random.h"
#include "core/sort.h"

#include <string.h>

/* How a sorted row differs from the one before it. */
enum { SAME_CELL, NEW_CELL, NEW_SITE };

typedef struct sorted_rows {
    size_t count;
    uint32_t *rows;
    uint8_t *change; /* [count + 1] */
    double *keys;    /* Scratch, like `order`. */
    uint32_t *order;
} sorted_rows;

static bcat_status sort_ties(sorted_rows *sorted, size_t from, size_t count, const bcat__key *key,
                             uint8_t change, bcat_error *err)
{
    uint32_t *rows = sorted->rows + from, *order = sorted->order;
    double *keys = sorted->keys;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        keys[i] = bcat__key_value(key, rows[i]) + 0.0; /* Makes -0 into 0. */
        order[i] = (uint32_t)i;
        in_order &= i == 0 || keys[i - 1] <= keys[i];
    }
    if (!in_order)
        BCAT_TRY(bcat__order(count, keys, order, err));
    for (size_t i = 1; i < count; i++)
        sorted->change[from + i] = keys[order[i - 1]] < keys[order[i]] ? change : SAME_CELL;
    for (size_t i = 0; i < count; i++)
        order[i] = rows[order[i]];
    memcpy(rows, order, count * sizeof *rows);
    return BCAT_OK;
}

/* Orders by one more key the rows that are still tied. */
static bcat_status refine(sorted_rows *sorted, const bcat__key *key, uint8_t change,
                          bcat_error *err)
{
    for (size_t from = 0, to = 1; from < sorted->count; from = to++) {
        while (sorted->change[to] == SAME_CELL)
            to++;
        if (to - from > 1)
            BCAT_TRY(sort_ties(sorted, from, to - from, key, change, err));
    }
    return BCAT_OK;
}

static bcat_status sort_rows(const bcat_apc *apc, size_t input, sorted_rows *sorted,
                             bcat_error *err)
{
    for (size_t row = 0; row < apc->rows; row++)
        if (bcat__row_count(apc, row))
            sorted->rows[sorted->count++] = (uint32_t)row;
    sorted->change[0] = sorted->change[sorted->count] = NEW_SITE;
    for (size_t column = 0; column < apc->width; column++)
        if (column != input && apc->inputs[column].kind != BCAT_APC_CONSTANT)
            BCAT_TRY(refine(sorted, &apc->inputs[column].data, NEW_SITE, err));
    if (input != BCAT_NO_INPUT)
        BCAT_TRY(refine(sorted, &apc->inputs[input].data, NEW_CELL, err));
    if (apc->weights)
        BCAT_TRY(refine(sorted, &(bcat__key){.numbers = apc->weights}, NEW_CELL, err));
    if (!apc->groups)
        return BCAT_OK;
    return refine(sorted, &(bcat__key){.codes = apc->group_of}, NEW_CELL, err);
}

static void merge_rows(const bcat_apc *apc, size_t input, const sorted_rows *sorted,
                       bcat__cells *cells, uint32_t *first_alike)
{
    for (size_t i = 0; i < sorted->count; i++) {
        uint32_t row = sorted->rows[i];
        if (sorted->change[i] == NEW_SITE)
            cells->first[cells->sites++] = (uint32_t)cells->count;
        if (sorted->change[i] != SAME_CELL) {
            double u = input == BCAT_NO_INPUT ? 0 : bcat__key_value(&apc->inputs[input].data, row);
            cells->cell[cells->count++] = (bcat__cell){
                .u = u + 0.0, .row = row, .weight = apc->weights ? (float)apc->weights[row] : 1};
        }
        bcat__cell *cell = &cells->cell[cells->count - 1];
        cell->starts = cell->ends = cell->count += bcat__row_count(apc, row);
        if (first_alike)
            first_alike[row] = cell->row;
        cells->most_at_site =
            bcat__max(cells->most_at_site, cells->count - cells->first[cells->sites - 1]);
    }
    cells->first[cells->sites] = (uint32_t)cells->count;
}

bcat_status bcat__cells_build(const bcat_apc *apc, size_t input, bcat__arena *arena,
                              bcat__cells *cells, uint32_t *first_alike, bcat_error *err)
{
    *cells = (bcat__cells){.cell = bcat__reserve(arena, apc->rows, sizeof(bcat__cell)),
                           .first = bcat__reserve(arena, apc->rows + 1, sizeof(uint32_t))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    /* The room for the cells is free until the rows are sorted. */
    double *keys = (double *)cells->cell;
    bcat__arena scratch = {};
    sorted_rows sorted = {.rows = bcat__take(&scratch, apc->rows, sizeof(uint32_t)),
                          .change = bcat__take(&scratch, apc->rows + 1, 1),
                          .keys = keys,
                          .order = (uint32_t *)(keys + apc->rows)};
    bcat_status status =
        scratch.failed ? bcat__out_of_memory(err) : sort_rows(apc, input, &sorted, err);
    if (status == BCAT_OK)
        merge_rows(apc, input, &sorted, cells, first_alike);
    bcat__arena_release(&scratch);
    return status;
}

/* Selection sampling: each row in turn is taken with the chance that leaves the right number. */
typedef struct selection {
    bcat__random random;
    size_t rows_left, wanted;
} selection;

static uint32_t take_from(selection *sample, uint32_t rows)
{
    uint32_t taken = 0;
    for (; rows > 0; rows--, sample->rows_left--)
        taken += bcat__uniform(&sample->random) * (double)sample->rows_left <
                 (double)(sample->wanted - taken);
    sample->wanted -= taken;
    return taken;
}

void bcat__sample_starts(const bcat_apc *apc, size_t stream, size_t size, bcat__cells *cells)
{
    selection sample = {bcat__stream(apc->seed, BCAT_STREAM_APC_START, stream), apc->total, size};
    for (size_t i = 0; i < cells->count; i++)
        cells->cell[i].starts = take_from(&sample, cells->cell[i].count);
}

void bcat__sample_ends(const bcat_apc *apc, size_t size, size_t fold, bcat__cells *cells)
{
    selection sample = {bcat__stream(apc->seed, BCAT_STREAM_APC_END, 0), apc->total, size};
    bcat__random fold_random = bcat__stream(apc->seed, BCAT_STREAM_APC_END, 1);
    for (size_t i = 0; i < cells->count; i++) {
        bcat__cell *cell = &cells->cell[i];
        cell->ends = 0;
        for (uint32_t taken = take_from(&sample, cell->count); taken > 0; taken--)
            cell->ends +=
                fold == 0 || bcat__uniform_index(&fold_random, BCAT_END_FOLDS) + 1 == fold;
    }
}

void bcat__keep_share(size_t share, size_t shares, bcat__cells *cells)
{
    for (size_t site = 0; shares > 1 && site < cells->sites; site++)
        for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
            cells->cell[i].starts *= site % shares == share;
}

/* Follows the cycles of the permutation, since a second copy would be the peak of memory. */
static void gather_in_place(size_t count, uint32_t *source, bcat__cell *cell)
{
    for (uint32_t start = 0; start < count; start++) {
        bcat__cell held = cell[start];
        for (uint32_t at = start, next = source[at]; next != at; at = next, next = source[at]) {
            cell[at] = next == start ? held : cell[next];
            source[at] = at;
        }
    }
}

bcat_status bcat__reorder_sites(uint32_t *order, bcat__cells *cells, bcat_error *err)
{
    if (cells->count == cells->sites) { /* Then it is the order of the cells too. */
        gather_in_place(cells->count, order, cells->cell);
        return BCAT_OK;
    }
    uint32_t *source = bcat__alloc(cells->count + cells->sites, sizeof *source);
    if (!source)
        return bcat__out_of_memory(err);
    uint32_t *first = source + cells->count, count = 0;
    for (size_t site = 0; site < cells->sites; site++) {
        first[site] = count;
        for (uint32_t i = cells->first[order[site]]; i < cells->first[order[site] + 1]; i++)
            source[count++] = i;
        order[site] = (uint32_t)site;
    }
    memcpy(cells->first, first, cells->sites * sizeof *first);
    gather_in_place(cells->count, source, cells->cell);
    free(source);
    return BCAT_OK;
}

bcat_status bcat__number_values(bcat__cells *cells, bcat_error *err)
{
    bcat__arena arena = {};
    double *u = bcat__reserve(&arena, cells->count, sizeof *u);
    if (!u)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < cells->count; i++)
        u[i] = cells->cell[i].u;
    bcat__kinds values;
    bcat_status status =
        bcat__distinct(cells->count, 1, &(bcat__key){.numbers = u}, &arena, &values, err);
    cells->values = values.count;
    for (size_t i = 0; status == BCAT_OK && i < cells->count; i++)
        cells->cell[i].value = values.of_row[i];
    bcat__arena_release(&arena);
    return status;
}
