/* Lays out rows for a family's fast path: those with the same inputs become one case. */
#ifndef BCAT_MODELS_COLLAPSE_H
#define BCAT_MODELS_COLLAPSE_H

#include "models/design.h"

/* Also adds up, in `scores`, each slot's covariate over the events: the part of the log-likelihood
 * that is linear in the coefficients. */
bcat_status bcat__collapse_rows(bcat__designer *d, double *scores, bcat_error *err);

#endif
