/* Values that change from piece to piece follow a walk: a normal prior on their weighted mean, and
 * Student-t steps, whose heavy tails smooth the noise but let a real jump through. A walk's step
 * into piece k has its prior in that piece's slot. */
#include "models/regression_prior.h"

#include "core/error.h"
#include "core/text.h"

#define HEAVY_DF 4.0
#define STEP_SCALE 0.8
#define DRIFT_SCALE 0.3
#define POOLING_SCALE 1.0

typedef struct namer {
    bcat_model *model;
    bcat__choices *choices;
    const char *prefix;
    size_t offset; /* Of the cause's first parameter. */
} namer;

double bcat__crude_log_rate(const bcat_model *model, double events, double exposure)
{
    double quiet = model->daily ? fmax(exposure - events, 0) + 0.5 : exposure;
    return quiet > 0 ? log((events + 0.5) / quiet) : 0;
}

static double middle_of(const bcat__pieces *pieces, size_t piece)
{
    double start = pieces->edges[piece];
    return piece + 1 < pieces->count ? (start + pieces->edges[piece + 1]) / 2 : 1.5 * start;
}

/* Steps grow as the root of the distance in log time, so the prior does not depend on the unit, and
 * hardly on how finely time is cut. */
static void define_walk(namer *n, size_t slot, const char *opening, const char *name,
                        bcat_prior kind, double scale, double per_unit)
{
    const bcat__pieces *pieces = &n->model->pieces;
    bcat__arena *arena = &n->model->arena;
    double df = HEAVY_DF;
    if (bcat__choose_prior(n->choices, kind, name, &df, &scale))
        scale *= per_unit;
    for (size_t piece = 0; piece < pieces->count; piece++) {
        const double *edges = &pieces->edges[piece];
        n->model->names[n->offset + slot + piece] =
            isfinite(edges[1])
                ? bcat__arena_format(arena, "%s%.9g..%.9g]", opening, edges[0], edges[1])
                : bcat__arena_format(arena, "%s%.9g..]", opening, edges[0]);
        if (piece > 0)
            n->model->priors[n->offset + slot + piece] = bcat__student_prior(
                df, scale * sqrt(log(middle_of(pieces, piece) / middle_of(pieces, piece - 1))));
    }
}

static void define_baseline(namer *n, double mean)
{
    bcat_model *model = n->model;
    const char *name = model->names[n->offset] =
        bcat__arena_format(&model->arena, "%salpha", n->prefix);
    const char *opening = bcat__arena_format(&model->arena, "%salpha[", n->prefix);
    double sd = BCAT_WEAK_SD;
    bcat__choose_prior(n->choices, BCAT_PRIOR_BASELINE, name, &mean, &sd);
    model->priors[n->offset] = bcat__normal_prior(mean, sd);
    if (model->pieces.count > 1 && opening)
        define_walk(n, 0, opening, name, BCAT_PRIOR_STEP, STEP_SCALE, 1);
}

static void define_term(namer *n, const bcat__term *term)
{
    bcat_model *model = n->model;
    const char *name = bcat__arena_format(&model->arena, "%sbeta[%s]", n->prefix, term->name);
    const char *opening = bcat__arena_format(&model->arena, "%sbeta[%s@", n->prefix, term->name);
    double mean = 0, sd = BCAT_WEAK_SD;
    double scale =
        bcat__choose_prior(n->choices, BCAT_PRIOR_EFFECT, name, &mean, &sd) ? term->scale : 1;
    model->names[n->offset + term->slot] = name;
    model->priors[n->offset + term->slot] = bcat__normal_prior(mean * scale, sd * scale);
    if (term->changing && opening)
        define_walk(n, term->slot + 1, opening, name, BCAT_PRIOR_DRIFT, DRIFT_SCALE, term->scale);
}

static void define_pooled(namer *n, const bcat__input *input, size_t slot)
{
    bcat_model *model = n->model;
    const char **names = model->names + n->offset + slot;
    names[0] = bcat__arena_format(&model->arena, "%stau[%s]", n->prefix, input->column);
    double df = HEAVY_DF, scale = POOLING_SCALE;
    bcat__choose_prior(n->choices, BCAT_PRIOR_POOLING, names[0], &df, &scale);
    model->priors[n->offset + slot] = bcat__student_prior(df, scale);
    model->ranges[n->offset + slot] = BCAT_RANGE_POSITIVE;
    for (size_t level = 0; level < input->levels; level++)
        names[1 + level] = bcat__arena_format(&model->arena, "%su[%s=%s]", n->prefix, input->column,
                                              input->names[level]);
}

bcat_status bcat__regression_define(bcat_model *model, bcat__choices *choices, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    size_t pieces = model->pieces.count;
    bcat__piece_totals totals;
    BCAT_TRY(bcat__total_by_piece(data, &model->pieces, &model->arena, &totals, err));
    BCAT_TRY(bcat__terms_new(model, choices->options, &totals, err));
    const bcat__terms *terms = model->terms;
    BCAT_TRY(bcat__model_reserve(model, data->causes * terms->slots, err));
    for (size_t cause = 0; cause < data->causes; cause++) {
        namer n = {model, choices, bcat__cause_prefix(model, cause), cause * terms->slots};
        double events = 0, exposure = 0;
        for (size_t piece = 0; piece < pieces; piece++) {
            events += totals.events[cause * pieces + piece];
            exposure += totals.exposure[piece];
        }
        define_baseline(&n, bcat__crude_log_rate(model, events, exposure));
        for (size_t i = 0; i < terms->count; i++)
            define_term(&n, &terms->list[i]);
        for (size_t i = 0; i < data->input_count; i++)
            if (data->inputs[i].kind == BCAT_INPUT_POOLED)
                define_pooled(&n, &data->inputs[i], terms->effects[i].tau);
    }
    return BCAT_OK;
}

static double walk_log_prior(const bcat_model *model, const bcat__prior *level,
                             const bcat__prior *steps, const double *values, double *gradient)
{
    const double *weights = model->terms->piece_weights;
    double mean = 0, by_mean = 0;
    for (size_t piece = 0; piece < model->pieces.count; piece++)
        mean += weights[piece] * values[piece];
    double sum = bcat__normal_log_density(level, mean, &by_mean);
    gradient[0] += by_mean * weights[0];
    for (size_t piece = 1; piece < model->pieces.count; piece++) {
        double by_step = 0;
        sum +=
            bcat__student_log_density(&steps[piece], values[piece] - values[piece - 1], &by_step);
        gradient[piece] += by_step + by_mean * weights[piece];
        gradient[piece - 1] -= by_step;
    }
    return sum;
}

static double pooled_log_prior(const bcat__prior *prior, size_t levels, const double *values,
                               double *gradient)
{
    double tau = values[0], precision = 1 / (tau * tau), squares = 0;
    for (size_t level = 1; level <= levels; level++) {
        squares += values[level] * values[level];
        gradient[level] -= precision * values[level];
    }
    gradient[0] += (precision * squares - (double)levels) / tau;
    return M_LN2 + bcat__student_log_density(prior, tau, &gradient[0]) - 0.5 * precision * squares -
           (double)levels * log(tau * sqrt(2 * M_PI));
}

double bcat__standard_log_prior(const bcat_model *model, size_t cause, const double *standard,
                                double *gradient)
{
    const bcat__terms *terms = model->terms;
    const bcat__prior *priors = model->priors + cause * terms->slots;
    double sum = walk_log_prior(model, priors, priors, standard, gradient);
    for (size_t i = 0; i < terms->count; i++) {
        size_t slot = terms->list[i].slot, next = slot + 1;
        sum += terms->list[i].changing
                   ? walk_log_prior(model, priors + slot, priors + next, standard + next,
                                    gradient + next)
                   : bcat__normal_log_density(priors + slot, standard[slot], gradient + slot);
    }
    for (size_t i = 0; i < model->data->input_count; i++) {
        const bcat__input *input = &model->data->inputs[i];
        size_t tau = terms->effects[i].tau;
        if (input->kind == BCAT_INPUT_POOLED)
            sum += pooled_log_prior(priors + tau, input->levels, standard + tau, gradient + tau);
    }
    return sum;
}

static void draw_walk(const bcat_model *model, const bcat__prior *level, const bcat__prior *steps,
                      bcat__random *random, double *values)
{
    double shift = bcat__draw_normal(level, random);
    values[0] = 0;
    for (size_t piece = 1; piece < model->pieces.count; piece++) {
        values[piece] = values[piece - 1] + bcat__draw_student(&steps[piece], random);
        shift -= model->terms->piece_weights[piece] * values[piece];
    }
    for (size_t piece = 0; piece < model->pieces.count; piece++)
        values[piece] += shift;
}

void bcat__regression_draw_prior(const bcat_model *model, bcat__random *random, double *parameters)
{
    const bcat__terms *terms = model->terms;
    for (size_t offset = 0; offset < model->parameters; offset += terms->slots) {
        const bcat__prior *priors = model->priors + offset;
        double *values = parameters + offset;
        draw_walk(model, priors, priors, random, values);
        for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++) {
            size_t slot = term->slot;
            values[slot] = term->changing ? 0 : bcat__draw_normal(priors + slot, random);
            if (term->changing)
                draw_walk(model, priors + slot, priors + slot + 1, random, values + slot + 1);
        }
        for (size_t i = 0; i < model->data->input_count; i++) {
            if (model->data->inputs[i].kind != BCAT_INPUT_POOLED)
                continue;
            size_t tau = terms->effects[i].tau;
            values[tau] = fabs(bcat__draw_student(priors + tau, random));
            for (size_t level = 1; level <= model->data->inputs[i].levels; level++)
                values[tau + level] = values[tau] * bcat__normal(random);
        }
        bcat__to_user_units(terms, values);
    }
}
