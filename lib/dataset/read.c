/* Takes the steps from a table to a dataset, in order. */
#include "core/error.h"
#include "core/text.h"
#include "dataset/inputs.h"
#include "dataset/outcomes.h"
#include "dataset/rows.h"
#include "dataset/subjects.h"
#include "dataset/times.h"

static bcat_status read_table(bcat__reading *reading, const bcat_table *table, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const bcat_roles *roles = reading->roles;
    data->schema = reading->schema = bcat__schema_new();
    if (!data->schema)
        return bcat__out_of_memory(err);
    reading->schema->time_column = bcat__arena_format(&reading->schema->arena, "%s",
                                                      bcat__role_of(roles, BCAT_ROLE_TIME)->column);
    bool subjects = bcat__role_of(roles, BCAT_ROLE_SUBJECT);
    data->delayed = bcat__role_of(roles, BCAT_ROLE_ENTRY);
    data->weighted = bcat__role_of(roles, BCAT_ROLE_WEIGHT);
    if (subjects && bcat__role_of(roles, BCAT_ROLE_COUNT))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "a row cannot have both a subject and a count");
    if (bcat_table_rows(table) == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the table has no rows");
    BCAT_TRY(bcat__table_share(table, &data->source, err));
    BCAT_TRY(bcat__classify_outcomes(reading, err));
    BCAT_TRY(bcat__find_timeline(reading, err));
    BCAT_TRY(bcat__choose_rows(reading, err));
    BCAT_TRY(bcat__dataset_reserve(data, reading->line.uppers, subjects, err));
    BCAT_TRY(bcat__read_times(reading, err));
    BCAT_TRY(bcat__read_weights(reading, err));
    BCAT_TRY(bcat__read_outcomes(reading, err));
    if (data->upper && data->schema->causes > 1)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "outcomes cannot compete where events are known only within intervals: "
                          "nothing says how long a row was at risk of the others");
    BCAT_TRY(bcat__read_subjects(reading, err));
    return bcat__read_inputs(reading, err);
}

bcat_status bcat_dataset_new(const bcat_table *table, const bcat_roles *roles, bcat_dataset **out,
                             bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(roles);
    bcat__reading reading = {.roles = roles, .data = bcat__alloc(1, sizeof(bcat_dataset))};
    bcat_status status = reading.data ? read_table(&reading, table, err) : bcat__out_of_memory(err);
    bcat_table_free(reading.outcomes);
    bcat__arena_release(&reading.scratch);
    if (status == BCAT_OK)
        *out = reading.data;
    else
        bcat_dataset_free(reading.data);
    return status;
}
