/* An account's tables of figures. None shows as measured what lies beyond the data. */
#include "analysis/headline.h"
#include "analysis/topics.h"

static const char *main_heading(bcat__account *t, bcat_quantity quantity)
{
    const char *when = bcat__time_words(t, t->a->horizon);
    if (quantity == BCAT_QUANTITY_INCIDENCE)
        return bcat__words(t, "%s by %s, %%", bcat__event_words(t), when);
    return bcat__words(t, "%s %s",
                       quantity == BCAT_QUANTITY_MEAN ? "mean to" : "events a subject by", when);
}

static void tell_log_rank(bcat__account *t)
{
    const bcat_table *test = bcat__consult(t, BCAT_LOG_RANK);
    double p = bcat__cell_number(test, "p_value", 0);
    if (!isnan(p))
        bcat__say(t, "The log-rank test of equal hazards gives p %s (chi-square %s on %g df).",
                  p < 1e-12 ? "< 1e-12" : bcat__words(t, "= %.2g", p),
                  bcat__figure(t, bcat__cell_number(test, "chi_square", 0)),
                  bcat__cell_number(test, "df", 0));
}

void bcat__tell_data(bcat__account *t)
{
    const bcat_analysis *a = t->a;
    const bcat_table *groups = bcat__consult(t, BCAT_GROUPS);
    bcat_table *figures;
    if (!groups || bcat__figures_without_model(a, 1, &a->horizon, &figures, &t->error) != BCAT_OK)
        return;
    bcat_quantity quantity = bcat__main_quantity(a);
    BCAT_HEADER(t, a->schema->grouping.column ? a->schema->grouping.column : "group", "rows",
                "events", a->schema->causes > 1 ? "other outcomes" : nullptr,
                a->spec->recurs ? nullptr : "censored",
                quantity == BCAT_QUANTITY_MEAN ? "median" : nullptr, main_heading(t, quantity));
    for (size_t row = 0; row < bcat__min(bcat_table_rows(groups), BCAT_MOST_LINES); row++) {
        const char *group = bcat__cell_text(groups, "group", row), *counts[4];
        for (size_t i = 0; i < 4; i++)
            counts[i] = bcat__figure(
                t, bcat__cell_number(groups,
                                     (const char *[]){"rows", "events", "competing", "censored"}[i],
                                     row));
        double follow_up = bcat__analysis_follow_up(a, group);
        double median = bcat__find_answer(figures, group, false, BCAT_QUANTITY_QUANTILE, 0.5).value;
        double main = bcat__find_answer(figures, group, false, quantity, a->horizon).value;
        BCAT_LINE(t, group, counts[0], counts[1], counts[2], counts[3],
                  isnan(median) ? "not reached" : bcat__figure(t, median * a->unit.per_time),
                  follow_up < a->horizon
                      ? bcat__words(t, "followed only to %s",
                                    bcat__figure(t, follow_up * a->unit.per_time))
                      : bcat__figure(t, main * bcat__scale_of(t, quantity)));
    }
    bcat_table_free(figures);
    bcat__end_lines(t, bcat_table_rows(groups), BCAT_GROUPS);
    if (a->data->upper)
        bcat__say(t, "Events are known only within intervals, so the estimate is Turnbull's.");
    tell_log_rank(t);
}

typedef struct wait_column {
    const bcat_table *answers;
    bcat_quantity quantity;
    double at;
} wait_column;

typedef struct wait_lines {
    size_t count;
    wait_column columns[BCAT_LINE_CELLS - 1];
    bool extrapolates, has_beyond;
} wait_lines;

static bool has_events(bcat__account *t, const char *group)
{
    const bcat_table *groups = bcat__consult(t, BCAT_GROUPS);
    return !group ||
           bcat__cell_number(groups, "events", bcat__row_with(groups, "group", group)) != 0;
}

static bool is_beyond(bcat__account *t, const wait_column *column, const char *group)
{
    if (!group)
        return false;
    if (column->quantity != BCAT_QUANTITY_QUANTILE)
        return column->at > bcat__analysis_follow_up(t->a, group);
    return !has_events(t, group) ||
           !(bcat__find_answer(column->answers, group, false, column->quantity, column->at).value <=
             bcat__analysis_follow_up(t->a, group));
}

static const char *wait_cell(bcat__account *t, wait_lines *lines, const wait_column *column,
                             const char *group, const char *versus)
{
    bcat__estimate e =
        bcat__find_answer(column->answers, group, versus, column->quantity, column->at);
    const char *words = bcat__estimate_words(t, e, bcat__scale_of(t, column->quantity));
    if (!is_beyond(t, column, group) && !is_beyond(t, column, versus))
        return words;
    if (!lines->extrapolates || !has_events(t, group) || !has_events(t, versus) ||
        !isfinite(e.value))
        return "beyond the data";
    lines->has_beyond = true;
    return bcat__words(t, "%s*", words);
}

static const char *wait_heading(bcat__account *t, const wait_column *column)
{
    if (column->quantity != BCAT_QUANTITY_QUANTILE)
        return main_heading(t, column->quantity);
    if (column->at == 0.5)
        return t->a->schema->causes > 1 ? "median, to any outcome" : "median";
    return bcat__words(t, bcat__is_parametric(t->a) ? "B%g life" : "until %g%% have ended",
                       100 * column->at);
}

/* Where events are rare, the chance of one says more than the wait. */
static bool lacks_a_median(bcat__account *t)
{
    const bcat_table *observed = bcat__consult(t, BCAT_KM_SUMMARY);
    for (size_t row = 0; row < bcat_table_rows(observed); row++)
        if (isnan(bcat__cell_number(observed, "median", row)))
            return true;
    return false;
}

static void tell_wait_lines(bcat__account *t, bcat__output_table which)
{
    const bcat_analysis *a = t->a;
    const bcat_table *answers = bcat__consult(t, which);
    wait_lines lines = {.extrapolates = bcat__is_parametric(a) &&
                                        !bcat__curves_misfit(bcat__consult(t, BCAT_VERDICT))};
    for (size_t i = 0; i < a->quantile_count && which == BCAT_WAITS && !a->spec->recurs; i++)
        lines.columns[lines.count++] = (wait_column){bcat__consult(t, BCAT_QUANTILES),
                                                     BCAT_QUANTITY_QUANTILE, a->quantiles[i]};
    if (a->spec->recurs) {
        lines.columns[lines.count++] = (wait_column){answers, BCAT_QUANTITY_EVENTS, a->horizon};
    } else {
        lines.columns[lines.count++] = (wait_column){answers, BCAT_QUANTITY_QUANTILE, 0.5};
        lines.columns[lines.count++] = (wait_column){answers, BCAT_QUANTITY_MEAN, a->horizon};
    }
    if (!a->spec->recurs && (a->schema->causes > 1 || lacks_a_median(t)))
        lines.columns[lines.count++] = (wait_column){answers, BCAT_QUANTITY_INCIDENCE, a->horizon};
    const char *cells[BCAT_LINE_CELLS] = {a->spec->recurs ? "group" : a->unit.name};
    for (size_t i = 0; i < lines.count; i++)
        cells[1 + i] = wait_heading(t, &lines.columns[i]);
    bcat__line(t, true, cells);
    for (size_t row = 0; row < bcat_table_rows(answers); row++) {
        const char *group = bcat__cell_text(answers, "group", row),
                   *versus = bcat__cell_text(answers, "versus", row);
        if (row > 0 && bcat__cell_is(answers, "group", row - 1, group) &&
            bcat__cell_is(answers, "versus", row - 1, versus))
            continue;
        cells[0] = versus ? bcat__words(t, "%s minus %s", group, versus) : group;
        for (size_t i = 0; i < lines.count && t->lines < BCAT_MOST_LINES; i++)
            cells[1 + i] = wait_cell(t, &lines, &lines.columns[i], group, versus);
        bcat__line(t, false, cells);
    }
    bcat__end_lines(t, t->lines, which);
    if (lines.has_beyond)
        bcat__say(t,
                  "* Not measured: it lies beyond the follow-up, and rests on the model's shape.");
}

void bcat__tell_waits(bcat__account *t)
{
    const bcat_analysis *a = t->a;
    if (!bcat__consult(t, BCAT_WAITS))
        return;
    bcat__say(t, "By the model, %sfor each group as it is. In brackets are 90%% intervals.",
              a->spec->recurs         ? ""
              : a->schema->causes > 1 ? "where a wait ends with any outcome, "
                                      : "as if no wait were ever cut short, ");
    tell_wait_lines(t, BCAT_WAITS);
    if (!bcat__consult(t, BCAT_CONTRAST))
        return;
    bcat__say(t, "Adjusted: for the whole sample, with \"%s\" put at each of its values.",
              a->schema->grouping.column);
    tell_wait_lines(t, BCAT_CONTRAST);
}

void bcat__tell_effects(bcat__account *t)
{
    const bcat_table *effects = bcat__consult(t, BCAT_EFFECTS);
    bool started = false, changing = false;
    for (size_t row = 0; row < bcat_table_rows(effects); row++) {
        if (!bcat__is_main_ratio(t, effects, row))
            continue;
        const char *term = bcat__cell_text(effects, "term", row);
        bool second = bcat__cell_is(effects, "term", row + 1, term) &&
                      bcat__cell_is(effects, "measure", row + 1, "time_ratio");
        bool cure = bcat__cell_is(effects, "cause", row, "cure"),
             mean = !cure && bcat__cell_text(effects, "note", row);
        if (!started)
            BCAT_HEADER(t,
                        t->a->schema->causes > 1 ? bcat__words(t, "on %s", bcat__event_words(t))
                                                 : "term",
                        bcat__words(t, "%s (90%%)", bcat__measure_words(effects, 0)),
                        "95% interval", second ? "time ratio (90%)" : nullptr);
        bcat__estimate wide = bcat__ratio_in(effects, row);
        wide.low = bcat__cell_number(effects, "q2.5", row);
        wide.high = bcat__cell_number(effects, "q97.5", row);
        BCAT_LINE(t, bcat__words(t, "%s%s", bcat__term_words(t, effects, row), mean ? "*" : ""),
                  bcat__estimate_words(t, bcat__ratio_in(effects, row), 1),
                  bcat__range_words(t, wide, 1),
                  second ? bcat__estimate_words(t, bcat__ratio_in(effects, row + 1), 1) : nullptr);
        started = true;
        changing |= mean;
    }
    bcat__end_lines(t, t->lines, BCAT_EFFECTS);
    if (changing)
        bcat__say(t, "* The mean of an effect that may change over time.");
    if (started && t->a->spec->family.cure)
        bcat__say(t, "A term \"cure:\" is an odds ratio of never having the event. The others are "
                     "for those who can have it.");
    if (started && t->a->schema->interaction_count)
        bcat__say(t, "A term that also interacts has this ratio where its partner is 0, or at its "
                     "reference level.");
    if (bcat__consult(t, BCAT_SMOOTHS))
        bcat__say(t, "The table \"smooths\" has the effects that are curves.");
}

void bcat__tell_comparisons(bcat__account *t)
{
    const bcat_table *first = bcat__consult(t, BCAT_APC),
                     *chance = bcat__consult(t, BCAT_APC_INCIDENCE);
    if (!first)
        return;
    bcat_quantity quantity = t->a->spec->recurs ? BCAT_QUANTITY_EVENTS : BCAT_QUANTITY_MEAN;
    bool any_size = false;
    bcat__say(t, "Average predictive comparisons, with the other inputs as they are.");
    BCAT_HEADER(t, "input", main_heading(t, quantity),
                chance ? main_heading(t, BCAT_QUANTITY_INCIDENCE) : nullptr);
    for (size_t row = 0; row < bcat_table_rows(first); row++) {
        bool has_sign = !isnan(bcat__cell_number(first, "per_unit_signed", row));
        const char *value = has_sign ? "per_unit_signed" : "per_unit_absolute",
                   *to = bcat__cell_text(first, "to", row);
        const char *change =
            to         ? bcat__words(t, "%s to %s", bcat__cell_text(first, "from", row), to)
            : has_sign ? "per unit"
                       : "size of a change*";
        BCAT_LINE(t, bcat__words(t, "%s, %s", bcat__cell_text(first, "input", row), change),
                  bcat__estimate_words(t, bcat__apc_estimate(first, value, row),
                                       bcat__scale_of(t, quantity)),
                  bcat__estimate_words(t, bcat__apc_estimate(chance, value, row), 100));
        any_size |= !has_sign;
    }
    bcat__end_lines(t, t->lines, BCAT_APC);
    if (any_size)
        bcat__say(t, "* A size has no sign, so it is above 0 even where an input does nothing.");
    for (size_t row = 0; row < bcat__min(bcat_table_rows(first), BCAT_MOST_LINES); row++) {
        const char *note = bcat__cell_text(first, "note", row);
        if (note && (isnan(bcat__cell_number(first, "per_unit_absolute", row)) ||
                     strstr(note, "matched badly")))
            bcat__say(t, "%s: %s.", bcat__cell_text(first, "input", row), note);
    }
}

/* The pieces and the pooled levels are many, so they come last. */
void bcat__tell_parameters(bcat__account *t)
{
    const bcat_table *summary = bcat__consult(t, BCAT_SUMMARY);
    const bcat__spec *spec = t->a->spec;
    BCAT_HEADER(t, "parameter", "mean", "ESS", "R-hat");
    for (int minor = 0; minor < 2; minor++)
        for (size_t row = 0; row < bcat_table_rows(summary) && t->lines < BCAT_MOST_LINES; row++) {
            const char *name = bcat__cell_text(summary, "variable", row);
            const char *own =
                spec->schema->causes > 1 && strchr(name, ':') ? strchr(name, ':') + 1 : name;
            if (minor == (strncmp(own, "alpha[", 6) == 0 || strncmp(own, "u[", 2) == 0 ||
                          strpbrk(name, "@#")))
                BCAT_LINE(t, name, bcat__estimate_words(t, bcat__estimate_in(summary, row), 1),
                          bcat__figure(t, round(bcat__cell_number(summary, "ess_bulk", row))),
                          bcat__words(t, "%.3f", bcat__cell_number(summary, "rhat", row)));
        }
    bcat__end_lines(t, bcat_table_rows(summary), BCAT_SUMMARY);
}
