/* The figures of an analysis. Each is left out if its table is missing. */
#ifndef EXAMPLES_PLOTS_H
#define EXAMPLES_PLOTS_H

#include "analysis.h"
#include "report.h"

/* The model's curves with their bands, over those of the data. */
void plot_curves(report *r, const analysis *a, bool wide);
void plot_hazard(report *r, const analysis *a, bool wide);

/* How the groups differ: in their waits, and over time in their curves. */
void plot_gaps(report *r, const analysis *a);
void plot_difference(report *r, const analysis *a);
void plot_predictive(report *r, const analysis *a, result which, const char *title);
void plot_prior(report *r, const analysis *a);
void plot_apc(report *r, const analysis *a, result which);

/* The trace and the ranks of the parameter that mixes worst. */
void plot_chains(report *r, const analysis *a);

#endif
