/* Collapses a regression's rows into the blocks that the kernel streams through. */
#ifndef BCAT_MODELS_DESIGN_H
#define BCAT_MODELS_DESIGN_H

#include "models/terms.h"

/* Also adds up, in `scores` [cause][slots + 1], each slot's covariate over the events. The
 * log-likelihood is then scores . coefficients less the cumulative hazard. */
bcat_status bcat__design_build(bcat_model *model, bcat__design *design, double *scores,
                               bcat_error *err);

#endif
