/* Who was at risk and who left at each time, and the product-limit estimates that follow. */
#ifndef BCAT_NONPARAMETRIC_LIFE_TABLE_H
#define BCAT_NONPARAMETRIC_LIFE_TABLE_H

#include "dataset/dataset.h"

#include <math.h>

/* Times within this factor of each other differ only by rounding. */
#define BCAT_TIED (1 + 0x1p-26)

/* Rows that were at risk over (entry, time]. One that enters at 0 is at risk at 0 too. */
typedef struct bcat__spells {
    size_t rows, causes;
    double *entry; /* NULL for all 0. */
    double *time;
    double *count; /* NULL for all 1. */
    uint8_t *outcome;
    uint32_t *row; /* In the dataset. */
} bcat__spells;

/* Room for `rows` spells of the dataset's kind, with counts only for sampling weights. Check the
 * arena afterwards. */
bcat__spells bcat__spells_take(const bcat_dataset *data, size_t rows, bcat__arena *arena);

/* A copy of each group's rows or, unless `by_group`, of all as one. NULL if the arena fails. */
bcat__spells *bcat__spells_of(const bcat_dataset *data, bool by_group, bcat__arena *arena);

/* Nobody enters or leaves between steps. There may be steps at which nobody does. */
typedef struct bcat__life_table {
    size_t steps;
    double *time, *at_risk, *censored;
    double *ended;  /* By any cause. */
    double *events; /* [cause][step] */
    /* NULL, or the events are estimates: they give no variance, and those of a step lie anywhere
     * from its time here to its own. */
    double *earliest;
} bcat__life_table;

/* Takes O(rows) time. The arena owns the result. */
bcat_status bcat__life_table_init(bcat__life_table *table, const bcat__spells *spells,
                                  bcat__arena *arena, bcat_error *err);

/* A sum over the survival curve so far, with its covariance with the survival. */
typedef struct bcat__integral {
    double value, variance, covariance;
} bcat__integral;

/* The estimates up to a time that only advances. Variances are by the delta method. */
typedef struct bcat__walk {
    const bcat__life_table *table;
    size_t cause, next_step;
    double time, at_risk;
    double survival, variance;
    double hazard; /* The cause's, cumulated. */
    bcat__integral area, incidence;
    double ended, events, censored, exposure; /* Over the last stride. */
} bcat__walk;

static inline bcat__walk bcat__walk_start(const bcat__life_table *table, size_t cause)
{
    return (bcat__walk){
        .table = table, .cause = cause, .survival = 1, .variance = table->earliest ? NAN : 0};
}

void bcat__walk_to(bcat__walk *walk, double time);

/* Fails unless a caller's times are finite, ascending, and not negative. */
bcat_status bcat__check_times(size_t count, const double *times, bcat_error *err);

#endif
