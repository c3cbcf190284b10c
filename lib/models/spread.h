/* The centre and scale by which a number is standardised, and so the unit of its default prior. */
#ifndef BCAT_MODELS_SPREAD_H
#define BCAT_MODELS_SPREAD_H

#include "baselines/baseline.h"
#include "dataset/dataset.h"

typedef struct bcat__spread {
    double centre, scale;
    bool outlying; /* A few values far from the rest set the scale. */
} bcat__spread;

/* The mean, and the sd or, if there are two values, their gap. Outliers are left out where their
 * scale would hold back an effect that the other rows show and that they do not contradict. */
bcat__spread bcat__spread_of(const bcat__family *family, const bcat_dataset *data,
                             const double *values);

/* The same, with the outliers. */
bcat__spread bcat__whole_spread(const bcat_dataset *data, const double *values);

#endif
