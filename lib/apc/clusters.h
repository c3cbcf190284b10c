/* A simple sample of a large table leaves a text of many levels with a row or two of each, from
 * which no fit can learn how another input follows it. Such a table is sampled by levels instead:
 * some of them, and several rows of each, so that all rows still have the same chance. */
#ifndef BCAT_APC_CLUSTERS_H
#define BCAT_APC_CLUSTERS_H

#include "apc/cells.h"

/* Whether so many levels explain much, and more than by chance, if they explain this share of the
 * variance of so many rows. */
bool bcat__explains_much(double share, double levels, double rows);

/* Takes about `size` rows as starts, by levels where that is needed. `inflation` receives the most
 * by which that can multiply the variance of a simple sample. */
bcat_status bcat__sample_table(const bcat_apc *apc, size_t size, bcat__cells *cells,
                               double *inflation, bcat_error *err);

#endif
