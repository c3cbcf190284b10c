/* Figures of what the inputs do. */
#include "figure.h"
#include "plots.h"
#include "results.h"

#include <math.h>
#include <string.h>

enum { MOST_PANELS = 6 };

/* The rows about the event, in the table's first measure. */
static const bcat_table *main_ratios(bcat_analysis *a, const char *table)
{
    const bcat_table *ratios = result(a, table);
    return where(where(ratios, "cause", asked(a, "event")), "measure", text(ratios, "measure", 0));
}

static const char *measure_of(const bcat_table *ratios)
{
    const char *measure = text(ratios, "measure", 0);
    return measure ? format("%.*s ratio", (int)strcspn(measure, "_"), measure) : "";
}

void plot_ratios(report *r, bcat_analysis *a)
{
    const bcat_table *ratios = main_ratios(a, "effects");
    figure f = {
        .name = "forest",
        .title = "Forest plot",
        .x_label = measure_of(ratios),
        .axes = LOG_RATIO,
        .wide = true,
        .caption =
            "Medians with 90% intervals: per unit of a number, or against a category's reference."};
    for (size_t row = 0; row < bcat_table_rows(ratios); row++)
        if (isnan(number(ratios, "from", row)) &&
            bcat_table_rows(where(result(a, "smooths"), "input", text(ratios, "term", row))) == 0)
            add_interval(&f, text(ratios, "term", row), number(ratios, "q50", row),
                         number(ratios, "q5", row), number(ratios, "q95", row));
    show_figure(r, &f);
}

void plot_smooths(report *r, bcat_analysis *a)
{
    const bcat_table *curves = main_ratios(a, "smooths");
    for (size_t row = 0, panel = 1; row < bcat_table_rows(curves) && panel <= MOST_PANELS;
         panel++) {
        const char *input = text(curves, "input", row);
        const bcat_table *curve = where(curves, "input", input);
        figure f = {.name = format("smooth_%zu", panel),
                    .title = format("The effect of %s", input),
                    .x_label = input,
                    .y_label = measure_of(curves),
                    .axes = LOG_RATIO,
                    .caption = format("Against %s = %.4g.", input, number(curve, "versus", 0))};
        add_curve(&f, BAND, 2, curve, "value", "q50");
        add_rule(&f, number(curve, "value", 0), number(curve, "value", bcat_table_rows(curve) - 1),
                 1);
        show_figure(r, &f);
        row += bcat_table_rows(curve);
    }
}

static void plot_stretches(report *r, bcat_analysis *a, const char *table, const char *caption)
{
    const bcat_table *ratios = main_ratios(a, table), *question = result(a, "question");
    double last = number(question, "horizon", 0);
    for (size_t row = 0, panel = 1; row < bcat_table_rows(ratios) && panel <= MOST_PANELS;
         panel++) {
        while (row < bcat_table_rows(ratios) && isnan(number(ratios, "from", row)))
            row++;
        const char *term = text(ratios, "term", row);
        if (!term)
            return;
        int length = (int)(strrchr(term, '@') - term);
        figure f = {.name = format("%s_%zu", table, panel),
                    .title = format("The effect of %.*s over time", length, term),
                    .x_label = asked(a, "unit"),
                    .y_label = measure_of(ratios),
                    .caption = caption,
                    .x_scale = number(question, "per_time", 0),
                    .axes = LOG_RATIO};
        size_t end = row;
        while (end < bcat_table_rows(ratios) &&
               strncmp(text(ratios, "term", end), term, (size_t)length + 1) == 0)
            end++;
        for (mark kind = BAND; kind <= LINE; kind++) {
            start_trace(&f);
            for (size_t i = 2 * row; i < 2 * end && number(ratios, "from", i / 2) <= last; i++)
                add_point(&f, kind, 2, fmin(number(ratios, i % 2 ? "to" : "from", i / 2), last),
                          number(ratios, "q50", i / 2), number(ratios, "q5", i / 2),
                          number(ratios, "q95", i / 2));
        }
        add_rule(&f, 0, last, 1);
        show_figure(r, &f);
        row = end;
    }
}

void plot_effects_over_time(report *r, bcat_analysis *a)
{
    plot_stretches(r, a, "effects", "The model lets it change.");
    plot_stretches(
        r, a, "effects_over_time",
        "The model takes it to be steady. This is from a second fit, which lets it change.");
}

void plot_apc(report *r, bcat_analysis *a, const char *table)
{
    const bcat_table *apc = result(a, table), *question = result(a, "question");
    bool chance = strcmp(table, "apc") != 0, events = strcmp(asked(a, "curve"), "events") == 0;
    double per_time = number(question, "per_time", 0);
    figure f = {.name = table,
                .title = format("%s by %.4g %s",
                                chance   ? "Chance of the event"
                                : events ? "Events"
                                         : "Mean wait",
                                per_time * number(question, "horizon", 0), asked(a, "unit")),
                .caption = "For a change of category, or a typical change in a number.",
                .x_label = chance   ? "percentage points"
                           : events ? "events"
                                    : asked(a, "unit"),
                .y_scale = chance   ? 100
                           : events ? 1
                                    : per_time};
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

void plot_calibration(report *r, bcat_analysis *a)
{
    const bcat_table *groups = result(a, "calibration");
    figure f = {.name = "calibration",
                .title = "Calibration",
                .x_label = "predicted risk, %",
                .y_label = "observed, %",
                .caption = "Held-out subjects, in groups of ascending risk, with 95% intervals.",
                .x_scale = 100,
                .y_scale = 100};
    for (size_t row = 0; row < bcat_table_rows(groups); row++) {
        start_trace(&f);
        add_point(&f, THREAD, 2, number(groups, "predicted", row), number(groups, "lower", row), 0,
                  0);
        add_point(&f, THREAD, 2, number(groups, "predicted", row), number(groups, "upper", row), 0,
                  0);
    }
    add_curve(&f, DOTS, 2, groups, "predicted", "observed");
    add_curve(&f, RULE, 0, groups, "predicted", "predicted");
    show_figure(r, &f);
}
