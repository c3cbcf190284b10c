#include "baselines/likelihood.h"

#include "baselines/shared_curve.h"
#include "kernels/linear.h"
#include "kernels/links.h"

enum { WIDTH = BCAT_BLOCK_WIDTH, CACHED_BLOCKS = 64 /* So few need no prefetching. */ };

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

static void subtract_past_days(const bcat__family *family, const bcat__lanes *lanes,
                               const double *ratios, size_t stride, double *sums)
{
    const double *edges = family->pieces.edges;
    size_t piece = lanes->first;
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec past = {}, odds = vec_load(lanes->parameters + piece * lanes->stride + i) /
                              vec_max(vec_load(ratios + piece * stride + i), vec_fill(TINY));
        for (size_t k = 0; k < piece; k++)
            past +=
                (edges[k + 1] - edges[k]) * log1p_of_odds(odds * vec_load(ratios + k * stride + i));
        vec_store(sums + i, vec_load(sums + i) - past);
    }
}

/* Up to WIDTH lanes, from lane `first`. */
static bcat__lanes some_of(const bcat__lanes *lanes, size_t first)
{
    bcat__lanes some = *lanes;
    some.count = bcat__min(lanes->count - first, WIDTH);
    some.parameters += first;
    some.cure = lanes->cure ? lanes->cure + first : nullptr;
    return some;
}

/* The span from the onset to the start of another. `onsets` is room for WIDTH lanes. */
static inline bcat__span span_before(const bcat__family *family, bcat__span span, double *onsets)
{
    for (size_t i = 0; family->onset > 0 && i < WIDTH; i++)
        onsets[i] = family->onset;
    return (bcat__span){family->onset > 0 ? onsets : nullptr, span.from, span.step};
}

/* Turns the hazards of those who can have the event into everyone's. Whoever lasts is more likely
 * to be cured: the log odds of it grow by the cumulative hazard. */
static void mix_with_cured(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                           const bcat__hazards *out)
{
    alignas(vec) double onsets[WIDTH], past[WIDTH] = {};
    if (span.from)
        family->baseline->evaluate(family, lanes, span_before(family, span, onsets),
                                   &(bcat__hazards){.cumulative = past});
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec log_odds = vec_load(lanes->cure + i) + vec_load(past + i);
        vec cumulative = vec_load(out->cumulative + i);
        vec odds = vec_min(exp_or_infinity(-log_odds), vec_fill(HUGE_RATE)), cured;
        passage p = pass(cumulative);
        vec_store(out->cumulative + i, vec_log1p(odds * p.leave / (1 + odds * p.stay)));
        if (out->log_hazard)
            vec_store(out->log_hazard + i,
                      vec_load(out->log_hazard + i) - softplus(log_odds + cumulative, &cured));
    }
}

static void hazards(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                    double *cumulative, double *log_hazard)
{
    for (size_t first = 0; first < lanes->count; first += lanes->cure ? WIDTH : lanes->count) {
        bcat__lanes some = lanes->cure ? some_of(lanes, first) : *lanes;
        bcat__span own = {span.from ? span.from + first * span.step : nullptr,
                          span.to + first * span.step, span.step};
        const bcat__hazards out = {.cumulative = cumulative + first,
                                   .log_hazard = log_hazard ? log_hazard + first : nullptr};
        family->baseline->evaluate(family, &some, own, &out);
        if (lanes->cure)
            mix_with_cured(family, &some, own, &out);
    }
    /* NaN is the difference of two overflows. */
    for (size_t i = 0; i < lanes->count; i += LANES) {
        vec value = vec_load(cumulative + i);
        vec_store(cumulative + i,
                  vec_select(value < HUGE_RATE, vec_abs(value), vec_fill(HUGE_RATE)));
    }
}

/* What the likelihood takes of the hazard of those who can have the event. */
enum {
    PAST,   /* The cumulative hazard before the entry. Only a cure needs it. */
    LASTED, /* That from the entry to the lower end. */
    ENDED,  /* That within the interval, or the log hazard at an exact time. */
    PARTS
};

/* For up to WIDTH lanes. */
typedef struct parts {
    ending kind;
    bcat__span lasting;
    const double *uppers;
    const double *cure; /* Its log odds, or NULL. */
    alignas(vec) double values[PARTS][WIDTH];
} parts;

static inline bool has_past(const parts *p)
{
    return p->cure && p->lasting.from;
}

/* Each of `slopes` is NULL, or receives its part's derivatives by the parameters. */
static inline void find_parts(const bcat__family *family, const bcat__lanes *lanes, parts *p,
                              double *const slopes[PARTS])
{
    alignas(vec) double onsets[WIDTH];
    if (has_past(p))
        family->baseline->evaluate(
            family, lanes, span_before(family, p->lasting, onsets),
            &(bcat__hazards){.cumulative = p->values[PAST], .cumulative_slopes = slopes[PAST]});
    family->baseline->evaluate(family, lanes, p->lasting,
                               &(bcat__hazards){p->values[LASTED],
                                                p->kind == EXACT ? p->values[ENDED] : nullptr,
                                                slopes[LASTED], slopes[ENDED]});
    if (p->kind == INTERVAL)
        family->baseline->evaluate(
            family, lanes, (bcat__span){p->lasting.to, p->uppers, p->lasting.step},
            &(bcat__hazards){.cumulative = p->values[ENDED], .cumulative_slopes = slopes[ENDED]});
}

/* The log-likelihood of the lanes from `i`. `by` receives its derivatives by the parts; that by the
 * past is also that by the cure. */
[[gnu::always_inline]] static inline vec join_parts(const parts *p, size_t i, vec by[PARTS])
{
    vec lasted = vec_load(p->values[LASTED] + i), value = -lasted;
    by[PAST] = by[ENDED] = (vec){};
    by[LASTED] = vec_fill(-1);
    if (p->cure) {
        vec log_odds = vec_load(p->cure + i), now, later;
        log_odds += has_past(p) ? vec_load(p->values[PAST] + i) : (vec){};
        if (p->kind == CENSORED) {
            value = softplus(-log_odds - lasted, &later) - softplus(-log_odds, &now);
            by[PAST] = now - later;
            by[LASTED] = -later;
        } else {
            value -= softplus(log_odds, &now);
            by[PAST] = -now;
        }
    }
    if (p->kind == EXACT) {
        value += vec_load(p->values[ENDED] + i);
        by[ENDED] = vec_fill(1);
    } else if (p->kind == INTERVAL) {
        passage within = pass(vec_abs(vec_load(p->values[ENDED] + i)) + TINY);
        value += log_of_positive(within.leave);
        by[ENDED] = within.stay / within.leave;
    }
    return value;
}

static void add_observation(const bcat__family *family, const bcat__lanes *lanes,
                            bcat__observation observed, double *sums)
{
    const vec entry = vec_fill(observed.entry), lower = vec_fill(observed.lower),
              upper = vec_fill(observed.upper);
    parts p;
    p.lasting = (bcat__span){observed.entry > 0 ? (const double *)&entry : nullptr,
                             (const double *)&lower, 0};
    p.uppers = (const double *)&upper;
    p.kind = isinf(observed.upper) ? CENSORED : observed.upper > observed.lower ? INTERVAL : EXACT;
    for (size_t first = 0; first < lanes->count; first += WIDTH) {
        bcat__lanes some = some_of(lanes, first);
        vec unused[PARTS];
        p.cure = some.cure;
        find_parts(family, &some, &p, (double *[PARTS]){});
        for (size_t i = 0; i < some.count; i += LANES)
            vec_store(sums + first + i, vec_load(sums + first + i) + join_parts(&p, i, unused));
    }
}

/* One pass over a design. Arrays by parameter have WIDTH lanes. */
typedef struct sweep {
    const bcat__family *family;
    const bcat__design *design;
    size_t cause;
    linear effects, cure;
    parts parts;
    vec total, cure_sum;
    vec descents[PARTS][BLOCK_VECS]; /* Minus the weighted log-likelihood's derivatives. */
    vec by_location[BLOCK_VECS];     /* The same by the sum of the effects. */

    /* Either each case has parameters of its own, */
    double *parameters, *link_slopes, *slopes[PARTS];
    vec *baseline_sums, *changing_sums; /* Of descents. The last is [column][parameter]. */
    /* or the cases share a curve. */
    shared_curve curve;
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
            value += bcat__is_location(s->family, k) ? shared[v] : (vec){};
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

static inline void join_block(sweep *s, const bcat__block *block)
{
    const double *weights = block->values + BCAT_WEIGHTS * block->width;
    vec total = {};
    for (size_t v = 0; v < block->width / LANES; v++) {
        vec weight = vec_load(weights + v * LANES), by[PARTS];
        total += weight * join_parts(&s->parts, v * LANES, by);
        for (size_t part = 0; part < PARTS; part++)
            s->descents[part][v] = -weight * by[part];
    }
    s->total += total;
}

static void add_own_parameters(sweep *s, const bcat__block *block, const bcat__block *next)
{
    const bcat__family *family = s->family;
    size_t first = bcat__first_parameter(family, block->first), count = block->width / LANES;
    size_t end = bcat__end_parameter(family, block->end);
    set_parameters(s, block, next, first, end);
    find_parts(
        family,
        &(bcat__lanes){block->width, WIDTH, block->first, block->end, s->parameters, nullptr},
        &s->parts, s->slopes);
    join_block(s, block);
    bool past = has_past(&s->parts), ended = s->parts.kind != CENSORED;
    memset(s->by_location, 0, sizeof s->by_location);
    for (size_t k = first; k < end; k++) {
        vec sum = {};
        for (size_t v = 0, at = k * WIDTH; v < count; v++, at += LANES) {
            vec slope = s->descents[LASTED][v] * vec_load(s->slopes[LASTED] + at);
            slope += past ? s->descents[PAST][v] * vec_load(s->slopes[PAST] + at) : (vec){};
            slope += ended ? s->descents[ENDED][v] * vec_load(s->slopes[ENDED] + at) : (vec){};
            sum += slope *= vec_load(s->link_slopes + at);
            s->by_location[v] += bcat__is_location(family, k) ? slope : (vec){};
            for (size_t c = 0; c < s->design->changing; c++)
                s->changing_sums[c * family->parameters + k] +=
                    slope * linear_column(&s->effects, block, s->design->steady + c, v);
        }
        s->baseline_sums[k] += sum;
    }
}

static void add_on_shared_curve(sweep *s, const bcat__block *block, const bcat__block *next)
{
    parts *p = &s->parts;
    size_t count = block->width / LANES;
    const double *times[PARTS] = {p->lasting.from, p->lasting.to,
                                  p->kind == INTERVAL ? p->uppers : nullptr};
    placed_times at[PARTS];
    vec risk[BLOCK_VECS], hazard[BLOCK_VECS], by_hazard[BLOCK_VECS], reached[PARTS][BLOCK_VECS];
    linear_predict(&s->effects, block, s->effects.coefficients[block->baseline], risk);
    for (size_t part = 0; part < PARTS; part++)
        if (times[part])
            curve_at(&s->curve, at[part] = curve_place(&s->curve, block->width, times[part]),
                     (double *)reached[part],
                     part == LASTED && p->kind == EXACT ? (double *)hazard : nullptr);
    for (size_t v = 0, i = 0; v < count; v++, i += LANES) {
        linear_prefetch(&s->effects, next, v);
        vec eta = risk[v], past = times[PAST] ? reached[PAST][v] : (vec){};
        risk[v] = vec_min(exp_or_infinity(eta), vec_fill(HUGE_RATE));
        vec_store(p->values[PAST] + i, risk[v] * past);
        vec_store(p->values[LASTED] + i, risk[v] * vec_abs(reached[LASTED][v] - past));
        vec_store(p->values[ENDED] + i, p->kind == CENSORED ? (vec){}
                                        : p->kind == EXACT
                                            ? eta + vec_log(hazard[v] += TINY)
                                            : risk[v] * (reached[ENDED][v] - reached[LASTED][v]));
    }
    join_block(s, block);
    for (size_t v = 0, i = 0; v < count; v++, i += LANES) {
        vec past = s->descents[PAST][v], lasted = s->descents[LASTED][v];
        vec ended = s->descents[ENDED][v], within = p->kind == INTERVAL ? ended : (vec){};
        s->by_location[v] = past * vec_load(p->values[PAST] + i) +
                            lasted * vec_load(p->values[LASTED] + i) +
                            (p->kind == EXACT ? ended : within * vec_load(p->values[ENDED] + i));
        by_hazard[v] = p->kind == EXACT ? ended / hazard[v] : (vec){};
        reached[PAST][v] = risk[v] * (past - lasted); /* Now the derivatives by them. */
        reached[LASTED][v] = risk[v] * (lasted - within);
        reached[ENDED][v] = risk[v] * within;
    }
    for (size_t part = 0; part < PARTS; part++)
        if (times[part])
            curve_add(&s->curve, at[part], reached[part], part == LASTED ? by_hazard : nullptr);
}

static void add_plain(sweep *s, const bcat__block *block, const bcat__block *next)
{
    const double *own = s->effects.coefficients + block->baseline;
    bool ended = block->outcome == s->cause + 1;
    linear_predict(&s->effects, block, own[BCAT_LOCATION], s->by_location);
    for (size_t v = 0; s->design->block_count > CACHED_BLOCKS && v < block->width / LANES; v++)
        linear_prefetch(&s->effects, next, v);
    if (s->curve.family) {
        s->total += ended ? curve_plain(&s->curve, block, true, s->by_location)
                          : curve_plain(&s->curve, block, false, s->by_location);
    } else {
        s->family->baseline->plain(
            &(bcat__plain_rows){block, ended, own[BCAT_SHAPE], (double *)s->by_location,
                                (double *)&s->total, (double *)&s->baseline_sums[BCAT_SHAPE]});
        vec sum = {};
        for (size_t v = 0; v < block->width / LANES; v++)
            sum += s->by_location[v];
        s->baseline_sums[BCAT_LOCATION] += sum;
    }
    linear_add(&s->effects, block, s->by_location);
}

static void add_block(sweep *s, const bcat__block *block, const bcat__block *next)
{
    vec cure[BLOCK_VECS];
    parts *p = &s->parts;
    p->cure = s->cure.coefficients ? (const double *)cure : nullptr;
    if (p->cure)
        linear_predict(&s->cure, block, s->cure.coefficients[block->baseline], cure);
    /* Within an interval the causes are tried in order, so the earlier ones were outlasted. */
    p->kind = block->outcome != s->cause + 1 ? CENSORED : block->interval ? INTERVAL : EXACT;
    p->uppers = block->values + BCAT_UPPERS * block->width;
    p->lasting = (bcat__span){
        block->delayed ? block->values + BCAT_ENTRIES * block->width : nullptr,
        block->outcome > s->cause + 1 ? p->uppers : block->values + BCAT_LOWERS * block->width, 1};
    (s->curve.family ? add_on_shared_curve : add_own_parameters)(s, block, next);
    linear_add(&s->effects, block, s->by_location);
    for (size_t v = 0; p->cure && v < block->width / LANES; v++)
        s->cure_sum += s->descents[PAST][v];
    if (p->cure)
        linear_add(&s->cure, block, s->descents[PAST]);
    p->cure = nullptr;
}

static void finish_stratum(sweep *s, size_t baseline)
{
    if (s->curve.family)
        curve_finish(&s->curve, s->effects.gradient + baseline);
    for (size_t k = 0; k < s->family->parameters && !s->curve.family; k++) {
        s->effects.gradient[baseline + k] -= vec_sum(s->baseline_sums[k]);
        s->baseline_sums[k] = (vec){};
    }
    if (s->cure.coefficients)
        s->cure.gradient[baseline] -= vec_sum(s->cure_sum);
    s->cure_sum = (vec){};
}

static double over_blocks(const bcat__family *family, const bcat__design *design, size_t cause,
                          bcat__predictor_slots slots, bcat__predictor_slots cure, double *scratch)
{
    size_t own = family->parameters, size = own * WIDTH;
    sweep s; /* Its arrays are too large to clear for every gradient. */
    s.family = family;
    s.design = design;
    s.cause = cause;
    s.total = s.cure_sum = (vec){};
    s.effects = linear_start(design, design->steady, slots.coefficients, slots.gradient, &scratch);
    s.cure = linear_start(design, cure.coefficients ? design->steady + design->changing : 0,
                          cure.coefficients, cure.gradient, &scratch);
    s.parameters = scratch;
    s.link_slopes = scratch + size;
    for (size_t part = 0; part < PARTS; part++)
        s.slopes[part] = scratch + (2 + part) * size;
    s.baseline_sums = (vec *)(scratch + (2 + PARTS) * size);
    s.changing_sums = s.baseline_sums + own;
    memset(s.baseline_sums, 0, (design->changing + 1) * own * sizeof(vec));
    bool shares = family->baseline->order && family->baseline->ratio == BCAT_HAZARD_RATIO &&
                  !design->changing;
    s.curve = (shared_curve){shares ? family : nullptr, scratch, (curve_piece *)(scratch + size)};

    for (size_t i = 0; i < design->block_count; i++) {
        const bcat__block *block = &design->blocks[i],
                          *next = block + (i + 1 < design->block_count);
        if (shares && (i == 0 || block[-1].baseline != block->baseline))
            curve_start(&s.curve, slots.coefficients + block->baseline);
        bool plain = !block->interval && !block->delayed && !cure.coefficients;
        (plain && (shares || family->baseline->plain) ? add_plain : add_block)(&s, block, next);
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
static const bcat__baseline *const baselines[] = {BCAT_BASELINES nullptr};

BCAT_DEFINE_KERNELS(bcat__likelihood_kernels) = {.baselines = baselines,
                                                 .link = link,
                                                 .link_exponentials = link_exponentials,
                                                 .subtract_past_days = subtract_past_days,
                                                 .hazards = hazards,
                                                 .add_observation = add_observation,
                                                 .over_blocks = over_blocks};
