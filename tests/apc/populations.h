/* Populations in which u = centre(v) + spread(v) e, for a standard normal e. */
#ifndef TESTS_APC_POPULATIONS_H
#define TESTS_APC_POPULATIONS_H

#include "apc/fixtures.h"

typedef struct population {
    size_t width;  /* Of v, which is standard normal, */
    size_t levels; /* except that v[0] is text with this many levels, if there are any. */
    double (*centre)(size_t width, const double *v);
    double spread;
    double spread_slope; /* The log spread rises by this with the last of v. */
    size_t more_levels;  /* Of v[1], which is then text too. */
} population;

/* The sum of v, scaled to a variance of 1. */
double scaled_sum(size_t width, const double *v);

/* Columns u, v0, v1... */
bcat_table *draw_table(const population *of, size_t rows, uint64_t seed);

/* Compares u alone, under f = [u > centre] * spread(v). Frees the table. */
bcat_apc *step_apc(const population *of, bcat_table *inputs);

/* A pair crosses the step with chance 1/2, and E|e' - e| is 2 / sqrt(pi). */
#define TRUE_STEP_APC (sqrt(M_PI) / 4)

#endif
