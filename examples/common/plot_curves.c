/* Figures over time, with a colour for each group. */
#include "figure.h"
#include "plots.h"
#include "results.h"

#include <math.h>
#include <string.h>

#define EACH_COLOUR(f, i) for (size_t i = 0; (i) < MOST_COLOURS && (f).colour_names[i]; (i)++)

static bool shows(bcat_analysis *a, const char *curve)
{
    return strcmp(asked(a, "curve"), curve) == 0;
}

static const char *curve_label(bcat_analysis *a)
{
    return shows(a, "events")      ? "events a subject"
           : shows(a, "incidence") ? format("%% ended in %s", asked(a, "event"))
                                   : "% still waiting";
}

static figure figure_by_group(bcat_analysis *a, const char *name, const char *title,
                              const char *caption)
{
    figure f = {.name = name,
                .title = title,
                .x_label = asked(a, "unit"),
                .y_label = curve_label(a),
                .x_scale = number(result(a, "question"), "per_time", 0),
                .y_scale = shows(a, "events") ? 1 : 100};
    const bcat_table *groups = result(a, "km_curves") ? result(a, "groups") : nullptr;
    size_t count = bcat_table_rows(groups), shown = 0;
    const double *rows = groups ? bcat_table_numbers(groups, column_of(groups, "rows")) : nullptr;
    for (size_t group = 0; rows && group < count; group++) {
        size_t larger = 0;
        for (size_t other = 0; other < count; other++)
            larger += rows[other] > rows[group] || (rows[other] == rows[group] && other < group);
        if (larger < MOST_COLOURS)
            f.colour_names[shown++] = text(groups, "group", group);
    }
    f.legend_title = asked(a, "group");
    f.caption = shown < count ? format("%s The %zu largest of %zu groups.", caption, shown, count)
                              : caption;
    return f;
}

/* The model's answers, as far as the follow-up reaches. */
static const bcat_table *answers_of(bcat_analysis *a, const char *table, const char *group,
                                    bool difference)
{
    return where(rows_of(a, result(a, table), group, difference), "note", nullptr);
}

/* Adds the steps without a model, as far as `last`, with a mark where a wait is censored. */
static void add_steps(figure *f, bcat_analysis *a, size_t colour, double last)
{
    const bcat_table *rows = rows_of(a, result(a, "km_curves"), f->colour_names[colour], false);
    const char *column = shows(a, "events") ? "cumulative_hazard" : asked(a, "curve");
    bool marked = shows(a, "survival") && result(a, "at_risk") && bcat_table_rows(rows) > 0 &&
                  number(rows, "at_risk", 0) <= 2000;
    for (mark kind = STEPS; kind == STEPS || (kind == TICKS && marked);
         kind = kind == STEPS ? TICKS : BAND) {
        double level = shows(a, "survival");
        start_trace(f);
        if (kind == STEPS)
            add_point(f, kind, colour, 0, level, 0, 0);
        for (size_t row = 0; row < bcat_table_rows(rows) && number(rows, "at_risk", row) != 0;
             row++) {
            double time = number(rows, "time", row);
            level = time <= last ? number(rows, column, row) : level;
            if (kind == STEPS || (time <= last && number(rows, "censored", row) > 0))
                add_point(f, kind, colour, fmin(time, last), level, 0, 0);
        }
    }
}

void plot_curves(report *r, bcat_analysis *a, bool wide)
{
    const char *data = shows(a, "events")      ? "Nelson-Aalen"
                       : shows(a, "incidence") ? "Aalen-Johansen"
                       : result(a, "at_risk")  ? "Kaplan-Meier, with ticks for censoring"
                                               : "Turnbull";
    figure f = figure_by_group(
        a, "curves",
        shows(a, "events")      ? "The mean number of events"
        : shows(a, "incidence") ? format("Waits that have ended in %s", asked(a, "event"))
                                : "Still waiting",
        format("Lines and bands are the model. Steps are the data (%s).", data));
    const bcat_table *curves = result(a, "curves");
    f.wide = wide;
    EACH_COLOUR(f, i)
    {
        add_curve(&f, BAND, i, answers_of(a, "curves", f.colour_names[i], false), "at", "mean");
        add_steps(&f, a, i, number(curves, "at", greatest_row(curves, "at")));
        const bcat_table *counts = where(result(a, "at_risk"), "group", f.colour_names[i]);
        start_trace(&f);
        for (size_t row = 0; row < bcat_table_rows(counts); row++)
            add_point(&f, COUNTS, i, number(counts, "time", row),
                      number(counts, "at_risk", row) / f.y_scale, 0, 0);
    }
    show_figure(r, &f);
}

static void plot_adjusted(report *r, bcat_analysis *a)
{
    figure f = figure_by_group(
        a, "adjusted_curves", "Adjusted curves",
        "The model, for the whole sample's covariates, with the group put at each of its values.");
    f.wide = true;
    EACH_COLOUR(f, i)
    add_curve(&f, BAND, i, answers_of(a, "contrast_curves", f.colour_names[i], false), "at",
              "mean");
    show_figure(r, &f);
}

void plot_answer(report *r, bcat_analysis *a)
{
    if (strcmp(asked(a, "headline"), "adjusted") == 0)
        plot_adjusted(r, a);
    plot_curves(r, a, true);
}

void plot_hazard(report *r, bcat_analysis *a)
{
    figure f = figure_by_group(a, "hazard",
                               shows(a, "incidence") ? format("The hazard of %s", asked(a, "event"))
                                                     : "The hazard",
                               "Lines and bands are the model, and dots the data.");
    f.y_label = format("events per 100 %s at risk", asked(a, "unit"));
    f.y_scale = 100 / f.x_scale;
    const bcat_table *observed = where(result(a, "predictive"), "quantity", "hazard");
    EACH_COLOUR(f, i)
    {
        add_curve(&f, BAND, i, answers_of(a, "hazard", f.colour_names[i], false), "at", "mean");
        add_curve(&f, DOTS, i, rows_of(a, observed, f.colour_names[i], false), "time", "observed");
    }
    show_figure(r, &f);
}

void plot_probability(report *r, bcat_analysis *a)
{
    if (!result(a, "probability"))
        return;
    figure f = figure_by_group(a, "probability", "Probability plot",
                               "On Weibull paper, where a Weibull is straight. Lines and bands are "
                               "the model, and dots the data. The dashed line gives the B10 life.");
    f.y_label = "% ended";
    f.axes = WEIBULL_PAPER;
    f.wide = true;
    const bcat_table *all = result(a, "probability");
    EACH_COLOUR(f, i)
    {
        const bcat_table *rows = rows_of(a, all, f.colour_names[i], false);
        for (mark kind = BAND; kind <= LINE; kind++) {
            start_trace(&f);
            for (size_t row = 0; row < bcat_table_rows(rows); row++)
                add_point(&f, kind, i, number(rows, "at", row), 1 - number(rows, "q50", row),
                          1 - number(rows, "q95", row), 1 - number(rows, "q5", row));
        }
        /* Each dot stands at the middle of its step. */
        const bcat_table *steps = where(result(a, "km_curves"), "group", f.colour_names[i]);
        start_trace(&f);
        for (size_t row = 0; row < bcat_table_rows(steps); row++)
            if (number(steps, "events", row) > 0 && number(steps, "time", row) > 0)
                add_point(&f, DOTS, i, number(steps, "time", row),
                          1 - (number(steps, "survival", row) +
                               (row ? number(steps, "survival", row - 1) : 1)) /
                                  2,
                          0, 0);
    }
    add_rule(&f, number(all, "at", 0), number(all, "at", greatest_row(all, "at")), 0.1);
    show_figure(r, &f);
}

void plot_difference(report *r, bcat_analysis *a)
{
    bool adjusted = result(a, "contrast_curves");
    figure f =
        figure_by_group(a, "difference",
                        adjusted ? "The adjusted difference over time" : "The difference over time",
                        format("By the model, in the %s.", curve_label(a)));
    const bcat_table *curves = result(a, "curves");
    f.y_label = shows(a, "events") ? f.y_label : "percentage points";
    for (size_t i = 0; i < MOST_COLOURS && f.colour_names[i]; i++) {
        const bcat_table *rows =
            answers_of(a, adjusted ? "contrast_curves" : "curves", f.colour_names[i], true);
        add_curve(&f, BAND, i, rows, "at", "mean");
        f.colour_names[i] = bcat_table_rows(rows)
                                ? format("%s minus %s", f.colour_names[i], text(rows, "versus", 0))
                                : nullptr;
    }
    add_rule(&f, 0, number(curves, "at", greatest_row(curves, "at")), 0);
    show_figure(r, &f);
}

void plot_predictive(report *r, bcat_analysis *a, const char *table, const char *title)
{
    figure f = figure_by_group(
        a, table, title, "Bands hold samples simulated from the model. Dots are all the data.");
    const bcat_table *curves = where(result(a, table), "quantity", asked(a, "curve"));
    EACH_COLOUR(f, i)
    {
        const bcat_table *rows = rows_of(a, curves, f.colour_names[i], false);
        add_curve(&f, BAND, i, rows, "time", "q50");
        add_curve(&f, DOTS, i, rows, "time", "observed");
    }
    show_figure(r, &f);
}

void plot_prior(report *r, bcat_analysis *a)
{
    figure f = figure_by_group(a, "prior", "What the prior allows",
                               "Each curve is a sample simulated from the prior.");
    f.y_label = "% still waiting";
    EACH_COLOUR(f, i)
    {
        const bcat_table *curves =
            shows(a, "events") ? nullptr
                               : where(result(a, "prior_curves"), "group", f.colour_names[i]);
        for (size_t row = 0; row < bcat_table_rows(curves);) {
            const bcat_table *curve = where_number(curves, "sample", number(curves, "sample", row));
            add_curve(&f, THREAD, i, curve, "time", "survival");
            row += bcat_table_rows(curve);
        }
    }
    show_figure(r, &f);
}
