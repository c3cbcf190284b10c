/* Decides which outcomes are the event, which compete with it, and which are censoring. */
#include "core/error.h"
#include "core/text.h"
#include "dataset/reading.h"

#include <strings.h>

/* Marks an outcome that competes, but has no cause yet. */
enum { UNASSIGNED = UINT8_MAX };

/* An outcome rarer than this says too little for a hazard of its own. */
#define RARE_SHARE 0.05

bcat_status bcat__categories_of(const bcat_table *table, const char *name, bcat_table **out,
                                bcat_error *err)
{
    size_t column;
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    return bcat__table_categories(table, column, out, err);
}

static uint8_t add_cause(bcat_dataset *data, const char *name)
{
    data->cause_names[data->causes++] = bcat__arena_format(&data->arena, "%s", name);
    return (uint8_t)data->causes;
}

static bcat_status classify_flags(bcat__reading *reading, const char *column, bcat_error *err)
{
    const uint32_t *codes = bcat__table_codes(reading->outcomes, 0);
    for (size_t level = 0; level < bcat_table_levels(reading->outcomes, 0); level++) {
        const char *text = bcat_table_level(reading->outcomes, 0, level);
        int truth = bcat__truth(text);
        reading->outcome_of_level[level] = truth > 0;
        for (size_t row = 0; truth < 0 && row < bcat_table_rows(reading->outcomes); row++)
            if (codes[row] == level)
                return bcat__fail(err, BCAT_ERR_DATA,
                                  "%s, column \"%s\": \"%.40s\" is not 0 or 1; name the value that "
                                  "marks the event, as in %s=%.40s",
                                  bcat__table_place(reading->data->source, row).text, column, text,
                                  column, text);
    }
    add_cause(reading->data, "event");
    return BCAT_OK;
}

static bcat_status name_outcome(bcat__reading *reading, const char *value, bool censoring,
                                bcat_error *err)
{
    uint32_t level;
    BCAT_TRY(bcat__table_require_level(reading->outcomes, 0, value, &level, err));
    if (reading->outcome_of_level[level] != UNASSIGNED)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the outcome \"%s\" has two roles", value);
    if (reading->data->causes + 1 >= BCAT_MAX_CAUSES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "more than %d causes", BCAT_MAX_CAUSES - 1);
    reading->outcome_of_level[level] = censoring ? BCAT_CENSORED : add_cause(reading->data, value);
    return BCAT_OK;
}

bcat_status bcat__classify_outcomes(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const bcat__role *event = bcat__role_of(reading->roles, BCAT_ROLE_EVENT);
    const bcat__role *censored = bcat__role_of(reading->roles, BCAT_ROLE_CENSORED);
    BCAT_TRY(bcat__categories_of(data->source, event->column, &reading->outcomes, err));
    size_t levels = bcat_table_levels(reading->outcomes, 0);
    reading->outcome_of_level = bcat__take(&reading->scratch, levels, 1);
    data->cause_names = bcat__take(&data->arena, BCAT_MAX_CAUSES, sizeof *data->cause_names);
    if (reading->scratch.failed || data->arena.failed)
        return bcat__out_of_memory(err);
    if (!event->value && !censored && !bcat__role_of(reading->roles, BCAT_ROLE_CAUSE))
        return classify_flags(reading, event->column, err);
    if (!event->value)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "when outcomes compete, name the one in column \"%s\" that is the event, "
                          "as in %s=1",
                          event->column, event->column);

    for (size_t level = 0; level < levels; level++)
        reading->outcome_of_level[level] = UNASSIGNED;
    BCAT_TRY(name_outcome(reading, event->value, false, err));
    for (const bcat__role *role = reading->roles->first; role; role = role->next)
        if (role->kind == BCAT_ROLE_CAUSE || role->kind == BCAT_ROLE_CENSORED)
            BCAT_TRY(name_outcome(reading, role->value, role == censored, err));
    /* "yes" and "TRUE" in one column are one outcome. */
    int truth = bcat__truth(event->value);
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

bool bcat__is_censored(const bcat__reading *reading, size_t source_row)
{
    uint32_t level = bcat__table_codes(reading->outcomes, 0)[source_row];
    return level == BCAT_MISSING_LEVEL || reading->outcome_of_level[level] == BCAT_CENSORED;
}

static uint8_t other_cause(bcat_dataset *data)
{
    for (size_t cause = 1; cause < data->causes; cause++)
        if (strcasecmp(data->cause_names[cause], "other") == 0)
            return (uint8_t)(cause + 1);
    return add_cause(data, strcasecmp(data->cause_names[0], "other") == 0 ? "the rest" : "other");
}

static bcat_status assign_causes(bcat__reading *reading, const double *totals, bcat_error *err)
{
    bcat_dataset *data = reading->data;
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
            outcomes[level] = add_cause(data, bcat_table_level(reading->outcomes, 0, level));
    for (size_t level = 0; level < levels && !data->arena.failed; level++)
        if (outcomes[level] == UNASSIGNED && totals[level] > 0)
            outcomes[level] = other_cause(data);
    return data->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat__read_outcomes(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const uint32_t *codes = bcat__table_codes(reading->outcomes, 0);
    double *totals = bcat__doubles(&reading->scratch, bcat_table_levels(reading->outcomes, 0));
    if (!totals)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        if (codes[data->source_row[row]] != BCAT_MISSING_LEVEL)
            totals[codes[data->source_row[row]]] += data->count[row];
    BCAT_TRY(assign_causes(reading, totals, err));
    for (size_t row = 0; row < data->rows; row++) {
        uint32_t level = codes[data->source_row[row]];
        data->outcome[row] =
            level == BCAT_MISSING_LEVEL ? BCAT_CENSORED : reading->outcome_of_level[level];
    }
    return BCAT_OK;
}
