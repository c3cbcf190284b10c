/* Samples simulated from a model, each measured as the data are. */
#ifndef BCAT_CHECKS_REPLICATES_H
#define BCAT_CHECKS_REPLICATES_H

#include "checks/subjects.h"
#include "core/control.h"
#include "predict/posterior.h"

/* The data follow the replicates, as one more sample. */
enum { BCAT_REPLICATES = 200, BCAT_OBSERVED = BCAT_REPLICATES, BCAT_SAMPLES };

/* A sample at one time. Events and exposure are since the time before. */
typedef struct bcat__sample_point {
    double survival, incidence, events, exposure;
} bcat__sample_point;

/* The replicates of one group. */
typedef struct bcat__replicates {
    const bcat__posterior *posterior;
    const bcat_dataset *data;
    const bcat__group_subjects *cohort;
    const bcat__life_table *observed;
    size_t size; /* Of each replicate. */
    size_t count;
    const double *times;
    uint64_t seed;
    bcat__sample_point *measures; /* [sample][cause][time] */
} bcat__replicates;

/* Fills in the measures, which the arena owns. Reports the group's share of the progress. */
bcat_status bcat__replicates_run(bcat__replicates *replicates, const bcat_control *control,
                                 bcat__arena *arena, bcat_error *err);

/* A sample's measures of a cause, one per time. */
static inline bcat__sample_point *bcat__measures_of(const bcat__replicates *replicates,
                                                    size_t sample, size_t cause)
{
    size_t causes = replicates->cohort->subjects.causes;
    return replicates->measures + (sample * causes + cause) * replicates->count;
}

#endif
