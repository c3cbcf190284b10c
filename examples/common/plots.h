/* The figures of an analysis. Each is left out if its table is missing. */
#ifndef EXAMPLES_PLOTS_H
#define EXAMPLES_PLOTS_H

#include "report.h"

/* The curves that the answer rests on, and then the others. */
void plot_answer(report *r, bcat_analysis *a);

/* The model's curves with their bands, over those of the data. */
void plot_curves(report *r, bcat_analysis *a, bool wide);
void plot_hazard(report *r, bcat_analysis *a);
void plot_probability(report *r, bcat_analysis *a);
void plot_difference(report *r, bcat_analysis *a);
void plot_predictive(report *r, bcat_analysis *a, const char *table, const char *title);
void plot_prior(report *r, bcat_analysis *a);

void plot_ratios(report *r, bcat_analysis *a);
void plot_smooths(report *r, bcat_analysis *a);
void plot_effects_over_time(report *r, bcat_analysis *a);
void plot_calibration(report *r, bcat_analysis *a);
void plot_apc(report *r, bcat_analysis *a, const char *table);

/* The trace and the ranks of the parameter that mixes worst. */
void plot_chains(report *r, bcat_analysis *a);

#endif
