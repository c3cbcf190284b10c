/* What the two ways of laying out rows share: the columns of a design, and its blocks. */
#ifndef BCAT_MODELS_DESIGN_H
#define BCAT_MODELS_DESIGN_H

#include "dataset/dataset.h"
#include "spec/spec.h"

typedef struct bcat__designer {
    const bcat__spec *spec;
    const bcat_dataset *data;
    bcat__arena *arena; /* Owns the design. */
    bcat__design *design;
    bcat__arena scratch;
    const bcat__term **columns;
    size_t *factor_inputs;
    uint32_t *rows;   /* One with each case's inputs, block after block. */
    uint32_t *sizes;  /* The cases in each block. */
    uint32_t *arrays; /* How many each block's `values` hold. */
} bcat__designer;

bcat_status bcat__choose_columns(bcat__designer *d, bcat_error *err);

/* Makes room for these many cases and blocks. */
bcat_status bcat__reserve_blocks(bcat__designer *d, size_t cases, size_t blocks, bcat_error *err);

/* Appends a block of the next `count` cases, with `row` among them. */
void bcat__add_block(bcat__designer *d, bcat__block block, size_t row, size_t count, size_t arrays);

/* Writes a block's values, which start as 0. It holds `count` cases, from case `first` on. */
typedef void bcat__values_fn(const void *context, const bcat__block *block, size_t first,
                             size_t count);

bcat_status bcat__fill_blocks(bcat__designer *d, bcat__values_fn *fill_values, const void *context,
                              bcat_error *err);

/* A term's values in some cases: the column itself, or else `room`. */
const double *bcat__term_values(const bcat__term *term, bcat__cases cases, double *room);

static inline uint32_t bcat__factor_slot(const bcat__designer *d, size_t factor, size_t row)
{
    size_t input = d->factor_inputs[factor];
    return d->spec->effects[input].slots[(size_t)d->data->values[input][row]];
}

#endif
