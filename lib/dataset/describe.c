/* A dataset's accounts of itself. */
#include "core/error.h"
#include "core/sort.h"
#include "dataset/dataset.h"
#include "table/result.h"

double bcat__first_entry(const bcat_dataset *data)
{
    double first = data->entry[0];
    for (size_t row = 1; row < data->rows && first > 0; row++)
        first = data->entry[row] < first ? data->entry[row] : first;
    return first;
}

bcat_status bcat_dataset_horizon(const bcat_dataset *data, double *horizon, bcat_error *err)
{
    BCAT_REQUIRE(data);
    BCAT_REQUIRE(horizon);
    uint32_t *order = bcat__alloc(data->rows, sizeof *order);
    bcat_status status =
        order ? bcat__order(data->rows, data->time, order, err) : bcat__out_of_memory(err);
    if (status == BCAT_OK) {
        double total = 0, later = 0;
        for (size_t row = 0; row < data->rows; row++)
            total += data->count[row];
        size_t rank = data->rows - 1;
        while (rank > 0 && 20 * (later += data->count[order[rank]]) <= total)
            rank--;
        /* Up to the shortest time, all waits are alike. */
        while (rank + 1 < data->rows && data->time[order[rank]] == data->time[order[0]])
            rank++;
        *horizon = data->time[order[rank]];
    }
    free(order);
    return status;
}

bcat_status bcat_dataset_table(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    bcat__result *result = bcat__result_new("row,$group,entry,time,$outcome,count");
    for (size_t row = 0; row < data->rows; row++) {
        size_t outcome = data->outcome[row];
        bcat__result_number(result, data->source_row[row]);
        bcat__result_text(result, data->grouping.names[data->group[row]]);
        bcat__result_number(result, data->entry[row]);
        bcat__result_number(result, data->time[row]);
        bcat__result_text(result, outcome == BCAT_CENSORED ? NULL : data->cause_names[outcome - 1]);
        bcat__result_number(result, data->count[row]);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_dataset_summary(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    enum { ROWS, EVENTS, COMPETING, CENSORED, EXPOSURE, EVENT_EXPOSURE, TOTALS };
    double(*totals)[TOTALS] = bcat__alloc(data->grouping.levels, sizeof *totals);
    if (!totals)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        double *total = totals[data->group[row]], count = data->count[row];
        double exposure = count * (data->time[row] - data->entry[row]);
        total[ROWS] += count;
        total[EXPOSURE] += exposure;
        if (data->outcome[row] == BCAT_EVENT) {
            total[EVENTS] += count;
            total[EVENT_EXPOSURE] += exposure;
        } else {
            total[data->outcome[row] == BCAT_CENSORED ? CENSORED : COMPETING] += count;
        }
    }
    bcat__result *result =
        bcat__result_new("$group,rows,events,competing,censored,exposure,event_exposure");
    for (size_t group = 0; group < data->grouping.levels; group++) {
        bcat__result_text(result, data->grouping.names[group]);
        bcat__result_numbers(result, TOTALS, totals[group]);
    }
    free(totals);
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_dataset_omitted(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    return bcat__table_share(data->omitted, out, err);
}
