/* Puts an analysis into words, tables and figures. */
#ifndef EXAMPLES_FINDINGS_H
#define EXAMPLES_FINDINGS_H

#include "analysis.h"
#include "report.h"

/* Whether the first row's interval leaves out 0. */
bool is_clear(const bcat_table *difference);

/* The answer in a sentence. */
void tell_answer(report *r, const analysis *a);

/* Only the reasons, if any, not to believe the answer. */
void tell_doubts(report *r, const analysis *a);

void tell_data(report *r, const analysis *a);
void tell_waits(report *r, const analysis *a, result which);
void tell_verdict(report *r, const analysis *a);
void tell_apc(report *r, const analysis *a);
void tell_loo(report *r, const bcat_table *loo);
void tell_sampler(report *r, const analysis *a);

/* The sections that follow the answer. The terminal gets the brief parts if `r` is printing. */
void tell_findings(report *r, const analysis *a);

#endif
