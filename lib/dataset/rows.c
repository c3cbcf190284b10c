#include "dataset/rows.h"

#include "core/error.h"
#include "table/result.h"

#include <math.h>

/* Blank outcomes beyond both of these could change the answer. */
#define FEW_BLANKS 2
constexpr double SMALL_SHARE = 0.05;

/* Blank times depend on the outcome if their shares differ by this many standard errors. */
#define CLEAR_DEPENDENCE 3

/* What the blanks were found to mean. */
typedef struct blanks {
    bool time_waits, outcome_waits;
} blanks;

static bool lacks_time(const bcat__reading *reading, size_t row)
{
    const bcat__timeline *line = &reading->line;
    return isnan(line->ends[row]) && !(line->uppers && isfinite(line->uppers[row]));
}

static bool lacks_outcome(const bcat__reading *reading, size_t row)
{
    return reading->outcomes && bcat__outcome_level(reading, row) == BCAT_MISSING_LEVEL;
}

/* Where no outcome is censoring, a blank one must be. Beside other labels it could be either. */
static bcat_status settle_outcomes(const bcat__reading *reading, bool *waits, bcat_error *err)
{
    size_t rows = reading->data->rows, blank = 0, censored = 0, first = 0;
    for (size_t row = 0; row < rows && reading->outcomes; row++) {
        if (!lacks_outcome(reading, row))
            censored += !bcat__has_ended(reading, row);
        else if (!lacks_time(reading, row))
            first = blank++ ? first : row;
    }
    *waits = censored == 0;
    if (*waits || reading->flags || blank <= FEW_BLANKS ||
        (double)blank < SMALL_SHARE * (double)rows)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_DATA,
                      "%s, column \"%.60s\": this is one of %zu blank outcomes, which may be "
                      "unknown or still waiting; say what a blank means",
                      bcat__table_place(reading->data->source, first).text,
                      bcat__role_of(reading->roles, BCAT_ROLE_EVENT)->column, blank);
}

/* Rows without a time can be left out only if they are like the others. */
static bcat_status check_blank_times(const bcat__reading *reading, bcat_error *err)
{
    size_t timed = 0;
    while (timed < reading->data->rows && !lacks_time(reading, timed))
        timed++;
    if (timed == reading->data->rows)
        return BCAT_OK;
    double sizes[2] = {}, blank[2] = {}; /* Of the rows that wait, and of those that ended. */
    size_t first[2] = {};
    for (size_t row = 0; row < reading->data->rows; row++) {
        bool lacks = lacks_time(reading, row);
        const double *uppers = reading->line.uppers;
        bool ended = reading->outcomes ? bcat__has_ended(reading, row)
                     : uppers          ? isfinite(uppers[row])
                                       : !lacks;
        sizes[ended]++;
        first[ended] = lacks && blank[ended]++ == 0 ? row : first[ended];
    }
    double total = sizes[0] + sizes[1], share = (blank[0] + blank[1]) / total;
    double gap = blank[0] / sizes[0] - blank[1] / sizes[1];
    double se = sqrt(share * (1 - share) * total / (sizes[0] * sizes[1]));
    bool none_has_time = blank[0] > 0 && blank[0] == sizes[0] && share < 1;
    if (!none_has_time && !(fabs(gap) > fmax(CLEAR_DEPENDENCE * se, SMALL_SHARE)))
        return BCAT_OK;
    bool ended = gap < 0;
    return bcat__fail(
        err, BCAT_ERR_DATA,
        "%s, column \"%.40s\": %.0f of the %.0f waits that %s have no time, and "
        "leaving them out would bias the answer; fill in their times, %sor say what a "
        "blank means",
        bcat__table_place(reading->data->source, first[ended]).text,
        bcat__role_of(reading->roles, BCAT_ROLE_TIME)->column, blank[ended], sizes[ended],
        ended ? "ended" : "have not ended", ended ? "" : "give the time until which they waited, ");
}

static bcat_status settle_blanks(const bcat__reading *reading, blanks *meant, bcat_error *err)
{
    bcat_blank stated = reading->roles->blank;
    meant->outcome_waits = stated == BCAT_BLANK_WAITING;
    meant->time_waits = stated == BCAT_BLANK_WAITING || isfinite(reading->line.until) ||
                        (stated == BCAT_BLANK_AUTO && reading->line.origins);
    if (stated != BCAT_BLANK_AUTO)
        return BCAT_OK;
    BCAT_TRY(settle_outcomes(reading, &meant->outcome_waits, err));
    return meant->time_waits ? BCAT_OK : check_blank_times(reading, err);
}

static bool is_missing(const bcat__reading *reading, const blanks *meant, bcat__role_kind kind,
                       size_t column, size_t row)
{
    if (!bcat__table_is_missing(reading->data->source, column, row))
        return false;
    bool unended = meant->time_waits && lacks_time(reading, row) && !bcat__has_ended(reading, row);
    if (kind == BCAT_ROLE_TIME)
        return lacks_time(reading, row) && !unended;
    return kind != BCAT_ROLE_EVENT || !(unended || meant->outcome_waits);
}

/* The rows that one column leaves out for one reason. */
typedef struct omission {
    const char *column, *reason;
    size_t rows, first;
} omission;

static void leave_out(omission *left, size_t row)
{
    left->first = left->rows++ ? left->first : row;
}

static bcat_status record(const bcat_dataset *data, const omission *left, bcat__result *omitted,
                          bcat_error *err)
{
    if (data->rows == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "no row is left: column \"%s\" is %s in every one",
                          left->column, left->rows ? left->reason : "0");
    if (left->rows) {
        bcat__result_text(omitted, left->column);
        bcat__result_number(omitted, (double)left->rows);
        bcat__result_text(omitted, bcat__table_place(data->source, left->first).text);
        bcat__result_text(omitted, left->reason);
    }
    return BCAT_OK;
}

static bcat_status omit_missing(bcat__reading *reading, const blanks *meant, const bcat__role *role,
                                bcat__result *omitted, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    size_t column, kept = 0;
    BCAT_TRY(bcat_table_find(data->source, role->column, &column, err));
    const double *numbers = bcat_table_numbers(data->source, column);
    bool multiplies = role->kind == BCAT_ROLE_COUNT || role->kind == BCAT_ROLE_WEIGHT;
    omission left = {role->column, "missing", 0, 0};
    for (size_t i = 0; i < data->rows; i++) {
        uint32_t row = data->source_row[i];
        if ((!numbers || isnan(numbers[row])) &&
            is_missing(reading, meant, role->kind, column, row))
            leave_out(&left, row);
        else if (!(multiplies && numbers && numbers[row] == 0))
            data->source_row[kept++] = row;
    }
    data->rows = kept;
    return record(data, &left, omitted, err);
}

static bcat_status omit_late(bcat__reading *reading, const bcat__role *role, const double *starts,
                             bcat__result *omitted, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    omission left = {role->column, "after the end of observation", 0, 0};
    size_t kept = 0;
    for (size_t i = 0; i < data->rows; i++) {
        uint32_t row = data->source_row[i];
        if ((reading->line.calendar ? floor(starts[row]) : starts[row]) > reading->line.until)
            leave_out(&left, row);
        else
            data->source_row[kept++] = row;
    }
    data->rows = kept;
    return record(data, &left, omitted, err);
}

static bcat_status omit_all(bcat__reading *reading, bcat__result *omitted, bcat_error *err)
{
    blanks meant;
    BCAT_TRY(settle_blanks(reading, &meant, err));
    for (const bcat__role *role = reading->roles->first; role; role = role->next) {
        bool may_be_level = role->kind == BCAT_ROLE_GROUP || role->kind >= BCAT_ROLE_MISSING_LEVEL;
        if (!role->column || role->kind == BCAT_ROLE_INTERACTION || role->kind == BCAT_ROLE_UPPER ||
            (may_be_level && bcat__keeps_missing(reading, role->column)))
            continue;
        BCAT_TRY(omit_missing(reading, &meant, role, omitted, err));
        if (role->kind == BCAT_ROLE_ORIGIN)
            BCAT_TRY(omit_late(reading, role, reading->line.origins, omitted, err));
        if (role->kind == BCAT_ROLE_ENTRY)
            BCAT_TRY(omit_late(reading, role, reading->line.entries, omitted, err));
    }
    return BCAT_OK;
}

bcat_status bcat__choose_rows(bcat__reading *reading, bcat_error *err)
{
    bcat_dataset *data = reading->data;
    data->rows = bcat_table_rows(data->source);
    data->source_row = bcat__take(&data->arena, data->rows, sizeof *data->source_row);
    if (!data->source_row)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++)
        data->source_row[row] = (uint32_t)row;

    bcat__result *omitted = bcat__result_new("$column,rows,$first,$reason");
    bcat_status status =
        bcat__result_end(omit_all(reading, omitted, err), omitted, &data->omitted, err);
    for (size_t i = 0; i < data->rows && status == BCAT_OK; i++)
        data->blank_outcomes += lacks_outcome(reading, data->source_row[i]);
    return status;
}
