/* Works out a specification's terms, slots and variables from its definition. */
#ifndef BCAT_SPEC_LAYOUT_H
#define BCAT_SPEC_LAYOUT_H

#include "spec/spec.h"

/* Leaves the priors blank. */
bcat_status bcat__lay_out(bcat__spec *spec, bcat_error *err);

#endif
