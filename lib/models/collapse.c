#include "models/collapse.h"

#include "core/error.h"
#include "core/sort.h"
#include "models/observe.h"

/* Bounds the memory that merging alike rows may take, unless they are of so few kinds. */
enum { MOST_EXPOSURES_PER_ROW = 4, FEW_KINDS = 1024 };

enum { ROWS_AT_ONCE = 512 };

/* Rows with the same inputs, which become one case. */
typedef struct merged_rows {
    uint32_t start, rows; /* Into the collapser's `members`. */
    uint16_t first, end, whole_first;
    bool spans_whole_pieces;
} merged_rows;

typedef struct collapser {
    bcat__designer *d;
    const bcat__pieces *pieces;
    bool steps; /* The link needs the events beside the exposures. */
    uint32_t *members;
    size_t count;
    merged_rows *cases;
    uint32_t *order; /* The cases, block after block. */
} collapser;

static bcat__observation observe(const collapser *c, size_t row)
{
    return bcat__observe_row(&c->d->spec->clock, c->d->data, row);
}

static void add_scores(const collapser *c, bcat__cases some, size_t cause, double *scores)
{
    const bcat__designer *d = c->d;
    const bcat__design *design = d->design;
    const bcat_dataset *data = d->data;
    double events[ROWS_AT_ONCE], room[ROWS_AT_ONCE];
    size_t ended[ROWS_AT_ONCE], count = 0;
    for (size_t i = 0, row = some.first; i < some.count; i++, row++) {
        events[i] = data->weight[row] * (data->outcome[row] == cause + 1);
        ended[count] = row;
        count += data->outcome[row] == cause + 1;
    }
    for (size_t i = 0; i < design->steady; i++)
        scores[design->column_slots[i]] +=
            d->spec->math->dot(some.count, events, bcat__term_values(d->columns[i], some, room));
    for (size_t k = 0; k < count; k++) {
        size_t row = ended[k], piece = bcat__piece_at(c->pieces, observe(c, row).upper);
        double weight = data->weight[row];
        scores[bcat__stratum_of(d->spec, data->values, row) * c->pieces->count + piece] += weight;
        for (size_t i = design->steady; i < design->steady + design->changing; i++)
            scores[design->column_slots[i] + 1 + piece] +=
                weight * bcat__term_value(d->columns[i], data->values, row);
        for (size_t factor = 0; factor < design->factors; factor++)
            scores[bcat__factor_slot(d, factor, row)] += weight;
    }
}

static merged_rows merge(const collapser *c, size_t start, size_t rows)
{
    double from = INFINITY, to = 0;
    for (size_t i = start; i < start + rows; i++) {
        bcat__observation seen = observe(c, c->members[i]);
        from = seen.entry < from ? seen.entry : from;
        to = bcat__last_seen(seen) > to ? bcat__last_seen(seen) : to;
    }
    size_t end = bcat__piece_at(c->pieces, to) + 1;
    size_t first = from > 0 ? bcat__min(bcat__piece_after(c->pieces, from), end - 1) : 0;
    size_t whole_first = first + (from > c->pieces->edges[first]);
    return (merged_rows){(uint32_t)start,       (uint32_t)rows,
                         (uint16_t)first,       (uint16_t)end,
                         (uint16_t)whole_first, rows == 1 && whole_first + 1 < end};
}

static bcat_status find_cases(collapser *c, bcat__arena *scratch, bcat_error *err)
{
    const bcat_dataset *data = c->d->data;
    uint32_t *next = bcat__take(scratch, data->rows + 1, sizeof *next);
    c->members = bcat__take(&c->d->scratch, data->rows, sizeof *c->members);
    c->cases = bcat__take(&c->d->scratch, data->rows, sizeof *c->cases);
    if (scratch->failed || c->d->scratch.failed)
        return bcat__out_of_memory(err);
    bcat__kinds kinds;
    BCAT_TRY(bcat__distinct_cases(data->schema->input_count, data->values, data->rows, 0, nullptr,
                                  scratch, &kinds, err));
    for (size_t row = 0; row < data->rows; row++)
        next[kinds.of_row[row] + 1]++;
    for (size_t kind = 0; kind < kinds.count; kind++)
        next[kind + 1] += next[kind];
    for (size_t row = 0; row < data->rows; row++)
        c->members[next[kinds.of_row[row]]++] = (uint32_t)row;

    for (size_t kind = 0, start = 0; kind < kinds.count; start = next[kind++]) {
        merged_rows all = merge(c, start, next[kind] - start);
        if (all.rows == 1 || kinds.count <= FEW_KINDS ||
            (size_t)(all.end - all.first) <= MOST_EXPOSURES_PER_ROW * (size_t)all.rows)
            c->cases[c->count++] = all;
        else
            for (size_t i = start; i < next[kind]; i++)
                c->cases[c->count++] = merge(c, i, 1);
    }
    return BCAT_OK;
}

static size_t row_of(const collapser *c, size_t index)
{
    return c->members[c->cases[index].start];
}

static size_t stratum_of(const collapser *c, size_t index)
{
    return bcat__stratum_of(c->d->spec, c->d->data->values, row_of(c, index));
}

static void add_block(const collapser *c, const uint32_t *cases, size_t count, bool alike)
{
    bcat__block block = {.first = BCAT_MAX_PIECES};
    for (size_t i = 0; i < count; i++) {
        block.first = (uint32_t)bcat__min(block.first, c->cases[cases[i]].first);
        block.end = (uint32_t)bcat__max(block.end, c->cases[cases[i]].end);
        block.weighted |= alike && c->d->data->weight[row_of(c, cases[i])] != 1;
    }
    block.whole_first = alike ? c->cases[cases[0]].whole_first : block.end;
    block.whole_end = alike ? block.end - 1 : block.end;
    bcat__add_block(c->d, block, row_of(c, cases[0]), count,
                    c->d->data->schema->causes * bcat__stored_pieces(&block) * (1 + c->steps) +
                        block.weighted);
}

/* Single rows that span the same pieces fill whole blocks, which need few exposures. The stratum's
 * other cases share blocks in order of their last piece. */
static void block_stratum(const collapser *c, const double *keys, uint32_t *order, size_t count,
                          uint32_t *others)
{
    size_t placed = 0, other_count = 0;
    for (size_t i = 0; i < count;) {
        size_t last = i + BCAT_BLOCK_WIDTH - 1;
        if (last < count && c->cases[order[i]].spans_whole_pieces &&
            keys[order[i]] == keys[order[last]]) {
            memmove(order + placed, order + i, BCAT_BLOCK_WIDTH * sizeof *order);
            add_block(c, order + placed, BCAT_BLOCK_WIDTH, true);
            placed += BCAT_BLOCK_WIDTH;
            i += BCAT_BLOCK_WIDTH;
        } else {
            others[other_count++] = order[i++];
        }
    }
    memcpy(order + placed, others, other_count * sizeof *order);
    for (; placed < count; placed += BCAT_BLOCK_WIDTH)
        add_block(c, order + placed, bcat__min(count - placed, BCAT_BLOCK_WIDTH), false);
}

static bcat_status form_blocks(collapser *c, bcat__arena *scratch, bcat_error *err)
{
    const size_t span = 2 * (BCAT_MAX_PIECES + 1);
    double *keys = bcat__doubles(scratch, c->count);
    uint32_t *others = bcat__take(scratch, c->count, sizeof *others);
    c->order = bcat__take(&c->d->scratch, c->count, sizeof *c->order);
    BCAT_TRY(bcat__reserve_blocks(c->d, c->count, c->count / BCAT_BLOCK_WIDTH + c->d->spec->strata,
                                  err));
    if (scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < c->count; i++) {
        const merged_rows *m = &c->cases[i];
        keys[i] =
            (double)(2 * ((stratum_of(c, i) * span + m->end) * span + m->first + m->whole_first) +
                     m->spans_whole_pieces);
    }
    BCAT_TRY(bcat__order(c->count, keys, c->order, err));
    for (size_t start = 0, end; start < c->count; start = end) {
        for (end = start;
             end < c->count && stratum_of(c, c->order[end]) == stratum_of(c, c->order[start]);)
            end++;
        block_stratum(c, keys, c->order + start, end - start, others);
    }
    for (size_t i = 0; i < c->count; i++)
        c->d->rows[i] = (uint32_t)row_of(c, c->order[i]);
    return BCAT_OK;
}

static void add_exposures(const collapser *c, const bcat__block *block, size_t lane, size_t row)
{
    const bcat_dataset *data = c->d->data;
    double *cell = block->values + lane, weight = data->weight[row];
    if (block->weighted) {
        *cell = weight;
        cell += block->width;
    }
    for (size_t cause = 0; cause < data->schema->causes; cause++) {
        bcat__observation seen = bcat__for_cause(observe(c, row), data->outcome[row], cause);
        /* Odds are at stake on the day of the event too. */
        double last = c->steps ? seen.lower : bcat__last_seen(seen);
        const double *edges = c->pieces->edges;
        for (size_t piece = block->first; piece < block->end; piece++) {
            piece = piece == block->whole_first ? block->whole_end : piece;
            *cell += weight * bcat__overlap(c->pieces, piece, seen.entry, last);
            if (c->steps && isfinite(seen.upper) && seen.upper > edges[piece] &&
                seen.upper <= edges[piece + 1])
                cell[block->width] += weight;
            cell += block->width * (1 + c->steps);
        }
    }
}

static void fill_exposures(const void *context, const bcat__block *block, size_t first,
                           size_t count)
{
    const collapser *c = context;
    for (size_t lane = 0; lane < count; lane++) {
        const merged_rows *m = &c->cases[c->order[first + lane]];
        for (size_t member = m->start; member < m->start + m->rows; member++)
            add_exposures(c, block, lane, c->members[member]);
    }
}

bcat_status bcat__collapse_rows(bcat__designer *d, double *scores, bcat_error *err)
{
    const bcat__family *family = &d->spec->family;
    collapser c = {.d = d,
                   .pieces = &family->pieces,
                   .steps = family->daily && family->baseline->ratio != BCAT_ODDS_RATIO};
    for (size_t first = 0; first < d->data->rows; first += ROWS_AT_ONCE) {
        bcat__cases some = {first, bcat__min(d->data->rows - first, ROWS_AT_ONCE), d->data->values};
        for (size_t cause = 0; cause < d->data->schema->causes; cause++)
            add_scores(&c, some, cause, scores + cause * d->spec->stride);
    }
    bcat__arena scratch = {}; /* Gone before the design takes its memory. */
    bcat_status status = find_cases(&c, &scratch, err);
    if (status == BCAT_OK)
        status = form_blocks(&c, &scratch, err);
    bcat__arena_release(&scratch);
    BCAT_TRY(status);
    return bcat__fill_blocks(d, fill_exposures, &c, err);
}
