/* A dataset's accounts of itself. */
#include "core/error.h"
#include "core/sort.h"
#include "dataset/dataset.h"
#include "table/result.h"

#include <math.h>

double bcat__first_entry(const bcat_dataset *data)
{
    double first = INFINITY;
    for (size_t row = 0; row < data->rows && first > 0; row++)
        if (data->entry[row] < first && (data->entry[row] < data->time[row] || data->outcome[row]))
            first = data->entry[row];
    return isinf(first) ? 0 : first;
}

double bcat__last_time(const bcat_dataset *data)
{
    double last = 0;
    for (size_t row = 0; row < data->rows; row++)
        last = bcat__end_of(data, row) > last ? bcat__end_of(data, row) : last;
    return last;
}

void bcat__follow_up(const bcat_dataset *data, bool by_group, double *times)
{
    size_t groups = by_group ? data->schema->grouping.levels : 1;
    for (size_t group = 0; group < groups; group++)
        times[group] = -1;
    /* First the last time that a wait was left open, and then whether any ended later. */
    for (size_t row = 0; row < data->rows; row++) {
        double *own = &times[by_group ? data->group[row] : 0];
        if ((data->outcome[row] == BCAT_CENSORED || bcat__recurs(data)) && data->time[row] > *own)
            *own = data->time[row];
    }
    for (size_t row = 0; row < data->rows; row++) {
        double *own = &times[by_group ? data->group[row] : 0];
        *own = bcat__end_of(data, row) > *own && !bcat__recurs(data) ? INFINITY : *own;
    }
}

bcat_status bcat_dataset_horizon(const bcat_dataset *data, double *horizon, bcat_error *err)
{
    BCAT_REQUIRE(data);
    BCAT_REQUIRE(horizon);
    const double *ends = data->upper ? data->upper : data->time;
    uint32_t *order = bcat__alloc(data->rows, sizeof *order);
    bcat_status status =
        order ? bcat__order(data->rows, ends, order, err) : bcat__out_of_memory(err);
    if (status == BCAT_OK) {
        double total = 0, later = 0;
        for (size_t row = 0; row < data->rows; row++)
            total += data->weight[row];
        size_t rank = data->rows - 1;
        while (rank > 0 && 20 * (later += data->weight[order[rank]]) <= total)
            rank--;
        /* Up to the shortest time, all waits are alike. */
        while (rank + 1 < data->rows && ends[order[rank]] == ends[order[0]])
            rank++;
        *horizon = ends[order[rank]];
    }
    free(order);
    return status;
}

bcat_status bcat_dataset_table(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    bcat__result *result = bcat__result_new("row,$group,entry,time,$outcome,count,upper,weight");
    for (size_t row = 0; row < data->rows; row++) {
        size_t outcome = data->outcome[row];
        bcat__result_number(result, data->source_row[row]);
        bcat__result_text(result, data->schema->grouping.names[data->group[row]]);
        bcat__result_number(result, data->entry[row]);
        bcat__result_number(result, data->time[row]);
        bcat__result_text(
            result, outcome == BCAT_CENSORED ? nullptr : data->schema->cause_names[outcome - 1]);
        bcat__result_number(result, data->count[row]);
        bcat__result_number(result, bcat__end_of(data, row));
        bcat__result_number(result, data->weight[row] / data->count[row]);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_dataset_summary(const bcat_dataset *data, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    enum { ROWS, EVENTS, COMPETING, CENSORED, EXPOSURE, EVENT_EXPOSURE, TOTALS };
    double (*totals)[TOTALS] = bcat__alloc(data->schema->grouping.levels, sizeof *totals);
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
    for (size_t group = 0; group < data->schema->grouping.levels; group++) {
        bcat__result_text(result, data->schema->grouping.names[group]);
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
