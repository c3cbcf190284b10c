/* The first sentences of an account: what the data show, and nothing that chance would. */
#include "analysis/headline.h"
#include "analysis/topics.h"
#include "core/special.h"
#include "estimands/questions.h"

/* A smooth curve has about this many chances to stray from 0. */
enum { TESTS_OF_A_CURVE = 3 };
enum { MOST_SHARES_TOLD = 4 };
/* A z-score so large that being picked from several adds little to it. */
enum { BEYOND_SELECTION = 6 };

typedef struct headline {
    bcat__account *t;
    const bcat_table *figures;
    bcat__basis basis;
    bcat_quantity quantity;
} headline;

/* Whether the largest of some z-scores is more than chance gives. The level is Bonferroni's, and
 * halved for several, since small samples exaggerate the largest. */
static bool stands_out(double z, size_t tests, double level)
{
    return bcat__chi_square_tail(z * z, 1) * (2 * (double)tests - 1) < level;
}

/* The latest time with figures that lies within the follow-up of both groups. */
static double shared_horizon(const headline *h, double follow_up)
{
    double latest = NAN;
    for (size_t row = 0; row < bcat_table_rows(h->figures); row++) {
        double at = bcat__cell_number(h->figures, "at", row);
        if (at <= follow_up &&
            bcat__cell_is(h->figures, "quantity", row, bcat__quantity_name(h->quantity)))
            latest = fmax(latest, at);
    }
    return latest;
}

static const char *with_interval(const headline *h, bcat__estimate e, bcat_quantity quantity,
                                 double sign, const char *unit)
{
    double scale = sign * bcat__scale_of(h->t, quantity);
    const char *value = bcat__words(h->t, "%s%s", bcat__value_words(h->t, e, scale), unit);
    if (isnan(e.low))
        return value;
    return bcat__words(h->t, "%s (%d%% interval %s)", value,
                       h->basis == BCAT_FROM_DATA && quantity == BCAT_QUANTITY_QUANTILE ? 95 : 90,
                       bcat__range_words(h->t, e, scale));
}

/* NaN unless the data reach it. */
static bcat__estimate measured_median(const headline *h, const char *group)
{
    bcat__estimate median =
        bcat__find_answer(h->figures, group, false, BCAT_QUANTITY_QUANTILE, 0.5);
    const bcat_table *observed = bcat__consult(h->t, BCAT_KM_SUMMARY);
    if (isnan(bcat__cell_number(observed, "median", bcat__row_with(observed, "group", group))) ||
        median.value > bcat__analysis_follow_up(h->t->a, group))
        median.value = NAN;
    return median;
}

static const char *about_one_group(const headline *h, const char *group)
{
    bcat__account *t = h->t;
    double at = shared_horizon(h, bcat__analysis_follow_up(t->a, group));
    if (isnan(at))
        return "no wait was followed for any time.";
    const char *when = bcat__time_words(t, at), *unit = bcat__words(t, " %s", t->a->unit.name);
    bcat__estimate main = bcat__find_answer(h->figures, group, false, h->quantity, at);
    if (h->quantity == BCAT_QUANTITY_EVENTS)
        return bcat__words(t, "a subject has on average %s in the first %s.",
                           with_interval(h, main, h->quantity, 1, " events"), when);
    bcat__estimate median = measured_median(h, group);
    if (h->quantity == BCAT_QUANTITY_MEAN && !isnan(median.value))
        return bcat__words(t, "the median wait is %s. Over the first %s, the mean wait is %s%s.",
                           with_interval(h, median, BCAT_QUANTITY_QUANTILE, 1, unit), when,
                           bcat__estimate_words(t, main, t->a->unit.per_time), unit);
    bcat__estimate share = bcat__find_answer(h->figures, group, false, BCAT_QUANTITY_INCIDENCE, at);
    return bcat__words(
        t, "%s of waits have ended in %s by %s.%s",
        with_interval(h, share, BCAT_QUANTITY_INCIDENCE, 1, "%"), bcat__event_words(t), when,
        h->quantity == BCAT_QUANTITY_MEAN ? " The follow-up does not reach the median." : "");
}

typedef struct difference {
    const char *group, *versus;
    double at, z;
    bcat__estimate estimate;
    size_t comparisons;
} difference;

/* Of each group's difference from the reference within their follow-up, the furthest from 0 in its
 * own sd. */
static difference clearest_difference(const headline *h)
{
    difference best = {.z = -1};
    for (size_t row = 0; row < bcat_table_rows(h->figures); row++) {
        difference d = {
            bcat__cell_text(h->figures, "group", row), bcat__cell_text(h->figures, "versus", row),
            bcat__cell_number(h->figures, "at", row),  0,
            bcat__estimate_in(h->figures, row),        0};
        const char *cause = bcat__cell_text(h->figures, "cause", row);
        if (!d.versus ||
            !bcat__cell_is(h->figures, "quantity", row, bcat__quantity_name(h->quantity)) ||
            (cause && strcmp(cause, h->t->a->schema->cause_names[0]) != 0))
            continue;
        double follow_up = fmin(bcat__analysis_follow_up(h->t->a, d.group),
                                bcat__analysis_follow_up(h->t->a, d.versus));
        if (d.at > follow_up || (d.at != h->t->a->horizon && d.at != shared_horizon(h, follow_up)))
            continue;
        d.z = d.estimate.sd > 0 ? fabs(d.estimate.value) / d.estimate.sd : 0;
        d.comparisons = ++best.comparisons;
        best = d.z > best.z ? d : best;
    }
    return best;
}

static const char *own_values(const headline *h, const difference *d, bcat_quantity quantity,
                              double at)
{
    const char *values[2];
    for (size_t i = 0; i < 2; i++)
        values[i] = bcat__value_words(
            h->t, bcat__find_answer(h->figures, i ? d->versus : d->group, false, quantity, at),
            bcat__scale_of(h->t, quantity));
    const char *mark = quantity == BCAT_QUANTITY_INCIDENCE ? "%" : "";
    return bcat__words(h->t, "%s%s against %s%s", values[0], mark, values[1], mark);
}

/* The difference as a clause, whose words carry its sign. */
static const char *difference_words(const headline *h, const difference *d)
{
    bcat__account *t = h->t;
    bool less = d->estimate.value < 0;
    const char *group = bcat__group_words(t, d->group), *versus = bcat__group_words(t, d->versus);
    const char *when = bcat__time_words(t, d->at);
    const char *unit = h->quantity == BCAT_QUANTITY_MEAN
                           ? bcat__words(t, " %s %s", t->a->unit.name, less ? "less" : "longer")
                       : h->quantity == BCAT_QUANTITY_EVENTS
                           ? (less ? " fewer events" : " more events")
                           : (less ? " points lower" : " points higher");
    const char *size = with_interval(h, d->estimate, h->quantity, less ? -1 : 1, unit);
    if (h->quantity == BCAT_QUANTITY_MEAN)
        return bcat__words(t, "%s waits %s than %s, on average over the first %s.", group, size,
                           versus, when);
    if (h->quantity == BCAT_QUANTITY_EVENTS)
        return bcat__words(t, "%s has %s a subject than %s in the first %s: %s.", group, size,
                           versus, when, own_values(h, d, h->quantity, d->at));
    return bcat__words(t, "the chance of %s by %s is %s for %s than for %s: %s.",
                       bcat__event_words(t), when, size, group, versus,
                       own_values(h, d, h->quantity, d->at));
}

static const char *unclear_words(const headline *h, const difference *d)
{
    bcat__account *t = h->t;
    const bcat_table *groups = bcat__consult(t, BCAT_GROUPS);
    const char *group = bcat__group_words(t, d->group), *versus = bcat__group_words(t, d->versus);
    if (d->comparisons > 1)
        return bcat__words(
            t, "no group differs from %s by more than chance gives in %s comparisons. For %s, %s",
            versus, bcat__figure(t, (double)d->comparisons), versus, about_one_group(h, d->versus));
    for (size_t i = 0; i < 2; i++)
        if (bcat__cell_number(groups, "events",
                              bcat__row_with(groups, "group", i ? d->versus : d->group)) == 0)
            return bcat__words(
                t,
                "%s has no event, but too little follow-up to tell it from the other. For %s, %s",
                i ? versus : group, i ? group : versus,
                about_one_group(h, i ? d->group : d->versus));
    const char *when = bcat__time_words(t, d->at);
    const char *what = h->quantity == BCAT_QUANTITY_MEAN
                           ? bcat__words(t, "Over the first %s the mean wait", when)
                       : h->quantity == BCAT_QUANTITY_EVENTS
                           ? bcat__words(t, "By %s the mean number of events", when)
                           : bcat__words(t, "By %s the chance of %s", when, bcat__event_words(t));
    return bcat__words(
        t, "there is no clear difference between %s and %s. %s is %s, a difference of %s.", group,
        versus, what, own_values(h, d, h->quantity, d->at),
        with_interval(h, d->estimate, h->quantity, 1, ""));
}

static const char *about_groups(const headline *h)
{
    bcat__account *t = h->t;
    difference d = clearest_difference(h);
    if (d.comparisons == 0)
        return about_one_group(h, bcat__cell_text(h->figures, "group", 0));
    bool excludes_zero = d.estimate.low > 0 || d.estimate.high < 0;
    bool clear = excludes_zero && (d.comparisons == 1 || stands_out(d.z, d.comparisons, 0.1));
    if (!clear && !isnan(d.estimate.sd))
        return unclear_words(h, &d);
    const char *words = difference_words(h, &d);
    if (h->quantity == BCAT_QUANTITY_MEAN)
        words = isnan(measured_median(h, d.group).value + measured_median(h, d.versus).value)
                    ? bcat__words(t, "%s By then %s have had the event.", words,
                                  own_values(h, &d, BCAT_QUANTITY_INCIDENCE, d.at))
                    : bcat__words(t, "%s The medians are %s %s.", words,
                                  own_values(h, &d, BCAT_QUANTITY_QUANTILE, 0.5), t->a->unit.name);
    if (!clear)
        return bcat__words(t, "%s That has no standard error here, and could be chance.", words);
    return d.comparisons == 1 || d.z > BEYOND_SELECTION
               ? words
               : bcat__words(t,
                             "%s As the clearest of %s comparisons, it is likely to be overstated.",
                             words, bcat__figure(t, (double)d.comparisons));
}

typedef struct clearest_effect {
    double z;
    size_t tests;
    const char *words;
} clearest_effect;

static bool is_group(const bcat__schema *schema, const char *column)
{
    return column && schema->grouping.column && strcmp(column, schema->grouping.column) == 0;
}

static bool is_clearer(clearest_effect *best, double mean, double sd, size_t tests)
{
    best->tests += tests;
    if (!(fabs(mean) > best->z * sd))
        return false;
    best->z = fabs(mean) / sd;
    return true;
}

static void consider_ratios(bcat__account *t, clearest_effect *best)
{
    const bcat__schema *schema = t->a->schema;
    const bcat_table *effects = bcat__consult(t, BCAT_EFFECTS);
    for (size_t row = 0; row < bcat_table_rows(effects); row++) {
        const char *input = bcat__cell_text(effects, "input", row);
        if (!bcat__is_main_ratio(t, effects, row) || is_group(schema, input) ||
            bcat__interacts(schema, input) ||
            !is_clearer(best, bcat__cell_number(effects, "log_mean", row),
                        bcat__cell_number(effects, "log_sd", row), 1))
            continue;
        const char *note = bcat__cell_text(effects, "note", row);
        bool sooner = (bcat__ratio_in(effects, row).value > 1) !=
                      bcat__cell_is(effects, "measure", row, "time_ratio");
        const char *meaning =
            note     ? bcat__words(t, ", which is %s", note)
            : !input ? ""
                     : bcat__words(t, ", so the event comes %s %s", sooner ? "sooner" : "later",
                                   bcat__cell_text(effects, "versus", row) ? "there"
                                                                           : "at higher values");
        best->words = bcat__words(
            t, "%s: %s %s%s", bcat__term_words(t, effects, row), bcat__measure_words(effects, row),
            bcat__estimate_words(t, bcat__ratio_in(effects, row), 1), meaning);
    }
}

/* Where one ratio does not describe an effect. */
static void consider_others(bcat__account *t, clearest_effect *best)
{
    const bcat__schema *schema = t->a->schema;
    const bcat_table *curves = bcat__consult(t, BCAT_SMOOTHS);
    for (size_t row = 0; bcat__cell_is(curves, "cause", row, schema->cause_names[0]); row++) {
        const char *input = bcat__cell_text(curves, "input", row);
        bool starts = row == 0 || !bcat__cell_is(curves, "input", row - 1, input);
        if (is_clearer(best, bcat__cell_number(curves, "log_mean", row),
                       bcat__cell_number(curves, "log_sd", row), starts ? TESTS_OF_A_CURVE : 0))
            best->words = bcat__words(t, "%s, whose effect is a curve", input);
    }
    const bcat_table *averages =
        schema->interaction_count || curves ? bcat__consult(t, BCAT_APC) : nullptr;
    for (size_t row = 0; row < bcat_table_rows(averages); row++) {
        const char *input = bcat__cell_text(averages, "input", row);
        bcat__estimate e = bcat__apc_estimate(averages, "per_unit_signed", row);
        bool curved = bcat__row_with(curves, "input", input) < bcat_table_rows(curves);
        if ((curved || bcat__interacts(schema, input)) && !is_group(schema, input) &&
            is_clearer(best, e.value, e.sd, 1))
            best->words = bcat__words(t, "%s, whose effect %s", input,
                                      curved ? "is a curve" : "depends on another input");
    }
}

/* As covariates that are much alike do, though none is clear beside the others. */
static bool predict_together(bcat__account *t)
{
    const bcat_table *scores =
        t->a->schema->grouping.column ? nullptr : bcat__consult(t, BCAT_VALIDATION);
    size_t row = bcat__row_with(scores, "measure", "concordance");
    return bcat__cell_number(scores, "value", row) > 0.5 + 4 * bcat__cell_number(scores, "se", row);
}

static const char *about_covariates(bcat__account *t)
{
    clearest_effect best = {};
    consider_ratios(t, &best);
    consider_others(t, &best);
    if (best.tests == 0)
        return "";
    if (!best.words || !stands_out(best.z, best.tests, 0.05))
        return predict_together(t)
                   ? " Together the covariates predict the wait, but no single one's effect stands "
                     "out."
                   : bcat__words(
                         t, " No covariate has an average effect that stands out from chance%s.",
                         best.tests > 1 ? ", once their number is allowed for" : "");
    return bcat__words(
        t, " The clearest effect of a covariate%s is that of %s.",
        t->a->schema->causes > 1 ? bcat__words(t, " on %s", bcat__event_words(t)) : "", best.words);
}

static const char *about_cure(bcat__account *t)
{
    const bcat_table *shares = bcat__consult(t, BCAT_CURE);
    size_t groups = bcat_table_rows(shares);
    const char *words = "";
    for (size_t row = 0; row < groups; row++)
        if (bcat__cell_number(shares, "told", row) == 0)
            return " The follow-up cannot tell what share never has the event.";
    for (size_t row = 0; row < groups && groups <= MOST_SHARES_TOLD; row++)
        words = bcat__words(
            t, "%s%s%s%%%s", words, row ? ", " : "",
            bcat__estimate_words(t, bcat__estimate_in(shares, row), 100),
            groups > 1 ? bcat__words(t, " for %s",
                                     bcat__group_words(t, bcat__cell_text(shares, "group", row)))
                       : "");
    return *words ? bcat__words(t, " The share that never has the event is %s.", words) : "";
}

/* As the file spells it. */
static const char *event_value(bcat__account *t)
{
    const bcat_dataset *data = t->a->data;
    const uint8_t *first = memchr(data->outcome, BCAT_EVENT, data->rows);
    const char *cell = first ? bcat__cell_text(data->source, data->schema->event_column,
                                               data->source_row[first - data->outcome])
                             : nullptr;
    return cell ? cell : data->schema->event_value ? data->schema->event_value : "1";
}

static const char *about_quantiles(bcat__account *t)
{
    const bcat_table *quantiles =
        t->a->schema->input_count == 0 ? bcat__consult(t, BCAT_QUANTILES) : nullptr;
    const char *words = "";
    for (size_t row = 0; row < bcat_table_rows(quantiles); row++) {
        bcat__estimate e = bcat__estimate_in(quantiles, row);
        double percent = 100 * bcat__cell_number(quantiles, "at", row);
        if (!bcat__cell_text(quantiles, "note", row))
            words = bcat__words(t,
                                bcat__is_parametric(t->a) ? "%s The B%g life is %s %s."
                                                          : "%s %g%% have ended by %s %s.",
                                words, percent, bcat__estimate_words(t, e, t->a->unit.per_time),
                                t->a->unit.name);
    }
    return words;
}

static void tell_event(bcat__account *t)
{
    const bcat__schema *schema = t->a->schema;
    const bcat_dataset *data = t->a->data;
    double counts[3] = {};
    for (size_t row = 0; row < data->rows; row++)
        counts[bcat__min(data->outcome[row], 2)] += data->count[row];
    const char *events = bcat__count_words(t, counts[BCAT_EVENT], "event");
    const char *rows = bcat__count_words(t, counts[0] + counts[1] + counts[2], "row");
    bcat__row_groups subjects;
    if (data->subject &&
        bcat__rows_by_subject(data, false, &t->arena, &subjects, &t->error) == BCAT_OK)
        rows = bcat__words(t, "%s of %s", rows,
                           bcat__count_words(t, (double)subjects.count, "subject"));
    if (!schema->event_column && !data->upper && counts[BCAT_CENSORED] == 0)
        bcat__say(t, "No outcome is named, so every wait is taken to have ended: %s.", events);
    else
        bcat__say(
            t, "The event is %s: %s in %s%s.",
            schema->event_column ? bcat__words(t, "%s = %s", schema->event_column, event_value(t))
            : data->upper        ? "the end of a wait within its bounds"
                                 : "the end of a wait",
            events, rows,
            counts[2] > 0
                ? bcat__words(t, ", and %s", bcat__count_words(t, counts[2], "competing outcome"))
                : "");
    if (data->blank_outcomes)
        bcat__say(t, "A blank outcome, as in %s, is taken to mean still waiting.",
                  bcat__count_words(t, (double)data->blank_outcomes, "row"));
    if (bcat__first_entry(data) > 0)
        bcat__say(t,
                  "Nobody is at risk before %s, so the figures are conditional on reaching that "
                  "first entry, as Kaplan-Meier's are. Times still count from 0.",
                  bcat__time_words(t, bcat__first_entry(data)));
    if (data->repeated)
        bcat__say(t,
                  "Some subjects have the event several times, %sand the intervals allow for that.",
                  t->a->spec->recurs ? "so it ends no wait: the answers count events, "
                                     : "each after a wait of its own, ");
}

void bcat__tell_answer(bcat__account *t)
{
    static const char *const openings[] = {"In these data", "At the same covariates",
                                           "Without a model"};
    headline h = {t, bcat__consult(t, BCAT_HEADLINE), BCAT_FROM_DATA, bcat__main_quantity(t->a)};
    const bcat_table *groups = bcat__consult(t, BCAT_GROUPS);
    double events = 0;
    for (size_t row = 0; row < bcat_table_rows(groups); row++)
        events += bcat__cell_number(groups, "events", row);
    if (events == 0) {
        bcat__paragraph(t, "answer",
                        "No wait ends in the event, so the data cannot say how long it takes.");
    } else if (h.figures && bcat__headline_basis(t->a, &h.basis, &t->error) == BCAT_OK) {
        bool modelled = h.basis != BCAT_FROM_DATA;
        bool unadjusted = bcat__can_adjust(t->a) && h.basis != BCAT_FROM_ADJUSTED;
        const char *more =
            modelled ? bcat__words(t, "%s%s", about_quantiles(t), about_cure(t)) : "";
        if (modelled && unadjusted)
            more = bcat__words(t,
                               "%s The covariates all but determine the group, so the data cannot "
                               "tell their effects from its.",
                               more);
        else if (modelled || (!unadjusted && t->a->spec->coding == BCAT_CODING_AUTO &&
                              !bcat__is_parametric(t->a)))
            more = bcat__words(t, "%s%s", more, about_covariates(t));
        bcat__paragraph(t, "answer",
                        bcat__words(t, "%s%s, %s%s", openings[h.basis],
                                    unadjusted ? " and unadjusted" : "", about_groups(&h), more));
    }
    tell_event(t);
}
