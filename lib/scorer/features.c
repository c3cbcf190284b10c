#include "scorer/features.h"

static bool picks_baseline(const bcat__spec *spec, size_t input)
{
    return input == spec->strata_input || spec->effects[input].changing;
}

bcat__row_features bcat__list_features(const bcat__spec *spec, bcat__arena *arena)
{
    const bcat__schema *schema = spec->schema;
    bcat__row_features f = {spec, 0, nullptr, spec->predictors == 1};
    size_t most = spec->term_count;
    for (size_t i = 0; i < schema->input_count; i++) {
        most += schema->inputs[i].kind == BCAT_INPUT_POOLED ? schema->inputs[i].levels : 0;
        f.baselines *= picks_baseline(spec, i) ? schema->inputs[i].levels : 1;
        if (f.baselines > BCAT_MOST_BASELINES)
            f.baselines = 0;
    }
    if (f.baselines == 0 || most > BCAT_MOST_FEATURES ||
        !(f.terms = bcat__take(arena, most, sizeof *f.terms)))
        return (bcat__row_features){.spec = spec};
    for (size_t i = 0; i < spec->term_count; i++)
        if (!spec->terms[i].changing)
            f.terms[f.count++] = spec->terms[i];
    for (size_t i = 0; i < schema->input_count; i++) {
        size_t levels = schema->inputs[i].kind == BCAT_INPUT_POOLED ? schema->inputs[i].levels : 0;
        for (size_t level = 0; level < levels; level++)
            f.terms[f.count++] = (bcat__term){.part_count = 1,
                                              .parts = {{.input = i, .level = level}},
                                              .centre = 1 / (double)levels,
                                              .scale = 1 / sqrt((double)levels),
                                              .slot = spec->effects[i].slots[level]};
    }
    return f;
}

void bcat__add_baseline(const bcat__row_features *features, size_t baseline, size_t parameter,
                        const double *const *coefficients, size_t draws, double *sums)
{
    const bcat__spec *spec = features->spec;
    size_t stratum = 0;
    for (size_t i = spec->schema->input_count; i-- > 0;) {
        if (!picks_baseline(spec, i))
            continue;
        size_t level = baseline % spec->schema->inputs[i].levels,
               slot = spec->effects[i].slots[level];
        baseline /= spec->schema->inputs[i].levels;
        if (i == spec->strata_input)
            stratum = level;
        else if (slot < spec->slots)
            spec->lanes->add_scaled(draws, 1, coefficients[slot + 1 + parameter], sums);
    }
    spec->lanes->add_scaled(draws, 1, coefficients[stratum * spec->family.parameters + parameter],
                            sums);
}

static void sort_by_baseline(const bcat__row_features *features, bcat__cases cases,
                             uint32_t *rows_of)
{
    const bcat__spec *spec = features->spec;
    uint32_t known = UINT32_MAX >> (BCAT_BLOCK_ROWS - cases.count);
    uint8_t baselines[BCAT_BLOCK_ROWS] = {};
    for (size_t i = 0; i < spec->schema->input_count; i++) {
        size_t levels = spec->schema->inputs[i].levels;
        for (size_t row = 0; levels && row < cases.count; row++) {
            double value = cases.values[i][cases.first + row];
            if (!(value >= 0 && value < (double)levels && value == (uint32_t)value))
                known &= ~(1U << row);
            else if (picks_baseline(spec, i))
                baselines[row] = (uint8_t)(baselines[row] * levels + (size_t)value);
        }
    }
    memset(rows_of, 0, features->baselines * sizeof *rows_of);
    for (size_t row = 0; features->baselines > 1 && row < cases.count; row++)
        rows_of[baselines[row]] |= known & 1U << row;
    if (features->baselines == 1)
        rows_of[0] = known;
}

void bcat__fill_block(const bcat__row_features *features, bcat__cases cases,
                      bcat__feature_block *block)
{
    sort_by_baseline(features, cases, block->rows_of);
    block->rows = cases.count;
    block->count = 0;
    for (uint32_t i = 0; i < features->count; i++) {
        const bcat__term *term = &features->terms[i];
        const bcat__part *part = &term->parts[0];
        const double *values = cases.values[part->input] + cases.first;
        double *room = block->values[block->count];
        bool plain = term->part_count == 1 && !part->smooth, any = true;
        /* Large columns are aligned alike, so in place they would push each other from the cache.
         */
        if (plain && part->level == BCAT_NO_INDEX && cases.count == BCAT_BLOCK_ROWS) {
            memcpy(room, values, sizeof *block->values);
            for (size_t line = 0; line < BCAT_BLOCK_ROWS; line += BCAT_MAX_LANES)
                __builtin_prefetch(
                    (const void *)((uintptr_t)(values + line) + 2 * sizeof *block->values), 0, 2);
        } else {
            memset(room, 0, sizeof *block->values);
            any = false;
            for (size_t row = 0; row < cases.count; row++) {
                room[row] = bcat__term_value(term, cases.values, cases.first + row);
                any |= room[row] != 0;
            }
        }
        block->features[block->count] = i;
        block->count += any;
    }
}
