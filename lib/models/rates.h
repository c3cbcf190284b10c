/* The fast path of one constant chance or rate per cause and group, which needs only their totals.
 * It alone has latent waits. */
#ifndef BCAT_MODELS_RATES_H
#define BCAT_MODELS_RATES_H

#include "models/model.h"

extern const bcat__evaluator bcat__rates;

#endif
