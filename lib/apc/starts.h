/* Samples the start rows of an input that mostly has one value. Few rows then have a partner with
 * another, and those carry the whole comparison. A simple sample would miss them, and with them the
 * evidence of its own error. */
#ifndef BCAT_APC_STARTS_H
#define BCAT_APC_STARTS_H

#include "apc/neighbours.h"

typedef struct bcat__start_sample {
    double *chances; /* At each cell's first row. NULL if they are equal. */
    double mean_chance;
} bcat__start_sample;

/* Takes up to `size` rows, favouring those whose partners differ from them if such are rare. The
 * cells are in sorted order. */
bcat_status bcat__sample_telling_starts(const bcat__neighbours *neighbours, size_t input,
                                        size_t size, bcat__cells *cells, bcat__arena *arena,
                                        bcat__start_sample *sample, bcat_error *err);

#endif
