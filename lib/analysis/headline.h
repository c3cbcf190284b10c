/* The figures that an account's first sentences rest on. */
#ifndef BCAT_ANALYSIS_HEADLINE_H
#define BCAT_ANALYSIS_HEADLINE_H

#include <bayescat/analysis.h>

typedef enum bcat__basis { BCAT_FROM_MODEL, BCAT_FROM_ADJUSTED, BCAT_FROM_DATA } bcat__basis;

bcat_status bcat__headline_basis(bcat_analysis *a, bcat__basis *out, bcat_error *err);

/* Whether the verdict rejects the model's hazard or its curve. */
bool bcat__curves_misfit(const bcat_table *verdict);

/* In the columns of bcat_waits_run: the main quantity and the incidence, at the horizon and at
 * earlier ends of follow-up, and the median. */
bcat_status bcat__headline_figures(bcat_analysis *a, bcat_table **out, bcat_error *err);

/* The same from the data alone, at ascending times. A median's bounds hold 95%. */
bcat_status bcat__figures_without_model(const bcat_analysis *a, size_t count, const double *times,
                                        bcat_table **out, bcat_error *err);

#endif
