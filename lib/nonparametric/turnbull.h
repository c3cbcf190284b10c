/* Turnbull's (1976) estimate, for events that are known only within intervals. */
#ifndef BCAT_NONPARAMETRIC_TURNBULL_H
#define BCAT_NONPARAMETRIC_TURNBULL_H

#include "nonparametric/life_table.h"

/* A life table of expected events, each in the shortest interval that the data allow it.
 * `spells` are rows of `data`, which has one cause. */
bcat_status bcat__turnbull(bcat__life_table *table, const bcat_dataset *data,
                           const bcat__spells *spells, bcat__arena *arena, bcat_error *err);

#endif
