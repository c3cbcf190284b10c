/* Under sampling weights, or with events that cluster within subjects, the likelihood's curvature H
 * misstates the uncertainty. With S the posterior's covariance and J that of the subjects' scores,
 * the right one is S + S (J - H) S. The draws are stretched about the mode to have it, after
 * Williams and Savitsky (2021). */
#ifndef BCAT_MODELS_SANDWICH_H
#define BCAT_MODELS_SANDWICH_H

#include "models/model.h"

bool bcat__needs_sandwich(const bcat_dataset *data);

/* Sets the stretch of a regression that nothing shares yet. */
bcat_status bcat__add_sandwich(bcat_model *model, bcat_error *err);

#endif
