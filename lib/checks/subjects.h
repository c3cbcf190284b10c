/* Subjects like a dataset's, whose waits are to be simulated. */
#ifndef BCAT_CHECKS_SUBJECTS_H
#define BCAT_CHECKS_SUBJECTS_H

#include "core/random.h"
#include "nonparametric/life_table.h"

#include <math.h>

enum { BCAT_USUAL_SUBJECTS = 25000, BCAT_MAX_SUBJECTS = 10000000 };

/* The part that comes from one group. A start/stop row stands as a subject of its own, which
 * leaves every hazard as it is. */
typedef struct bcat__group_subjects {
    size_t group;
    double share, before;   /* Of the dataset's subjects: its own, and earlier groups'. */
    bcat__life_table table; /* Of the whole group. */
    double last_time;       /* Of the whole group. */
    bcat__spells subjects;  /* As they were observed. */
    double *limit;          /* When each is censored. May be infinite. */
} bcat__group_subjects;

typedef struct bcat__subjects {
    size_t count;
    bcat__group_subjects *groups; /* Those that have rows. */
    size_t subjects;
} bcat__subjects;

/* Chooses about `size` subjects or, for 0, all of them up to BCAT_USUAL_SUBJECTS. */
bcat_status bcat__choose_subjects(bcat__subjects *cohorts, const bcat_dataset *data, size_t size,
                                  uint64_t seed, bcat__arena *arena, bcat_error *err);

/* The group's part of `size` subjects: at least 1. */
size_t bcat__group_part(const bcat__group_subjects *cohort, size_t size);

/* Choice `k` of `wanted` among `total` things: one from the k-th of equal stretches. So choices
 * ascend, and repeat only if there are too few things. */
static inline double bcat__choose(size_t k, size_t wanted, double total, bcat__random *random)
{
    if ((double)wanted == total)
        return (double)k;
    double first = floor((double)k * total / (double)wanted);
    double end = floor((double)(k + 1) * total / (double)wanted);
    return first + floor(bcat__uniform(random) * (end - first));
}

#endif
