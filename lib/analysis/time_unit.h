/* The unit that an account speaks in. */
#ifndef BCAT_ANALYSIS_TIME_UNIT_H
#define BCAT_ANALYSIS_TIME_UNIT_H

#include "schema/schema.h"

typedef struct bcat__time_unit {
    const char *name; /* In the plural. */
    double per_time;  /* How many of them make one of the tables' units. */
} bcat__time_unit;

/* What dates or the time column's name tell; otherwise "time units". */
bcat__time_unit bcat__known_unit(const bcat__schema *schema, double horizon);

/* The unit that the user named, which keeps `name`. */
bcat_status bcat__named_unit(const bcat__schema *schema, const char *name, bcat__time_unit *out,
                             bcat_error *err);

#endif
