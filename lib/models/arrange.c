#include "models/arrange.h"

#include "core/error.h"
#include "core/sort.h"
#include "models/observe.h"

enum { KEYS_PER_KIND = BCAT_MAX_PIECES };

static bool is_interval(bcat__observation seen)
{
    return isfinite(seen.upper) && seen.upper > seen.lower;
}

/* A block holds one kind of row: of stratum, outcome and censoring. Within a kind, rows go by their
 * last piece. */
static double key_of(const bcat__designer *d, size_t row)
{
    bcat__observation seen = bcat__observe_row(&d->spec->clock, d->data, row);
    size_t stratum = bcat__stratum_of(d->spec, d->data->values, row);
    size_t kind = 2 * (stratum * (BCAT_MAX_CAUSES + 1) + d->data->outcome[row]) + is_interval(seen);
    return (double)(kind * KEYS_PER_KIND +
                    bcat__piece_at(&d->spec->family.pieces, bcat__last_seen(seen)));
}

static void add_block(bcat__designer *d, const uint32_t *rows, size_t count)
{
    const bcat__family *family = &d->spec->family;
    bcat__block block = {.first = family->cure ? 0 : BCAT_MAX_PIECES,
                         .outcome = d->data->outcome[rows[0]]};
    for (size_t i = 0; i < count; i++) {
        bcat__observation seen = bcat__observe_row(&d->spec->clock, d->data, rows[i]);
        size_t last = bcat__piece_at(&family->pieces, bcat__last_seen(seen));
        size_t first = bcat__min(bcat__piece_after(&family->pieces, seen.entry), last);
        block.first = (uint32_t)bcat__min(block.first, first);
        block.end = (uint32_t)bcat__max(block.end, last + 1);
        block.interval = is_interval(seen);
        block.delayed |= seen.entry > 0;
    }
    bcat__add_block(d, block, rows[0], count, BCAT_BLOCK_ARRAYS - !family->baseline->shape);
}

typedef struct weighed_kinds {
    const bcat__designer *d;
    const uint32_t *of_row;
    const double *weights;
} weighed_kinds;

static void fill_times(const void *context, const bcat__block *block, size_t first, size_t count)
{
    const weighed_kinds *kinds = context;
    const bcat__designer *d = kinds->d;
    for (size_t lane = 0; lane < block->width; lane++) {
        size_t row = d->rows[first + bcat__min(lane, count - 1)];
        bcat__observation seen = bcat__observe_row(&d->spec->clock, d->data, row);
        double *cell = block->values + lane;
        cell[BCAT_ENTRIES * block->width] = seen.entry;
        cell[BCAT_LOWERS * block->width] = seen.lower;
        cell[BCAT_UPPERS * block->width] = seen.upper;
        if (d->spec->family.baseline->shape && seen.lower > 0)
            cell[BCAT_LOG_LOWERS * block->width] = log(seen.lower);
        cell[BCAT_WEIGHTS * block->width] = lane < count ? kinds->weights[kinds->of_row[row]] : 0;
    }
}

bcat_status bcat__arrange_rows(bcat__designer *d, bcat_error *err)
{
    bcat__kinds kinds;
    BCAT_TRY(bcat__alike_rows(d->data, &d->scratch, &kinds, err));
    size_t count = kinds.count;
    double *keys = bcat__doubles(&d->scratch, count), *weights = bcat__doubles(&d->scratch, count);
    uint32_t *order = bcat__take(&d->scratch, count, sizeof *order);
    size_t most_kinds = bcat__min(2 * d->spec->strata * (d->data->schema->causes + 1), count);
    BCAT_TRY(bcat__reserve_blocks(d, count, count / BCAT_BLOCK_WIDTH + most_kinds, err));
    for (size_t row = 0; row < d->data->rows; row++)
        weights[kinds.of_row[row]] += d->data->weight[row];
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(d, kinds.first_row[i]);
    BCAT_TRY(bcat__order(count, keys, order, err));
    for (size_t i = 0, start = 0; i < count; i++) {
        d->rows[i] = kinds.first_row[order[i]];
        if (i + 1 == count || i + 1 - start == BCAT_BLOCK_WIDTH ||
            floor(keys[order[i]] / KEYS_PER_KIND) != floor(keys[order[i + 1]] / KEYS_PER_KIND)) {
            add_block(d, d->rows + start, i + 1 - start);
            start = i + 1;
        }
    }
    return bcat__fill_blocks(d, fill_times, &(weighed_kinds){d, kinds.of_row, weights}, err);
}
