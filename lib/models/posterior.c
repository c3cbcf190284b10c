#include "models/posterior.h"

#include "core/error.h"
#include "models/terms.h"

bcat_status bcat__posterior_init(bcat__posterior *posterior, const bcat_model *model, size_t draws,
                                 const double *const *values, bcat__arena *arena, bcat_error *err)
{
    size_t pieces = model->pieces.count, causes = model->data->causes;
    *posterior = (bcat__posterior){
        .model = model,
        .draws = draws,
        .values = bcat__take_copy(arena, values, model->parameters, sizeof *values),
        .ratios = bcat__take(arena, causes * pieces, draws * sizeof(double))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t cell = 0; cell < causes * pieces && model->terms; cell++) {
        const double *const *baseline = values + cell / pieces * model->terms->slots;
        double *ratios = posterior->ratios + cell * draws;
        for (size_t draw = 0; draw < draws; draw++)
            ratios[draw] = baseline[cell % pieces][draw] - baseline[0][draw];
        model->math->exp(draws, ratios, ratios);
    }
    return BCAT_OK;
}

/* Room for the draws of every parameter, or NULL. */
static double **blank_values(const bcat_model *model, size_t draws, bcat__arena *arena)
{
    double **values = bcat__take(arena, model->parameters, sizeof *values);
    double *cells = bcat__take(arena, draws, model->parameters * sizeof *cells);
    for (size_t i = 0; i < model->parameters && !arena->failed; i++)
        values[i] = cells + i * draws;
    return arena->failed ? NULL : values;
}

bcat_status bcat__posterior_thin(const bcat__posterior *posterior, size_t most, bcat__arena *arena,
                                 bcat__posterior *thinned, bcat_error *err)
{
    *thinned = *posterior;
    if (posterior->draws <= most)
        return BCAT_OK;
    const bcat_model *model = posterior->model;
    double **values = blank_values(model, most, arena);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < model->parameters; i++)
        for (size_t draw = 0; draw < most; draw++)
            values[i][draw] = posterior->values[i][draw * posterior->draws / most];
    return bcat__posterior_init(thinned, model, most, (const double *const *)values, arena, err);
}

bcat_status bcat__posterior_from_prior(bcat__posterior *posterior, const bcat_model *model,
                                       size_t draws, uint64_t seed, bcat__arena *arena,
                                       bcat_error *err)
{
    double *parameters = bcat__doubles(arena, model->parameters);
    double **values = blank_values(model, draws, arena);
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t draw = 0; draw < draws; draw++) {
        bcat__random random = bcat__stream(seed, BCAT_STREAM_PRIOR, draw);
        model->family->draw_prior(model, &random, parameters);
        for (size_t i = 0; i < model->parameters; i++)
            values[i][draw] = parameters[i];
    }
    return bcat__posterior_init(posterior, model, draws, (const double *const *)values, arena, err);
}

/* One cause's coefficients, over a range of draws. */
typedef struct coefficients {
    const bcat_model *model;
    size_t cause;
    const double *const *values;
    bcat__draw_range draws;
} coefficients;

static coefficients coefficients_of(const bcat__posterior *posterior, size_t cause,
                                    bcat__draw_range draws)
{
    const bcat_model *model = posterior->model;
    return (coefficients){model, cause, posterior->values + cause * model->terms->slots, draws};
}

static inline void add_slot(const coefficients *c, size_t slot, double weight, double *lanes)
{
    const double *values = c->values[slot] + c->draws.first;
    if (c->draws.count == 1)
        lanes[0] += weight * values[0];
    else
        c->model->lanes->add_scaled(c->draws.count, weight, values, lanes);
}

/* A level that the data never had is drawn from the pooled distribution, the same way each time. */
static void add_new_level(const coefficients *c, size_t input, size_t level, double *lanes)
{
    const double *tau = c->values[c->model->terms->effects[input].tau] + c->draws.first;
    uint64_t key = ((uint64_t)level << 32) + input * BCAT_MAX_CAUSES + c->cause;
    for (size_t draw = 0; draw < c->draws.count; draw++) {
        bcat__random random = bcat__stream(key, BCAT_STREAM_NEW_LEVEL, c->draws.first + draw);
        lanes[draw] += tau[draw] * bcat__normal(&random);
    }
}

/* `offset` moves from an effect's slot to one of its pieces. */
static void add_input(const coefficients *c, size_t input, size_t offset, const bcat__cases *cases,
                      double *lanes)
{
    const bcat__input *described = &c->model->data->inputs[input];
    const bcat__terms *terms = c->model->terms;
    const uint32_t *slots = terms->effects[input].slots;
    const double *values = cases->values[input] + cases->first;
    if (described->kind == BCAT_INPUT_NUMBER && c->draws.count == 1) {
        double slope = c->values[slots[0] + offset][c->draws.first];
        c->model->lanes->add_scaled(cases->count, slope, values, lanes);
        return;
    }
    for (size_t i = 0; i < cases->count; i++, lanes += c->draws.count) {
        if (described->kind == BCAT_INPUT_NUMBER) {
            add_slot(c, slots[0] + offset, values[i], lanes);
            continue;
        }
        size_t level = (uint32_t)values[i];
        if (level >= described->levels)
            add_new_level(c, input, level, lanes);
        else if (slots[level] < terms->slots)
            add_slot(c, slots[level] + offset, 1, lanes);
    }
}

static void start_from_baseline(const coefficients *c, size_t piece, size_t cases, double *lanes)
{
    const double *baseline = c->values[piece] + c->draws.first;
    size_t draws = c->draws.count;
    for (size_t i = 0; i < cases; i++)
        if (draws == 1)
            lanes[i] = baseline[0];
        else
            memcpy(lanes + i * draws, baseline, draws * sizeof *lanes);
}

static bool any_changing(const bcat_model *model)
{
    for (size_t input = 0; input < model->data->input_count; input++)
        if (model->terms->effects[input].changing)
            return true;
    return false;
}

static void group_odds(const bcat__posterior *posterior, size_t cause, const bcat__cases *cases,
                       bcat__draw_range draws, double *odds)
{
    const bcat_model *model = posterior->model;
    for (size_t i = 0; i < cases->count; i++) {
        size_t parameter = cause * model->data->grouping.levels + bcat__case_group(model, cases, i);
        const double *rates = posterior->values[parameter] + draws.first;
        for (size_t draw = 0; draw < draws.count; draw++)
            *odds++ = model->daily ? rates[draw] / fmax(1 - rates[draw], 0x1p-54) : rates[draw];
    }
}

/* With changing effects, the shared part stays on the log scale and has no baseline. Otherwise it
 * is the odds in the first piece, and the other pieces need no exponential. */
void bcat__shared_risk(const bcat__posterior *posterior, size_t cause, const bcat__cases *cases,
                       bcat__draw_range draws, double *shared)
{
    const bcat_model *model = posterior->model;
    const bcat__terms *terms = model->terms;
    if (!terms) {
        group_odds(posterior, cause, cases, draws, shared);
        return;
    }
    coefficients c = coefficients_of(posterior, cause, draws);
    size_t lanes = cases->count * draws.count;
    bool changing = any_changing(model);
    if (changing)
        memset(shared, 0, lanes * sizeof *shared);
    else
        start_from_baseline(&c, 0, cases->count, shared);
    for (size_t input = 0; input < model->data->input_count; input++)
        if (!terms->effects[input].changing)
            add_input(&c, input, 0, cases, shared);
    for (size_t term = terms->main_count; term < terms->count; term++) {
        for (size_t i = 0; i < cases->count; i++) {
            double value = bcat__term_value(&terms->list[term], cases->values, cases->first + i);
            if (value != 0)
                add_slot(&c, terms->list[term].slot, value, shared + i * draws.count);
        }
    }
    if (!changing)
        model->math->exp(lanes, shared, shared);
}

void bcat__piece_odds(const bcat__posterior *posterior, size_t cause, size_t piece,
                      const bcat__cases *cases, bcat__draw_range draws, const double *shared,
                      double *odds)
{
    const bcat_model *model = posterior->model;
    size_t lanes = cases->count * draws.count;
    if (model->terms && any_changing(model)) {
        coefficients c = coefficients_of(posterior, cause, draws);
        start_from_baseline(&c, piece, cases->count, odds);
        model->lanes->add_scaled(lanes, 1, shared, odds);
        for (size_t input = 0; input < model->data->input_count; input++)
            if (model->terms->effects[input].changing)
                add_input(&c, input, 1 + piece, cases, odds);
        model->math->exp(lanes, odds, odds);
    } else if (piece == 0) {
        memcpy(odds, shared, lanes * sizeof *odds);
    } else {
        size_t cell = cause * model->pieces.count + piece;
        const double *ratios = posterior->ratios + cell * posterior->draws + draws.first;
        model->lanes->multiply_cycling(lanes, shared, draws.count, ratios, odds);
    }
}
