/* Curves of a hazard that is constant within pieces, which keep their state at each piece's start.
 */
#include "predict/engine.h"

enum { NEWTON_STEPS = 500 };

/* The arrays of bcat__curve_piece, each by piece; the last two are by cause first. */
enum { DECAY, LEAVING, PAST, SURVIVAL, AREA, HAZARD, INCIDENCE };

static size_t arrays(const bcat__spec *spec)
{
    return (HAZARD + 2 * spec->schema->causes) * (spec->family.pieces.count + 1) + 1;
}

/* The extra cache line keeps the arrays of a piece out of each other's way. */
static inline size_t array_length(const bcat__curves *curves)
{
    return curves->spec->family.pieces.count * curves->capacity + BCAT_MAX_LANES;
}

/* One rate is also that of leaving, and of decay. */
static inline bool has_one_rate(const bcat__curves *curves)
{
    return curves->spec->schema->causes == 1 && !curves->spec->family.daily && !curves->recurs;
}

static inline double *array_of(const bcat__curves *curves, size_t which, size_t cause, size_t piece)
{
    which = which <= LEAVING && has_one_rate(curves) ? HAZARD : which;
    size_t index = which + cause + (which == INCIDENCE ? curves->spec->schema->causes - 1 : 0);
    return curves->memory + index * array_length(curves) + (1 + piece) * curves->capacity;
}

static inline double start_of(const bcat__curves *curves, size_t piece)
{
    return piece == curves->first ? curves->onset : curves->spec->family.pieces.edges[piece];
}

static double length_of(const bcat__curves *curves, size_t piece)
{
    double end = piece + 1 < curves->end ? curves->spec->family.pieces.edges[piece + 1] : INFINITY;
    return end - start_of(curves, piece);
}

static bcat__curve_piece piece_of(const bcat__curves *curves, size_t piece)
{
    const bcat__spec *spec = curves->spec;
    return (bcat__curve_piece){.daily = spec->family.daily,
                               .recurs = curves->recurs,
                               .lanes = curves->lanes,
                               .causes = spec->schema->causes,
                               .next = curves->capacity,
                               .next_cause = array_length(curves),
                               .hazard = array_of(curves, HAZARD, 0, piece),
                               .leaving = array_of(curves, LEAVING, 0, piece),
                               .decay = array_of(curves, DECAY, 0, piece),
                               .past = array_of(curves, PAST, 0, piece),
                               .survival = array_of(curves, SURVIVAL, 0, piece),
                               .area = array_of(curves, AREA, 0, piece),
                               .incidence = array_of(curves, INCIDENCE, 0, piece)};
}

static size_t piece_holding(const bcat__curves *curves, double time)
{
    size_t piece = bcat__piece_at(&curves->spec->family.pieces, time);
    return bcat__min(bcat__max(piece, curves->first), curves->end - 1);
}

static void set(bcat__curves *curves, const bcat__lane_source *source)
{
    const bcat__spec *spec = curves->spec;
    const bcat__family *family = &spec->family;
    size_t count = curves->lanes, first = curves->first;
    for (size_t cause = 0; cause < spec->schema->causes; cause++) {
        bcat__lanes lanes = {.stride = curves->capacity,
                             .first = first,
                             .end = curves->end,
                             .parameters = array_of(curves, HAZARD, cause, 0)};
        bool exponentials = bcat__fill_predictors(source, cause, &lanes, curves->memory);
        for (size_t piece = first; piece < curves->end; piece++) {
            double *odds = array_of(curves, HAZARD, cause, piece);
            if (!exponentials)
                spec->math->exp(count, odds, odds);
            if (family->daily && family->baseline->ratio != BCAT_ODDS_RATIO)
                spec->lanes->odds_of_rates(count, odds);
        }
    }
    memset(array_of(curves, PAST, 0, first), 0, bcat__padded(count) * sizeof(double));
    for (size_t piece = first; piece < curves->end; piece++) {
        bcat__curve_piece own = piece_of(curves, piece);
        spec->lanes->combine_causes(&own, length_of(curves, piece));
    }
    curves->crossed = false;
}

/* Only some questions need this, which costs more than all the rest. */
static void cross_pieces(bcat__curves *curves)
{
    if (curves->crossed)
        return;
    curves->crossed = true;
    bcat__curve_piece start = piece_of(curves, curves->first);
    for (size_t cause = 0; cause < start.causes; cause++)
        memset(start.incidence + cause * start.next_cause, 0, start.lanes * sizeof(double));
    memset(start.area, 0, start.lanes * sizeof(double));
    for (size_t lane = 0; lane < start.lanes; lane++)
        start.survival[lane] = 1;
    for (size_t piece = curves->first; piece + 1 < curves->end; piece++) {
        bcat__curve_piece own = piece_of(curves, piece);
        curves->spec->lanes->cross_piece(&own, length_of(curves, piece));
    }
}

static void survival(bcat__curves *curves, double time, double *out)
{
    size_t index = piece_holding(curves, time);
    bcat__curve_piece piece = piece_of(curves, index);
    curves->spec->lanes->survival(&piece, time - start_of(curves, index), out);
}

static void area(bcat__curves *curves, double time, double *out)
{
    size_t index = piece_holding(curves, time);
    bcat__curve_piece piece = piece_of(curves, index);
    cross_pieces(curves);
    curves->spec->lanes->area(&piece, time - start_of(curves, index), out);
}

static void incidence(bcat__curves *curves, size_t cause, double time, double *out)
{
    size_t index = piece_holding(curves, time);
    bcat__curve_piece piece = piece_of(curves, index);
    if (piece.causes == 1 && !piece.recurs) {
        curves->spec->lanes->ended(&piece, time - start_of(curves, index), out);
        return;
    }
    cross_pieces(curves);
    curves->spec->lanes->incidence(&piece, cause, time - start_of(curves, index), out);
}

static void hazard(bcat__curves *curves, size_t cause, double time, double *out)
{
    memcpy(out, array_of(curves, HAZARD, cause, piece_holding(curves, time)),
           curves->lanes * sizeof *out);
}

/* One mixture's survival `elapsed` into a piece, and the rate at which it falls. */
static double mixed_survival(const bcat__curves *curves, const bcat__mixtures *mixtures,
                             size_t which, size_t piece, double elapsed, double *fall)
{
    const double *survival = array_of(curves, SURVIVAL, 0, piece) + which;
    const double *decay = array_of(curves, DECAY, 0, piece) + which;
    double sum = 0, slope = 0;
    for (size_t i = 0, lane = 0; i < mixtures->cases; i++, lane += mixtures->count) {
        double share = mixtures->weights[i] * survival[lane];
        share *= elapsed > 0 ? exp(-decay[lane] * elapsed) : 1;
        sum += share;
        slope += share * decay[lane];
    }
    *fall = slope;
    return sum;
}

static void invert(bcat__curves *curves, const bcat__mixtures *mixtures, double *values)
{
    cross_pieces(curves);
    for (size_t which = 0; which < mixtures->count; which++) {
        double fall, elapsed = 0, share = values[which];
        size_t piece = curves->first;
        for (size_t span = curves->end - piece; span > 1; span -= span / 2)
            if (mixed_survival(curves, mixtures, which, piece + span / 2, 0, &fall) > share)
                piece += span / 2;
        /* The log of a mixture of exponentials is convex, so Newton's steps never overshoot. */
        for (size_t step = 0; step < NEWTON_STEPS && isfinite(elapsed); step++) {
            double left = mixed_survival(curves, mixtures, which, piece, elapsed, &fall);
            double excess = log(left / share);
            elapsed += excess * left / fall;
            if (!(excess > 1e-7) || mixtures->cases == 1)
                break;
        }
        values[which] = start_of(curves, piece) + elapsed;
    }
}

static void sample(bcat__curves *curves, const bcat__sampled_waits *waits, bcat__random *random)
{
    const bcat__family *family = &curves->spec->family;
    const double *edges = family->pieces.edges, *decays = array_of(curves, DECAY, 0, 0);
    size_t causes = curves->spec->schema->causes, capacity = curves->capacity;
    for (size_t i = 0; i < waits->count; i++) {
        double start = waits->entries[i] > curves->onset ? waits->entries[i] : curves->onset;
        size_t lane = waits->lanes[i], cause = 0;
        size_t piece =
            start > curves->onset ? bcat__piece_after(&family->pieces, start) : curves->first;
        double left = bcat__exponential(random), decay = decays[piece * capacity + lane];
        while (left > decay * (edges[piece + 1] - start)) {
            left -= decay * (edges[piece + 1] - start);
            start = edges[++piece];
            decay = decays[piece * capacity + lane];
        }
        if (causes > 1) {
            double pick = bcat__uniform(random) * array_of(curves, LEAVING, 0, piece)[lane];
            while (cause + 1 < causes && (pick -= array_of(curves, HAZARD, cause, piece)[lane]) > 0)
                cause++;
        }
        waits->times[i] = start + (family->daily ? ceil(left / decay) : left / decay);
        waits->outcomes[i] = (uint8_t)(cause + 1);
    }
}

const bcat__curve_engine bcat__closed_form = {arrays,    set,    survival, area,
                                              incidence, hazard, invert,   sample};
