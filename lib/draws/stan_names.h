/* The variables as Stan would declare them: arrays with plain names and whole indices from 1. */
#ifndef BCAT_DRAWS_STAN_NAMES_H
#define BCAT_DRAWS_STAN_NAMES_H

#include "core/memory.h"

#include <bayescat/draws.h>

typedef struct bcat__stan_column {
    size_t variable;
    const char *name; /* As in `beta.2`. */
} bcat__stan_column;

/* One for each variable, in the order of the file. The arena owns them, and records a failure. */
const bcat__stan_column *bcat__stan_columns(const bcat_draws *draws, bcat__arena *arena);

#endif
