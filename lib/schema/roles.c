#include "schema/roles.h"

#include "core/error.h"
#include "core/text.h"
#include "table/table.h"

static const char *keep(bcat_roles *roles, const char *text)
{
    return text ? bcat__arena_format(&roles->arena, "%s", text) : nullptr;
}

bcat_status bcat__roles_assign(bcat_roles *roles, bcat__role_kind kind, const char *column,
                               const char *value, bcat_error *err)
{
    BCAT_REQUIRE(roles);
    bcat__role *role = bcat__take(&roles->arena, 1, sizeof *role);
    bcat__role assigned = {
        .kind = kind, .column = keep(roles, column), .value = keep(roles, value)};
    if (roles->arena.failed) {
        roles->arena.failed = false;
        return bcat__out_of_memory(err);
    }
    bcat__role **link = &roles->first;
    while (*link &&
           ((*link)->kind != kind || (kind >= BCAT_ROLE_CAUSE && kind != BCAT_ROLE_STRATA)))
        link = &(*link)->next;
    assigned.next = *link ? (*link)->next : nullptr;
    *role = assigned;
    *link = role;
    return BCAT_OK;
}

bcat_status bcat__roles_set_condition(bcat_roles *roles, const bcat__condition *condition,
                                      bcat_error *err)
{
    const char **values = bcat__take(&roles->arena, condition->count, sizeof *values);
    for (size_t i = 0; values && i < condition->count; i++)
        values[i] = keep(roles, condition->values[i]);
    if (roles->arena.failed)
        return bcat__out_of_memory(err);
    roles->condition = *condition;
    roles->condition.values = values;
    return BCAT_OK;
}

void bcat__test_levels(const bcat__condition *condition, const bcat_table *categories,
                       uint8_t otherwise, uint8_t *met)
{
    bool ordered = condition->below != condition->above;
    for (size_t level = 0; level < bcat_table_levels(categories, 0); level++) {
        const char *text = bcat_table_level(categories, 0, level);
        bool meets = !ordered && condition->above;
        double value;
        if (ordered && bcat__parse_value(text, BCAT_COLUMN_NUMBER, &value))
            meets = value < condition->bound   ? condition->below
                    : value > condition->bound ? condition->above
                                               : condition->equal;
        met[level] = meets ? 1 : otherwise;
    }
    for (size_t i = 0; i < condition->count && !ordered; i++) {
        uint32_t level = bcat__table_find_level(categories, 0, condition->values[i]);
        if (level != BCAT_MISSING_LEVEL)
            met[level] = condition->equal ? 1 : otherwise;
    }
}

const bcat__role *bcat__role_of(const bcat_roles *roles, bcat__role_kind kind)
{
    const bcat__role *role = roles->first;
    while (role && role->kind != kind)
        role = role->next;
    return role;
}

bcat_status bcat_roles_new(const char *time, const char *event, const char *value, bcat_roles **out,
                           bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(time);
    if (value && !event)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a value marks the event, but no column holds it");
    bcat_roles *roles = bcat__alloc(1, sizeof *roles);
    if (!roles || bcat__roles_assign(roles, BCAT_ROLE_TIME, time, nullptr, err) != BCAT_OK ||
        (event && bcat__roles_assign(roles, BCAT_ROLE_EVENT, event, value, err) != BCAT_OK)) {
        bcat_roles_free(roles);
        return bcat__out_of_memory(err);
    }
    *out = roles;
    return BCAT_OK;
}

bcat_status bcat_roles_set_group(bcat_roles *roles, const char *column, const char *value,
                                 bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_GROUP, column, value, err);
}

bcat_status bcat_roles_set_origin(bcat_roles *roles, const char *column, const char *until,
                                  bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_ORIGIN, column, until, err);
}

bcat_status bcat_roles_set_entry(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_ENTRY, column, nullptr, err);
}

bcat_status bcat_roles_set_count(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_COUNT, column, nullptr, err);
}

bcat_status bcat_roles_set_subject(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_SUBJECT, column, nullptr, err);
}

bcat_status bcat_roles_set_censored(bcat_roles *roles, const char *value, bcat_error *err)
{
    BCAT_REQUIRE(value);
    return bcat__roles_assign(roles, BCAT_ROLE_CENSORED, nullptr, value, err);
}

bcat_status bcat_roles_add_cause(bcat_roles *roles, const char *value, bcat_error *err)
{
    BCAT_REQUIRE(value);
    return bcat__roles_assign(roles, BCAT_ROLE_CAUSE, nullptr, value, err);
}

bcat_status bcat_roles_add_covariate(bcat_roles *roles, const char *column, const char *value,
                                     bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_COVARIATE, column, value, err);
}

bcat_status bcat_roles_add_category(bcat_roles *roles, const char *column, const char *reference,
                                    bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_CATEGORY, column, reference, err);
}

bcat_status bcat_roles_add_interaction(bcat_roles *roles, const char *first, const char *second,
                                       bcat_error *err)
{
    BCAT_REQUIRE(first);
    BCAT_REQUIRE(second);
    return bcat__roles_assign(roles, BCAT_ROLE_INTERACTION, first, second, err);
}

bcat_status bcat_roles_add_pooled(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_POOLED, column, nullptr, err);
}

bcat_status bcat_roles_set_upper(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_UPPER, column, nullptr, err);
}

bcat_status bcat_roles_set_until(bcat_roles *roles, const char *until, bcat_error *err)
{
    BCAT_REQUIRE(until);
    return bcat__roles_assign(roles, BCAT_ROLE_UNTIL, nullptr, until, err);
}

bcat_status bcat_roles_set_weight(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_WEIGHT, column, nullptr, err);
}

bcat_status bcat_roles_add_smooth(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_SMOOTH, column, nullptr, err);
}

bcat_status bcat_roles_set_strata(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_STRATA, column, nullptr, err);
}

bcat_status bcat_roles_keep_missing(bcat_roles *roles, const char *column, bcat_error *err)
{
    BCAT_REQUIRE(column);
    return bcat__roles_assign(roles, BCAT_ROLE_MISSING_LEVEL, column, nullptr, err);
}

bcat_status bcat_roles_set_blank(bcat_roles *roles, bcat_blank meaning, bcat_error *err)
{
    BCAT_REQUIRE(roles);
    if ((unsigned)meaning > BCAT_BLANK_WAITING)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "meaning is %d, which is not a bcat_blank",
                          meaning);
    roles->blank = meaning;
    return BCAT_OK;
}

void bcat_roles_free(bcat_roles *roles)
{
    if (roles)
        bcat__arena_release(&roles->arena);
    free(roles);
}
