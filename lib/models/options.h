#ifndef BCAT_MODELS_OPTIONS_H
#define BCAT_MODELS_OPTIONS_H

#include "core/memory.h"

#include <bayescat/model.h>

/* A prior, or a column with a special effect. The latest comes first. */
typedef struct bcat__setting {
    struct bcat__setting *next;
    bcat_prior prior;
    const char *name;
    double first, second;
} bcat__setting;

typedef enum bcat__break_rule {
    BCAT_BREAKS_DEFAULT,
    BCAT_BREAKS_GIVEN,
    BCAT_BREAKS_CHOSEN
} bcat__break_rule;

struct bcat_model_options {
    bcat__arena arena;
    bcat__setting *priors, *changing, *curing;
    size_t prior_count;
    bcat__break_rule break_rule;
    size_t break_count;
    const double *breaks;
    const char *baseline; /* NULL for the coding's own. */
    double step;          /* NaN to choose. */
    bool cure, exact;
    size_t length;
};

extern const bcat_model_options bcat__default_options;

/* Options as one model reads them, noting which priors found their variable. */
typedef struct bcat__choices {
    const bcat_model_options *options;
    bool *used; /* [prior_count] */
} bcat__choices;

/* Replaces the two numbers if the user set this prior. True if it was set by name. */
bool bcat__choose_prior(bcat__choices *choices, bcat_prior prior, const char *name, double *first,
                        double *second);

/* Fails if a prior names a variable that never asked for it. */
bcat_status bcat__check_choices(const bcat__choices *choices, bcat_error *err);

#endif
