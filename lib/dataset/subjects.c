#include "dataset/subjects.h"

#include "core/error.h"
#include "core/sort.h"
#include "dataset/times.h"

#include <math.h>

constexpr double BY_CHANCE = 1e-3;

static bcat_status read_counts(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const double *counts = nullptr;
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_COUNT, BCAT_COLUMN_NUMBER, &counts, err));
    for (size_t row = 0; row < data->rows; row++) {
        double count = data->count[row] = counts ? counts[data->source_row[row]] : 1;
        if (counts && !(count > 0 && count <= 0x1p53 && count == floor(count)))
            return bcat__refuse_cell(reading, row, BCAT_ROLE_COUNT, count, "is not a count", err);
    }
    return BCAT_OK;
}

bcat_status bcat__read_weights(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const double *weights = nullptr;
    BCAT_TRY(read_counts(reading, err));
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_WEIGHT, BCAT_COLUMN_NUMBER, &weights, err));
    if (!weights)
        return BCAT_OK;
    double largest = 0, sum = 0, squares = 0;
    for (size_t row = 0; row < data->rows; row++) {
        double weight = data->weight[row] = weights[data->source_row[row]];
        if (!(weight > 0 && isfinite(weight)))
            return bcat__refuse_cell(reading, row, BCAT_ROLE_WEIGHT, weight, "is not a weight",
                                     err);
        largest = fmax(largest, weight);
    }
    /* Ratios in single precision stay the same, to the bit, when all weights are multiplied. */
    for (size_t row = 0; row < data->rows; row++) {
        double ratio = (float)fmax(data->weight[row] / largest, 1e-30);
        sum += data->weight[row] = data->count[row] * ratio;
        squares += data->weight[row] * ratio;
    }
    for (size_t row = 0; row < data->rows; row++)
        data->weight[row] *= sum / squares; /* Kish's effective size. */
    return BCAT_OK;
}

/* Follows each subject's rows in order of entry. */
static bcat_status link_rows(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    uint32_t *order = bcat__take(&reading->scratch, data->rows, sizeof *order);
    uint32_t *latest = bcat__take(&reading->scratch, data->subjects, sizeof *latest); /* Plus 1. */
    if (reading->scratch.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__order(data->rows, data->entry, order, err));
    for (size_t i = 0; i < data->rows; i++) {
        size_t row = order[i];
        uint32_t *known = &latest[data->subject[row]];
        bool instant = data->entry[row] == bcat__end_of(data, row);
        double seen_until = *known ? bcat__end_of(data, *known - 1) : -1;
        if (!instant && data->entry[row] < seen_until)
            return bcat__refuse_cell(reading, row, BCAT_ROLE_ENTRY, data->entry[row],
                                     "falls within another row of the same subject", err);
        if (!instant) {
            *known = (uint32_t)row + 1;
        } else if (data->entry[row] == seen_until && !data->outcome[*known - 1]) {
            /* An outcome on the day of a visit ends the row that led up to it. */
            data->outcome[*known - 1] = data->outcome[row];
            data->outcome[row] = BCAT_CENSORED;
        }
    }
    return BCAT_OK;
}

/* Logs of repairs or relapses often give a subject's age at each event, and one last age at which
 * it was seen. Where every subject's rows end so, as separate waits hardly would, each row starts
 * where the one before it ended. */
static bcat_status start_at_earlier_events(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    struct history {
        double rows, censored, seen_until, latest;
    } *histories = bcat__take(&reading->scratch, data->subjects, sizeof *histories);
    uint32_t *order = bcat__take(&reading->scratch, data->rows, sizeof *order);
    if (reading->scratch.failed)
        return bcat__out_of_memory(err);
    double chance = 1; /* That each censored row would be its subject's longest. */
    for (size_t row = 0; row < data->rows; row++) {
        struct history *h = &histories[data->subject[row]];
        chance *= h->rows > 0 ? h->rows / (h->rows + 1) : 1;
        h->rows++;
        h->censored += data->outcome[row] != BCAT_EVENT;
        h->seen_until = data->outcome[row] != BCAT_EVENT ? data->time[row] : h->seen_until;
    }
    for (size_t row = 0; row < data->rows; row++) {
        const struct history *h = &histories[data->subject[row]];
        if (chance > BY_CHANCE || h->censored != 1 || data->time[row] > h->seen_until)
            return BCAT_OK;
    }
    BCAT_TRY(bcat__order(data->rows, data->time, order, err));
    for (int events = 1; events >= 0; events--)
        for (const uint32_t *row = order; row < order + data->rows; row++)
            if ((data->outcome[*row] == BCAT_EVENT) == events) {
                data->entry[*row] = histories[data->subject[*row]].latest;
                histories[data->subject[*row]].latest = data->time[*row];
            }
    data->delayed = true;
    return BCAT_OK;
}

bcat_status bcat__read_subjects(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const bcat__role *role = bcat__role_of(reading->roles, BCAT_ROLE_SUBJECT);
    if (!role)
        return BCAT_OK;
    bcat_table *subjects;
    BCAT_TRY(bcat__categories_of(data->source, role->column, &subjects, err));
    const uint32_t *codes = bcat__table_codes(subjects, 0);
    for (size_t row = 0; row < data->rows; row++)
        data->subject[row] = codes[data->source_row[row]];
    data->subjects = bcat_table_levels(subjects, 0);
    bcat_table_free(subjects);
    if (data->delayed)
        BCAT_TRY(link_rows(reading, err));

    bool *had_event = bcat__take(&reading->scratch, data->subjects, sizeof *had_event);
    if (!had_event)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        if (data->outcome[row] != BCAT_EVENT)
            continue;
        data->repeated |= had_event[data->subject[row]];
        had_event[data->subject[row]] = true;
    }
    return data->repeated && !data->delayed && !data->upper ? start_at_earlier_events(reading, err)
                                                            : BCAT_OK;
}
