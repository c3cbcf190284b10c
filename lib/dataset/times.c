/* Reads when each row was observed, and how many or which subjects it stands for. */
#include "core/error.h"
#include "core/sort.h"
#include "dataset/reading.h"

#include <math.h>

/* Above this, doubles skip whole numbers. */
#define LARGEST_WHOLE 0x1p53

static bcat_status cells_of(const bcat__reading *reading, bcat__role_kind kind,
                            bcat_column_type type, const double **cells, bcat_error *err)
{
    const bcat_table *table = reading->data->source;
    size_t column;
    BCAT_TRY(bcat_table_find(table, bcat__role_of(reading->roles, kind)->column, &column, err));
    BCAT_TRY(bcat__table_require(table, column, type, err));
    *cells = bcat_table_numbers(table, column);
    return BCAT_OK;
}

static bcat_status refuse(const bcat__reading *reading, size_t row, bcat__role_kind kind,
                          double value, const char *reason, bcat_error *err)
{
    return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": %.15g %s",
                      bcat__dataset_place(reading->data, row).text,
                      bcat__role_of(reading->roles, kind)->column, value, reason);
}

/* What times are measured on: dates if the origin is one, and otherwise numbers. */
typedef struct timeline {
    bcat_column_type type;
    const double *origins;
    double until;
} timeline;

static bcat_status find_timeline(const bcat__reading *reading, timeline *line, bcat_error *err)
{
    const bcat_table *table = reading->data->source;
    const bcat__role *origin = bcat__role_of(reading->roles, BCAT_ROLE_ORIGIN);
    const char *name = (origin ? origin : bcat__role_of(reading->roles, BCAT_ROLE_TIME))->column;
    size_t column;
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    BCAT_TRY(bcat__table_require_real_text(table, column, err));
    bool dates = bcat_table_type(table, column) == BCAT_COLUMN_DATE;
    *line = (timeline){.type = dates ? BCAT_COLUMN_DATE : BCAT_COLUMN_NUMBER, .until = NAN};
    if (dates && !origin)
        return bcat__fail(
            err, BCAT_ERR_DATA,
            "column \"%s\" holds dates; name the origin, the column of dates on which "
            "the waits begin",
            name);
    if (origin && origin->value && !bcat__parse_value(origin->value, line->type, &line->until))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "until is \"%s\", which is not %s", origin->value,
                          dates ? "a date such as 2024-12-31" : "a number");
    return origin ? cells_of(reading, BCAT_ROLE_ORIGIN, line->type, &line->origins, err) : BCAT_OK;
}

static double since_origin(const timeline *line, double moment, size_t source_row)
{
    if (!line->origins)
        return moment + 0.0;
    double origin = line->origins[source_row];
    return line->type == BCAT_COLUMN_DATE ? floor(moment) - floor(origin) : moment - origin;
}

static bcat_status check_time(const bcat__reading *reading, size_t row, bcat__role_kind kind,
                              double time, bcat_error *err)
{
    if (time >= 0 && time <= LARGEST_WHOLE)
        return BCAT_OK;
    const char *reason = time < 0 ? "is negative, so not a wait" : "is too long for a wait";
    if (time < 0 && bcat__role_of(reading->roles, BCAT_ROLE_ORIGIN))
        reason = "is its distance from the origin; a wait cannot end before it begins";
    return refuse(reading, row, kind, time, reason, err);
}

static bcat_status read_spans(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    timeline line;
    const double *ends, *entries = NULL;
    BCAT_TRY(find_timeline(reading, &line, err));
    BCAT_TRY(cells_of(reading, BCAT_ROLE_TIME, line.type, &ends, err));
    data->delayed = bcat__role_of(reading->roles, BCAT_ROLE_ENTRY);
    if (data->delayed)
        BCAT_TRY(cells_of(reading, BCAT_ROLE_ENTRY, line.type, &entries, err));

    for (size_t row = 0; row < data->rows; row++) {
        size_t at = data->source_row[row];
        double end = isnan(ends[at]) ? line.until : ends[at];
        if (isnan(end))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "%s, column \"%s\": this wait has not ended; give the date until "
                              "which waits were observed",
                              bcat__dataset_place(data, row).text,
                              bcat__role_of(reading->roles, BCAT_ROLE_TIME)->column);
        data->time[row] = since_origin(&line, end, at);
        BCAT_TRY(check_time(reading, row, BCAT_ROLE_TIME, data->time[row], err));
        if (!entries)
            continue;
        double entry = data->entry[row] = since_origin(&line, entries[at], at);
        BCAT_TRY(check_time(reading, row, BCAT_ROLE_ENTRY, entry, err));
        if (entry > data->time[row] ||
            (entry == data->time[row] && !bcat__is_censored(reading, at)))
            return refuse(reading, row, BCAT_ROLE_ENTRY, entry, "is not before the row's time",
                          err);
    }
    return BCAT_OK;
}

static bcat_status read_counts(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    const double *counts = NULL;
    if (bcat__role_of(reading->roles, BCAT_ROLE_COUNT))
        BCAT_TRY(cells_of(reading, BCAT_ROLE_COUNT, BCAT_COLUMN_NUMBER, &counts, err));
    for (size_t row = 0; row < data->rows; row++) {
        double count = data->count[row] = counts ? counts[data->source_row[row]] : 1;
        if (counts && !(count > 0 && count <= LARGEST_WHOLE && count == floor(count)))
            return refuse(reading, row, BCAT_ROLE_COUNT, count, "is not a count", err);
    }
    return BCAT_OK;
}

/* Rows that overlap would count a subject's time at risk twice. */
static bcat_status check_overlaps(bcat__reading *reading, bcat_error *err)
{
    const bcat_dataset *data = reading->data;
    uint32_t *order = bcat__take(&reading->scratch, data->rows, sizeof *order);
    double *seen_until = bcat__doubles(&reading->scratch, data->subjects);
    if (reading->scratch.failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__order(data->rows, data->entry, order, err));
    for (size_t i = 0; i < data->rows; i++) {
        size_t row = order[i];
        if (data->entry[row] == data->time[row])
            continue;
        if (data->entry[row] < seen_until[data->subject[row]])
            return refuse(reading, row, BCAT_ROLE_ENTRY, data->entry[row],
                          "falls within another row of the same subject", err);
        seen_until[data->subject[row]] = data->time[row];
    }
    return BCAT_OK;
}

static bcat_status read_subjects(bcat__reading *reading, const char *column, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    bcat_table *subjects;
    BCAT_TRY(bcat__categories_of(data->source, column, &subjects, err));
    const uint32_t *codes = bcat__table_codes(subjects, 0);
    for (size_t row = 0; row < data->rows; row++)
        data->subject[row] = codes[data->source_row[row]];
    data->subjects = bcat_table_levels(subjects, 0);
    bcat_table_free(subjects);
    return data->delayed ? check_overlaps(reading, err) : BCAT_OK;
}

bcat_status bcat__read_times(bcat__reading *reading, bcat_error *err)
{
    BCAT_TRY(read_spans(reading, err));
    BCAT_TRY(read_counts(reading, err));
    const bcat__role *subject = bcat__role_of(reading->roles, BCAT_ROLE_SUBJECT);
    return subject ? read_subjects(reading, subject->column, err) : BCAT_OK;
}
