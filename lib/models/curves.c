#include "models/curves.h"

#include "models/beta_geometric.h"

#include <float.h>

#define LAST_WHOLE_DAY 0x1p53

enum { NEWTON_STEPS = 500 };

static const bcat_model *model_of(const bcat__curves *curves)
{
    return curves->posterior->model;
}

static double *in_piece(const bcat__curves *curves, double *array, size_t cause, size_t piece)
{
    return array + (cause * model_of(curves)->pieces.count + piece) * curves->capacity;
}

void bcat__curves_init(bcat__curves *curves, const bcat__posterior *posterior, size_t capacity,
                       bcat__arena *arena)
{
    const bcat_model *model = posterior->model;
    bcat__curves_place(curves, posterior, capacity,
                       bcat__doubles(arena, bcat__curves_size(model, capacity)));
}

size_t bcat__curves_size(const bcat_model *model, size_t capacity)
{
    size_t pieces = model->pieces.count, arrays = (4 + 2 * model->data->causes) * pieces + 1;
    return arrays * bcat__padded(capacity) + pieces + 1;
}

void bcat__curves_place(bcat__curves *curves, const bcat__posterior *posterior, size_t capacity,
                        double *memory)
{
    const bcat_model *model = posterior->model;
    *curves = (bcat__curves){.posterior = posterior, .capacity = bcat__padded(capacity)};
    if (!memory)
        return;
    size_t by_piece = model->pieces.count * curves->capacity;
    curves->decay = memory;
    curves->leaving = curves->decay + by_piece;
    curves->survival = curves->leaving + by_piece;
    curves->area = curves->survival + by_piece;
    curves->hazard = curves->area + by_piece;
    curves->incidence = curves->hazard + model->data->causes * by_piece;
    curves->shared = curves->incidence + model->data->causes * by_piece;
    curves->pieces.edges = curves->shared + curves->capacity;
    if (model->coding == BCAT_CODING_BETA_GEOMETRIC) {
        curves->a = curves->decay;
        curves->b = curves->leaving;
    }
}

static bcat__curve_piece piece_of(const bcat__curves *curves, size_t piece)
{
    const bcat_model *model = model_of(curves);
    size_t start = piece * curves->capacity;
    return (bcat__curve_piece){.daily = model->daily,
                               .lanes = curves->lanes,
                               .causes = model->data->causes,
                               .next = curves->capacity,
                               .next_cause = model->pieces.count * curves->capacity,
                               .hazard = curves->hazard + start,
                               .leaving = curves->leaving + start,
                               .decay = curves->decay + start,
                               .survival = curves->survival + start,
                               .area = curves->area + start,
                               .incidence = curves->incidence + start};
}

/* The piece that holds a time, which becomes the time elapsed in it. */
static bcat__curve_piece piece_holding(const bcat__curves *curves, double *time)
{
    size_t piece = bcat__piece_at(&curves->pieces, *time);
    *time = fmax(*time - curves->pieces.edges[piece], 0);
    return piece_of(curves, piece);
}

static void set_beta_geometric(bcat__curves *curves, const bcat__cases *cases,
                               bcat__draw_range draws, double waited)
{
    for (size_t i = 0, lane = 0; i < cases->count; i++) {
        const double *const *values =
            curves->posterior->values + 2 * bcat__case_group(model_of(curves), cases, i);
        for (size_t draw = draws.first; draw < draws.first + draws.count; draw++, lane++) {
            curves->a[lane] = fmax(values[0][draw], DBL_MIN);
            curves->b[lane] = fmax(values[1][draw], DBL_MIN) + waited;
        }
    }
}

void bcat__curves_set(bcat__curves *curves, const bcat__cases *cases, bcat__draw_range draws,
                      double waited, double horizon)
{
    const bcat_model *model = model_of(curves);
    size_t lanes = curves->lanes = cases->count * draws.count;
    waited = model->daily ? floor(waited) : waited;
    if (curves->a) {
        set_beta_geometric(curves, cases, draws, waited);
        return;
    }
    double onset = fmax(waited, model->onset);
    size_t first = bcat__piece_after(&model->pieces, onset);
    size_t last = bcat__max(bcat__piece_at(&model->pieces, waited + horizon), first);
    size_t count = curves->pieces.count = last - first + 1;
    for (size_t piece = 0; piece < count; piece++)
        curves->pieces.edges[piece] = fmax(model->pieces.edges[first + piece], onset) - waited;
    curves->pieces.edges[count] = INFINITY;

    for (size_t cause = 0; cause < model->data->causes; cause++) {
        bcat__shared_risk(curves->posterior, cause, cases, draws, curves->shared);
        for (size_t piece = 0; piece < count; piece++)
            bcat__piece_odds(curves->posterior, cause, first + piece, cases, draws, curves->shared,
                             in_piece(curves, curves->hazard, cause, piece));
        memset(in_piece(curves, curves->incidence, cause, 0), 0, lanes * sizeof(double));
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        curves->survival[lane] = 1;
        curves->area[lane] = onset - waited;
    }
    for (size_t piece = 0; piece < count; piece++) {
        bcat__curve_piece crossed = piece_of(curves, piece);
        model->lanes->cross_piece(&crossed,
                                  curves->pieces.edges[piece + 1] - curves->pieces.edges[piece]);
    }
}

static double beta_geometric_survival(const bcat__curves *curves, size_t lane, double days)
{
    double unused[2];
    if (isinf(days))
        return 0;
    return exp(bcat__beta_geometric_log_survival(curves->a[lane], curves->b[lane], days, unused));
}

/* The sum of survival over the days telescopes. */
static double beta_geometric_area(const bcat__curves *curves, size_t lane, double time)
{
    double a = curves->a[lane], b = curves->b[lane], days = floor(time), unused[2];
    if (isinf(time))
        return a > 1 ? (a + b - 1) / (a - 1) : INFINITY;
    a = fabs(a - 1) < 1e-7 ? 1 + 1e-7 : a; /* Steps over a removable singularity. */
    double survival = exp(bcat__beta_geometric_log_survival(a, b, days, unused));
    return (a + b - 1 - (a + b + days - 1) * survival) / (a - 1) + (time - days) * survival;
}

void bcat__curves_survival(const bcat__curves *curves, double time, double *out)
{
    if (curves->a) {
        for (size_t lane = 0; lane < curves->lanes; lane++)
            out[lane] = beta_geometric_survival(curves, lane, floor(time));
        return;
    }
    bcat__curve_piece piece = piece_holding(curves, &time);
    model_of(curves)->lanes->survival(&piece, time, out);
}

void bcat__curves_area(const bcat__curves *curves, double time, double *out)
{
    if (curves->a) {
        for (size_t lane = 0; lane < curves->lanes; lane++)
            out[lane] = beta_geometric_area(curves, lane, time);
        return;
    }
    if (time < curves->pieces.edges[0]) {
        for (size_t lane = 0; lane < curves->lanes; lane++)
            out[lane] = time;
        return;
    }
    bcat__curve_piece piece = piece_holding(curves, &time);
    model_of(curves)->lanes->area(&piece, time, out);
}

void bcat__curves_incidence(const bcat__curves *curves, size_t cause, double time, double *out)
{
    if (curves->a) {
        for (size_t lane = 0; lane < curves->lanes; lane++)
            out[lane] = 1 - beta_geometric_survival(curves, lane, floor(time));
        return;
    }
    bcat__curve_piece piece = piece_holding(curves, &time);
    model_of(curves)->lanes->incidence(&piece, cause, time, out);
}

void bcat__curves_hazard(const bcat__curves *curves, size_t cause, double time, double *out)
{
    if (curves->a) {
        for (size_t lane = 0; lane < curves->lanes; lane++)
            out[lane] =
                curves->a[lane] / (curves->a[lane] + curves->b[lane] + fmax(ceil(time) - 1, 0));
        return;
    }
    size_t piece = bcat__piece_at(&curves->pieces, time);
    memcpy(out, in_piece(curves, curves->hazard, cause, piece), curves->lanes * sizeof *out);
    if (curves->pieces.edges[0] > 0 && time <= curves->pieces.edges[0])
        memset(out, 0, curves->lanes * sizeof *out);
}

static double invert_beta_geometric(const bcat__curves *curves, const bcat__mixture *mixture,
                                    double target)
{
    /* Doubles the day until it is late enough, then halves the gap. */
    double early = 0, late = INFINITY;
    while (late - early > 1 && early < LAST_WHOLE_DAY) {
        double day = isinf(late) ? fmax(2 * early, 1) : early + floor((late - early) / 2);
        double survival = 0;
        for (size_t i = 0; i < mixture->count; i++)
            survival += mixture->weights[i] *
                        beta_geometric_survival(curves, mixture->first + i * mixture->stride, day);
        *(survival <= target ? &late : &early) = day;
    }
    return late;
}

/* The mixture's survival `elapsed` into a piece, and the rate at which it falls. */
static double mixed_survival(const bcat__curves *curves, const bcat__mixture *mixture, size_t piece,
                             double elapsed, double *fall)
{
    const double *survival = in_piece(curves, curves->survival, 0, piece) + mixture->first;
    const double *decay = in_piece(curves, curves->decay, 0, piece) + mixture->first;
    double sum = 0, slope = 0;
    for (size_t i = 0, lane = 0; i < mixture->count; i++, lane += mixture->stride) {
        double share = mixture->weights[i] * survival[lane];
        share *= elapsed > 0 ? exp(-decay[lane] * elapsed) : 1;
        sum += share;
        slope += share * decay[lane];
    }
    *fall = slope;
    return sum;
}

double bcat__curves_invert(const bcat__curves *curves, const bcat__mixture *mixture,
                           double survival)
{
    if (curves->a)
        return invert_beta_geometric(curves, mixture, survival);
    double fall, elapsed = 0;
    size_t piece = 0;
    for (size_t span = curves->pieces.count; span > 1; span -= span / 2)
        piece +=
            mixed_survival(curves, mixture, piece + span / 2, 0, &fall) > survival ? span / 2 : 0;
    /* The log of a mixture of exponentials is convex, so Newton's steps never overshoot. */
    for (size_t step = 0; step < NEWTON_STEPS && isfinite(elapsed); step++) {
        double left = mixed_survival(curves, mixture, piece, elapsed, &fall);
        double excess = log(left / survival);
        elapsed += excess * left / fall;
        if (!(excess > 1e-7) || mixture->count == 1)
            break;
    }
    double time = curves->pieces.edges[piece] + elapsed;
    return model_of(curves)->daily ? fmax(ceil(time * (1 - 1e-12)), 1) : time;
}

double bcat__curves_sample(const bcat__curves *curves, size_t lane, double entry,
                           bcat__random *random, size_t *cause)
{
    const bcat_model *model = model_of(curves);
    double luck = bcat__exponential(random);
    *cause = 0;
    if (curves->a) {
        double chance = bcat__beta(random, curves->a[lane], curves->b[lane] + entry);
        return entry + fmax(ceil(luck / -log1p(-chance)), 1);
    }
    const double *edges = curves->pieces.edges;
    size_t piece = bcat__piece_after(&curves->pieces, entry);
    double start = fmax(entry, edges[0]), decay = in_piece(curves, curves->decay, 0, piece)[lane];
    while (luck > decay * (edges[piece + 1] - start)) {
        luck -= decay * (edges[piece + 1] - start);
        start = edges[++piece];
        decay = in_piece(curves, curves->decay, 0, piece)[lane];
    }
    if (model->data->causes > 1) {
        double pick = bcat__uniform(random) * in_piece(curves, curves->leaving, 0, piece)[lane];
        while (*cause + 1 < model->data->causes &&
               (pick -= in_piece(curves, curves->hazard, *cause, piece)[lane]) > 0)
            ++*cause;
    }
    return start + (model->daily ? fmax(ceil(luck / decay), 1) : luck / decay);
}
