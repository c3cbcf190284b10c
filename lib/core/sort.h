#ifndef BCAT_CORE_SORT_H
#define BCAT_CORE_SORT_H

#include <bayescat/core.h>

/* Writes the indices that put `keys` in ascending order, ties in their first order, in O(count)
 * time. -0 comes before 0, and no key is NaN. */
bcat_status bcat__order(size_t count, const double *keys, uint32_t *order, bcat_error *err);

/* Sorts in place, without allocating. No value is NaN. */
void bcat__sort(size_t count, double *values);

/* Moves the value of this rank, counting from 0, to `values[rank]`, with none larger before it and
 * none smaller after it, in O(count) time on average. No value is NaN. */
void bcat__select(size_t count, double *values, size_t rank);

/* Quantiles as below, at ascending `probabilities`, in a third of the time of a sort. Reorders
 * `values`, of which none is NaN. */
void bcat__quantiles(size_t count, double *values, size_t wanted, const double *probabilities,
                     double *quantiles);

/* Writes a posterior's mean, sd, q5, q50 and q95, all NaN if a value is. Reorders `values`. */
enum { BCAT_INTERVAL_CELLS = 5 };
void bcat__interval(size_t count, double *values, double cells[BCAT_INTERVAL_CELLS]);

/* The quantile of sorted values that R calls type 7. */
double bcat__quantile(size_t count, const double *sorted, double probability);

#endif
