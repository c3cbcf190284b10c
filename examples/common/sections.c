#include "sections.h"

#include "cells.h"
#include "plots.h"

#include <string.h>

/* Shows the table whose header is at `row`, and returns its last row. */
static size_t show_lines(report *r, const bcat_table *account, size_t row)
{
    grid g = {};
    size_t header = row, first = column_of(account, "text");
    do {
        const char *cells[GRID_COLUMNS] = {};
        for (size_t i = 0, count = 0; i < GRID_COLUMNS; i++)
            if (bcat_table_text(account, first + i, header))
                cells[count++] = bcat_table_text(account, first + i, row);
        add_row(&g, cells);
    } while (++row < bcat_table_rows(account) && strcmp(text(account, "kind", row), "row") == 0);
    show_grid(r, &g);
    return row - 1;
}

bool tell(report *r, bcat_analysis *a, const char *topic, const char *title)
{
    bcat_table *account;
    must(bcat_analysis_account(a, topic, &account, &err));
    if (bcat_table_rows(keep(account)) > 0 && title)
        heading(r, title);
    for (size_t row = 0; row < bcat_table_rows(account); row++) {
        const char *kind = text(account, "kind", row);
        if (strcmp(kind, "header") == 0)
            row = show_lines(r, account, row);
        else
            paragraph(r,
                      strcmp(kind, "answer") == 0    ? ANSWER
                      : strcmp(kind, "caution") == 0 ? CAUTION
                                                     : PLAIN,
                      text(account, "text", row));
    }
    return bcat_table_rows(account) > 0;
}

void tell_findings(report *r, bcat_analysis *a)
{
    tell(r, a, "effects", "The effects");
    plot_ratios(r, a);
    plot_smooths(r, a);
    if (r->run->refits)
        plot_effects_over_time(r, a);

    tell(r, a, "data", "The data, without a model");

    tell(r, a, "waits", "The waits");
    plot_probability(r, a);
    plot_hazard(r, a);
    plot_difference(r, a);

    if (tell(r, a, "comparisons", "What each input changes")) {
        plot_apc(r, a, "apc");
        plot_apc(r, a, "apc_incidence");
    }

    tell(r, a, "checks", "Does the model fit?");
    tell(r, a, "prediction", nullptr);
    plot_predictive(r, a, "predictive", "Samples as large as the data");
    plot_prior(r, a);

    if (r->run->refits && tell(r, a, "validation", "How well does it predict new subjects?"))
        plot_calibration(r, a);

    tell(r, a, "sampler", "The sampler");
    bool printing = r->printing;
    r->printing = false;
    plot_chains(r, a);
    tell(r, a, "parameters", nullptr);
    tell(r, a, "methods", "Methods");
    say(r, "The command was: %s", r->run->command);
    r->printing = printing;
}
