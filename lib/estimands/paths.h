/* Follows subjects whose covariates change, or who enter late.
 *
 * No one set of cases stands for them, so time is cut into stages, and each has the mixture of the
 * rows that were at risk in it. The curve is then the model's counterpart of Kaplan-Meier's. */
#ifndef BCAT_ESTIMANDS_PATHS_H
#define BCAT_ESTIMANDS_PATHS_H

#include "dataset/dataset.h"
#include "estimands/mixtures.h"

typedef struct bcat__paths {
    bcat__pieces stages; /* One, if the subjects all start together and stay as they are. */
    const bool *first;   /* Whether a row is its subject's first, or NULL if all are. */
} bcat__paths;

bcat_status bcat__find_paths(const bcat__spec *spec, const bcat_dataset *data, bcat__arena *arena,
                             bcat__paths *paths, bcat_error *err);

/* Writes [group][stage] sets; those of a group with no row have no cases. The mixer's values may
 * depart from the data's, and rows then count by the chance of having got as far with them. */
bcat_status bcat__mix_paths(const bcat__mixer *mixer, const bcat_dataset *data,
                            const bcat__paths *paths, bcat__risk_set *sets, bcat_error *err);

#endif
