#include "dataset/outcomes.h"

#include "core/error.h"
#include "core/text.h"

#include <ctype.h>
#include <strings.h>

/* Marks an outcome that competes, but has no cause yet. */
enum { UNASSIGNED = UINT8_MAX };

/* An outcome rarer than this says too little for a hazard of its own. */
constexpr double RARE_SHARE = 0.05;

static uint8_t add_cause(bcat__schema *schema, const char *name)
{
    schema->cause_names[schema->causes++] = bcat__arena_format(&schema->arena, "%s", name);
    return (uint8_t)schema->causes;
}

/* Under such a name, 1 marks the event in some files and censoring in others. */
static bool may_flag_censoring(const char *name)
{
    static const char *const stems[] = {"censor", "cnsr", "censur", "zensi", "suspen", "alive"};
    static const char *const words[] = {"cens",     "cen",     "survived", "living",  "active",
                                        "retained", "ongoing", "waiting",  "running", "stayed"};
    for (const char *at = name; *at; at++) {
        for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
            if (strncasecmp(at, stems[i], strlen(stems[i])) == 0)
                return true;
        bool starts_word = at == name || !isalpha((unsigned char)at[-1]) ||
                           (islower((unsigned char)at[-1]) && isupper((unsigned char)*at));
        for (size_t i = 0; starts_word && i < sizeof words / sizeof *words; i++)
            if (strncasecmp(at, words[i], strlen(words[i])) == 0 &&
                !isalpha((unsigned char)at[strlen(words[i])]))
                return true;
    }
    return false;
}

/* Lists the values and proposes none, since any of them may be the censoring. */
static bcat_status ask_for_value(const bcat__reading *reading, const char *place, const char *doubt,
                                 bcat_error *err)
{
    const char *column = reading->schema->event_column;
    size_t levels = bcat_table_levels(reading->outcomes, 0);
    char found[96] = "";
    for (size_t level = 0, used = 0; level < bcat__min(levels, 4); level++, used = strlen(found))
        bcat__format(found + used, sizeof found - used, "%s\"%.18s\"", level ? ", " : "",
                     bcat_table_level(reading->outcomes, 0, level));
    return bcat__fail(err, BCAT_ERR_DATA,
                      "%scolumn \"%.40s\": %s; name the value that marks the event, as in "
                      "%.40s=VALUE; found %s%s",
                      place, column, doubt, column, found, levels > 4 ? ", ..." : "");
}

static bcat_status classify_flags(bcat__reading *reading, bcat_error *err)
{
    const uint32_t *codes = bcat__table_codes(reading->outcomes, 0);
    for (size_t level = 0; level < bcat_table_levels(reading->outcomes, 0); level++) {
        const char *text = bcat_table_level(reading->outcomes, 0, level);
        int truth = bcat__truth(text);
        reading->outcome_of_level[level] = truth > 0;
        for (size_t row = 0; truth < 0 && row < bcat_table_rows(reading->outcomes); row++) {
            if (codes[row] != level)
                continue;
            char place[40], doubt[48];
            bcat__format(place, sizeof place, "%s, ",
                         bcat__table_place(reading->data->source, row).text);
            bcat__format(doubt, sizeof doubt, "\"%.24s\" is not 0 or 1", text);
            return ask_for_value(reading, place, doubt, err);
        }
    }
    if (!reading->roles->follows_r && may_flag_censoring(reading->schema->event_column))
        return ask_for_value(reading, "", "by its name, 1 may mark the waits that have not ended",
                             err);
    reading->flags = true;
    add_cause(reading->schema, "event");
    return BCAT_OK;
}

static bcat_status name_outcome(bcat__reading *reading, const char *value, bool censoring,
                                bcat_error *err)
{
    uint32_t level;
    BCAT_TRY(bcat__table_require_level(reading->outcomes, 0, value, &level, err));
    if (reading->outcome_of_level[level] != UNASSIGNED)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the outcome \"%s\" has two roles", value);
    if (reading->schema->causes + 1 >= BCAT_MAX_CAUSES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "more than %d causes", BCAT_MAX_CAUSES - 1);
    reading->outcome_of_level[level] =
        censoring ? BCAT_CENSORED : add_cause(reading->schema, value);
    return BCAT_OK;
}

bcat_status bcat__classify_outcomes(bcat__reading *reading, bcat_error *err)
{
    bcat__schema *schema = reading->schema;
    const bcat__role *event = bcat__role_of(reading->roles, BCAT_ROLE_EVENT);
    const bcat__role *censored = bcat__role_of(reading->roles, BCAT_ROLE_CENSORED);
    bool competing = censored || bcat__role_of(reading->roles, BCAT_ROLE_CAUSE);
    schema->cause_names = bcat__take(&schema->arena, BCAT_MAX_CAUSES, sizeof *schema->cause_names);
    if (schema->arena.failed)
        return bcat__out_of_memory(err);
    if (!event && competing)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "outcomes can compete only if a column holds them");
    if (!event) {
        add_cause(schema, "event");
        return BCAT_OK;
    }
    BCAT_TRY(bcat__categories_of(reading->data->source, event->column, &reading->outcomes, err));
    size_t levels = bcat_table_levels(reading->outcomes, 0);
    reading->outcome_of_level = bcat__take(&reading->scratch, levels, 1);
    schema->event_column = bcat__arena_format(&schema->arena, "%s", event->column);
    if (event->value)
        schema->event_value = bcat__arena_format(&schema->arena, "%s", event->value);
    if (reading->scratch.failed || schema->arena.failed)
        return bcat__out_of_memory(err);
    const bcat__condition *condition = &reading->roles->condition;
    const char *value = condition->count ? condition->values[0] : event->value;
    if (!value && !competing)
        return classify_flags(reading, err);
    if (!value)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "when outcomes compete, name the one in column \"%s\" that is the event, "
                          "as in %s=VALUE",
                          event->column, event->column);

    bcat__test_levels(condition, reading->outcomes, UNASSIGNED, reading->outcome_of_level);
    if (event->value)
        BCAT_TRY(name_outcome(reading, event->value, false, err));
    else
        add_cause(schema, "event");
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (role->kind == BCAT_ROLE_CAUSE || role->kind == BCAT_ROLE_CENSORED)
            BCAT_TRY(name_outcome(reading, role->value, role == censored, err));
    /* "yes" and "TRUE" in one column are one outcome. */
    int truth = event->value ? bcat__truth(value) : -1;
    double code;
    reading->flags = censored || truth >= 0 || bcat__parse_value(value, BCAT_COLUMN_NUMBER, &code);
    for (size_t level = 0; level < levels; level++) {
        uint8_t *outcome = &reading->outcome_of_level[level];
        int spelt = bcat__truth(bcat_table_level(reading->outcomes, 0, level));
        if (*outcome == UNASSIGNED && truth >= 0 && spelt == truth)
            *outcome = BCAT_EVENT;
        else if (*outcome == UNASSIGNED && !censored)
            *outcome = BCAT_CENSORED;
    }
    return BCAT_OK;
}

static uint8_t other_cause(bcat__schema *schema)
{
    for (size_t cause = 1; cause < schema->causes; cause++)
        if (strcasecmp(schema->cause_names[cause], "other") == 0)
            return (uint8_t)(cause + 1);
    return add_cause(schema,
                     strcasecmp(schema->cause_names[0], "other") == 0 ? "the rest" : "other");
}

static bcat_status assign_causes(bcat__reading *reading, const double *totals, bcat_error *err)
{
    bcat__schema *schema = reading->schema;
    uint8_t *outcomes = reading->outcome_of_level;
    size_t levels = bcat_table_levels(reading->outcomes, 0), rare = 0;
    double ended = 0;
    for (size_t level = 0; level < levels; level++)
        ended += outcomes[level] == BCAT_CENSORED ? 0 : totals[level];
    for (size_t level = 0; level < levels; level++)
        rare += outcomes[level] == UNASSIGNED && totals[level] > 0 &&
                totals[level] < RARE_SHARE * ended;

    bool named = bcat__role_of(reading->roles, BCAT_ROLE_CAUSE);
    for (size_t level = 0; level < levels && !named; level++)
        if (outcomes[level] == UNASSIGNED && totals[level] > 0 &&
            (rare == 1 || totals[level] >= RARE_SHARE * ended))
            outcomes[level] = add_cause(schema, bcat_table_level(reading->outcomes, 0, level));
    for (size_t level = 0; level < levels && !schema->arena.failed; level++)
        if (outcomes[level] == UNASSIGNED && totals[level] > 0)
            outcomes[level] = other_cause(schema);
    return schema->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__read_outcomes(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    if (!reading->outcomes)
        return BCAT_OK;
    const uint32_t *codes = bcat__table_codes(reading->outcomes, 0);
    double *totals = bcat__doubles(&reading->scratch, bcat_table_levels(reading->outcomes, 0));
    if (!totals)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        if (data->outcome[row] != BCAT_CENSORED)
            totals[codes[data->source_row[row]]] += data->count[row];
    BCAT_TRY(assign_causes(reading, totals, err));
    for (size_t row = 0; row < data->rows; row++)
        if (data->outcome[row] != BCAT_CENSORED)
            data->outcome[row] = reading->outcome_of_level[codes[data->source_row[row]]];
    return BCAT_OK;
}
