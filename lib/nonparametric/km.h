#ifndef BCAT_NONPARAMETRIC_KM_H
#define BCAT_NONPARAMETRIC_KM_H

#include "nonparametric/life_table.h"

#include <bayescat/km.h>

typedef struct bcat__km_group {
    const char *name;
    double rows;
    double follow_up; /* See bcat__follow_up. */
    bcat__life_table table;
} bcat__km_group;

struct bcat_km {
    bcat__arena arena;
    bcat_dataset *data;
    size_t count;
    bcat__km_group *groups;
};

/* The table of bcat_km_survival or bcat_km_incidence at the curves' own times: all of them if they
 * are at most `most`, and else about that many. */
bcat_status bcat__km_outline(const bcat_km *km, bool incidence, size_t most, bcat_table **out,
                             bcat_error *err);

#endif
