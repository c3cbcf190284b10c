/* Makes the choices that turn a dataset, a coding and options into a specification. */
#ifndef BCAT_MODELS_SPECIFY_H
#define BCAT_MODELS_SPECIFY_H

#include "dataset/dataset.h"
#include "models/options.h"
#include "spec/spec.h"

/* Even on failure, `out` may need releasing. */
bcat_status bcat__specify(const bcat_dataset *data, bcat_coding coding,
                          const bcat_model_options *options, bcat__spec **out, bcat_error *err);

#endif
