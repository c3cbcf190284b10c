#include "models/design.h"

#include "core/error.h"
#include "core/sort.h"

/* Beyond this, looking a level up is cheaper than its columns. */
enum { MOST_INDICATOR_COLUMNS = 8 };

static bool is_factor(const bcat__spec *spec, size_t input)
{
    const bcat__input *described = &spec->schema->inputs[input];
    return described->kind == BCAT_INPUT_POOLED ||
           (described->levels > MOST_INDICATOR_COLUMNS + 1 && input != spec->strata_input &&
            !spec->effects[input].changing);
}

bcat_status bcat__choose_columns(bcat__designer *d, bcat_error *err)
{
    const bcat__spec *spec = d->spec;
    const bcat__term *end = spec->terms + spec->term_count;
    bcat__design *design = d->design;
    *design =
        (bcat__design){.column_slots = bcat__take(d->arena, spec->term_count, sizeof(uint32_t))};
    d->columns = bcat__take(&d->scratch, spec->term_count, sizeof(const bcat__term *));
    d->factor_inputs = bcat__take(&d->scratch, spec->schema->input_count, sizeof *d->factor_inputs);
    if (d->scratch.failed || !design->column_slots)
        return bcat__out_of_memory(err);
    for (const bcat__term *term = spec->terms; term < end; term++)
        if (!term->changing && (term->part_count == 2 || !is_factor(spec, term->parts[0].input)))
            d->columns[design->steady++] = term;
    for (const bcat__term *term = spec->terms; term < end; term++)
        if (term->changing)
            d->columns[design->steady + design->changing++] = term;
    for (size_t i = 0; i < design->steady + design->changing; i++)
        design->column_slots[i] = (uint32_t)d->columns[i]->slot;
    for (size_t input = 0; input < spec->schema->input_count; input++)
        if (is_factor(spec, input))
            d->factor_inputs[design->factors++] = input;
    return BCAT_OK;
}

bcat_status bcat__reserve_blocks(bcat__designer *d, size_t cases, size_t blocks, bcat_error *err)
{
    d->rows = bcat__take(&d->scratch, cases, sizeof *d->rows);
    d->sizes = bcat__take(&d->scratch, blocks, sizeof *d->sizes);
    d->arrays = bcat__take(&d->scratch, blocks, sizeof *d->arrays);
    d->design->blocks = bcat__take(d->arena, blocks, sizeof(bcat__block));
    return d->scratch.failed || !d->design->blocks ? bcat__out_of_memory(err) : BCAT_OK;
}

void bcat__add_block(bcat__designer *d, bcat__block block, size_t row, size_t count, size_t arrays)
{
    size_t index = d->design->block_count++;
    block.width = (uint32_t)((count + BCAT_TILE - 1) / BCAT_TILE * BCAT_TILE);
    block.baseline =
        (uint32_t)(bcat__stratum_of(d->spec, d->data->values, row) * d->spec->family.parameters);
    d->design->blocks[index] = block;
    d->sizes[index] = (uint32_t)count;
    d->arrays[index] = (uint32_t)arrays;
}

/* NULL unless the term is a number as it stands. */
static const double *plain_column(const bcat__term *term, const double *const *values)
{
    const bcat__part *part = &term->parts[0];
    return term->part_count == 1 && part->level == BCAT_NO_INDEX ? values[part->input] : nullptr;
}

const double *bcat__term_values(const bcat__term *term, bcat__cases cases, double *room)
{
    const double *plain = plain_column(term, cases.values);
    for (size_t i = 0; !plain && i < cases.count; i++)
        room[i] = bcat__term_value(term, cases.values, cases.first + i);
    return plain ? plain + cases.first : room;
}

static void fill_block(const bcat__designer *d, const bcat__block *block, const uint32_t *own,
                       size_t count)
{
    size_t columns = d->design->steady + d->design->changing, rows[BCAT_BLOCK_WIDTH] = {};
    /* Padding repeats a real case, whose hazard is sure to be finite. */
    for (size_t lane = 0; lane < block->width; lane++)
        rows[lane] = own[bcat__min(lane, count - 1)];
    for (size_t column = 0; column < columns; column++) {
        const bcat__term *term = d->columns[column];
        const double *plain = plain_column(term, d->data->values);
        double *tile = block->columns + column * BCAT_TILE;
        for (size_t first = 0; first < block->width;
             first += BCAT_TILE, tile += columns * BCAT_TILE)
            for (size_t lane = 0; lane < BCAT_TILE; lane++)
                tile[lane] = plain ? plain[rows[first + lane]]
                                   : bcat__term_value(term, d->data->values, rows[first + lane]);
    }
    for (size_t factor = 0; factor < d->design->factors; factor++)
        for (size_t lane = 0; lane < block->width; lane++)
            block->slots[factor * block->width + lane] = bcat__factor_slot(d, factor, rows[lane]);
}

/* Columns and values form one stream, in the order that the kernels read them. */
bcat_status bcat__fill_blocks(bcat__designer *d, bcat__values_fn *fill_values, const void *context,
                              bcat_error *err)
{
    const bcat__design *design = d->design;
    size_t columns = design->steady + design->changing, doubles = 0, lanes = 0;
    for (size_t i = 0; i < design->block_count; i++) {
        doubles += design->blocks[i].width * (columns + d->arrays[i]);
        lanes += design->blocks[i].width;
    }
    double *stream = bcat__doubles(d->arena, doubles);
    uint32_t *slots = bcat__take(d->arena, lanes * design->factors, sizeof *slots);
    uint32_t *starts = bcat__take(&d->scratch, design->block_count, sizeof *starts);
    uint32_t *order = bcat__take(&d->scratch, design->block_count, sizeof *order);
    double *places = bcat__doubles(&d->scratch, design->block_count);
    if (d->arena->failed || d->scratch.failed)
        return bcat__out_of_memory(err);
    for (uint32_t i = 0, start = 0; i < design->block_count; start += d->sizes[i++]) {
        bcat__block *block = &design->blocks[i];
        block->columns = stream;
        block->values = stream + block->width * columns;
        block->slots = slots;
        stream = block->values + (size_t)block->width * d->arrays[i];
        slots += block->width * design->factors;
        places[i] = d->rows[starts[i] = start];
    }
    /* Blocks that draw on the same stretch of the table go together, while it is in the cache. */
    BCAT_TRY(bcat__order(design->block_count, places, order, err));
    for (const uint32_t *i = order; i < order + design->block_count; i++) {
        fill_block(d, &design->blocks[*i], d->rows + starts[*i], d->sizes[*i]);
        fill_values(context, &design->blocks[*i], starts[*i], d->sizes[*i]);
    }
    return BCAT_OK;
}
