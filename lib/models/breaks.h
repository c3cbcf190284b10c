#ifndef BCAT_MODELS_BREAKS_H
#define BCAT_MODELS_BREAKS_H

#include "dataset/pieces.h"

/* Breaks at quantiles of the events, and wherever else a crude hazard clearly changes. */
bcat_status bcat__choose_pieces(const bcat_dataset *data, bool daily, bcat__arena *arena,
                                bcat__pieces *pieces, bcat_error *err);

#endif
