#include "estimands/questions.h"

#include "core/error.h"

enum { ARRAYS = 6, MOST_POINTS = 2000 };

/* Keeps a mean over those still waiting defined when none is left. */
constexpr double NEXT_TO_NOBODY = 1e-200;

static bcat_status check_question(const bcat__question *question, bcat_error *err)
{
    double at = question->at;
    if ((unsigned)question->quantity > BCAT_QUANTITY_EVENTS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "quantity is %d, which is not a bcat_quantity",
                          question->quantity);
    if (question->quantity == BCAT_QUANTITY_QUANTILE && !(at > 0 && at < 1))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the share %g is not between 0 and 1", at);
    bool needs_end =
        question->quantity == BCAT_QUANTITY_HAZARD || question->quantity == BCAT_QUANTITY_EVENTS;
    if (!(at >= 0) || (needs_end && isinf(at)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%g is not a time", at);
    return BCAT_OK;
}

const char *bcat__quantity_name(bcat_quantity quantity)
{
    static const char *const names[] = {"survival", "incidence", "hazard",
                                        "mean",     "quantile",  "events"};
    return names[quantity];
}

void bcat__add_question(const bcat__spec *spec, const bcat__question *question,
                        bcat__result *result)
{
    const char *const *causes = spec->schema->cause_names;
    bcat__result_text(result, bcat__quantity_name(question->quantity));
    bcat__result_text(result,
                      bcat__is_per_cause(question->quantity) ? causes[question->cause] : nullptr);
    bcat__result_number(result, question->at);
}

bcat_status bcat__list_questions(size_t causes, size_t count, const bcat_quantity *quantities,
                                 size_t step, const double *at, bcat__arena *arena,
                                 bcat__question **questions, size_t *listed, bcat_error *err)
{
    BCAT_REQUIRE(at);
    if (count == 0 || count > MOST_POINTS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu; it must be from 1 to %d", count,
                          MOST_POINTS);
    for (size_t i = 0; i < count; i++) {
        BCAT_TRY(check_question(&(bcat__question){quantities[i * step], 0, at[i]}, err));
        if ((quantities[i * step] == BCAT_QUANTITY_EVENTS) != (*quantities == BCAT_QUANTITY_EVENTS))
            return bcat__fail(
                err, BCAT_ERR_ARGUMENT,
                "the number of events is asked by itself, since then no event ends a wait");
    }
    *questions = bcat__take(arena, count * causes, sizeof **questions);
    if (!*questions)
        return bcat__out_of_memory(err);
    *listed = 0;
    for (size_t cause = 0; cause < causes; cause++)
        for (size_t i = 0; i < count; i++)
            if (cause == 0 || bcat__is_per_cause(quantities[i * step]))
                (*questions)[(*listed)++] = (bcat__question){quantities[i * step], cause, at[i]};
    return BCAT_OK;
}

bool bcat__depends_on_tail(const bcat__spec *spec, const bcat__question *question)
{
    return (question->quantity == BCAT_QUANTITY_MEAN && isinf(question->at)) ||
           (question->quantity == BCAT_QUANTITY_QUANTILE && spec->per_group);
}

double bcat__bounding_events(const bcat__spec *spec, const bcat__question *question,
                             bcat__cases cases)
{
    double fewest = INFINITY;
    if (bcat__depends_on_tail(spec, question))
        for (size_t i = 0; i < cases.count; i++)
            fewest = fmin(fewest, *bcat__tail_events(spec, cases.values, cases.first + i));
    return fewest;
}

const char *bcat__qualify(double events, double other, bool beyond_follow_up, double *cells)
{
    double *mean = &cells[0], *sd = &cells[1], *median = &cells[3];
    if (fmin(events, other) <= 1) {
        *mean += (events <= 0 ? INFINITY : 0) - (other <= 0 ? INFINITY : 0);
        *sd += INFINITY;
        return fmin(events, other) <= 0
                   ? "with no event to bound the wait, its mean is infinite; use q50"
                   : "with one event to bound the wait, its sd is infinite";
    }
    if (isinf(*median))
        return "most draws give an infinite wait";
    if (!isfinite(*mean))
        return "some draws give an infinite wait; use q50";
    return beyond_follow_up ? "this lies beyond the follow-up, so it rests on the model alone"
                            : nullptr;
}

const char *bcat__note_on_levels(const bcat__spec *spec, bcat__cases cases)
{
    for (size_t i = 0; cases.count == 1 && i < spec->schema->input_count; i++) {
        const bcat__input *input = &spec->schema->inputs[i];
        if (input->kind == BCAT_INPUT_POOLED &&
            cases.values[i][cases.first] == (double)input->levels)
            return "a pooled level is new, so its effect is drawn from the spread of the others";
    }
    return nullptr;
}

const char *bcat__fault_in_waited(double waited)
{
    if (waited >= 0 && isfinite(waited))
        return nullptr;
    return isnan(waited) ? "the time waited is missing" : "the time waited is negative or infinite";
}

size_t bcat__answerer_size(const bcat__spec *spec, size_t capacity)
{
    return (ARRAYS + spec->schema->causes) * bcat__padded(capacity) +
           bcat__curves_size(spec, capacity);
}

bcat__answerer bcat__answerer_in(const bcat__posterior *posterior, size_t count,
                                 const bcat__question *questions, size_t capacity, double *memory)
{
    const bcat__spec *spec = posterior->spec;
    size_t size = bcat__padded(capacity);
    bcat__answerer a = {
        posterior,
        count,
        questions,
        bcat__curves_in(spec, capacity, memory + (ARRAYS + spec->schema->causes) * size),
        memory,
        memory + size,
        memory + 2 * size,
        memory + 3 * size,
        memory + 4 * size,
        memory + 5 * size,
        memory + ARRAYS * size};
    a.curves.recurs = questions[0].quantity == BCAT_QUANTITY_EVENTS;
    return a;
}

/* A stretch of the model's time, in which one set of mixtures holds. */
typedef struct stretch {
    bcat__mixtures mixtures;
    double from, to;
    double start, origin; /* Where the cohort starts, and where the user's time does. */
    bool first;
} stretch;

static double time_of(const bcat__answerer *a, const stretch *s, const bcat__question *question)
{
    const bcat__clock *clock = &a->posterior->spec->clock;
    return s->origin + bcat__clock_time(clock, question->at) - clock->from_zero;
}

/* Each mixture's weighted mean, in `mixed` or, for single cases, where it is. */
static double *mix(const bcat__answerer *a, const bcat__mixtures *m, double *values)
{
    const bcat__spec *spec = a->posterior->spec;
    if (m->cases == 1)
        return values;
    if (m->count == 1) {
        a->mixed[0] = spec->math->dot(m->cases, m->weights, values);
        return a->mixed;
    }
    memset(a->mixed, 0, m->count * sizeof *a->mixed);
    for (size_t i = 0; i < m->cases; i++)
        spec->lanes->add_scaled(m->count, m->weights[i], values + i * m->count, a->mixed);
    return a->mixed;
}

/* A mixture's hazard is that of the cases still present. */
static void answer_hazard(bcat__answerer *a, const stretch *s, size_t cause, double time,
                          double *answers)
{
    const bcat__spec *spec = a->posterior->spec;
    bcat__curves_survival(&a->curves, spec->family.daily ? ceil(time) - 1 : time, a->present);
    bcat__curves_hazard(&a->curves, cause, time, a->values);
    for (size_t lane = 0; lane < a->curves.lanes; lane++) {
        a->present[lane] += NEXT_TO_NOBODY;
        a->values[lane] *= a->present[lane];
    }
    memcpy(answers, mix(a, &s->mixtures, a->values), s->mixtures.count * sizeof *answers);
    const double *present = mix(a, &s->mixtures, a->present);
    for (size_t i = 0; i < s->mixtures.count; i++)
        answers[i] /= present[i] * bcat__clock_unit(&spec->clock);
}

/* Fills in the draws whose curve passes the share within this stretch. */
static void answer_quantile(bcat__answerer *a, const stretch *s, double share, double *answers)
{
    size_t count = s->mixtures.count;
    bool last = isinf(s->to), any = last;
    if (!last) {
        bcat__curves_survival(&a->curves, s->to, a->values);
        const double *staying = mix(a, &s->mixtures, a->values);
        for (size_t i = 0; i < count; i++)
            any |= a->survival[i] > share && a->survival[i] * staying[i] <= share;
    }
    if (!any)
        return;
    for (size_t i = 0; i < count; i++)
        a->present[i] = a->survival[i] > share ? share / a->survival[i] : 0.5;
    bcat__curves_invert(&a->curves, &s->mixtures, a->present);
    for (size_t i = 0; i < count; i++)
        if (a->survival[i] > share)
            answers[i] = (fmin(a->present[i], s->to) - s->origin) *
                         bcat__clock_unit(&a->posterior->spec->clock);
}

/* Writes what a quantity has come to by `time`. `out` may be what it had come to before. */
static void carry(bcat__answerer *a, const stretch *s, bcat_quantity quantity, size_t cause,
                  double time, double *out)
{
    const double *before =
        quantity == BCAT_QUANTITY_MEAN ? a->area : a->incidence + cause * a->curves.capacity;
    if (quantity == BCAT_QUANTITY_SURVIVAL)
        bcat__curves_survival(&a->curves, time, a->values);
    else if (quantity == BCAT_QUANTITY_MEAN)
        bcat__curves_area(&a->curves, time, a->values);
    else
        bcat__curves_incidence(&a->curves, cause, time, a->values);
    const double *own = mix(a, &s->mixtures, a->values);
    if (s->first)
        memcpy(out, own, s->mixtures.count * sizeof *out);
    for (size_t i = 0; i < s->mixtures.count && !s->first; i++)
        out[i] = (quantity == BCAT_QUANTITY_SURVIVAL ? 0 : before[i]) +
                 (a->survival[i] > 0 ? a->survival[i] * own[i] : 0);
}

static void answer_in(bcat__answerer *a, const stretch *s, const bcat__question *question,
                      double *answers)
{
    if (question->quantity == BCAT_QUANTITY_QUANTILE) {
        answer_quantile(a, s, 1 - question->at, answers);
        return;
    }
    double time = time_of(a, s, question), unit = bcat__clock_unit(&a->posterior->spec->clock);
    if (time > s->to || (time <= s->from && !s->first))
        return;
    if (question->quantity == BCAT_QUANTITY_HAZARD) {
        answer_hazard(a, s, question->cause, time, answers);
        return;
    }
    carry(a, s, question->quantity, question->cause, time, answers);
    for (size_t i = 0; question->quantity == BCAT_QUANTITY_MEAN && i < s->mixtures.count; i++)
        answers[i] = (answers[i] - (s->origin - s->start)) * unit;
}

/* Returns whether a later stretch is needed. */
static bool answer_stretch(bcat__answerer *a, const stretch *s, const bcat__lane_source *source,
                           double *answers, size_t stride)
{
    double horizon = 0;
    bool integrals = false;
    for (const bcat__question *q = a->questions; q < a->questions + a->count; q++) {
        horizon =
            fmax(horizon, q->quantity == BCAT_QUANTITY_QUANTILE ? INFINITY : time_of(a, s, q));
        integrals |= q->quantity != BCAT_QUANTITY_SURVIVAL && q->quantity != BCAT_QUANTITY_HAZARD;
    }
    for (size_t i = 0; s->first && i < s->mixtures.count; i++)
        a->survival[i] = 1;
    bcat__curves_set(&a->curves, source, s->from, fmin(horizon, s->to));
    for (size_t q = 0; q < a->count; q++)
        answer_in(a, s, &a->questions[q], answers + q * stride);
    if (horizon <= s->to)
        return false;
    for (size_t cause = 0; integrals && cause < a->posterior->spec->schema->causes; cause++)
        carry(a, s, BCAT_QUANTITY_INCIDENCE, cause, s->to,
              a->incidence + cause * a->curves.capacity);
    if (integrals)
        carry(a, s, BCAT_QUANTITY_MEAN, 0, s->to, a->area);
    carry(a, s, BCAT_QUANTITY_SURVIVAL, 0, s->to, a->survival);
    return true;
}

static stretch first_stretch(const bcat__answerer *a, double waited)
{
    const bcat__clock *clock = &a->posterior->spec->clock;
    double start = bcat__clock_start(clock, waited);
    return (stretch){.from = start,
                     .to = INFINITY,
                     .start = start,
                     .origin = bcat__clock_passed(clock, waited),
                     .first = true};
}

/* Those who have waited are a selection: each case counts by its chance of getting that far. */
static const double *select_survivors(bcat__answerer *a, const bcat__risk_set *set,
                                      const bcat__lane_source *source, double start)
{
    double total = 0;
    bcat__curves_set(&a->curves, source, set->from, start);
    bcat__curves_survival(&a->curves, start, a->weights);
    for (size_t i = 0; i < set->cases.count; i++)
        total += a->weights[i] = set->weights[i] * (a->weights[i] + NEXT_TO_NOBODY);
    for (size_t i = 0; i < set->cases.count; i++)
        a->weights[i] /= total;
    return a->weights;
}

void bcat__answer_mixture(bcat__answerer *a, size_t stages, const bcat__risk_set *sets,
                          double waited, bcat__draw_range draws, double *answers, size_t stride)
{
    stretch s = first_stretch(a, waited);
    for (const bcat__risk_set *set = sets; set < sets + stages; set++) {
        s.to = set + 1 < sets + stages ? set[1].from : INFINITY;
        if (s.to <= s.from)
            continue;
        const bcat__lane_source source = {a->posterior, set->cases, draws};
        bool selects = s.from > set->from && set->cases.count > 1;
        s.mixtures =
            (bcat__mixtures){set->cases.count, draws.count,
                             selects ? select_survivors(a, set, &source, s.from) : set->weights};
        if (!answer_stretch(a, &s, &source, answers, stride))
            return;
        s.from = s.to;
        s.first = false;
    }
}

void bcat__answer_cases(bcat__answerer *a, bcat__cases cases, double waited, bcat__draw_range draws,
                        double *answers, size_t stride)
{
    static const double whole = 1;
    stretch s = first_stretch(a, waited);
    s.mixtures = (bcat__mixtures){1, cases.count * draws.count, &whole};
    answer_stretch(a, &s, &(bcat__lane_source){a->posterior, cases, draws}, answers, stride);
}
