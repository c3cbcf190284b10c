#include "models/design.h"

#include "core/distinct.h"
#include "core/error.h"
#include "core/sort.h"

enum {
    MOST_INDICATOR_COLUMNS = 8, /* Beyond this, looking a level up is cheaper than its columns. */
    MOST_EXPOSURES_PER_ROW = 4  /* Bounds the memory that merging alike rows may take. */
};

/* Rows with the same covariates, which become one case. */
typedef struct unit {
    uint32_t start, rows; /* Into the builder's `members`. */
    uint16_t first, end, whole_first;
    bool spans_whole_pieces;
} unit;

typedef struct builder {
    bcat_model *model;
    const bcat_dataset *data;
    bcat__design *design;
    bcat__arena scratch;
    const bcat__term **columns;
    size_t *factor_inputs;
    uint32_t *members;
    size_t unit_count;
    unit *units;
    uint32_t *order; /* The units, block after block. */
    uint32_t *sizes; /* The units in each block. */
} builder;

static bool is_factor(const bcat_model *model, size_t input)
{
    const bcat__input *described = &model->data->inputs[input];
    return described->kind == BCAT_INPUT_POOLED ||
           (described->levels > MOST_INDICATOR_COLUMNS + 1 &&
            !model->terms->effects[input].changing);
}

static bcat_status choose_columns(builder *b, bcat_error *err)
{
    const bcat__terms *terms = b->model->terms;
    bcat__design *design = b->design;
    b->columns = bcat__take(&b->scratch, terms->count, sizeof(const bcat__term *));
    b->factor_inputs = bcat__take(&b->scratch, b->data->input_count, sizeof *b->factor_inputs);
    design->column_slots = bcat__take(&b->model->arena, terms->count, sizeof(uint32_t));
    if (b->scratch.failed || !design->column_slots)
        return bcat__out_of_memory(err);
    for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++)
        if (!term->changing &&
            (term->part_count == 2 || !is_factor(b->model, term->parts[0].input)))
            b->columns[design->steady++] = term;
    for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++)
        if (term->changing)
            b->columns[design->steady + design->changing++] = term;
    for (size_t i = 0; i < design->steady + design->changing; i++)
        design->column_slots[i] = (uint32_t)b->columns[i]->slot + b->columns[i]->changing;
    for (size_t input = 0; input < b->data->input_count; input++)
        if (is_factor(b->model, input))
            b->factor_inputs[design->factors++] = input;
    return BCAT_OK;
}

static uint32_t factor_slot(const builder *b, size_t factor, size_t row)
{
    size_t input = b->factor_inputs[factor];
    return b->model->terms->effects[input].slots[(size_t)b->data->values[input][row]];
}

static void add_scores(const builder *b, double *scores)
{
    const bcat__design *design = b->design;
    const bcat_dataset *data = b->data;
    for (size_t row = 0; row < data->rows; row++) {
        if (data->outcome[row] == BCAT_CENSORED)
            continue;
        double *score = scores + (data->outcome[row] - 1U) * (b->model->terms->slots + 1);
        size_t piece = bcat__piece_at(&b->model->pieces, data->time[row]);
        score[piece] += data->count[row];
        for (size_t i = 0; i < design->steady + design->changing; i++)
            score[design->column_slots[i] + (i < design->steady ? 0 : piece)] +=
                data->count[row] * bcat__term_value(b->columns[i], data->values, row);
        for (size_t factor = 0; factor < design->factors; factor++)
            score[factor_slot(b, factor, row)] += data->count[row];
    }
}

static unit unit_of(const builder *b, size_t start, size_t rows)
{
    const bcat__pieces *pieces = &b->model->pieces;
    double from = INFINITY, to = 0;
    for (size_t i = start; i < start + rows; i++) {
        size_t row = b->members[i];
        from = b->data->entry[row] < from ? b->data->entry[row] : from;
        to = b->data->time[row] > to ? b->data->time[row] : to;
    }
    size_t end = bcat__piece_at(pieces, to) + 1;
    size_t first = bcat__min(bcat__piece_after(pieces, from), end - 1);
    size_t whole_first = first + (from > pieces->edges[first]);
    bool single = rows == 1 && b->data->count[b->members[start]] == 1;
    return (unit){(uint32_t)start, (uint32_t)rows,        (uint16_t)first,
                  (uint16_t)end,   (uint16_t)whole_first, single && whole_first + 1 < end};
}

static bcat_status find_units(builder *b, bcat_error *err)
{
    const bcat_dataset *data = b->data;
    bcat__key *keys = bcat__take(&b->scratch, data->input_count, sizeof *keys);
    uint32_t *next = bcat__take(&b->scratch, data->rows + 1, sizeof *next);
    b->members = bcat__take(&b->scratch, data->rows, sizeof *b->members);
    b->units = bcat__take(&b->scratch, data->rows, sizeof *b->units);
    if (b->scratch.failed)
        return bcat__out_of_memory(err);
    for (size_t input = 0; input < data->input_count; input++)
        keys[input].numbers = data->values[input];
    bcat__kinds kinds;
    BCAT_TRY(bcat__distinct(data->rows, data->input_count, keys, &b->scratch, &kinds, err));
    for (size_t row = 0; row < data->rows; row++)
        next[kinds.of_row[row] + 1]++;
    for (size_t kind = 0; kind < kinds.count; kind++)
        next[kind + 1] += next[kind];
    for (size_t row = 0; row < data->rows; row++)
        b->members[next[kinds.of_row[row]]++] = (uint32_t)row;

    for (size_t kind = 0, start = 0; kind < kinds.count; start = next[kind++]) {
        unit merged = unit_of(b, start, next[kind] - start);
        if (merged.rows == 1 ||
            (size_t)(merged.end - merged.first) <= MOST_EXPOSURES_PER_ROW * (size_t)merged.rows)
            b->units[b->unit_count++] = merged;
        else
            for (size_t i = start; i < next[kind]; i++)
                b->units[b->unit_count++] = unit_of(b, i, 1);
    }
    return BCAT_OK;
}

static void add_block(builder *b, const uint32_t *units, size_t count, bool alike)
{
    bcat__block block = {.first = BCAT_MAX_PIECES};
    for (size_t i = 0; i < count; i++) {
        block.first = (uint32_t)bcat__min(block.first, b->units[units[i]].first);
        block.end = (uint32_t)bcat__max(block.end, b->units[units[i]].end);
    }
    block.width = (uint32_t)((count + BCAT_TILE - 1) / BCAT_TILE * BCAT_TILE);
    block.whole_first = alike ? b->units[units[0]].whole_first : block.end;
    block.whole_end = alike ? block.end - 1 : block.end;
    b->sizes[b->design->block_count] = (uint32_t)count;
    b->design->blocks[b->design->block_count++] = block;
}

/* Single rows that span the same pieces fill whole blocks, which need few exposures. The other
 * units share blocks in order of their last piece. */
static bcat_status form_blocks(builder *b, bcat_error *err)
{
    size_t count = b->unit_count, most_blocks = count / BCAT_BLOCK_WIDTH + 1;
    double *keys = bcat__doubles(&b->scratch, count);
    uint32_t *order = b->order = bcat__take(&b->scratch, count, sizeof *order);
    uint32_t *others = bcat__take(&b->scratch, count, sizeof *others);
    b->sizes = bcat__take(&b->scratch, most_blocks, sizeof *b->sizes);
    b->design->blocks = bcat__take(&b->model->arena, most_blocks, sizeof(bcat__block));
    if (b->scratch.failed || !b->design->blocks)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        const unit *u = &b->units[i];
        keys[i] =
            2 * (u->end * 2 * BCAT_MAX_PIECES + u->first + u->whole_first) + u->spans_whole_pieces;
    }
    BCAT_TRY(bcat__order(count, keys, order, err));

    size_t placed = 0, other_count = 0;
    for (size_t i = 0; i < count;) {
        size_t last = i + BCAT_BLOCK_WIDTH - 1;
        if (last < count && b->units[order[i]].spans_whole_pieces &&
            keys[order[i]] == keys[order[last]]) {
            memmove(order + placed, order + i, BCAT_BLOCK_WIDTH * sizeof *order);
            add_block(b, order + placed, BCAT_BLOCK_WIDTH, true);
            placed += BCAT_BLOCK_WIDTH;
            i += BCAT_BLOCK_WIDTH;
        } else {
            others[other_count++] = order[i++];
        }
    }
    memcpy(order + placed, others, other_count * sizeof *order);
    for (; placed < count; placed += BCAT_BLOCK_WIDTH)
        add_block(b, order + placed, bcat__min(count - placed, BCAT_BLOCK_WIDTH), false);
    return BCAT_OK;
}

static void add_exposures(const builder *b, const bcat__block *block, size_t lane, size_t row)
{
    const bcat_dataset *data = b->data;
    double *exposure = block->exposures + lane;
    for (size_t cause = 0; cause < data->causes; cause++) {
        double last = bcat__last_time_at_risk(data, row, cause, b->model->daily);
        for (size_t piece = block->first; piece < block->end; piece++) {
            piece = piece == block->whole_first ? block->whole_end : piece;
            *exposure +=
                data->count[row] * bcat__overlap(&b->model->pieces, piece, data->entry[row], last);
            exposure += block->width;
        }
    }
}

static void fill_block(const builder *b, const bcat__block *block, const uint32_t *units,
                       size_t count)
{
    size_t columns = b->design->steady + b->design->changing, rows[BCAT_BLOCK_WIDTH];
    /* Padding repeats a real case, whose odds are sure to be finite. */
    for (size_t lane = 0; lane < block->width; lane++)
        rows[lane] = b->members[b->units[units[bcat__min(lane, count - 1)]].start];
    for (size_t column = 0; column < columns; column++)
        for (size_t lane = 0; lane < block->width; lane++)
            block->columns[(lane / BCAT_TILE * columns + column) * BCAT_TILE + lane % BCAT_TILE] =
                bcat__term_value(b->columns[column], b->data->values, rows[lane]);
    for (size_t factor = 0; factor < b->design->factors; factor++)
        for (size_t lane = 0; lane < block->width; lane++)
            block->slots[factor * block->width + lane] = factor_slot(b, factor, rows[lane]);
    for (size_t lane = 0; lane < count; lane++) {
        const unit *u = &b->units[units[lane]];
        for (size_t i = u->start; i < u->start + u->rows; i++)
            add_exposures(b, block, lane, b->members[i]);
    }
}

/* Columns and exposures form one stream, in the order that the kernel reads them. */
static bcat_status fill_blocks(builder *b, bcat_error *err)
{
    const bcat__design *design = b->design;
    size_t columns = design->steady + design->changing, doubles = 0, lanes = 0;
    for (size_t i = 0; i < design->block_count; i++) {
        const bcat__block *block = &design->blocks[i];
        doubles += block->width * (columns + b->data->causes * bcat__stored_pieces(block));
        lanes += block->width;
    }
    double *stream = bcat__doubles(&b->model->arena, doubles);
    uint32_t *slots = bcat__take(&b->model->arena, lanes * design->factors, sizeof *slots);
    if (b->model->arena.failed)
        return bcat__out_of_memory(err);
    const uint32_t *units = b->order;
    for (size_t i = 0; i < design->block_count; units += b->sizes[i++]) {
        bcat__block *block = &design->blocks[i];
        block->columns = stream;
        block->exposures = stream + block->width * columns;
        block->slots = slots;
        stream = block->exposures + block->width * b->data->causes * bcat__stored_pieces(block);
        slots += block->width * design->factors;
        fill_block(b, block, units, b->sizes[i]);
    }
    return BCAT_OK;
}

static bcat_status build(builder *b, double *scores, bcat_error *err)
{
    BCAT_TRY(choose_columns(b, err));
    add_scores(b, scores);
    BCAT_TRY(find_units(b, err));
    BCAT_TRY(form_blocks(b, err));
    return fill_blocks(b, err);
}

bcat_status bcat__design_build(bcat_model *model, bcat__design *design, double *scores,
                               bcat_error *err)
{
    *design = (bcat__design){
        .daily = model->daily, .pieces = model->pieces.count, .edges = model->pieces.edges};
    builder b = {.model = model, .data = model->data, .design = design};
    bcat_status status = build(&b, scores, err);
    bcat__arena_release(&b.scratch);
    return status;
}
