#include "plots.h"

#include "figure.h"

#include <math.h>
#include <string.h>

enum { RANK_BINS = 20, TRACE_POINTS = 250 };

/* A figure over time, with a colour for each of the largest groups. */
static figure figure_by_group(const analysis *a, const char *title, const char *y_label,
                              const char *caption)
{
    figure f = {.title = title,
                .x_label = format("%s waited", a->unit),
                .y_label = y_label,
                .y_scale = 100};
    const bcat_table *groups = a->tables[GROUPS];
    size_t count = bcat_table_rows(groups), shown = 0;
    const double *rows = bcat_table_numbers(groups, column_of(groups, "rows"));
    for (size_t group = 0; a->times && group < count; group++) {
        size_t larger = 0;
        for (size_t other = 0; other < count; other++)
            larger += rows[other] > rows[group] || (rows[other] == rows[group] && other < group);
        if (larger < MOST_COLOURS)
            f.colour_names[shown++] = text(groups, "group", group);
    }
    f.caption = shown < count ? format("%s The %zu largest of %zu groups.", caption, shown, count)
                              : caption;
    return f;
}

#define EACH_COLOUR(f, i) for (size_t i = 0; (i) < MOST_COLOURS && (f).colour_names[i]; (i)++)

static const char *curve_name(const analysis *a)
{
    return a->competing ? "incidence" : "survival";
}

static const char *curve_label(const analysis *a)
{
    return a->competing ? format("%% ended in %s", a->outcome) : "% still waiting";
}

void plot_curves(report *r, const analysis *a, bool wide)
{
    figure f =
        a->competing
            ? figure_by_group(a, format("Waits that have ended in %s", a->outcome), curve_label(a),
                              "Lines and bands are the model. Dots are the data (Aalen-Johansen), "
                              "with the other outcomes competing.")
            : figure_by_group(a, "Still waiting, were no wait ever cut short", curve_label(a),
                              "Lines and bands are the model. Steps are the data (Kaplan-Meier). "
                              "Both take censored waits to go on.");
    f.wide = wide;
    EACH_COLOUR(f, i)
    {
        add_curve(&f, BAND, i, rows_of(a, a->tables[CURVES], f.colour_names[i], false), "at",
                  "mean");
        add_curve(&f, a->competing ? DOTS : STEPS, i,
                  rows_of(a, a->observed, f.colour_names[i], false), "time", curve_name(a));
    }
    show_figure(r, &f);
}

void plot_hazard(report *r, const analysis *a, bool wide)
{
    figure f = figure_by_group(a, format("The hazard of %s", a->outcome),
                               strcmp(a->unit, "days") == 0 ? "% per day" : "% per unit of time",
                               "Lines and bands are the model, and dots the data.");
    f.wide = wide;
    const bcat_table *observed = where(a->tables[PREDICTIVE], "quantity", "hazard");
    EACH_COLOUR(f, i)
    {
        add_curve(&f, BAND, i, rows_of(a, a->tables[HAZARD], f.colour_names[i], false), "at",
                  "mean");
        add_curve(&f, DOTS, i, rows_of(a, observed, f.colour_names[i], false), "time", "observed");
    }
    show_figure(r, &f);
}

void plot_gaps(report *r, const analysis *a)
{
    figure f = {.title = "The difference in waits", .x_label = a->unit};
    const bcat_table *waits = a->tables[WAITS];
    bool two_groups = bcat_table_rows(a->tables[GROUPS]) == 2;
    for (size_t row = 0; row < bcat_table_rows(waits); row++) {
        const char *group = text(waits, "group", row), *versus = text(waits, "versus", row);
        const char *quantity = text(waits, "quantity", row);
        double at = number(waits, "at", row);
        bool is_mean = strcmp(quantity, "mean") == 0 && at == a->horizon;
        if (!versus || !(is_mean || (two_groups && strcmp(quantity, "quantile") == 0 && at >= 0.5)))
            continue;
        const char *mean = format("mean to %s %s", figure_of(a->horizon), a->unit);
        const char *label = is_mean ? mean : format("until %.0f%% have left", 100 * at);
        f.caption = format("%s minus %s.",
                           two_groups ? group : format("The %s of each group", mean), versus);
        add_interval(&f, two_groups ? label : group, number(waits, "mean", row),
                     number(waits, "q5", row), number(waits, "q95", row));
    }
    show_figure(r, &f);
}

void plot_difference(report *r, const analysis *a)
{
    figure f = figure_by_group(
        a, "The difference over time", "percentage points",
        a->competing ? format("In the share of waits that have ended in %s.", a->outcome)
                     : "In the share still waiting.");
    for (size_t i = 0; i < MOST_COLOURS && f.colour_names[i]; i++) {
        const bcat_table *rows = rows_of(a, a->tables[CURVES], f.colour_names[i], true);
        add_curve(&f, BAND, i, rows, "at", "mean");
        f.colour_names[i] =
            rows ? format("%s minus %s", f.colour_names[i], text(rows, "versus", 0)) : NULL;
    }
    if (f.points > 0) {
        start_trace(&f);
        add_point(&f, RULE, 0, 0, 0, 0, 0);
        add_point(&f, RULE, 0, number(a->times, "time", bcat_table_rows(a->times) - 1), 0, 0, 0);
    }
    show_figure(r, &f);
}

void plot_predictive(report *r, const analysis *a, result which, const char *title)
{
    figure f =
        figure_by_group(a, title, curve_label(a),
                        "Bands hold samples simulated from the model. Dots are all the data.");
    const bcat_table *curves = where(a->tables[which], "quantity", curve_name(a));
    EACH_COLOUR(f, i)
    {
        const bcat_table *rows = rows_of(a, curves, f.colour_names[i], false);
        add_curve(&f, BAND, i, rows, "time", "q50");
        add_curve(&f, DOTS, i, rows, "time", "observed");
    }
    show_figure(r, &f);
}

void plot_prior(report *r, const analysis *a)
{
    figure f = figure_by_group(a, "What the prior allows", "% still waiting",
                               "Each curve is a sample simulated from the prior.");
    EACH_COLOUR(f, i)
    {
        const bcat_table *curves = where(a->tables[PRIOR_CURVES], "group", f.colour_names[i]);
        for (size_t row = 0; row < bcat_table_rows(curves);) {
            const bcat_table *curve = where_number(curves, "sample", number(curves, "sample", row));
            add_curve(&f, THREAD, i, curve, "time", "survival");
            row += bcat_table_rows(curve);
        }
    }
    show_figure(r, &f);
}

void plot_apc(report *r, const analysis *a, result which)
{
    const bcat_table *apc = a->tables[which];
    bool wait = which == APC_WAIT;
    figure f = {.title =
                    format("%s by %s %s", wait ? "Mean wait" : format("Chance of %s", a->outcome),
                           figure_of(a->horizon), a->unit),
                .caption = "For a change of category, or a typical change in a number.",
                .x_label = wait ? a->unit : "percentage points",
                .y_scale = wait ? 1 : 100};
    for (size_t row = 0; row < bcat_table_rows(apc); row++) {
        const char *input = text(apc, "input", row), *to = text(apc, "to", row);
        bool has_sign = !isnan(number(apc, "impact_signed", row));
        const char *column =
            has_sign ? format("%s_signed", to ? "per_unit" : "impact") : "per_unit_absolute";
        const char *label = to ? format("%s: %s", input, to)
                               : format("%s%s", input, has_sign ? "" : " (size only)");
        add_interval(&f, label, number(apc, column, row), number(apc, format("%s_q5", column), row),
                     number(apc, format("%s_q95", column), row));
    }
    show_figure(r, &f);
}

void plot_chains(report *r, const analysis *a)
{
    const bcat_draws *draws = bcat_fit_draws(a->fit);
    size_t variable = least_row(a->tables[SUMMARY], "ess_bulk"), length = bcat_draws_length(draws);
    const char *name = bcat_draws_name(draws, variable);
    figure trace = {.title = format("Trace of %s", name),
                    .x_label = "draw",
                    .y_label = name,
                    .caption = "The parameter with the fewest effective draws, thinned."};
    figure ranks = {.title = format("Ranks of %s", name),
                    .x_label = "bin of ranks",
                    .y_label = "draws",
                    .caption = "Chains that agree stay near the dashed line."};
    bcat_table *counts;
    extra("rank plot", bcat_draws_ranks(draws, variable, RANK_BINS, &counts, &err));
    keep(counts);
    for (size_t chain = 0; chain < bcat_draws_chains(draws) && chain < MOST_COLOURS; chain++) {
        trace.colour_names[chain] = ranks.colour_names[chain] = format("chain %zu", chain + 1);
        const double *values = bcat_draws_values(draws, variable) + chain * length;
        start_trace(&trace);
        for (size_t draw = 0; draw < length; draw += (length - 1) / TRACE_POINTS + 1)
            add_point(&trace, THREAD, chain, (double)draw, values[draw], 0, 0);
        add_curve(&ranks, LINE, chain, where_number(counts, "chain", (double)chain + 1), "bin",
                  "count");
    }
    add_curve(&ranks, RULE, 0, where_number(counts, "chain", 1), "bin", "expected");
    start_trace(&ranks);
    add_point(&ranks, RULE, 0, 1, 0, 0, 0); /* Starts the axis at 0. */
    show_figure(r, &trace);
    show_figure(r, &ranks);
}
