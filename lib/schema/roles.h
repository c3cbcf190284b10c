#ifndef BCAT_SCHEMA_ROLES_H
#define BCAT_SCHEMA_ROLES_H

#include "core/memory.h"

#include <bayescat/roles.h>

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

struct bcat_roles {
    bcat__arena arena;
    bcat__role *first;
    bcat_blank blank;
};

/* The first role of this kind, or NULL. */
const bcat__role *bcat__role_of(const bcat_roles *roles, bcat__role_kind kind);

#endif
