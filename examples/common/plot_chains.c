#include "figure.h"
#include "plots.h"
#include "results.h"

enum { RANK_BINS = 20, TRACE_POINTS = 250 };

void plot_chains(report *r, bcat_analysis *a)
{
    const bcat_draws *draws = draws_of(a);
    size_t variable = least_row(result(a, "summary"), "ess_bulk"),
           length = bcat_draws_length(draws);
    const char *name = bcat_draws_name(draws, variable);
    figure trace = {.name = "trace",
                    .title = format("Trace of %s", name),
                    .x_label = "draw",
                    .y_label = name,
                    .caption = "The parameter with the fewest effective draws, thinned."};
    figure ranks = {.name = "ranks",
                    .title = format("Ranks of %s", name),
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
