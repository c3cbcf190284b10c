#include "dataset/times.h"

#include "core/error.h"
#include "table/date.h"

#include <math.h>

/* Above this, doubles skip whole numbers. */
constexpr double LARGEST_WHOLE = 0x1p53;
constexpr double MILLISECONDS_PER_DAY = 864e5;

bcat_status bcat__cells_of(const bcat__reading *reading, bcat__role_kind kind,
                           bcat_column_type type, const double **cells, bcat_error *err)
{
    const bcat_table *table = reading->data->source;
    const bcat__role *role = bcat__role_of(reading->roles, kind);
    size_t column;
    if (!role)
        return BCAT_OK;
    BCAT_TRY(bcat_table_find(table, role->column, &column, err));
    BCAT_TRY(bcat__table_require(table, column, type, err));
    *cells = bcat_table_numbers(table, column);
    return BCAT_OK;
}

bcat_status bcat__refuse_cell(const bcat__reading *reading, size_t row, bcat__role_kind kind,
                              double value, const char *reason, bcat_error *err)
{
    return bcat__fail(err, BCAT_ERR_DATA, "%s, column \"%s\": %.15g %s",
                      bcat__dataset_place(reading->data, row).text,
                      bcat__role_of(reading->roles, kind)->column, value, reason);
}

static bcat_status read_until(bcat__reading *reading, const char *text, bcat_error *err)
{
    bcat__timeline *line = &reading->line;
    bool dated = reading->schema->dated;
    if (!bcat__parse_value(text, dated ? BCAT_COLUMN_DATE : BCAT_COLUMN_NUMBER, &line->until))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "until is \"%s\", which is not %s", text,
                          dated ? "a date such as 2024-12-31" : "a number");
    if (dated && !line->calendar && !strchr(text, ':'))
        line->until++; /* A day lasts until its end. */
    return BCAT_OK;
}

bcat_status bcat__find_timeline(bcat__reading *reading, bcat_error *err)
{
    const bcat_table *table = reading->data->source;
    const bcat__role *origin = bcat__role_of(reading->roles, BCAT_ROLE_ORIGIN);
    const bcat__role *until = bcat__role_of(reading->roles, BCAT_ROLE_UNTIL);
    const char *name = (origin ? origin : bcat__role_of(reading->roles, BCAT_ROLE_TIME))->column;
    size_t column, rows = bcat_table_rows(table);
    BCAT_TRY(bcat_table_find(table, name, &column, err));
    BCAT_TRY(bcat__table_require_real_text(table, column, err));
    bool dated = reading->schema->dated = bcat_table_type(table, column) == BCAT_COLUMN_DATE;
    if (dated && !origin)
        return bcat__fail(
            err, BCAT_ERR_DATA,
            "column \"%s\" holds dates; name the origin, the column of dates on which "
            "the waits begin",
            name);
    bcat__timeline *line = &reading->line;
    bcat_column_type type = dated ? BCAT_COLUMN_DATE : BCAT_COLUMN_NUMBER;
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_ORIGIN, type, &line->origins, err));
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_TIME, type, &line->ends, err));
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_ENTRY, type, &line->entries, err));
    BCAT_TRY(bcat__cells_of(reading, BCAT_ROLE_UPPER, type, &line->uppers, err));
    /* A date without a time is not midnight, so it cannot be set against one that has a time. */
    line->calendar = dated && !(bcat__has_times_of_day(rows, line->origins) &&
                                bcat__has_times_of_day(rows, line->ends));
    line->until = INFINITY;
    until = until ? until : origin;
    return until && until->value ? read_until(reading, until->value, err) : BCAT_OK;
}

static double since_origin(const bcat__reading *reading, double moment, size_t source_row)
{
    const bcat__timeline *line = &reading->line;
    if (!line->origins)
        return moment + 0.0;
    double origin = line->origins[source_row];
    if (line->calendar)
        return floor(moment) - floor(origin);
    /* Rounded as dates are written, so that equal waits stay equal. */
    return reading->schema->dated
               ? round((moment - origin) * MILLISECONDS_PER_DAY) / MILLISECONDS_PER_DAY
               : moment - origin;
}

static bcat_status check_time(const bcat__reading *reading, size_t row, bcat__role_kind kind,
                              double time, bcat_error *err)
{
    if (time >= 0 && time <= LARGEST_WHOLE)
        return BCAT_OK;
    const char *reason = time < 0 ? "is negative, so not a wait" : "is too long for a wait";
    if (time < 0 && reading->line.origins)
        reason = "is its distance from the origin; a wait cannot end before it begins";
    return bcat__refuse_cell(reading, row, kind, time, reason, err);
}

/* With an upper, that says whether the row has ended, and a time may be left blank. */
static bcat_status read_upper(const bcat__reading *reading, size_t row, double *time, double *upper,
                              bool *ended, bcat_error *err)
{
    size_t at = reading->data->source_row[row];
    *upper = since_origin(reading, reading->line.uppers[at], at);
    if (!(*upper < INFINITY) && reading->outcomes && *ended)
        return bcat__refuse_cell(reading, row, BCAT_ROLE_TIME, *time,
                                 "has an event, but no upper time by which it came", err);
    *ended = *upper < INFINITY && (!reading->outcomes || *ended);
    if (!*ended)
        return BCAT_OK;
    BCAT_TRY(check_time(reading, row, BCAT_ROLE_UPPER, *upper, err));
    if (isnan(*time) || *time == 0 || *time == -INFINITY)
        *time = fmin(reading->data->entry[row], *upper);
    return *upper >= *time ? BCAT_OK
                           : bcat__refuse_cell(reading, row, BCAT_ROLE_UPPER, *upper,
                                               "is before the row's time", err);
}

static bcat_status read_row(const bcat__reading *reading, size_t row, bcat_error *err)
{
    const bcat__timeline *line = &reading->line;
    bcat_dataset *data = reading->data;
    size_t at = data->source_row[row];
    double time = since_origin(reading, line->ends[at], at), upper = time;
    double limit = since_origin(reading, line->until, at);
    bool ended = reading->outcomes ? bcat__has_ended(reading, at) : !isnan(time);
    if (line->entries) {
        data->entry[row] = since_origin(reading, line->entries[at], at);
        BCAT_TRY(check_time(reading, row, BCAT_ROLE_ENTRY, data->entry[row], err));
    }
    if (line->uppers)
        BCAT_TRY(read_upper(reading, row, &time, &upper, &ended, err));
    if (isnan(time) && isinf(limit))
        return bcat__fail(err, BCAT_ERR_DATA,
                          "%s, column \"%s\": this wait has not ended; give the %s until which "
                          "waits were observed",
                          bcat__dataset_place(data, row).text,
                          bcat__role_of(reading->roles, BCAT_ROLE_TIME)->column,
                          reading->schema->dated ? "date" : "time");
    ended = ended && upper <= limit;
    data->time[row] = time = time < limit ? time : limit;
    data->outcome[row] = ended;
    if (data->upper)
        data->upper[row] = ended ? upper : time;
    BCAT_TRY(check_time(reading, row, BCAT_ROLE_TIME, time, err));
    return data->entry[row] <= time
               ? BCAT_OK
               : bcat__refuse_cell(reading, row, BCAT_ROLE_ENTRY, data->entry[row],
                                   "is not before the row's time", err);
}

bcat_status bcat__read_times(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    bool intervals = false;
    for (size_t row = 0; row < data->rows; row++) {
        BCAT_TRY(read_row(reading, row, err));
        intervals |= bcat__end_of(data, row) > data->time[row];
    }
    data->upper = intervals ? data->upper : nullptr;
    return BCAT_OK;
}
