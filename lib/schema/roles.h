#ifndef BCAT_SCHEMA_ROLES_H
#define BCAT_SCHEMA_ROLES_H

#include "core/memory.h"

#include <bayescat/roles.h>
#include <bayescat/table.h>

typedef enum bcat__role_kind {
    /* A later one of these replaces an earlier one. */
    BCAT_ROLE_TIME,
    BCAT_ROLE_UPPER,
    BCAT_ROLE_EVENT,
    BCAT_ROLE_GROUP,
    BCAT_ROLE_ORIGIN,
    BCAT_ROLE_UNTIL,
    BCAT_ROLE_ENTRY,
    BCAT_ROLE_COUNT,
    BCAT_ROLE_WEIGHT,
    BCAT_ROLE_SUBJECT,
    BCAT_ROLE_CENSORED,
    /* These accumulate. */
    BCAT_ROLE_CAUSE,
    BCAT_ROLE_INTERACTION,
    BCAT_ROLE_MISSING_LEVEL,
    /* These make an input of their column. */
    BCAT_ROLE_COVARIATE,
    BCAT_ROLE_CATEGORY,
    BCAT_ROLE_POOLED,
    BCAT_ROLE_SMOOTH,
    BCAT_ROLE_STRATA
} bcat__role_kind;

typedef struct bcat__role {
    struct bcat__role *next;
    bcat__role_kind kind;
    const char *column; /* NULL for a role that is only a value. */
    const char *value;  /* The second argument of the setter. */
} bcat__role;

/* Which outcomes are the event, where no one value is: those on the marked sides of the bound. If
 * both sides or neither are marked, the values stand in its place, and may be text. */
typedef struct bcat__condition {
    bool below, equal, above;
    double bound;
    size_t count; /* 0 if there is no condition. */
    const char *const *values;
} bcat__condition;

struct bcat_roles {
    bcat__arena arena;
    bcat__role *first;
    bcat_blank blank;
    bcat__condition condition;
    /* A category's first level is its reference, and 1 is the event whatever the column's name. */
    bool follows_r;
};

/* What every setter does. */
bcat_status bcat__roles_assign(bcat_roles *roles, bcat__role_kind kind, const char *column,
                               const char *value, bcat_error *err);

/* Copies the condition. The event's role must have no value. */
bcat_status bcat__roles_set_condition(bcat_roles *roles, const bcat__condition *condition,
                                      bcat_error *err);

/* Sets `met` to 1 for each level of a table of categories that meets the condition, and to
 * `otherwise` for the rest. */
void bcat__test_levels(const bcat__condition *condition, const bcat_table *categories,
                       uint8_t otherwise, uint8_t *met);

/* The first role of this kind, or NULL. */
const bcat__role *bcat__role_of(const bcat_roles *roles, bcat__role_kind kind);

#endif
