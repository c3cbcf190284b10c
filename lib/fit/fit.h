#ifndef BCAT_FIT_FIT_H
#define BCAT_FIT_FIT_H

#include "models/posterior.h"

#include <bayescat/fit.h>

struct bcat_fit {
    bcat__references references;
    bcat__arena arena;
    bcat_model *model;
    bcat_draws *draws;
    bcat__posterior posterior; /* Chain after chain. */
};

/* Another reference, to be released with bcat_fit_free. */
bcat_fit *bcat__fit_retain(const bcat_fit *fit);

#endif
