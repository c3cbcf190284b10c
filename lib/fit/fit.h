#ifndef BCAT_FIT_FIT_H
#define BCAT_FIT_FIT_H

#include "models/model.h"
#include "predict/posterior.h"

#include <bayescat/fit.h>

/* How the sampler's density stood to the exact one. */
typedef struct bcat__approximation {
    double rows, sampled;        /* In the data, and in each gradient. */
    double error, largest_error; /* Of the log-density: see bcat__density_error. */
    double checked, attempts;
} bcat__approximation;

struct bcat_fit {
    bcat__references references;
    bcat__arena arena;
    const bcat__spec *spec;
    bcat_model *model; /* An outline, with no density. NULL for a fit that was loaded. */
    bcat_draws *draws;
    bcat__posterior posterior; /* Chain after chain. */
    bcat__approximation approximation;
};

/* `model` may be NULL. */
bcat_status bcat__fit_new(const bcat__spec *spec, const bcat_model *model, const bcat_draws *draws,
                          bcat_fit **out, bcat_error *err);

/* Another reference, to be released with bcat_fit_free. */
bcat_fit *bcat__fit_retain(const bcat_fit *fit);

/* Fails for a fit that has no training rows, saying that `what` needs them. */
bcat_status bcat__require_rows(const bcat_fit *fit, const char *what, bcat_error *err);

#endif
