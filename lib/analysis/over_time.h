/* An analysis's tables over time, for figures. Each is NULL where it does not apply. */
#ifndef BCAT_ANALYSIS_OVER_TIME_H
#define BCAT_ANALYSIS_OVER_TIME_H

#include <bayescat/analysis.h>

/* The curve without a model: at every time or, where those are many, at the model's. */
bcat_status bcat__km_curves(bcat_analysis *a, bcat_table **out, bcat_error *err);
bcat_status bcat__numbers_at_risk(bcat_analysis *a, bcat_table **out, bcat_error *err);

bcat_status bcat__model_curves(bcat_analysis *a, bcat_table **out, bcat_error *err);
bcat_status bcat__adjusted_curves(bcat_analysis *a, bcat_table **out, bcat_error *err);
bcat_status bcat__hazard_curves(bcat_analysis *a, bcat_table **out, bcat_error *err);

/* A parametric model's survival, evenly spaced in log time. */
bcat_status bcat__probability_curves(bcat_analysis *a, bcat_table **out, bcat_error *err);

/* The effects of a model in which those that the verdict finds to change may do so. */
bcat_status bcat__effects_over_time(bcat_analysis *a, bcat_table **out, bcat_error *err);

#endif
