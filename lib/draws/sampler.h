/* How the sampler fared in each chain. */
#ifndef BCAT_DRAWS_SAMPLER_H
#define BCAT_DRAWS_SAMPLER_H

#include "draws/store.h"

typedef struct bcat__chain_record {
    double divergences, saturated; /* Counts of draws. */
    double mean_depth, step_size, acceptance, ebfmi, gradients;
} bcat__chain_record;

/* Only for draws that have statistics. */
bcat__chain_record bcat__record_of_chain(const bcat_draws *draws, size_t chain);

#endif
