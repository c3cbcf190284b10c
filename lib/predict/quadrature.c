/* Curves of any family, from its hazards alone. Areas and incidences are integrals, or sums over
 * whole steps, by Gauss's rule on panels. The same rule gives the share that leaves in a panel,
 * which is also known exactly; the two together set the panels' widths. */
#include "kernels/links.h"
#include "predict/engine.h"

enum { NODES = 5, MOST_ITERATIONS = 200, SECANT_ITERATIONS = 16, MOST_FINE_PANELS = 512 };

constexpr double TOLERANCE = 1e-6;
constexpr double FAR = 1e200; /* Stands for an infinite time. */

/* Arrays of lanes. Those from CUMULATIVE on are by cause, and the parameters follow them twice:
 * as set, and as gathered for a sample. */
enum {
    SHARED,
    SURVIVAL,
    AREA,
    PANEL_AREA,
    PANEL_LEFT,
    PANEL_EVENTS,
    TIMES,
    ENTRIES,
    TARGET,
    GUESS,
    LAST_GUESS,
    LAST_GAP,
    LOW,
    HIGH,
    TOTAL,
    CUMULATIVE,
    RATE,
    INCIDENCE,
    PANEL_SHARE,
    PARAMETERS
};

static size_t arrays(const bcat__spec *spec)
{
    return CUMULATIVE +
           (PARAMETERS - CUMULATIVE + 2 * (spec->family.parameters + 1)) * spec->schema->causes;
}

static inline double *array_of(const bcat__curves *curves, size_t which, size_t cause)
{
    size_t causes = curves->spec->schema->causes;
    size_t index = which < CUMULATIVE ? which : CUMULATIVE + (which - CUMULATIVE) * causes + cause;
    return curves->memory + index * curves->capacity;
}

/* The lanes that were set, or else `gathered` others. */
static bcat__lanes lanes_of(const bcat__curves *curves, size_t cause, size_t gathered)
{
    const bcat__spec *spec = curves->spec;
    size_t own = spec->family.parameters, copy = cause + (gathered ? spec->schema->causes : 0);
    double *parameters = array_of(curves, PARAMETERS, 0) + copy * (own + 1) * curves->capacity;
    bool cure = spec->family.cure && cause == 0;
    return (bcat__lanes){gathered ? gathered : curves->lanes,
                         curves->capacity,
                         cure ? 0 : curves->first,
                         curves->end,
                         parameters,
                         cure ? parameters + own * curves->capacity : nullptr};
}

static void set(bcat__curves *curves, const bcat__lane_source *source)
{
    for (size_t cause = 0; cause < curves->spec->schema->causes; cause++) {
        bcat__lanes lanes = lanes_of(curves, cause, 0);
        bcat__fill_lanes(source, cause, &lanes, array_of(curves, SHARED, 0));
    }
    curves->reached = INFINITY;
}

/* Writes each cause's cumulative hazard over a span and, in TOTAL, that of those which end a wait.
 * With `rates`, also each one's log hazard at the end. */
static void accumulate(const bcat__curves *curves, size_t gathered, bcat__span span, size_t into,
                       bool rates)
{
    const bcat__spec *spec = curves->spec;
    double *total = array_of(curves, TOTAL, 0);
    for (size_t cause = 0; cause < spec->schema->causes; cause++) {
        bcat__lanes lanes = lanes_of(curves, cause, gathered);
        double *own = array_of(curves, into, cause);
        if (span.step == 0 && !lanes.cure) { /* Only the pieces that the span touches matter. */
            const bcat__pieces *pieces = &spec->family.pieces;
            lanes.end = bcat__min(bcat__piece_at(pieces, *span.to) + 1, lanes.end);
            lanes.end = bcat__max(lanes.end, lanes.first + 1);
            if (span.from)
                lanes.first = bcat__max(
                    bcat__min(bcat__piece_at(pieces, *span.from), lanes.end - 1), lanes.first);
        }
        spec->kernels->hazards(&spec->family, &lanes, span, own,
                               rates ? array_of(curves, RATE, cause) : nullptr);
        for (size_t i = 0; into == CUMULATIVE && i < lanes.count; i += LANES)
            vec_store(total + i, (cause ? vec_load(total + i) : (vec){}) +
                                     (cause || !curves->recurs ? vec_load(own + i) : (vec){}));
    }
}

static void accumulate_between(const bcat__curves *curves, double from, double to, size_t into,
                               bool rates)
{
    const vec ends[] = {vec_fill(from), vec_fill(to)};
    accumulate(
        curves, 0,
        (bcat__span){from > 0 ? (const double *)&ends[0] : nullptr, (const double *)&ends[1], 0},
        into, rates);
}

/* Turns RATE into each cause's chance of ending a wait in a step, or into its rate. */
static void finish_rates(const bcat__curves *curves, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        vec spared = vec_fill(1);
        for (size_t cause = 0; cause < curves->spec->schema->causes; cause++) {
            double *rate = array_of(curves, RATE, cause) + i;
            if (!curves->spec->family.daily) {
                vec_store(rate, vec_min(exp_or_infinity(vec_load(rate)), vec_fill(HUGE_RATE)));
                continue;
            }
            passage own = pass(vec_load(rate));
            vec_store(rate, spared * own.leave);
            spared *= cause || !curves->recurs ? own.stay : vec_fill(1);
        }
    }
}

/* Fills TOTAL over (from, time], and RATE at `time` or in the step after it. */
static void look_at(const bcat__curves *curves, double from, double time)
{
    bool daily = curves->spec->family.daily;
    accumulate_between(curves, from, time, CUMULATIVE, !daily);
    if (daily)
        accumulate_between(curves, time, time + 1, RATE, false);
    finish_rates(curves, curves->lanes);
}

/* Gauss's rule for an interval, or for a sum over its whole steps, whose nodes are the zeros of
 * Gram's polynomial. Returns how many nodes there are. */
static size_t gauss_rule(bool daily, double from, double to, double nodes[NODES],
                         double weights[NODES])
{
    double length = to - from, b[NODES], grain = daily ? 1 / (length * length) : 0;
    if (daily && length <= NODES) {
        for (size_t i = 0; i < NODES; i++) {
            nodes[i] = from + (double)i;
            weights[i] = 1;
        }
        return (size_t)length;
    }
    for (int k = 1; k < NODES; k++)
        b[k] = k * k * (1 - k * k * grain) / (4 * (4 * k * k - 1));
    double half_sum = (b[1] + b[2] + b[3] + b[4]) / 2;
    double root = sqrt(half_sum * half_sum - (b[1] * b[3] + b[1] * b[4] + b[2] * b[4]));
    const double squares[] = {half_sum - root, half_sum + root};
    double middle = from + (length - daily) / 2;
    nodes[NODES - 1] = middle;
    weights[NODES - 1] = length;
    for (size_t i = 0; i < NODES - 1; i++) {
        double own = squares[i / 2], other = squares[1 - i / 2];
        nodes[i] = middle + (i % 2 ? length : -length) * sqrt(own);
        weights[i] = length * b[1] * (b[1] + b[2] - other) / (2 * own * (own - other));
        weights[NODES - 1] -= weights[i];
    }
    return NODES;
}

static inline void add_to(double *sums, vec value)
{
    vec_store(sums, vec_load(sums) + value);
}

/* Integrates from `reached` to `end`, for those who are there at its start, and leaves the exact
 * hazards over it. Returns the largest error, in units of the tolerance. */
static double try_panel(const bcat__curves *curves, double end)
{
    size_t causes = curves->spec->schema->causes, bytes = curves->capacity * sizeof(double);
    double nodes[NODES], weights[NODES], from = curves->reached;
    double *area = array_of(curves, PANEL_AREA, 0), *left = array_of(curves, PANEL_LEFT, 0);
    double *events = array_of(curves, PANEL_EVENTS, 0), *total = array_of(curves, TOTAL, 0);
    size_t count = gauss_rule(curves->spec->family.daily, from, end, nodes, weights);
    memset(area, 0, 3 * bytes);
    memset(array_of(curves, PANEL_SHARE, 0), 0, causes * bytes);
    for (size_t node = 0; node < count; node++) {
        look_at(curves, from, nodes[node]);
        for (size_t i = 0; i < curves->lanes; i += LANES) {
            vec present = weights[node] * pass(vec_load(total + i)).stay;
            add_to(area + i, present);
            for (size_t cause = 0; cause < causes; cause++) {
                vec rate = vec_load(array_of(curves, RATE, cause) + i);
                add_to(array_of(curves, PANEL_SHARE, cause) + i, present * rate);
                if (cause || !curves->recurs)
                    add_to(left + i, present * rate);
                else
                    add_to(events + i,
                           weights[node] *
                               (curves->spec->family.daily ? -vec_log1p(1e-16 - rate) : rate));
            }
        }
    }
    accumulate_between(curves, from, end, CUMULATIVE, false);
    vec worst = {};
    for (size_t i = 0; i < curves->lanes; i += LANES) {
        vec present = vec_load(array_of(curves, SURVIVAL, 0) + i);
        vec error = vec_abs(vec_load(left + i) - pass(vec_load(total + i)).leave);
        vec own = vec_load(array_of(curves, CUMULATIVE, 0) + i);
        if (curves->recurs)
            error += vec_abs(vec_load(events + i) - own) / (1 + own);
        /* Far out, few are left, but they weigh on the mean by the length of the panel. */
        vec so_far = vec_load(array_of(curves, AREA, 0) + i) + present * vec_load(area + i) + TINY;
        error *= present * vec_max((end - from) / so_far, vec_fill(1));
        worst = vec_select(error > worst, error, worst);
    }
    double largest = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        largest = fmax(largest, worst[lane]);
    return largest / TOLERANCE;
}

/* Moves past the panel just tried. Returns whether anyone is left who could matter to a mean. */
static bool accept_panel(bcat__curves *curves, double end)
{
    double *survival = array_of(curves, SURVIVAL, 0), *area = array_of(curves, AREA, 0);
    unsigned matters = 0;
    for (size_t i = 0; i < curves->lanes; i += LANES) {
        vec present = vec_load(survival + i), left = vec_load(array_of(curves, PANEL_LEFT, 0) + i);
        passage exact = pass(vec_load(array_of(curves, TOTAL, 0) + i));
        add_to(area + i, present * vec_load(array_of(curves, PANEL_AREA, 0) + i));
        for (size_t cause = 0; cause < curves->spec->schema->causes; cause++) {
            vec share = vec_load(array_of(curves, PANEL_SHARE, cause) + i);
            add_to(array_of(curves, INCIDENCE, cause) + i,
                   present *
                       (cause || !curves->recurs ? share / (left + TINY) * exact.leave : share));
        }
        vec_store(survival + i, present *= exact.stay);
        matters |= vec_bits(present * end > 1e-14 * vec_load(area + i));
    }
    curves->reached = end;
    return matters;
}

/* Stops short where nobody is left. */
static void advance(bcat__curves *curves, double time)
{
    const bcat__spec *spec = curves->spec;
    const bcat__family *family = &spec->family;
    if (time < curves->reached) {
        size_t bytes = curves->capacity * sizeof(double);
        memset(array_of(curves, AREA, 0), 0, bytes);
        memset(array_of(curves, INCIDENCE, 0), 0, spec->schema->causes * bytes);
        for (size_t i = 0; i < curves->lanes; i += LANES)
            vec_store(array_of(curves, SURVIVAL, 0) + i, vec_fill(1));
        curves->reached = curves->onset;
        /* A hazard may be singular at time 0. */
        curves->stride = family->baseline->order ? spec->typical_time
                                                 : fmax(curves->onset, spec->typical_time / 256);
    }
    for (size_t tries = 0; curves->reached < time; tries++) {
        double from = curves->reached,
               least = family->daily ? NODES : fmax(1e-9 * from, 1e-15 * spec->typical_time);
        if (tries > MOST_FINE_PANELS) /* Rounding may keep the tolerance out of reach. */
            least = fmax(least, family->daily ? ceil(from / 16) : from / 16);
        double edge = family->pieces.edges[bcat__piece_after(&family->pieces, from) + 1];
        double stride = fmax(family->daily ? ceil(curves->stride) : curves->stride, least);
        double end = fmin(fmin(time, edge), from + stride), error = try_panel(curves, end);
        if (error > 1 && stride > least) {
            curves->stride = (end - from) * (from > 0 ? 0.4 : fmin(0.4, 1 / error));
            continue;
        }
        curves->stride = fmax(stride, (end - from) * (error < 1e-3 ? 5 : error < 0.1 ? 3 : 1.2));
        if (!accept_panel(curves, end))
            return;
        tries = end == edge ? 0 : tries;
    }
}

static double last_whole(const bcat__curves *curves, double time)
{
    if (isinf(time)) /* Where a tail is a power of time, and steps can still be counted. */
        return curves->spec->family.daily ? curves->onset + 1e13
                                          : 1e30 * fmax(curves->spec->typical_time, curves->onset);
    return curves->spec->family.daily ? floor(time) : time;
}

static void survival(bcat__curves *curves, double time, double *out)
{
    accumulate_between(curves, curves->onset, isinf(time) ? FAR : last_whole(curves, time),
                       CUMULATIVE, false);
    for (size_t i = 0; i < curves->lanes; i += LANES)
        store_up_to(curves->lanes, out, i, pass(vec_load(array_of(curves, TOTAL, 0) + i)).stay);
}

static void area(bcat__curves *curves, double time, double *out)
{
    const bcat__family *family = &curves->spec->family;
    double end = last_whole(curves, time);
    if (family->baseline->area && !family->cure && curves->spec->schema->causes == 1) {
        const double *own = lanes_of(curves, 0, 0).parameters;
        survival(curves, time, out);
        for (size_t i = 0; i < curves->lanes; i++)
            out[i] = family->baseline->area(own[i], own[curves->capacity + i], curves->onset,
                                            isinf(time) ? time : end, out[i]) +
                     (isinf(time) ? 0 : (time - end) * out[i]);
        return;
    }
    advance(curves, end);
    bool has_tail = isinf(time) && curves->reached == end;
    if (has_tail)
        accumulate_between(curves, end, 2 * end, CUMULATIVE, false);
    for (size_t i = 0; i < curves->lanes; i += LANES) {
        vec present = vec_load(array_of(curves, SURVIVAL, 0) + i);
        vec sum = vec_load(array_of(curves, AREA, 0) + i);
        if (has_tail) { /* A tail that falls as t^-power adds t S / (power - 1). */
            vec power = vec_load(array_of(curves, TOTAL, 0) + i) / M_LN2;
            vec tail = vec_select(power > 1, present * end / (power - 1), vec_fill(INFINITY));
            sum += vec_select(present > 0, tail, (vec){});
        } else if (isfinite(time)) {
            sum += (time - end) * present;
        }
        store_up_to(curves->lanes, out, i, sum);
    }
}

static void incidence(bcat__curves *curves, size_t cause, double time, double *out)
{
    if (curves->spec->schema->causes > 1 || (curves->recurs && curves->spec->family.daily)) {
        advance(curves, last_whole(curves, time));
        memcpy(out, array_of(curves, INCIDENCE, cause), curves->lanes * sizeof *out);
        return;
    }
    accumulate_between(curves, curves->onset, isinf(time) ? FAR : last_whole(curves, time),
                       CUMULATIVE, false);
    for (size_t i = 0; i < curves->lanes; i += LANES) {
        vec own = vec_load(array_of(curves, CUMULATIVE, 0) + i);
        store_up_to(curves->lanes, out, i, curves->recurs ? own : pass(own).leave);
    }
}

static void hazard(bcat__curves *curves, size_t cause, double time, double *out)
{
    time -= curves->spec->family.daily;
    look_at(curves, time, time);
    memcpy(out, array_of(curves, RATE, cause), curves->lanes * sizeof *out);
}

/* Writes each mixture's cumulative hazard from its entry to its time, into TOTAL. */
static void accumulate_mixtures(const bcat__curves *curves, size_t gathered,
                                const bcat__mixtures *m, bool delayed)
{
    double *times = array_of(curves, TIMES, 0), *total = array_of(curves, TOTAL, 0);
    size_t lanes = m->cases * m->count;
    for (size_t lane = m->count; lane < bcat__padded(lanes); lane++)
        times[lane] = times[lane - m->count];
    accumulate(curves, gathered,
               (bcat__span){delayed ? array_of(curves, ENTRIES, 0) : nullptr, times, 1}, CUMULATIVE,
               false);
    if (m->cases == 1)
        return;
    for (size_t i = 0; i < lanes; i += LANES)
        vec_store(total + i, pass(vec_load(total + i)).stay);
    for (size_t which = 0; which < m->count; which++) {
        double sum = 0;
        for (size_t i = 0; i < m->cases; i++)
            sum += m->weights[i] * total[i * m->count + which];
        total[which] = fmax(-log(sum), 0);
    }
}

/* One step of the secant method, kept within a bracket, for the lanes from `i`. It works on the
 * logs of the time and of the cumulative hazard, where most families are nearly straight. */
static bool refine_guess(const bcat__curves *curves, size_t i, size_t iteration, double tolerance)
{
    double *guess = array_of(curves, GUESS, 0) + i, *last = array_of(curves, LAST_GUESS, 0) + i;
    double *lows = array_of(curves, LOW, 0) + i, *highs = array_of(curves, HIGH, 0) + i;
    double *last_gap = array_of(curves, LAST_GAP, 0) + i;
    vec x = vec_load(guess), moved = x - vec_load(last);
    vec gap = vec_log(vec_load(array_of(curves, TOTAL, 0) + i) /
                          vec_load(array_of(curves, TARGET, 0) + i) +
                      TINY);
    vec low = vec_select(gap < 0, x, vec_load(lows)),
        high = vec_select(gap < 0, vec_load(highs), x);
    vec next = x - gap * (iteration ? moved / (gap - vec_load(last_gap)) : vec_fill(1));
    vec reach = 2 + 2 * vec_abs(iteration ? moved : gap);
    vec_mask usable = (next > low) & (next < high) & (vec_abs(next - x) < 4 * reach);
    vec outwards = x + vec_select(gap < 0, reach, -reach), middle = (low + high) / 2;
    vec safe = vec_select(vec_abs(middle - x) < reach, middle, outwards);
    next = iteration > SECANT_ITERATIONS && iteration % 2 ? safe : vec_select(usable, next, safe);
    vec_mask done = (vec_abs(gap) < tolerance) | (high - low < 1e-12);
    vec_store(last, x);
    vec_store(last_gap, gap);
    vec_store(lows, low);
    vec_store(highs, high);
    vec_store(guess, vec_select(done, x, next));
    return vec_bits(~done);
}

/* Finds in TIMES where each mixture's cumulative hazard from ENTRIES reaches TARGET. */
static void solve(const bcat__curves *curves, size_t gathered, const bcat__mixtures *m,
                  double tolerance)
{
    double *times = array_of(curves, TIMES, 0), *guess = array_of(curves, GUESS, 0);
    double *entries = array_of(curves, ENTRIES, 0), *targets = array_of(curves, TARGET, 0);
    double *lows = array_of(curves, LOW, 0), *highs = array_of(curves, HIGH, 0);
    double typical = log(curves->spec->typical_time), far = log(FAR);
    bool delayed = false;
    for (size_t i = 0; i < bcat__padded(m->cases * m->count); i++) {
        entries[i] = entries[i < m->count ? i : i - m->count];
        delayed |= entries[i] > 0;
        times[i] = FAR;
    }
    accumulate_mixtures(curves, gathered, m, delayed);
    for (size_t i = 0; i < bcat__padded(m->count); i++) {
        bool reaches = i < m->count && array_of(curves, TOTAL, 0)[i] > targets[i];
        guess[i] = reaches ? typical : far;
        lows[i] = reaches ? -700 : far;
        highs[i] = far;
        targets[i] = reaches ? targets[i] : INFINITY;
    }
    bool going = true;
    for (size_t iteration = 0; going && iteration < MOST_ITERATIONS; iteration++) {
        for (size_t i = 0; i < m->count; i += LANES)
            vec_store(times + i, vec_load(entries + i) + exp_or_infinity(vec_load(guess + i)));
        accumulate_mixtures(curves, gathered, m, delayed);
        going = false;
        for (size_t i = 0; i < m->count; i += LANES)
            going |= refine_guess(curves, i, iteration, tolerance);
    }
    for (size_t i = 0; i < m->count; i++)
        times[i] = isinf(targets[i]) ? INFINITY : times[i];
}

static void invert(bcat__curves *curves, const bcat__mixtures *mixtures, double *values)
{
    for (size_t i = 0; i < mixtures->count; i++) {
        array_of(curves, ENTRIES, 0)[i] = curves->onset;
        array_of(curves, TARGET, 0)[i] = -log(values[i]);
    }
    solve(curves, 0, mixtures, 1e-10);
    memcpy(values, array_of(curves, TIMES, 0), mixtures->count * sizeof *values);
}

static void gather(const bcat__curves *curves, size_t count, const uint32_t *chosen)
{
    const bcat__family *family = &curves->spec->family;
    for (size_t cause = 0; cause < curves->spec->schema->causes; cause++) {
        const double *from = lanes_of(curves, cause, 0).parameters;
        double *to = lanes_of(curves, cause, count).parameters;
        for (size_t k = 0; k < family->parameters + family->cure; k++)
            for (size_t i = 0; i < bcat__padded(count); i++)
                to[k * curves->capacity + i] =
                    from[k * curves->capacity + chosen[bcat__min(i, count - 1)]];
    }
}

static void choose_causes(const bcat__curves *curves, size_t count, uint8_t *outcomes,
                          bcat__random *random)
{
    size_t causes = curves->spec->schema->causes;
    double *times = array_of(curves, TIMES, 0), *before = array_of(curves, ENTRIES, 0);
    bool daily = curves->spec->family.daily;
    for (size_t i = 0; i < bcat__padded(count); i++) {
        times[i] = fmin(times[bcat__min(i, count - 1)], FAR);
        before[i] = times[i] - daily;
    }
    accumulate(curves, count, (bcat__span){before, times, 1}, daily ? RATE : CUMULATIVE, !daily);
    finish_rates(curves, count);
    for (size_t i = 0; i < count; i++) {
        double pick = 0;
        for (size_t cause = 0; cause < causes; cause++)
            pick += array_of(curves, RATE, cause)[i];
        pick *= bcat__uniform(random);
        while (outcomes[i] < causes && (pick -= array_of(curves, RATE, outcomes[i] - 1U)[i]) > 0)
            outcomes[i]++;
    }
}

static void sample(bcat__curves *curves, const bcat__sampled_waits *waits, bcat__random *random)
{
    double *entries = array_of(curves, ENTRIES, 0), *times = array_of(curves, TIMES, 0);
    for (size_t done = 0, count; done < waits->count; done += count) {
        count = bcat__min(waits->count - done, curves->capacity);
        gather(curves, count, waits->lanes + done);
        for (size_t i = 0; i < count; i++) {
            entries[i] = fmax(waits->entries[done + i], curves->onset);
            array_of(curves, TARGET, 0)[i] = bcat__exponential(random);
        }
        solve(curves, count, &(bcat__mixtures){.cases = 1, .count = count}, 1e-5);
        for (size_t i = 0; i < count; i++) {
            times[i] = curves->spec->family.daily ? fmax(ceil(times[i]), entries[i] + 1) : times[i];
            waits->times[done + i] = times[i];
            waits->outcomes[done + i] = BCAT_EVENT;
        }
        if (curves->spec->schema->causes > 1)
            choose_causes(curves, count, waits->outcomes + done, random);
    }
}

BCAT_DEFINE_KERNELS(bcat__curve_engine) = {arrays,    set,    survival, area,
                                           incidence, hazard, invert,   sample};
