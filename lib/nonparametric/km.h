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

#endif
