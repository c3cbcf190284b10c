/* What the two ways of working out curves share. See curves.h for the meaning of the calls. */
#ifndef BCAT_PREDICT_ENGINE_H
#define BCAT_PREDICT_ENGINE_H

#include "predict/posterior.h"

/* One thread's workspace. */
typedef struct bcat__curves {
    const bcat__spec *spec;
    const struct bcat__curve_engine *engine;
    size_t capacity;
    double *memory;
    bool recurs; /* The event ends no wait, so its incidence is its expected number. */

    size_t lanes;
    double start, onset; /* Curves are level from the first to the second. */
    size_t first, end;   /* The pieces between there and the horizon. */
    bool crossed;        /* Closed forms: the state at each piece's start is known. */
    double reached;      /* How far the integrals have come, */
    double stride;       /* and the next step to try. */
} bcat__curves;

/* For each of `count` draws, the mixture of `cases` lanes, with weights that sum to 1. */
typedef struct bcat__mixtures {
    size_t cases, count;
    const double *weights;
} bcat__mixtures;

/* Subjects who are still waiting at their entry. */
typedef struct bcat__sampled_waits {
    size_t count;
    const uint32_t *lanes;
    const double *entries;
    double *times;     /* May come out infinite. */
    uint8_t *outcomes; /* The cause, plus 1. */
} bcat__sampled_waits;

typedef struct bcat__curve_engine {
    size_t (*arrays)(const bcat__spec *spec); /* How many of `capacity` doubles it needs. */
    void (*set)(bcat__curves *curves, const bcat__lane_source *source);
    void (*survival)(bcat__curves *curves, double time, double *out);
    void (*area)(bcat__curves *curves, double time, double *out);
    void (*incidence)(bcat__curves *curves, size_t cause, double time, double *out);
    void (*hazard)(bcat__curves *curves, size_t cause, double time, double *out);
    void (*invert)(bcat__curves *curves, const bcat__mixtures *mixtures, double *values);
    void (*sample)(bcat__curves *curves, const bcat__sampled_waits *waits, bcat__random *random);
} bcat__curve_engine;

/* For any family, by quadrature and root finding. */
BCAT_DECLARE_KERNELS(bcat__curve_engine)

/* The fast path of constant pieces, in closed form. */
extern const bcat__curve_engine bcat__closed_form;

#endif
