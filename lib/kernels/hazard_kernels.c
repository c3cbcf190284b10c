#include "kernels/hazard_kernels.h"

#include "kernels/odds.h"

#include <math.h>

enum { TILE_VECS = BCAT_TILE / LANES, BLOCK_VECS = BCAT_BLOCK_WIDTH / LANES, LINE = 8 };

/* A block of these cannot overflow a product. */
#define MODERATE_ODDS 1e6

/* Infinite above 700, so that such a point is rejected rather than misjudged. */
static inline vec odds_of(vec eta)
{
    return vec_select(eta < 700, vec_exp_moderate(vec_max(eta, vec_fill(-700))),
                      vec_fill(INFINITY));
}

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
typedef struct sweep {
    const bcat__design *design;
    size_t cause, columns;
    const double *coefficients;
    double *gradient;
    vec *steady_sums, *piece_sums, *changing_sums; /* The last is [column][piece]. */
    double *ratios;                                /* Each piece's baseline over the first's. */
    double *slopes;                                /* Of the steady columns. */
    vec total;
} sweep;

static inline vec column_at(const sweep *s, const bcat__block *block, size_t column, size_t v)
{
    return vec_load(block->columns + (v / TILE_VECS * s->columns + column) * BCAT_TILE +
                    v % TILE_VECS * LANES);
}

/* The linear predictor in the first piece, without the changing columns. */
static inline void predict(const sweep *s, const bcat__block *block, vec *eta)
{
    for (size_t tile = 0; tile < block->width / BCAT_TILE; tile++) {
        vec sums[TILE_VECS];
        for (size_t v = 0; v < TILE_VECS; v++)
            sums[v] = vec_fill(s->coefficients[0]);
        for (size_t factor = 0; factor < s->design->factors; factor++) {
            const uint32_t *slots = block->slots + factor * block->width + tile * BCAT_TILE;
            for (size_t v = 0; v < TILE_VECS; v++) {
                vec effects;
                for (size_t lane = 0; lane < LANES; lane++)
                    effects[lane] = s->coefficients[slots[v * LANES + lane]];
                sums[v] += effects;
            }
        }
        const double *x = block->columns + tile * s->columns * BCAT_TILE;
        for (size_t column = 0; column < s->design->steady; column++, x += BCAT_TILE)
            for (size_t v = 0; v < TILE_VECS; v++)
                sums[v] += s->slopes[column] * vec_load(x + v * LANES);
        for (size_t v = 0; v < TILE_VECS; v++)
            eta[tile * TILE_VECS + v] = sums[v];
    }
}

/* Adds one piece's expected events to each case's. The odds are `ratio` times `risk`, whose largest
 * is `top`. Exposures advance by `stride`, which is 0 if all are the same. */
static inline void add_piece(sweep *s, size_t piece, size_t count, const vec *risk, double top,
                             double ratio, const double *exposures, size_t stride, vec *expected)
{
    vec sum = {0}, total = {0};
    if (!s->design->daily) {
        for (size_t v = 0; v < count; v++) {
            vec events = vec_load(exposures + v * stride) * (ratio * risk[v]);
            expected[v] += events;
            sum += events;
        }
        total = sum;
    } else if (stride == 0 && ratio * top <= MODERATE_ODDS) {
        /* With equal exposures, the sum of logs is the log of a product, kept less one. */
        vec days = vec_load(exposures), growth = {0};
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
    s->piece_sums[piece] += sum;
    s->total += total;
}

/* A rate times whole pieces factorises, so its cost does not grow with the pieces. */
static inline void add_whole_rates(sweep *s, const bcat__block *block, size_t count,
                                   const vec *risk, vec *expected)
{
    vec risks = {0};
    for (size_t v = 0; v < count; v++)
        risks += risk[v];
    double cumulative = 0;
    for (size_t piece = block->whole_first; piece < block->whole_end; piece++) {
        double own = s->ratios[piece] * (s->design->edges[piece + 1] - s->design->edges[piece]);
        s->piece_sums[piece] += own * risks;
        cumulative += own;
    }
    s->total += cumulative * risks;
    for (size_t v = 0; v < count; v++)
        expected[v] += cumulative * risk[v];
}

static void add_changing_piece(sweep *s, const bcat__block *block, size_t piece, const vec *eta,
                               const double *exposures, size_t stride, vec *expected)
{
    const bcat__design *design = s->design;
    size_t count = block->width / LANES;
    vec odds[BLOCK_VECS] = {{0}}, events[BLOCK_VECS] = {{0}};
    for (size_t v = 0; v < count; v++) {
        vec sum = eta[v] + (s->coefficients[piece] - s->coefficients[0]);
        for (size_t column = design->steady; column < s->columns; column++)
            sum += s->coefficients[design->column_slots[column] + piece] *
                   column_at(s, block, column, v);
        odds[v] = odds_of(sum);
    }
    add_piece(s, piece, count, odds, largest_of(count, odds), 1, exposures, stride, events);
    for (size_t v = 0; v < count; v++) {
        expected[v] += events[v];
        for (size_t i = 0; i < design->changing; i++)
            s->changing_sums[i * design->pieces + piece] +=
                events[v] * column_at(s, block, design->steady + i, v);
    }
}

static inline void add_columns(sweep *s, const bcat__block *block, const vec *expected)
{
    for (size_t tile = 0; tile < block->width / BCAT_TILE; tile++) {
        vec events[TILE_VECS];
        for (size_t v = 0; v < TILE_VECS; v++)
            events[v] = expected[tile * TILE_VECS + v];
        const double *x = block->columns + tile * s->columns * BCAT_TILE;
        for (size_t column = 0; column < s->design->steady; column++, x += BCAT_TILE) {
            vec sum = s->steady_sums[column];
            for (size_t v = 0; v < TILE_VECS; v++)
                sum += events[v] * vec_load(x + v * LANES);
            s->steady_sums[column] = sum;
        }
        for (size_t factor = 0; factor < s->design->factors; factor++) {
            const uint32_t *slots = block->slots + factor * block->width + tile * BCAT_TILE;
            for (size_t v = 0; v < TILE_VECS; v++)
                for (size_t lane = 0; lane < LANES; lane++)
                    s->gradient[slots[v * LANES + lane]] -= events[v][lane];
        }
    }
}

static inline void add_block(sweep *s, const bcat__block *block, const bcat__block *next)
{
    const bcat__design *design = s->design;
    size_t count = block->width / LANES;
    vec risk[BLOCK_VECS], expected[BLOCK_VECS] = {{0}};
    predict(s, block, risk);

    /* The exponentials leave memory idle, so the next block is fetched meanwhile. */
    size_t ahead = (s->columns + 1) * LANES;
    for (size_t v = 0; v < count; v++) {
        for (size_t i = 0; i < ahead; i += LINE)
            __builtin_prefetch(
                (const void *)((uintptr_t)next->columns + (v * ahead + i) * sizeof(double)));
        risk[v] = design->changing ? risk[v] : odds_of(risk[v]);
    }
    double top = largest_of(count, risk);

    const double *stored = block->exposures + s->cause * bcat__stored_pieces(block) * block->width;
    for (size_t piece = block->first; piece < block->end; piece++) {
        if (piece == block->whole_first && !design->daily && !design->changing) {
            add_whole_rates(s, block, count, risk, expected);
            piece = block->whole_end;
        }
        bool whole = piece >= block->whole_first && piece < block->whole_end;
        vec length = vec_fill(design->edges[piece + 1] - design->edges[piece]);
        const double *exposures = whole ? (const double *)&length : stored;
        size_t stride = whole ? 0 : LANES;
        if (design->changing)
            add_changing_piece(s, block, piece, risk, exposures, stride, expected);
        else
            add_piece(s, piece, count, risk, top, s->ratios[piece], exposures, stride, expected);
        stored += whole ? 0 : block->width;
    }
    add_columns(s, block, expected);
}

static double cumulative_hazard(const bcat__design *design, size_t cause,
                                const double *coefficients, double *gradient, double *scratch)
{
    size_t pieces = design->pieces, sums = design->steady + (design->changing + 1) * pieces;
    memset(scratch, 0, sums * sizeof(vec));
    sweep s = {.design = design,
               .cause = cause,
               .columns = design->steady + design->changing,
               .coefficients = coefficients,
               .gradient = gradient,
               .steady_sums = (vec *)scratch,
               .piece_sums = (vec *)scratch + design->steady,
               .changing_sums = (vec *)scratch + design->steady + pieces,
               .ratios = scratch + sums * BCAT_MAX_LANES,
               .slopes = scratch + sums * BCAT_MAX_LANES + bcat__padded(pieces)};
    for (size_t piece = 0; piece < pieces; piece++)
        s.ratios[piece] = exp(coefficients[piece] - coefficients[0]);
    for (size_t column = 0; column < design->steady; column++)
        s.slopes[column] = coefficients[design->column_slots[column]];

    for (size_t i = 0; i < design->block_count; i++)
        add_block(&s, &design->blocks[i], &design->blocks[i + 1 < design->block_count ? i + 1 : i]);

    for (size_t column = 0; column < design->steady; column++)
        gradient[design->column_slots[column]] -= vec_sum(s.steady_sums[column]);
    for (size_t piece = 0; piece < pieces; piece++) {
        gradient[piece] -= vec_sum(s.piece_sums[piece]);
        for (size_t i = 0; i < design->changing; i++)
            gradient[design->column_slots[design->steady + i] + piece] -=
                vec_sum(s.changing_sums[i * pieces + piece]);
    }
    return vec_sum(s.total);
}

static double standard_normal(size_t count, const double *z, double *gradient)
{
    vec squares[TILE_VECS] = {{0}};
    size_t i = 0;
    for (; i + BCAT_TILE <= count; i += BCAT_TILE) {
        for (size_t v = 0; v < TILE_VECS; v++) {
            vec value = vec_load(z + i + v * LANES);
            squares[v] += value * value;
            vec_store(gradient + i + v * LANES, -value);
        }
    }
    double sum = 0;
    for (size_t v = 0; v < TILE_VECS; v++)
        sum += vec_sum(squares[v]);
    for (; i < count; i++) {
        sum += z[i] * z[i];
        gradient[i] = -z[i];
    }
    return -0.5 * sum;
}

BCAT_DEFINE_KERNELS(bcat__hazard_kernels) = {.cumulative_hazard = cumulative_hazard,
                                             .standard_normal = standard_normal};
