/* Rows that a fit has not seen, with what became of them and what it predicted. */
#ifndef BCAT_VALIDATION_HELD_OUT_H
#define BCAT_VALIDATION_HELD_OUT_H

#include "nonparametric/life_table.h"

enum { BCAT_MOST_FOLDS = 100 };

typedef struct bcat__held_out {
    bcat__arena arena;
    bcat_dataset *data;
    size_t inputs;
    const double *const *values; /* The fit's inputs. */
    size_t parts;                /* Each is predicted by one fit, and has consecutive rows. */
    size_t starts[BCAT_MOST_FOLDS + 1];
    size_t folds; /* As reported. */
    const char *note;

    /* Each subject from its entry, which is time 0 here, up to its first outcome. */
    bcat__spells spells;
    bool cut_short; /* Some spell ends early, because its subject's inputs change. */
    double horizon;
    double ranking_time; /* At which rows are ranked, on the data's own scale of time. */

    double *ranking; /* By row: higher for a greater hazard. */
    double *risk;    /* By row, of one that begins a spell; else NaN. */
} bcat__held_out;

typedef struct bcat__measure {
    double value, se;
} bcat__measure;

/* Given the members up to `note`, fills in the rest and makes room for the predictions. */
bcat_status bcat__follow_held_out(bcat__held_out *held, double horizon, bcat_error *err);

/* The infinitesimal jackknife's standard error, from the derivatives of an estimate by the log
 * weights of the listed rows, or with NULL of the first. A subject's rows count as one. Needs
 * `sums`, which holds a zero for each subject and is left so. */
double bcat__jackknife(const bcat_dataset *data, size_t count, const uint32_t *rows,
                       const double *influences, double *sums);

void bcat__held_out_release(bcat__held_out *held);

#endif
