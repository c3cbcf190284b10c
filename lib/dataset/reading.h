/* What the steps share by which a table becomes a dataset. */
#ifndef BCAT_DATASET_READING_H
#define BCAT_DATASET_READING_H

#include "dataset/dataset.h"
#include "schema/roles.h"

/* The columns of moments, by source row. Those that have no role are NULL. */
typedef struct bcat__timeline {
    const double *origins, *entries, *ends, *uppers;
    bool calendar; /* Only the day of a moment counts. */
    double until;  /* Infinite if observation has no common end. */
} bcat__timeline;

typedef struct bcat__reading {
    const bcat_roles *roles;
    bcat_dataset *data;
    bcat__schema *schema;
    bcat__arena scratch;
    bcat__timeline line;
    bcat_table *outcomes;      /* The event column as categories, or NULL. */
    uint8_t *outcome_of_level; /* Competing outcomes are told apart only once rows are chosen. */
    bool flags;                /* The outcomes say in so many words which rows are censored. */
} bcat__reading;

/* A source row's level among the outcomes. */
static inline uint32_t bcat__outcome_level(const bcat__reading *reading, size_t source_row)
{
    return reading->outcomes ? bcat__table_codes(reading->outcomes, 0)[source_row]
                             : BCAT_MISSING_LEVEL;
}

/* Whether a source row has an outcome that is not censoring. */
static inline bool bcat__has_ended(const bcat__reading *reading, size_t source_row)
{
    uint32_t level = bcat__outcome_level(reading, source_row);
    return level != BCAT_MISSING_LEVEL && reading->outcome_of_level[level] != BCAT_CENSORED;
}

static inline bool bcat__same_column(const bcat_table *table, const char *a, const char *b)
{
    size_t first, second;
    return bcat_table_find(table, a, &first, nullptr) == BCAT_OK &&
           bcat_table_find(table, b, &second, nullptr) == BCAT_OK && first == second;
}

/* Whether a missing cell of this column is a level of its own. */
static inline bool bcat__keeps_missing(const bcat__reading *reading, const char *column)
{
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (role->kind == BCAT_ROLE_MISSING_LEVEL &&
            bcat__same_column(reading->data->source, role->column, column))
            return true;
    return false;
}

#endif
