#include "findings.h"

#include "plots.h"

#include <math.h>
#include <string.h>

enum { MOST_NOTES = 5 };

static const char *horizon_of(const analysis *a)
{
    return format("%s %s", figure_of(a->horizon), a->unit);
}

bool is_clear(const bcat_table *difference)
{
    return number(difference, "q5", 0) > 0 || number(difference, "q95", 0) < 0;
}

/* Of the groups' differences in the mean wait, the one that is furthest from 0 in its own sd. */
static const bcat_table *clearest_difference(const analysis *a, const bcat_table *waits)
{
    const bcat_table *means = where_number(where(waits, "quantity", "mean"), "at", a->horizon);
    const char *group = NULL;
    double best = -1;
    for (size_t row = 0; row < bcat_table_rows(means); row++) {
        double distance = fabs(number(means, "mean", row)) / number(means, "sd", row);
        if (text(means, "versus", row) && distance > best) {
            best = distance;
            group = text(means, "group", row);
        }
    }
    return group ? rows_of(a, means, group, true) : NULL;
}

/* The clearest of several differences stands out even where there is none. */
static const char *doubt_about(const bcat_table *difference, size_t comparisons)
{
    const char *doubt = is_clear(difference) ? "" : " That could be chance.";
    if (comparisons == 1)
        return doubt;
    return format("%s As the clearest of %s comparisons, it is likely to be overstated.", doubt,
                  count_of((double)comparisons));
}

/* One of the APC's four values, in the columns of any other estimate. */
static const bcat_table *apc_estimates(const bcat_table *apc, const char *value)
{
    static const char *const columns[][2] = {{"mean", ""}, {"q5", "_q5"}, {"q95", "_q95"}};
    bcat_table *estimates;
    must(bcat_table_new(bcat_table_rows(apc), &estimates, &err));
    for (size_t i = 0; apc && i < COUNT(columns); i++)
        must(bcat_table_add_column(estimates, columns[i][0], apc,
                                   column_of(apc, format("%s%s", value, columns[i][1])), &err));
    return keep(estimates);
}

static const char *strongest_input(const analysis *a)
{
    const bcat_table *apc = a->tables[APC_WAIT];
    size_t row = greatest_row(apc, "impact_absolute");
    if (!(number(apc, "impact_absolute", row) > 0))
        return "";
    return format(" A typical change in %s moves it%s by %s %s.", text(apc, "input", row),
                  bcat_table_rows(apc) > 1 ? " most," : "",
                  with_interval(apc_estimates(apc, "impact_absolute"), row, 1), a->unit);
}

void tell_answer(report *r, const analysis *a)
{
    const bcat_table *waits = a->tables[CONTRAST] ? a->tables[CONTRAST] : a->tables[WAITS];
    const bcat_table *difference = clearest_difference(a, waits);
    const char *group = text(difference ? difference : a->tables[GROUPS], "group", 0);
    const char *sentence;
    if (difference) {
        sentence = format("%s, %s = %s waits %s than %s = %s, on average over the first %s.%s",
                          a->tables[CONTRAST] ? "At the same covariates" : "In these data", a->by,
                          group, change_of(difference, 1, a->unit, "longer", "less"), a->by,
                          text(difference, "versus", 0), horizon_of(a),
                          doubt_about(difference, bcat_table_rows(a->tables[GROUPS]) - 1));
    } else {
        sentence = format("Over the first %s, the mean wait is %s %s.%s", horizon_of(a),
                          with_interval(answer(a, waits, group, "mean", a->horizon, false), 0, 1),
                          a->unit, strongest_input(a));
    }
    if (a->competing)
        sentence =
            format("%s By then %s%% of %s have ended in %s.", sentence,
                   estimate_of(answer(a, waits, group, "incidence", a->horizon, false), 0, 100),
                   difference ? "its waits" : "waits", a->outcome);
    if (waits)
        announce(r, "%s", sentence);
}

static void list_messages(report *r, const bcat_table *findings, bool serious)
{
    size_t count = bcat_table_rows(findings);
    for (size_t row = 0; row < count && row < MOST_NOTES; row++) {
        const char *message = text(findings, "message", row);
        /* A model's findings are clauses, which may start with a name of the user's. */
        bool sentence = message[strlen(message) - 1] == '.';
        paragraph(r, serious ? CAUTION : PLAIN, sentence ? message : format("Note: %s.", message));
    }
    if (count > MOST_NOTES)
        say(r, "The CSV files list %zu more such findings.", count - MOST_NOTES);
}

/* What the data cannot tell. A quiet piece of the baseline is usual, and no cause for doubt. */
static const bcat_table *unidentified(const analysis *a, bool pieces)
{
    const bcat_table *findings = a->tables[UNIDENTIFIED];
    size_t *rows = take(bcat_table_rows(findings), sizeof *rows), count = 0;
    for (size_t row = 0; row < bcat_table_rows(findings); row++) {
        const char *variable = text(findings, "variable", row);
        if (pieces == (variable && strstr(variable, "alpha[")))
            rows[count++] = row;
    }
    return pick_rows(findings, count, rows);
}

void tell_doubts(report *r, const analysis *a)
{
    if (!a->trusted)
        caution(r, "Do not trust these figures yet: %s (--draws sets the chains' length.)",
                text(a->tables[DIAGNOSIS], "message", 0));
    list_messages(r, unidentified(a, false), true);
    if (a->tables[VERDICT] && !a->fits)
        caution(r, "The model misfits: the data do not look like samples from it. Weigh it against "
                   "the figures that need no model.");
}

void tell_data(report *r, const analysis *a)
{
    const bcat_table *groups = a->tables[GROUPS], *omitted = a->tables[OMITTED];
    grid g = {0};
    ADD_ROW(&g, a->by ? a->by : "group", "rows", "events", "censored", "median",
            format("mean to %s", horizon_of(a)), a->competing ? "other outcomes" : NULL);
    for (size_t row = 0; row < bcat_table_rows(groups); row++) {
        const char *group = text(groups, "group", row);
        const bcat_table *km =
            row < GRID_ROWS ? where(a->tables[KM_SUMMARY], "group", group) : NULL;
        ADD_ROW(&g, group, count_of(number(groups, "rows", row)),
                count_of(number(groups, "events", row)), count_of(number(groups, "censored", row)),
                figure_of(number(km, "median", 0)), figure_of(number(km, "restricted_mean", 0)),
                count_of(number(groups, "competing", row)));
    }
    show_grid(r, &g);
    for (size_t row = 0; row < bcat_table_rows(omitted); row++) {
        double rows = number(omitted, "rows", row);
        caution(r, "%s row%s left out because \"%s\" is missing, first at %s.", count_of(rows),
                rows == 1 ? " is" : "s are", text(omitted, "column", row),
                text(omitted, "first", row));
    }
}

void tell_waits(report *r, const analysis *a, result which)
{
    const bcat_table *waits = a->tables[which];
    const bcat_table *medians = where_number(where(waits, "quantity", "quantile"), "at", 0.5);
    grid g = {0};
    ADD_ROW(&g, a->unit, "median", format("mean to %s", horizon_of(a)),
            a->competing ? format("%s by then, %%", a->outcome) : "mean");
    for (size_t row = 0; row < bcat_table_rows(medians); row++) {
        const char *group = text(medians, "group", row), *versus = text(medians, "versus", row);
        const bcat_table *shown = row < GRID_ROWS ? waits : NULL;
        ADD_ROW(
            &g, versus ? format("%s minus %s", group, versus) : group,
            format("%s (%s to %s)", figure_of(number(medians, "q50", row)),
                   figure_of(number(medians, "q5", row)), figure_of(number(medians, "q95", row))),
            with_interval(answer(a, shown, group, "mean", a->horizon, versus), 0, 1),
            a->competing
                ? with_interval(answer(a, shown, group, "incidence", a->horizon, versus), 0, 100)
                : with_interval(answer(a, shown, group, "mean", INFINITY, versus), 0, 1));
    }
    if (waits)
        show_grid(r, &g);
}

void tell_verdict(report *r, const analysis *a)
{
    list_messages(r, a->tables[VERDICT], false);
}

void tell_apc(report *r, const analysis *a)
{
    const bcat_table *wait = a->tables[APC_WAIT], *chance = a->tables[APC_CHANCE];
    grid g = {0};
    ADD_ROW(&g, "input", format("mean wait to %s", horizon_of(a)),
            format("%s by then, %%", a->outcome));
    for (size_t row = 0; row < bcat_table_rows(wait); row++) {
        bool has_sign = !isnan(number(wait, "per_unit_signed", row));
        const char *value = has_sign ? "per_unit_signed" : "per_unit_absolute",
                   *to = text(wait, "to", row);
        const char *change = has_sign ? "per unit" : "size of a change";
        ADD_ROW(&g,
                format("%s, %s", text(wait, "input", row),
                       to ? format("%s to %s", text(wait, "from", row), to) : change),
                with_interval(apc_estimates(wait, value), row, 1),
                with_interval(apc_estimates(chance, value), row, 100));
    }
    show_grid(r, &g);
    for (size_t row = 0; row < bcat_table_rows(wait); row++)
        if (isnan(number(wait, "per_unit_absolute", row)) && text(wait, "note", row))
            say(r, "%s: %s", text(wait, "input", row), text(wait, "note", row));
}

void tell_loo(report *r, const bcat_table *loo)
{
    bool several = bcat_table_rows(loo) > 1;
    grid g = {0};
    ADD_ROW(&g, "model", "elpd_loo", "se", "p_loo", "worst k", several ? "behind the best" : NULL);
    for (size_t row = 0; row < bcat_table_rows(loo); row++)
        ADD_ROW(&g, text(loo, "model", row), figure_of(number(loo, "elpd_loo", row)),
                figure_of(number(loo, "se", row)), figure_of(number(loo, "p_loo", row)),
                format("%.2f", number(loo, "max_pareto_k", row)),
                row ? format("%s \u00B1 %s", figure_of(-number(loo, "elpd_diff", row)),
                             figure_of(number(loo, "se_diff", row)))
                    : "");
    if (loo)
        show_grid(r, &g);
    for (size_t row = 0; row < bcat_table_rows(loo); row++)
        if (number(loo, "unreliable", row) > 0 && text(loo, "note", row))
            caution(r, "%s: %s", text(loo, "model", row), text(loo, "note", row));
}

void tell_sampler(report *r, const analysis *a)
{
    const bcat_table *summary = a->tables[SUMMARY];
    say(r, "The draws %s: R-hat is at most %.3f, with at least %s effective draws.",
        a->trusted ? "can be trusted" : "cannot be trusted",
        number(summary, "rhat", greatest_row(summary, "rhat")),
        count_of(number(summary, "ess_bulk", least_row(summary, "ess_bulk"))));
    list_messages(r, a->tables[DIAGNOSIS], !a->trusted);
    list_messages(r, unidentified(a, true), false);
}

/* The pieces and the pooled levels are many, so they come last. */
static void tell_parameters(report *r, const analysis *a)
{
    const bcat_table *summary = a->tables[SUMMARY];
    grid g = {0};
    ADD_ROW(&g, "parameter", "mean", "ESS", "R-hat");
    for (int minor = 0; minor < 2; minor++)
        for (size_t row = 0; row < bcat_table_rows(summary); row++) {
            const char *name = text(summary, "variable", row);
            if (minor == (strstr(name, "alpha[") || strchr(name, '@') ||
                          strncmp(name, "u[", 2) == 0 || strstr(name, ":u[")))
                ADD_ROW(&g, name, with_interval(summary, row, 1),
                        count_of(number(summary, "ess_bulk", row)),
                        format("%.3f", number(summary, "rhat", row)));
        }
    show_grid(r, &g);
}

void tell_findings(report *r, const analysis *a)
{
    heading(r, "The data, without a model");
    tell_data(r, a);

    heading(r, "The waits");
    say(r, a->competing ? "A wait ends with any outcome. In brackets are 90%% intervals."
                        : "As if no wait were ever cut short. In brackets are 90%% intervals.");
    tell_waits(r, a, WAITS);
    if (a->tables[CONTRAST]) {
        say(r, "The same for the whole sample, with \"%s\" put at each of its values:", a->by);
        tell_waits(r, a, CONTRAST);
    }
    plot_hazard(r, a, true);
    plot_gaps(r, a);
    plot_difference(r, a);

    if (a->tables[APC_WAIT]) {
        heading(r, "What each input changes");
        say(r, "Average predictive comparisons, with the other inputs as they are.");
        tell_apc(r, a);
        plot_apc(r, a, APC_WAIT);
        plot_apc(r, a, APC_CHANCE);
    }

    heading(r, "Does the model fit?");
    tell_verdict(r, a);
    plot_predictive(r, a, PREDICTIVE, "Samples as large as the data");
    plot_predictive(r, a, PREDICTIVE_1000, "Samples of 1,000");
    plot_predictive(r, a, PREDICTIVE_100, "Samples of 100");
    plot_prior(r, a);
    tell_loo(r, a->tables[LOO]);

    heading(r, "The parameters");
    tell_sampler(r, a);
    plot_chains(r, a);
    tell_parameters(r, a);
}
