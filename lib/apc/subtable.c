#include "apc/subtable.h"

#include "apc/clusters.h"
#include "apc/rare.h"
#include "core/error.h"

/* By default a table is used whole up to MOST_CELLS rows times columns, kept between these numbers
 * of distinct rows. Matching on FEWEST_ROWS is already within about 1%. */
enum { MOST_CELLS = 600000, WHOLE_FROM = 10000, WHOLE_UP_TO = 250000 };
enum { DEFAULT_SAMPLE = 30000, FEWEST_ROWS = 5000 };

/* Under a limit that leaves few start rows, their own error hides that of a smaller sample. */
enum { ROWS_PER_START = 16, FEWEST_ROWS_UNDER_A_LIMIT = 2000 };

/* How many rows to sample, or 0 for none. */
static size_t sample_size(const bcat_apc *apc, size_t distinct)
{
    size_t whole = bcat__min(bcat__max(MOST_CELLS / apc->width, WHOLE_FROM), WHOLE_UP_TO);
    size_t size = bcat__min(whole, DEFAULT_SAMPLE), fewest = FEWEST_ROWS;
    if (apc->start_rows) {
        whole = size = apc->start_rows;
    } else if (apc->limit && bcat__cases_each(apc) / BCAT_CASES_PER_START < size) {
        whole = size = bcat__cases_each(apc) / BCAT_CASES_PER_START;
        fewest = bcat__min(fewest, bcat__max(ROWS_PER_START * size, FEWEST_ROWS_UNDER_A_LIMIT));
    }
    size = bcat__max(bcat__max(size, fewest), apc->end_rows);
    return distinct > bcat__max(whole, size) ? size : 0;
}

/* Keeps the cells that have start rows, and only those rows. */
static bcat_status keep_starts(const bcat__cells *all, bcat__arena *arena, bcat__cells *kept,
                               bcat_error *err)
{
    size_t most = 0;
    for (size_t i = 0; i < all->count; i++)
        most += all->cell[i].starts > 0;
    *kept = (bcat__cells){.cell = bcat__reserve(arena, most, sizeof(bcat__cell)),
                          .first = bcat__reserve(arena, most + 1, sizeof(uint32_t))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    kept->first[0] = 0;
    for (size_t site = 0; site < all->sites; site++) {
        for (size_t i = all->first[site]; i < all->first[site + 1]; i++) {
            uint32_t rows = all->cell[i].starts;
            if (rows)
                kept->cell[kept->count++] = (bcat__cell){.row = all->cell[i].row,
                                                         .count = rows,
                                                         .starts = rows,
                                                         .ends = rows,
                                                         .weight = all->cell[i].weight};
        }
        if (kept->count > kept->first[kept->sites])
            kept->first[++kept->sites] = (uint32_t)kept->count;
    }
    return BCAT_OK;
}

static bcat__key gather(bcat__key from, size_t count, const uint32_t *rows, bcat__arena *arena)
{
    double *numbers = from.numbers ? bcat__reserve(arena, count, sizeof *numbers) : nullptr;
    uint32_t *codes = from.codes ? bcat__reserve(arena, count, sizeof *codes) : nullptr;
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = from.numbers[rows[i]];
    for (size_t i = 0; codes && i < count; i++)
        codes[i] = from.codes[rows[i]];
    return (bcat__key){numbers, codes};
}

static bcat_status copy_rows(const bcat_apc *apc, bcat__arena *arena, bcat__subtable *subtable,
                             bcat_error *err)
{
    bcat_apc *own = &subtable->apc;
    *own = *apc;
    own->rows = subtable->cells.count;
    own->total = 0;
    own->weights = nullptr;
    own->counts = bcat__reserve(arena, own->rows, sizeof(uint32_t));
    own->inputs = bcat__take_copy(arena, apc->inputs, apc->width, sizeof *apc->inputs);
    uint32_t *rows = bcat__reserve(arena, own->rows, sizeof *rows);
    double *weights = bcat__reserve(arena, own->rows, sizeof *weights);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (uint32_t i = 0; i < own->rows; i++) {
        bcat__cell *cell = &subtable->cells.cell[i];
        own->total += own->counts[i] = cell->count;
        weights[i] = cell->weight;
        own->weights = cell->weight != 1 ? weights : own->weights;
        rows[i] = cell->row;
        cell->row = i;
    }
    own->table_rows = rows;
    for (size_t column = 0; column < apc->width; column++)
        own->inputs[column].data = gather(apc->inputs[column].data, own->rows, rows, arena);
    own->group_of = gather((bcat__key){.codes = apc->group_of}, own->rows, rows, arena).codes;
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

/* `row_of` arrives as the first of the rows that are alike. */
static bcat_status renumber(const bcat_apc *apc, const bcat_apc *own, uint32_t *row_of,
                            bcat__arena *scratch, bcat_error *err)
{
    uint32_t *from_end = bcat__take(scratch, apc->rows, sizeof *from_end);
    if (!from_end)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < own->rows; i++)
        from_end[own->table_rows[i]] = (uint32_t)(own->rows - i);
    for (size_t row = 0; row < apc->rows; row++)
        row_of[row] = (uint32_t)own->rows - from_end[row_of[row]];
    return BCAT_OK;
}

static bcat_status build(const bcat_apc *apc, bcat__arena *arena, bcat__arena *scratch,
                         bcat__subtable *subtable, uint32_t *row_of, bcat_error *err)
{
    bcat__cells all;
    BCAT_TRY(bcat__cells_build(apc, BCAT_NO_INPUT, scratch, &all, row_of, err));
    size_t size = sample_size(apc, all.sites);
    subtable->inflation = 1;
    if (size) {
        BCAT_TRY(bcat__sample_table(apc, size, &all, &subtable->inflation, err));
        BCAT_TRY(bcat__oversample_rare_rows(apc, size, &all, err));
    }
    BCAT_TRY(keep_starts(&all, arena, &subtable->cells, err));
    BCAT_TRY(copy_rows(apc, arena, subtable, err));
    return row_of ? renumber(apc, &subtable->apc, row_of, scratch, err) : BCAT_OK;
}

bcat_status bcat__subtable_build(const bcat_apc *apc, bcat__arena *arena, bcat__subtable *subtable,
                                 uint32_t *row_of, bcat_error *err)
{
    bcat__arena scratch = {};
    bcat_status status = build(apc, arena, &scratch, subtable, row_of, err);
    bcat__arena_release(&scratch);
    return status;
}
