/* Turns sums into result tables. */
#ifndef BCAT_APC_SUMMARY_H
#define BCAT_APC_SUMMARY_H

#include "apc/tally.h"

/* `tallies` covers each chosen input in turn. */
bcat_status bcat__summarise_tallies(const bcat_apc *apc, double *tallies, bcat_table **out,
                                    bcat_error *err);

bcat_status bcat__summarise_rows(const bcat_apc *apc, size_t input, const uint32_t *first_alike,
                                 const bcat__comparison *by_row, bcat_table **out, bcat_error *err);

#endif
