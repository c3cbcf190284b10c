#include "spec/layout.h"

#include "core/error.h"
#include "core/text.h"
#include "spec/variables.h"

enum { MAX_COEFFICIENTS = 2000, MAX_BASELINE = 100000 };

static size_t main_terms_of(const bcat__spec *spec, size_t index)
{
    const bcat__input *input = &spec->schema->inputs[index];
    if (input->kind == BCAT_INPUT_POOLED || index == spec->strata_input)
        return 0;
    return input->levels ? input->levels - 1 : 1;
}

static void add_main_effects(bcat__spec *spec, size_t index)
{
    const bcat__input *input = &spec->schema->inputs[index];
    const bcat__effect *effect = &spec->effects[index];
    for (size_t level = 0; level < bcat__max(input->levels, 1); level++) {
        if (input->levels && level == input->reference)
            continue;
        spec->terms[spec->term_count] = (bcat__term){
            .name = input->levels ? bcat__arena_format(&spec->arena, "%s=%s", input->column,
                                                       input->names[level])
                                  : input->column,
            .part_count = 1,
            .parts = {{index, input->levels ? level : BCAT_NO_INDEX, nullptr,
                       effect->centres[level], spec->term_count}},
            .centre = effect->centres[level],
            .scale = effect->scale,
            .changing = effect->changing,
            .cures = effect->cures};
        spec->any_changing |= effect->changing;
        spec->term_count++;
    }
}

static void add_interactions(bcat__spec *spec, const size_t inputs[2])
{
    const bcat__term *end = spec->terms + spec->main_terms;
    for (const bcat__term *a = spec->terms; a < end; a++)
        for (const bcat__term *b = spec->terms; b < end && a->parts[0].input == inputs[0]; b++)
            if (b->parts[0].input == inputs[1])
                spec->terms[spec->term_count++] = (bcat__term){
                    .name = bcat__arena_format(&spec->arena, "%s:%s", a->name, b->name),
                    .part_count = 2,
                    .parts = {a->parts[0], b->parts[0]},
                    .centre = a->centre * b->centre,
                    .scale = a->scale * b->scale,
                    .cures = a->cures && b->cures};
}

static bcat_status count_terms(const bcat__spec *spec, size_t *count, bcat_error *err)
{
    const bcat__schema *schema = spec->schema;
    double terms = 0, changes = 0;
    size_t largest = 0;
    for (size_t i = 0; i < schema->input_count; i++) {
        size_t own = main_terms_of(spec, i);
        changes += (double)(own * (spec->effects[i].changing ? spec->family.parameters - 1 : 0));
        largest = own > main_terms_of(spec, largest) ? i : largest;
        terms += (double)(own + spec->effects[i].smooth.functions);
    }
    for (size_t i = 0; i < schema->interaction_count; i++)
        terms += (double)main_terms_of(spec, schema->interactions[i][0]) *
                 (double)main_terms_of(spec, schema->interactions[i][1]);
    if (terms + changes > MAX_COEFFICIENTS)
        return bcat__fail(
            err, BCAT_ERR_LIMIT,
            "%.0f coefficients, and the most is %d; column \"%s\" has %zu levels, and "
            "might be pooled instead",
            terms + changes, MAX_COEFFICIENTS, schema->inputs[largest].column,
            schema->inputs[largest].levels);
    if (!spec->per_group && spec->strata * spec->family.parameters > MAX_BASELINE)
        return bcat__fail(err, BCAT_ERR_LIMIT,
                          "%zu strata of %zu parameters, and the most is %d in all; column \"%s\" "
                          "might be pooled instead",
                          spec->strata, spec->family.parameters, MAX_BASELINE,
                          schema->inputs[spec->strata_input].column);
    *count = (size_t)terms;
    return BCAT_OK;
}

static bcat_status list_terms(bcat__spec *spec, bcat_error *err)
{
    const bcat__schema *schema = spec->schema;
    size_t count;
    BCAT_TRY(count_terms(spec, &count, err));
    spec->terms = bcat__take(&spec->arena, count, sizeof *spec->terms);
    for (size_t i = 0; i < schema->input_count && !spec->arena.failed; i++)
        if (main_terms_of(spec, i))
            add_main_effects(spec, i);
    spec->main_terms = spec->term_count;
    for (size_t i = 0; i < schema->interaction_count && !spec->arena.failed; i++)
        add_interactions(spec, schema->interactions[i]);
    spec->fixed_terms = spec->term_count;
    if (spec->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < spec->term_count; i++)
        if (!isnormal(spec->terms[i].scale))
            return bcat__fail(err, BCAT_ERR_DATA, "the values of %s are too extreme; rescale them",
                              spec->terms[i].name);
    return BCAT_OK;
}

static bcat_status assign_slots(bcat__spec *spec, bcat_error *err)
{
    const bcat__schema *schema = spec->schema;
    spec->slots = spec->strata * spec->family.parameters;
    for (size_t i = 0; i < spec->fixed_terms; i++) {
        spec->terms[i].slot = spec->slots;
        spec->slots += 1 + (spec->terms[i].changing ? spec->family.parameters : 0);
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        const bcat__smooth *smooth = &spec->effects[i].smooth;
        spec->effects[i].tau = spec->slots;
        spec->slots += schema->inputs[i].kind == BCAT_INPUT_POOLED ? 1 + schema->inputs[i].levels
                                                                   : smooth->functions > 0;
        for (size_t function = 0; function < smooth->functions; function++)
            spec->terms[spec->term_count++] =
                (bcat__term){.name = schema->inputs[i].column,
                             .part_count = 1,
                             .parts = {{.input = i, .level = function, .smooth = smooth}},
                             .scale = 1,
                             .slot = spec->slots++};
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        const bcat__input *input = &schema->inputs[i];
        bcat__effect *effect = &spec->effects[i];
        effect->slots = bcat__take(&spec->arena, input->levels + 1, sizeof *effect->slots);
        if (!effect->slots)
            return bcat__out_of_memory(err);
        for (size_t level = 0; level < input->levels; level++)
            effect->slots[level] =
                (uint32_t)(input->kind == BCAT_INPUT_POOLED ? effect->tau + 1 + level
                                                            : spec->slots);
    }
    for (size_t i = 0; i < spec->main_terms; i++) {
        const bcat__part *part = &spec->terms[i].parts[0];
        size_t level = part->level == BCAT_NO_INDEX ? 0 : part->level;
        spec->effects[part->input].slots[level] = (uint32_t)spec->terms[i].slot;
    }
    return BCAT_OK;
}

bcat_status bcat__lay_out(bcat__spec *spec, bcat_error *err)
{
    const bcat__schema *schema = spec->schema;
    spec->strata_input = BCAT_NO_INDEX;
    for (size_t i = 0; i < schema->input_count; i++)
        if (spec->per_group || schema->inputs[i].kind == BCAT_INPUT_STRATA)
            spec->strata_input = i;
    spec->strata =
        spec->strata_input == BCAT_NO_INDEX ? 1 : schema->inputs[spec->strata_input].levels;
    spec->tail_input = spec->strata_input;
    for (size_t i = 0; i < schema->input_count && spec->tail_input == BCAT_NO_INDEX; i++)
        if (spec->effects[i].changing && schema->inputs[i].levels)
            spec->tail_input = i;
    spec->tails = spec->tail_input == BCAT_NO_INDEX ? 1 : schema->inputs[spec->tail_input].levels;
    spec->predictors = schema->causes + spec->family.cure;
    BCAT_TRY(list_terms(spec, err));
    BCAT_TRY(assign_slots(spec, err));
    spec->stride = bcat__padded(spec->slots + 1);
    spec->priors = bcat__take(&spec->arena, bcat__coefficient_count(spec), sizeof *spec->priors);
    return bcat__list_variables(spec, err);
}
