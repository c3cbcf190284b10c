#include "models/terms.h"

#include "core/error.h"
#include "core/text.h"
#include "models/spread.h"

enum { MAX_COEFFICIENTS = 2000, MOST_GROUPS_THAT_CHANGE = 16 };

static size_t terms_of(const bcat__input *input)
{
    if (input->kind == BCAT_INPUT_POOLED)
        return 0;
    return input->kind == BCAT_INPUT_NUMBER ? 1 : input->levels - 1;
}

static bcat_status mark_changing(const bcat_model *model, const bcat_model_options *options,
                                 bcat__effect *effects, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    for (const bcat__setting *set = options->changing; set; set = set->next) {
        size_t input;
        BCAT_TRY(bcat__dataset_find_input(data, set->name, &input, err));
        if (data->inputs[input].kind == BCAT_INPUT_POOLED)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "\"%s\" is pooled, so it cannot also change",
                              set->name);
        effects[input].changing = model->pieces.count > 1;
    }
    /* When groups are all that is compared, each gets its own curve: they may cross. */
    if (!data->regression && data->input_count && data->grouping.levels <= MOST_GROUPS_THAT_CHANGE)
        effects[0].changing = true;
    return BCAT_OK;
}

static void add_main_effects(bcat_model *model, bcat__terms *terms, size_t index)
{
    const bcat_dataset *data = model->data;
    const bcat__input *input = &data->inputs[index];
    bcat__term term = {.name = input->column,
                       .part_count = 1,
                       .parts = {{.input = index, .level = BCAT_NUMBER_PART, .term = terms->count}},
                       .scale = 1,
                       .changing = terms->effects[index].changing};
    if (input->kind == BCAT_INPUT_NUMBER) {
        bcat__spread spread = bcat__spread_of(model, data->values[index]);
        term.parts[0].centre = spread.centre;
        term.scale = spread.scale;
        term.outlying = spread.outlying;
        terms->list[terms->count++] = term;
        return;
    }
    double *sizes = bcat__doubles(&model->arena, input->levels), total = 0;
    for (size_t row = 0; sizes && row < data->rows; row++) {
        sizes[(size_t)data->values[index][row]] += data->count[row];
        total += data->count[row];
    }
    for (size_t level = 0; sizes && level < input->levels; level++) {
        if (level == input->reference)
            continue;
        term.name = bcat__arena_format(&model->arena, "%s=%s", input->column, input->names[level]);
        term.parts[0] = (bcat__part){index, level, sizes[level] / total, terms->count};
        terms->list[terms->count++] = term;
    }
}

static void add_interactions(bcat_model *model, bcat__terms *terms, const size_t inputs[2])
{
    for (size_t i = 0; i < terms->main_count; i++) {
        const bcat__term *first = &terms->list[i];
        for (size_t j = 0; j < terms->main_count && first->parts[0].input == inputs[0]; j++) {
            const bcat__term *second = &terms->list[j];
            if (second->parts[0].input == inputs[1])
                terms->list[terms->count++] = (bcat__term){
                    .name = bcat__arena_format(&model->arena, "%s:%s", first->name, second->name),
                    .part_count = 2,
                    .parts = {first->parts[0], second->parts[0]},
                    .scale = first->scale * second->scale};
        }
    }
}

static bcat_status list_terms(bcat_model *model, bcat__terms *terms, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    size_t count = 0, coefficients = 0, largest = 0;
    for (size_t i = 0; i < data->input_count; i++) {
        size_t own = terms_of(&data->inputs[i]);
        coefficients += own * (terms->effects[i].changing ? model->pieces.count - 1 : 0);
        largest = own > terms_of(&data->inputs[largest]) ? i : largest;
        count += own;
    }
    for (size_t i = 0; i < data->interaction_count; i++)
        count += terms_of(&data->inputs[data->interactions[i][0]]) *
                 terms_of(&data->inputs[data->interactions[i][1]]);
    if (count + coefficients > MAX_COEFFICIENTS)
        return bcat__fail(err, BCAT_ERR_LIMIT,
                          "%zu coefficients, and the most is %d; column \"%s\" has %zu levels, and "
                          "might be pooled instead",
                          count + coefficients, MAX_COEFFICIENTS, data->inputs[largest].column,
                          data->inputs[largest].levels);
    terms->list = bcat__take(&model->arena, count, sizeof *terms->list);
    for (size_t i = 0; i < data->input_count && !model->arena.failed; i++)
        if (terms_of(&data->inputs[i]))
            add_main_effects(model, terms, i);
    terms->main_count = terms->count;
    for (size_t i = 0; i < data->interaction_count && !model->arena.failed; i++)
        add_interactions(model, terms, data->interactions[i]);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < terms->count; i++)
        if (!isnormal(terms->list[i].scale))
            return bcat__fail(err, BCAT_ERR_DATA, "the values of %s are too extreme; rescale them",
                              terms->list[i].name);
    return BCAT_OK;
}

static bcat_status assign_slots(bcat_model *model, bcat__terms *terms, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    terms->slots = model->pieces.count;
    for (size_t i = 0; i < terms->count; i++) {
        terms->list[i].slot = terms->slots;
        terms->slots += 1 + (terms->list[i].changing ? model->pieces.count : 0);
    }
    for (size_t i = 0; i < data->input_count; i++) {
        terms->effects[i].tau = terms->slots;
        terms->slots += data->inputs[i].kind == BCAT_INPUT_POOLED ? 1 + data->inputs[i].levels : 0;
    }
    for (size_t i = 0; i < data->input_count; i++) {
        const bcat__input *input = &data->inputs[i];
        bcat__effect *effect = &terms->effects[i];
        effect->slots = bcat__take(&model->arena, input->levels + 1, sizeof *effect->slots);
        if (!effect->slots)
            return bcat__out_of_memory(err);
        for (size_t level = 0; level < input->levels; level++)
            effect->slots[level] =
                (uint32_t)(input->kind == BCAT_INPUT_POOLED ? effect->tau + 1 + level
                                                            : terms->slots);
    }
    for (size_t i = 0; i < terms->main_count; i++) {
        const bcat__part *part = &terms->list[i].parts[0];
        size_t level = part->level == BCAT_NUMBER_PART ? 0 : part->level;
        terms->effects[part->input].slots[level] = (uint32_t)terms->list[i].slot;
    }
    return BCAT_OK;
}

static void add_shift(bcat__terms *terms, size_t to, size_t from, double factor)
{
    terms->shifts[terms->shift_count++] = (bcat__shift){to, from, factor};
}

/* Multiplies out b (x - c) and b (x - c) (y - d). Main effects go first, while they are still the
 * coefficients of centred parts. */
static bcat_status plan_units(bcat_model *model, bcat__terms *terms, bcat_error *err)
{
    size_t pieces = model->pieces.count;
    terms->factors = bcat__doubles(&model->arena, terms->slots);
    terms->shifts = bcat__take(&model->arena, terms->count * (3 * pieces + 2), sizeof(bcat__shift));
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t slot = 0; slot < terms->slots; slot++)
        terms->factors[slot] = 1;
    for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++) {
        double offset =
            -term->parts[0].centre * (term->part_count == 2 ? -term->parts[1].centre : 1);
        terms->factors[term->slot] = 1 / term->scale;
        for (size_t piece = 0; piece < pieces; piece++) {
            size_t slot = term->changing ? term->slot + 1 + piece : term->slot;
            terms->factors[slot] = 1 / term->scale;
            add_shift(terms, piece, slot, offset);
            if (term->changing)
                add_shift(terms, term->slot, slot, terms->piece_weights[piece]);
        }
        for (size_t side = 0; side < 2 && term->part_count == 2; side++) {
            const bcat__term *own = &terms->list[term->parts[side].term];
            for (size_t slot = 0; slot <= (own->changing ? pieces : 0); slot++)
                add_shift(terms, own->slot + slot, term->slot, -term->parts[1 - side].centre);
        }
    }
    return BCAT_OK;
}

bcat_status bcat__terms_new(bcat_model *model, const bcat_model_options *options,
                            const bcat__piece_totals *totals, bcat_error *err)
{
    size_t pieces = model->pieces.count;
    bcat__terms *terms = bcat__take(&model->arena, 1, sizeof *terms);
    bcat__effect *effects = bcat__take(&model->arena, model->data->input_count, sizeof *effects);
    double *weights = bcat__doubles(&model->arena, pieces), total = 0;
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t piece = 0; piece < pieces; piece++)
        total += totals->events[piece] + 1;
    for (size_t piece = 0; piece < pieces; piece++)
        weights[piece] = (totals->events[piece] + 1) / total;
    *terms = (bcat__terms){.effects = effects, .piece_weights = weights};
    model->terms = terms;
    BCAT_TRY(mark_changing(model, options, effects, err));
    BCAT_TRY(list_terms(model, terms, err));
    BCAT_TRY(assign_slots(model, terms, err));
    return plan_units(model, terms, err);
}

void bcat__to_user_units(const bcat__terms *terms, double *coefficients)
{
    for (size_t slot = 0; slot < terms->slots; slot++)
        coefficients[slot] *= terms->factors[slot];
    for (const bcat__shift *s = terms->shifts; s < terms->shifts + terms->shift_count; s++)
        coefficients[s->to] += s->factor * coefficients[s->from];
}

void bcat__to_standard_units(const bcat__terms *terms, double *coefficients)
{
    for (const bcat__shift *s = terms->shifts + terms->shift_count; s > terms->shifts; s--)
        coefficients[s[-1].to] -= s[-1].factor * coefficients[s[-1].from];
    for (size_t slot = 0; slot < terms->slots; slot++)
        coefficients[slot] /= terms->factors[slot];
}

void bcat__gradient_to_standard_units(const bcat__terms *terms, double *gradient)
{
    for (const bcat__shift *s = terms->shifts + terms->shift_count; s > terms->shifts; s--)
        gradient[s[-1].from] += s[-1].factor * gradient[s[-1].to];
    for (size_t slot = 0; slot < terms->slots; slot++)
        gradient[slot] *= terms->factors[slot];
}
