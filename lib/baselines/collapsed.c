/* The fast path of constant pieces, whose cases collapse to their exposure in each piece.
 *
 * With eta the linear predictor, an event adds eta to the log-likelihood, which the caller sums
 * once. This is the rest: exposure times exp(eta), or times log(1 + exp(eta)) for odds per day. An
 * event within a whole step has the chance 1 - exp(-rate), which departs from the rate too. */
#include "baselines/weighted_basis.h"
#include "core/special.h"
#include "kernels/linear.h"

/* A block of these cannot overflow a product. */
constexpr double MODERATE_ODDS = 1e6;
/* Neither can the exponentials of two of these. */
#define MODERATE_LOG 300
/* Up to this rate, the series in add_steps is exact to rounding. */
constexpr double SMALL_RATE = 0.4;

static inline double largest_of(size_t count, const vec *values)
{
    vec top = values[0];
    for (size_t i = 1; i < count; i++)
        top = vec_max(top, values[i]);
    double largest = top[0];
    for (size_t lane = 1; lane < LANES; lane++)
        largest = top[lane] > largest ? top[lane] : largest;
    return largest;
}

/* One evaluation. The sums are of expected events, times each column. */
typedef struct collapse {
    const bcat__design *design;
    size_t pieces, cause;
    const double *edges;
    bool odds, steps; /* The link: logit, or complementary log-log. */
    linear effects;
    const double *baseline; /* The stratum's. */
    double *ratios;         /* Each piece's baseline over the first's. */
    bool factorises;
    vec *piece_sums, *changing_sums; /* The last is [column][piece]. */
    vec total;
} collapse;

/* A block's exposures in one piece, which advance by `stride`: 0 if all are the same. */
typedef struct cells {
    size_t piece, count, stride;
    const double *exposures;
    const double *events; /* NULL unless the link needs them. */
} cells;

static inline void add_steps(collapse *s, const cells *c, const vec *risk, double top, double ratio,
                             vec *expected)
{
    vec sum = {}, total = {};
    for (size_t v = 0; v < c->count; v++) {
        vec x = ratio * risk[v], q = x * x, events = vec_load(c->events + v * LANES), loss, slope;
        if (ratio * top <= SMALL_RATE) {
            loss = x / 2 - q * (1.0 / 24 - q * (1.0 / 2880 -
                                                q * (1.0 / 181440 -
                                                     q * (1.0 / 9676800 - q * (1.0 / 479001600)))));
            slope =
                x / 2 -
                q * (1.0 / 12 - q * (1.0 / 720 - q * (1.0 / 30240 -
                                                      q * (1.0 / 1209600 - q * (1.0 / 47900160)))));
        } else {
            passage p = pass(x += TINY);
            loss = vec_log(x / p.leave);
            slope = 1 - x / p.leave * p.stay;
        }
        expected[v] += events * slope;
        sum += events * slope;
        total += events * loss;
    }
    s->piece_sums[c->piece] += sum;
    s->total += total;
}

/* Adds one piece's expected events to each case's. The exponentials of the predictor are `ratio`
 * times `risk`, whose largest is `top`. */
static inline void add_piece(collapse *s, const cells *c, const vec *risk, double top, double ratio,
                             vec *expected)
{
    const double *exposures = c->exposures;
    size_t count = c->count, stride = c->stride;
    vec sum = {}, total = {};
    if (!s->odds) {
        for (size_t v = 0; v < count; v++) {
            vec events = vec_load(exposures + v * stride) * (ratio * risk[v]);
            expected[v] += events;
            sum += events;
        }
        total = sum;
    } else if (stride == 0 && ratio * top <= MODERATE_ODDS) {
        /* With equal exposures, the sum of logs is the log of a product, kept less one. */
        vec days = vec_load(exposures), growth = {};
        for (size_t v = 0; v < count; v++) {
            vec odds = ratio * risk[v], chance = odds / (1 + odds);
            expected[v] += days * chance;
            sum += days * chance;
            growth = growth * (1 + odds) + odds;
        }
        total = days * log1p_of_odds(growth);
    } else if (ratio * top <= SMALL_ODDS) {
        for (size_t v = 0; v < count; v++) {
            vec days = vec_load(exposures + v * stride), odds = ratio * risk[v];
            vec one = 1 + odds, two = 2 + odds, both = odds / (one * two); /* Saves a division. */
            vec events = days * (both * two);
            expected[v] += events;
            sum += events;
            total += days * log1p_of_small(both * one);
        }
    } else {
        for (size_t v = 0; v < count; v++) {
            vec days = vec_load(exposures + v * stride), odds = ratio * risk[v];
            vec events = days * (odds / (1 + odds));
            expected[v] += events;
            sum += events;
            total += days * vec_log1p(odds);
        }
    }
    s->piece_sums[c->piece] += sum;
    s->total += total;
    if (c->events)
        add_steps(s, c, risk, top, ratio, expected);
}

/* The same from the predictor itself, where its exponential could overflow. */
static void add_extreme_piece(collapse *s, const cells *c, const vec *etas, vec *expected)
{
    for (size_t i = 0; i < c->count * LANES; i++) {
        size_t v = i / LANES, lane = i % LANES;
        double eta = etas[v][lane], rate = exp(eta), exposure = c->exposures[v * c->stride + lane];
        double loss = bcat__times(exposure, s->odds ? bcat__softplus(eta) : rate);
        double slope = s->odds ? exposure * bcat__logistic(eta) : loss;
        if (c->events && rate > 0) {
            loss += c->events[i] * (eta - log(-expm1(-rate)));
            slope += c->events[i] * (1 - (rate < 700 ? rate / expm1(rate) : 0));
        }
        s->total[lane] += loss;
        s->piece_sums[c->piece][lane] += slope;
        expected[v][lane] += slope;
    }
}

static inline vec weight_of(const bcat__block *block, size_t v)
{
    return block->weighted ? vec_load(block->values + v * LANES) : vec_fill(1);
}

/* A rate times whole pieces factorises, so its cost does not grow with the pieces. */
static inline void add_whole_rates(collapse *s, const bcat__block *block, size_t count,
                                   const vec *risk, vec *expected)
{
    double cumulative = 0;
    for (size_t piece = block->whole_first; piece < block->whole_end; piece++)
        cumulative += s->ratios[piece] * (s->edges[piece + 1] - s->edges[piece]);
    vec risks = {};
    for (size_t v = 0; v < count; v++) {
        vec own = weight_of(block, v) * risk[v];
        risks += own;
        expected[v] += cumulative * own;
    }
    for (size_t piece = block->whole_first; piece < block->whole_end; piece++)
        s->piece_sums[piece] += s->ratios[piece] * (s->edges[piece + 1] - s->edges[piece]) * risks;
    s->total += cumulative * risks;
}

/* For a piece that needs exponentials of its own. `eta` is the predictor in the first. */
static void add_own_piece(collapse *s, const bcat__block *block, const cells *c, const vec *eta,
                          vec *expected)
{
    const bcat__design *design = s->design;
    vec risk[BLOCK_VECS] = {{}}, events[BLOCK_VECS] = {{}};
    for (size_t v = 0; v < c->count; v++) {
        risk[v] = eta[v] + (s->baseline[c->piece] - s->baseline[0]);
        for (size_t column = design->steady; column < s->effects.columns; column++)
            risk[v] += s->effects.coefficients[design->column_slots[column] + 1 + c->piece] *
                       linear_column(&s->effects, block, column, v);
    }
    if (largest_of(c->count, risk) < 2 * MODERATE_LOG) {
        for (size_t v = 0; v < c->count; v++)
            risk[v] = exp_or_infinity(risk[v]);
        add_piece(s, c, risk, largest_of(c->count, risk), 1, events);
    } else {
        add_extreme_piece(s, c, risk, events);
    }
    for (size_t v = 0; v < c->count; v++) {
        expected[v] += events[v];
        for (size_t i = 0; i < design->changing; i++)
            s->changing_sums[i * s->pieces + c->piece] +=
                events[v] * linear_column(&s->effects, block, design->steady + i, v);
    }
}

static inline void add_block(collapse *s, const bcat__block *block, const bcat__block *next)
{
    size_t count = block->width / LANES, cell = block->width * (1 + s->steps);
    vec risk[BLOCK_VECS], expected[BLOCK_VECS] = {{}};
    linear_predict(&s->effects, block, s->baseline[0], risk);
    bool factorises = s->factorises && largest_of(count, risk) < MODERATE_LOG;
    for (size_t v = 0; v < count; v++) {
        linear_prefetch(&s->effects, next, v);
        risk[v] = factorises ? exp_or_infinity(risk[v]) : risk[v];
    }
    double top = largest_of(count, risk);

    const double *stored = block->values + (block->weighted ? block->width : 0) +
                           s->cause * bcat__stored_pieces(block) * cell;
    for (size_t piece = block->first; piece < block->end; piece++) {
        if (piece == block->whole_first && factorises && !s->odds) {
            add_whole_rates(s, block, count, risk, expected);
            piece = block->whole_end;
        }
        bool whole = piece >= block->whole_first && piece < block->whole_end;
        bool equal = whole && !block->weighted;
        vec lengths[BLOCK_VECS];
        for (size_t v = 0; whole && v < (equal ? 1 : count); v++)
            lengths[v] = weight_of(block, v) * (s->edges[piece + 1] - s->edges[piece]);
        const cells c = {piece, count, equal ? 0 : LANES, whole ? (const double *)lengths : stored,
                         s->steps && !whole ? stored + block->width : nullptr};
        if (factorises)
            add_piece(s, &c, risk, top, s->ratios[piece], expected);
        else
            add_own_piece(s, block, &c, risk, expected);
        stored += whole ? 0 : cell;
    }
    linear_add(&s->effects, block, expected);
}

static void start_stratum(collapse *s, size_t slot)
{
    s->baseline = s->effects.coefficients + slot;
    s->factorises = !s->design->changing;
    for (size_t piece = 0; piece < s->pieces && s->factorises; piece++) {
        s->factorises = fabs(s->baseline[piece] - s->baseline[0]) < MODERATE_LOG;
        s->ratios[piece] = piece ? exp(s->baseline[piece] - s->baseline[0]) : 1;
    }
    memset(s->piece_sums, 0, s->pieces * sizeof(vec));
}

double BCAT_OWN(bcat__collapsed_pieces)(const bcat__family *family, const bcat__design *design,
                                        size_t cause, bcat__predictor_slots slots, double *scratch)
{
    size_t pieces = family->pieces.count;
    bool odds = family->baseline->ratio == BCAT_ODDS_RATIO;
    collapse s = {.design = design,
                  .pieces = pieces,
                  .cause = cause,
                  .edges = family->pieces.edges,
                  .odds = odds,
                  .steps = family->daily && !odds};
    s.effects = linear_start(design, design->steady, slots.coefficients, slots.gradient, &scratch);
    s.ratios = scratch;
    s.piece_sums = (vec *)(scratch + bcat__padded(pieces));
    s.changing_sums = s.piece_sums + pieces;
    memset(s.changing_sums, 0, design->changing * pieces * sizeof(vec));

    const bcat__block *block = design->blocks, *end = block + design->block_count;
    while (block < end) {
        size_t slot = block->baseline;
        start_stratum(&s, slot);
        for (; block < end && block->baseline == slot; block++)
            add_block(&s, block, block + (block + 1 < end));
        for (size_t piece = 0; piece < pieces; piece++)
            slots.gradient[slot + piece] -= vec_sum(s.piece_sums[piece]);
    }
    linear_finish(&s.effects);
    for (size_t i = 0; i < design->changing; i++)
        for (size_t piece = 0; piece < pieces; piece++)
            slots.gradient[design->column_slots[design->steady + i] + 1 + piece] -=
                vec_sum(s.changing_sums[i * pieces + piece]);
    return -vec_sum(s.total);
}
