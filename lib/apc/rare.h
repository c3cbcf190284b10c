/* An input that nearly always has one value is compared on its few other rows, which a simple
 * sample would miss. Those rows are therefore sampled more often, and weighted down to match. */
#ifndef BCAT_APC_RARE_H
#define BCAT_APC_RARE_H

#include "apc/cells.h"

/* The cells are whole rows in sorted order, whose starts are a simple sample of `size` rows. Adds
 * at most half as many again, on average. */
bcat_status bcat__oversample_rare_rows(const bcat_apc *apc, size_t size, bcat__cells *cells,
                                       bcat_error *err);

/* The value of most rows, if there is one; else any. */
double bcat__majority(const bcat_apc *apc, const bcat__key *data);

#endif
