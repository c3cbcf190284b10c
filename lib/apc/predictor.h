/* A predictor that is part of the library. */
#ifndef BCAT_APC_PREDICTOR_H
#define BCAT_APC_PREDICTOR_H

#include <bayescat/apc.h>

/* The most rows in one call of a built-in predictor, and the default for a user's. A batch of a few
 * inputs stays in the first cache. */
enum { BCAT_APC_BATCH = 512 };

typedef struct bcat__batch {
    size_t draw, rows;
    const double *const *inputs; /* As for bcat_predict_fn. */
    double *prediction;
    double *scratch; /* This thread's own, aligned, and kept from one call to the next. */
    bool repeated;   /* Only the draw has changed since this thread's last call. */
} bcat__batch;

/* `predict` runs on several threads at once. */
typedef struct bcat__predictor {
    void (*predict)(const void *user, const bcat__batch *batch);
    void (*release)(void *user); /* May be NULL. */
    void *user;
    size_t draws;   /* bcat_apc_set_draws may lower it, to use the first few, but not raise it. */
    size_t scratch; /* Doubles for each thread. */
} bcat__predictor;

#endif
