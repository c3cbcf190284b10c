#include "models/breaks.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/special.h"
#include "models/observe.h"
#include "models/spread.h"

#include <string.h>

enum { CANDIDATES = 1024, MOST_QUANTILES = 20, MOST_PIECES = 32 };

/* Under delayed entry the events do not span the curve, so even a few must show their trend. */
enum { FEWEST_IF_DELAYED = 4 };

/* The deviance that a further break must remove. The best of all candidates seldom removes as much
 * from a constant hazard. */
constexpr double CLEAR_CHANGE = 16.0;

/* Only a hazard that stays put after this share of the events can be told from a cure. */
constexpr double LAST_BREAK_WITH_CURE = 0.75;

/* A row is an outlier if one of its numbers lies this many sds from the mean. */
constexpr double FAR_SDS = 4.0;
enum { MOST_EARLY_BREAKS = 12 };

/* Running totals up to each candidate edge. */
typedef struct survey {
    bcat__pieces fine;
    size_t causes;
    double *events;   /* [cause][edge] */
    double *exposure; /* [edge] */
    bool *chosen;     /* [edge] */
} survey;

/* Candidates are times in the data, so that a change of units moves the breaks with it. */
static bcat_status find_candidates(const bcat__clock *clock, const bcat_dataset *data,
                                   bcat__arena *scratch, bcat__pieces *fine, bcat_error *err)
{
    uint32_t *order = bcat__take(scratch, data->rows, sizeof *order);
    double *ends = bcat__doubles(scratch, data->rows),
           *weights = bcat__doubles(scratch, data->rows);
    double *candidates = bcat__doubles(scratch, 2 * (CANDIDATES + 2));
    if (scratch->failed)
        return bcat__out_of_memory(err);
    double total = 0, last = 0, since_last = 0;
    size_t ended = 0, count = 0;
    for (size_t row = 0; row < data->rows; row++) {
        ends[ended] = bcat__last_seen(bcat__observe_row(clock, data, row));
        last = ends[ended] > last ? ends[ended] : last;
        if (data->outcome[row] != BCAT_CENSORED)
            total += weights[ended++] = data->weight[row];
    }
    BCAT_TRY(bcat__order(ended, ends, order, err));
    for (size_t i = 0; i < ended; i++) {
        double time = ends[order[i]];
        bool ends_tie = i + 1 == ended || time < ends[order[i + 1]];
        since_last += weights[order[i]];
        bool enough = ends_tie && since_last * CANDIDATES > total;
        /* The step before ends a minimum stay, or sets a heap of events apart. */
        if (clock->step > 0 && (i == 0 || enough) && time - 1 > (count ? candidates[count - 1] : 0))
            candidates[count++] = time - 1;
        if (enough && time > 0 && time < last)
            candidates[count++] = time;
        since_last = enough ? 0 : since_last;
    }
    return bcat__pieces_from_breaks(count, candidates, scratch, fine, err);
}

static bcat_status take_survey(const bcat__clock *clock, const bcat_dataset *data,
                               bcat__arena *scratch, survey *out, bcat_error *err)
{
    bcat__piece_totals totals;
    BCAT_TRY(find_candidates(clock, data, scratch, &out->fine, err));
    BCAT_TRY(bcat__total_by_piece(clock, data, &out->fine, scratch, &totals, err));
    size_t count = out->fine.count;
    out->causes = data->schema->causes;
    out->events = bcat__doubles(scratch, data->schema->causes * (count + 1));
    out->exposure = bcat__doubles(scratch, count + 1);
    out->chosen = bcat__take(scratch, count + 1, sizeof *out->chosen);
    if (scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        out->exposure[i + 1] = out->exposure[i] + totals.exposure[i];
        for (size_t cause = 0; cause < data->schema->causes; cause++) {
            double *running = out->events + cause * (count + 1);
            running[i + 1] = running[i] + totals.events[cause * count + i];
        }
    }
    out->chosen[0] = out->chosen[count] = true;
    return BCAT_OK;
}

/* A piece within which the hazard changes biases the effects, so pieces are many; the smoothing
 * prior pays for that. The quantiles crowd at both ends, where log hazards change fastest. */
static void break_at_quantiles(survey *s, const bcat__family *family, bool delayed)
{
    double events = s->events[s->fine.count];
    size_t pieces = (size_t)fmin(fmin(3 * pow(events, 0.25), events / 6), MOST_QUANTILES);
    if (family->baseline->order == BCAT_CUBIC) /* It bends within its pieces. */
        pieces = pieces / 2 + 1;
    if (delayed)
        pieces = bcat__max(pieces, (size_t)fmin(FEWEST_IF_DELAYED, events / 2));
    for (size_t piece = 1; piece < pieces; piece++) {
        double target = events * (1 - cos(M_PI * (double)piece / (double)pieces)) / 2;
        size_t nearest = 0;
        for (size_t edge = 1; edge <= s->fine.count; edge++)
            if (fabs(s->events[edge] - target) < fabs(s->events[nearest] - target))
                nearest = edge;
        s->chosen[nearest] = true;
    }
}

/* The best log-likelihood of a constant rate between two edges, up to a term that splits keep. */
static double best_fit(const survey *s, size_t cause, size_t from, size_t to)
{
    const double *running = s->events + cause * (s->fine.count + 1);
    double events = running[to] - running[from], exposure = s->exposure[to] - s->exposure[from];
    return exposure > 0 ? bcat__times(events, log(events / exposure)) : -INFINITY;
}

/* The edge whose break removes most deviance, or 0 if no change is clear. */
static size_t clearest_change(const survey *s)
{
    size_t best = 0;
    double best_gain = CLEAR_CHANGE;
    for (size_t from = 0, to = 1; to <= s->fine.count; to++) {
        if (!s->chosen[to])
            continue;
        for (size_t cause = 0; cause < s->causes; cause++) {
            double whole = best_fit(s, cause, from, to);
            for (size_t edge = from + 1; edge < to; edge++) {
                double gain =
                    2 * (best_fit(s, cause, from, edge) + best_fit(s, cause, edge, to) - whole);
                best = gain > best_gain ? edge : best;
                best_gain = fmax(gain, best_gain);
            }
        }
        from = to;
    }
    return best;
}

static size_t list_breaks(const survey *s, double last_share, double *breaks)
{
    size_t count = 0;
    for (size_t edge = 1; edge < s->fine.count; edge++)
        if (s->chosen[edge] && s->events[edge] <= last_share * s->events[s->fine.count])
            breaks[count++] = s->fine.edges[edge];
    return count;
}

/* Lists, ascending, the times of the outliers' events that come before `limit`. */
static size_t find_early_outliers(const bcat_dataset *data, double limit, bool *far, double *times)
{
    for (size_t input = 0; input < data->schema->input_count; input++) {
        const double *values = data->values[input];
        if (data->schema->inputs[input].levels)
            continue;
        bcat__spread spread = bcat__whole_spread(data, values);
        for (size_t row = 0; spread.scale > 0 && row < data->rows; row++)
            far[row] |= fabs(values[row] - spread.centre) > FAR_SDS * spread.scale;
    }
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        if (far[row] && data->outcome[row] != BCAT_CENSORED && data->time[row] > 0 &&
            data->time[row] < limit)
            times[count++] = data->time[row];
    bcat__sort(count, times);
    return count;
}

/* An outlier of enormous risk has its event long before the others, where the first piece's hazard
 * may be wrong many times over; with its leverage, that would bias its effect. So such events get
 * pieces of their own, each at most about twice as late as they are. */
static void break_at_early_outliers(const bcat_dataset *data, bcat__arena *scratch, size_t *count,
                                    double *breaks)
{
    bool *far = bcat__take(scratch, data->rows, sizeof *far);
    double *times = bcat__reserve(scratch, data->rows, sizeof *times);
    size_t left = scratch->failed ? 0 : find_early_outliers(data, breaks[0], far, times);
    double ratio = left ? fmax(2, pow(breaks[0] / times[0], 1.0 / MOST_EARLY_BREAKS)) : 0;
    while (left-- > 0)
        if (times[left] * ratio < breaks[0]) {
            memmove(breaks + 1, breaks, (*count)++ * sizeof *breaks);
            breaks[0] = times[left];
        }
}

bcat_status bcat__choose_breaks(const bcat__spec *spec, const bcat_dataset *data, size_t *count,
                                double *breaks, bcat_error *err)
{
    bcat__arena scratch = {};
    survey s;
    bcat_status status = take_survey(&spec->clock, data, &scratch, &s, err);
    if (status == BCAT_OK) {
        break_at_quantiles(&s, &spec->family, data->delayed && spec->coding == BCAT_CODING_AUTO);
        /* The ends of intervals heap up whatever the hazard does. */
        for (size_t made = list_breaks(&s, 1, breaks); !data->upper && made + 1 < MOST_PIECES;
             made++) {
            size_t edge = clearest_change(&s);
            if (edge == 0)
                break;
            s.chosen[edge] = true;
        }
        *count = list_breaks(&s, spec->family.cure ? LAST_BREAK_WITH_CURE : 1, breaks);
        if (*count > 0 && spec->coding == BCAT_CODING_AUTO && spec->family.baseline->order == 1 &&
            spec->clock.step == 0 && !data->upper)
            break_at_early_outliers(data, &scratch, count, breaks);
        if (scratch.failed)
            status = bcat__out_of_memory(err);
    }
    bcat__arena_release(&scratch);
    return status;
}
