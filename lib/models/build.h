/* Binds a specification to rows. */
#ifndef BCAT_MODELS_BUILD_H
#define BCAT_MODELS_BUILD_H

#include "models/model.h"

/* The same parameters, breaks and priors over a dataset derived from the model's own. */
bcat_status bcat__model_rebind(const bcat_model *model, const bcat_dataset *data, bcat_model **out,
                               bcat_error *err);

#endif
