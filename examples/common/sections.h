/* Lays out an analysis's account and figures. */
#ifndef EXAMPLES_SECTIONS_H
#define EXAMPLES_SECTIONS_H

#include "report.h"

/* Adds a topic of the account, under `title` unless that is NULL. Returns whether it says anything.
 */
bool tell(report *r, bcat_analysis *a, const char *topic, const char *title);

/* The sections that follow the answer. The terminal gets the brief ones if `r` is printing. */
void tell_findings(report *r, bcat_analysis *a);

#endif
