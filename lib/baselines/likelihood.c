#include "baselines/likelihood.h"

#include "kernels/linear.h"
#include "kernels/links.h"

enum { WIDTH = BCAT_BLOCK_WIDTH };

typedef enum ending { CENSORED, EXACT, INTERVAL } ending;

static inline vec rate_of(const bcat__family *family, vec eta, vec *slope)
{
    if (family->baseline->ratio == BCAT_ODDS_RATIO)
        return vec_min(softplus(eta, slope) + TINY, vec_fill(HUGE_RATE));
    return *slope = vec_min(exp_or_infinity(eta), vec_fill(HUGE_RATE));
}

static void link(const bcat__family *family, size_t count, double *values)
{
    vec slope;
    for (size_t i = 0; i < count; i += LANES)
        vec_store(values + i, rate_of(family, vec_load(values + i), &slope));
}

static void link_exponentials(const bcat__family *family, size_t count, double *values)
{
    for (size_t i = 0; family->baseline->ratio == BCAT_ODDS_RATIO && i < count; i += LANES)
        vec_store(values + i, log1p_of_odds(vec_load(values + i)));
}

/* Up to WIDTH lanes, from lane `first`. */
static bcat__lanes some_of(const bcat__lanes *lanes, size_t first)
{
    bcat__lanes some = *lanes;
    some.count = bcat__min(lanes->count - first, WIDTH);
    some.parameters += first;
    some.cure = lanes->cure ? lanes->cure + first : NULL;
    return some;
}

/* Turns the hazards of those who can have the event into everyone's. Whoever lasts is more likely
 * to be cured: the log odds of it grow by the cumulative hazard. The slopes by those log odds
 * follow the parameters'. `room` holds slopes too. */
static void mix_with_cured(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                           const bcat__hazards *out, double *room)
{
    _Alignas(vec) double onsets[WIDTH], past[WIDTH] = {0};
    for (size_t i = 0; span.from && i < WIDTH; i++)
        onsets[i] = family->onset;
    if (span.from)
        family->baseline->evaluate(
            family, lanes, (bcat__span){family->onset > 0 ? onsets : NULL, span.from, span.step},
            &(bcat__hazards){.cumulative = past, .cumulative_slopes = room});
    size_t first = bcat__first_parameter(family, lanes->first), stride = lanes->stride;
    size_t end = bcat__end_parameter(family, lanes->end), own = family->parameters * stride;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec log_odds = vec_load(lanes->cure + i) + vec_load(past + i);
        vec cumulative = vec_load(out->cumulative + i);
        vec odds = vec_min(exp_or_infinity(-log_odds), vec_fill(HUGE_RATE)), cured;
        passage p = pass(cumulative);
        vec spread = 1 / (1 + odds * p.stay), uncured = odds * p.stay * spread;
        vec shift = uncured - odds / (1 + odds);
        vec_store(out->cumulative + i, vec_log1p(odds * p.leave * spread));
        vec log_share = -softplus(log_odds + cumulative, &cured);
        if (out->log_hazard)
            vec_store(out->log_hazard + i, vec_load(out->log_hazard + i) + log_share);
        if (!room)
            continue;
        for (size_t at = first * stride + i; at < end * stride; at += stride) {
            vec now = vec_load(out->cumulative_slopes + at);
            vec before = span.from ? vec_load(room + at) : (vec){0};
            vec_store(out->cumulative_slopes + at, uncured * now + shift * before);
            if (out->log_hazard)
                vec_store(out->hazard_slopes + at,
                          vec_load(out->hazard_slopes + at) - cured * (now + before));
        }
        vec_store(out->cumulative_slopes + own + i, shift);
        if (out->log_hazard)
            vec_store(out->hazard_slopes + own + i, -cured);
    }
}

static inline void evaluate(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                            bcat__hazards out, double *room)
{
    family->baseline->evaluate(family, lanes, span, &out);
    if (lanes->cure)
        mix_with_cured(family, lanes, span, &out, room);
}

static void hazards(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                    double *cumulative, double *log_hazard)
{
    for (size_t first = 0; first < lanes->count; first += lanes->cure ? WIDTH : lanes->count) {
        bcat__lanes some = lanes->cure ? some_of(lanes, first) : *lanes;
        bcat__span own = {span.from ? span.from + first * span.step : NULL,
                          span.to + first * span.step, span.step};
        evaluate(family, &some, own,
                 (bcat__hazards){.cumulative = cumulative + first,
                                 .log_hazard = log_hazard ? log_hazard + first : NULL},
                 NULL);
    }
    /* NaN is the difference of two overflows. */
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec value = vec_load(cumulative + i);
        vec_store(cumulative + i,
                  vec_select(value < HUGE_RATE, vec_abs(value), vec_fill(HUGE_RATE)));
    }
}

/* The log-likelihood is `ended` less `lasted`; its slopes are `factor` times those of the ending,
 * less those of lasting. */
typedef struct parts {
    _Alignas(vec) double lasted[WIDTH], ended[WIDTH], factor[WIDTH];
    double *lasted_slopes, *ended_slopes, *room;
} parts;

/* For up to WIDTH lanes. */
static inline void find_parts(const bcat__family *family, const bcat__lanes *lanes, ending kind,
                              bcat__span lasting, const double *uppers, parts *p)
{
    evaluate(family, lanes, lasting,
             (bcat__hazards){p->lasted, kind == EXACT ? p->ended : NULL, p->lasted_slopes,
                             p->ended_slopes},
             p->room);
    if (kind != INTERVAL)
        return;
    evaluate(family, lanes, (bcat__span){lasting.to, uppers, lasting.step},
             (bcat__hazards){.cumulative = p->ended, .cumulative_slopes = p->ended_slopes},
             p->room);
    for (size_t i = 0; i < lanes->count; i += LANES) {
        passage within = pass(vec_abs(vec_load(p->ended + i)) + TINY);
        vec_store(p->ended + i, vec_log(within.leave));
        vec_store(p->factor + i, within.stay / within.leave);
    }
}

static void add_observation(const bcat__family *family, const bcat__lanes *lanes,
                            bcat__observation observed, double *sums)
{
    const vec entry = vec_fill(observed.entry), lower = vec_fill(observed.lower),
              upper = vec_fill(observed.upper);
    const bcat__span lasting = {observed.entry > 0 ? (const double *)&entry : NULL,
                                (const double *)&lower, 0};
    ending kind = isinf(observed.upper)             ? CENSORED
                  : observed.upper > observed.lower ? INTERVAL
                                                    : EXACT;
    parts p;
    p.lasted_slopes = p.ended_slopes = p.room = NULL;
    for (size_t first = 0; first < lanes->count; first += WIDTH) {
        bcat__lanes some = some_of(lanes, first);
        find_parts(family, &some, kind, lasting, (const double *)&upper, &p);
        for (size_t i = 0; i < some.count; i += LANES)
            vec_store(sums + first + i, vec_load(sums + first + i) - vec_load(p.lasted + i) +
                                            (kind == CENSORED ? (vec){0} : vec_load(p.ended + i)));
    }
}

/* One pass over a design. Arrays by parameter have WIDTH lanes, and one more row for a cure. */
typedef struct sweep {
    const bcat__family *family;
    const bcat__design *design;
    size_t cause;
    linear effects, cure;
    double *parameters, *link_slopes;
    parts parts;
    vec *baseline_sums, *changing_sums; /* Of minus the slopes. The last is [column][parameter]. */
    vec total;
} sweep;

static inline void set_parameters(sweep *s, const bcat__block *block, const bcat__block *next,
                                  size_t first, size_t end)
{
    const bcat__design *design = s->design;
    const double *coefficients = s->effects.coefficients;
    vec shared[BLOCK_VECS];
    linear_predict(&s->effects, block, 0, shared);
    for (size_t v = 0; v < block->width / LANES; v++) {
        linear_prefetch(&s->effects, next, v);
        for (size_t k = first; k < end; k++) {
            vec value = vec_fill(coefficients[block->baseline + k]), slope = vec_fill(1);
            value += bcat__is_location(s->family, k) ? shared[v] : (vec){0};
            for (size_t column = design->steady; column < s->effects.columns; column++)
                value += coefficients[design->column_slots[column] + 1 + k] *
                         linear_column(&s->effects, block, column, v);
            if (s->family->baseline->order)
                value = rate_of(s->family, value, &slope);
            vec_store(s->parameters + k * WIDTH + v * LANES, value);
            vec_store(s->link_slopes + k * WIDTH + v * LANES, slope);
        }
    }
}

/* Minus the weighted log-likelihood's derivative by what `find_parts` was given. */
static inline vec descent(const parts *p, ending kind, const double *weights, size_t k, size_t i)
{
    vec slope = vec_load(p->lasted_slopes + k * WIDTH + i);
    if (kind != CENSORED)
        slope -= vec_load(p->ended_slopes + k * WIDTH + i) *
                 (kind == INTERVAL ? vec_load(p->factor + i) : vec_fill(1));
    return slope * vec_load(weights + i);
}

static void add_block(sweep *s, const bcat__block *block, const bcat__block *next)
{
    const bcat__family *family = s->family;
    size_t count = block->width / LANES, own = family->parameters;
    size_t first = bcat__first_parameter(family, block->first);
    size_t end = bcat__end_parameter(family, block->end);
    vec cure[BLOCK_VECS], by_location[BLOCK_VECS] = {{0}};
    set_parameters(s, block, next, first, end);
    if (s->cure.coefficients)
        linear_predict(&s->cure, block, s->cure.coefficients[block->baseline], cure);
    const bcat__lanes lanes = {block->width,  WIDTH,
                               block->first,  block->end,
                               s->parameters, s->cure.coefficients ? (double *)cure : NULL};

    /* Within an interval the causes are tried in order, so the earlier ones were outlasted. */
    ending kind = block->outcome != s->cause + 1 ? CENSORED : block->interval ? INTERVAL : EXACT;
    const double *uppers = block->values + BCAT_UPPERS * block->width;
    const double *weights = block->values + BCAT_WEIGHTS * block->width;
    const bcat__span lasting = {
        block->delayed ? block->values + BCAT_ENTRIES * block->width : NULL,
        block->outcome > s->cause + 1 ? uppers : block->values + BCAT_LOWERS * block->width, 1};
    find_parts(family, &lanes, kind, lasting, uppers, &s->parts);

    for (size_t v = 0, i = 0; v < count; v++, i += LANES) {
        vec ended = kind == CENSORED ? (vec){0} : vec_load(s->parts.ended + i);
        s->total += vec_load(weights + i) * (ended - vec_load(s->parts.lasted + i));
        for (size_t k = first; k < end; k++) {
            vec slope =
                descent(&s->parts, kind, weights, k, i) * vec_load(s->link_slopes + k * WIDTH + i);
            s->baseline_sums[k] += slope;
            by_location[v] += bcat__is_location(family, k) ? slope : (vec){0};
            for (size_t c = 0; c < s->design->changing; c++)
                s->changing_sums[c * own + k] +=
                    slope * linear_column(&s->effects, block, s->design->steady + c, v);
        }
        if (lanes.cure)
            s->baseline_sums[own] += cure[v] = descent(&s->parts, kind, weights, own, i);
    }
    linear_add(&s->effects, block, by_location);
    if (lanes.cure)
        linear_add(&s->cure, block, cure);
}

static void finish_stratum(sweep *s, size_t baseline)
{
    size_t own = s->family->parameters;
    for (size_t k = 0; k < own; k++)
        s->effects.gradient[baseline + k] -= vec_sum(s->baseline_sums[k]);
    if (s->cure.coefficients)
        s->cure.gradient[baseline] -= vec_sum(s->baseline_sums[own]);
    memset(s->baseline_sums, 0, (own + 1) * sizeof(vec));
}

static double over_blocks(const bcat__family *family, const bcat__design *design, size_t cause,
                          bcat__predictor_slots slots, bcat__predictor_slots cure, double *scratch)
{
    size_t own = family->parameters, size = (own + 1) * WIDTH;
    sweep s = {.family = family, .design = design, .cause = cause};
    s.effects = linear_start(design, design->steady, slots.coefficients, slots.gradient, &scratch);
    s.cure = linear_start(design, cure.coefficients ? design->steady + design->changing : 0,
                          cure.coefficients, cure.gradient, &scratch);
    s.parameters = scratch;
    s.link_slopes = scratch + size;
    s.parts.lasted_slopes = scratch + 2 * size;
    s.parts.ended_slopes = scratch + 3 * size;
    s.parts.room = scratch + 4 * size;
    s.baseline_sums = (vec *)(scratch + 5 * size);
    s.changing_sums = s.baseline_sums + own + 1;
    memset(s.baseline_sums, 0, (design->changing + 1) * (own + 1) * sizeof(vec));

    for (size_t i = 0; i < design->block_count; i++) {
        const bcat__block *block = &design->blocks[i],
                          *next = block + (i + 1 < design->block_count);
        add_block(&s, block, next);
        if (next == block || next->baseline != block->baseline)
            finish_stratum(&s, block->baseline);
    }
    linear_finish(&s.effects);
    linear_finish(&s.cure);
    for (size_t c = 0; c < design->changing; c++)
        for (size_t k = 0; k < own; k++)
            slots.gradient[design->column_slots[design->steady + c] + 1 + k] -=
                vec_sum(s.changing_sums[c * own + k]);
    return vec_sum(s.total);
}

/* The build defines BCAT_BASELINES from its list of families. */
#define FAMILY(name) extern BCAT_DEFINE_BASELINE(name);
BCAT_BASELINES
#undef FAMILY
#define FAMILY(name) &BCAT_OWN(bcat__##name),
static const bcat__baseline *const baselines[] = {BCAT_BASELINES NULL};

BCAT_DEFINE_KERNELS(bcat__likelihood_kernels) = {.baselines = baselines,
                                                 .link = link,
                                                 .link_exponentials = link_exponentials,
                                                 .hazards = hazards,
                                                 .add_observation = add_observation,
                                                 .over_blocks = over_blocks};
