/* Gives each column of a sheet its type.
 *
 * A number or a date can be read in two ways: with a decimal point or comma, with the month or the
 * day first. A column takes the reading that suits all its cells. If both do and they differ, the
 * file's other columns decide; failing that, the column is ambiguous and stays text. */
#include "table/csv/convert.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "table/date.h"
#include "table/labels.h"
#include "table/words.h"

#include <math.h>

/* Sets of readings. */
enum { POINT = 1, COMMA = 2, MONTH_FIRST = 1, DAY_FIRST = 2, EITHER = 3 };
enum {
    POLL_ROWS = 1 << 16,
    CELLS_WORTH_THREADS = 50000,
    CACHED_SPELLINGS = 1 << 15,
    LOOK_AHEAD = 128
};

/* Two-digit years that lie further apart may as well belong to the other centuries. */
#define LONGEST_SHORT_SPAN (60 * 365.25)

typedef struct sheet_cell {
    const char *text;
    size_t row;
} sheet_cell;

/* What one pass over a column found. */
typedef struct column_survey {
    bcat_labels labels;
    bool labels_set;
    bcat_column_type type;
    unsigned readings;         /* Those that suit every cell; 0 for text. */
    sheet_cell doubt;          /* The first cell whose two readings differ. */
    sheet_cell earliest_short; /* Of the dates whose year has two digits. */
    double short_days[2];      /* The first and last of those. */
    bcat__flaw not_number, not_date;
} column_survey;

typedef struct conversion {
    bcat__sheet *sheet;
    const bcat_csv *options;
    bcat_table *table;
    column_survey *surveys;
    unsigned marks_seen, orders_seen; /* Readings that some column of the file needs. */
} conversion;

static unsigned allowed_readings(const bcat_csv *options, bcat_column_type type)
{
    if (type == BCAT_COLUMN_DATE && options->date_order != BCAT_DATES_AUTO)
        return options->date_order == BCAT_DATES_DAY_FIRST ? DAY_FIRST : MONTH_FIRST;
    if (type == BCAT_COLUMN_NUMBER && options->decimal_mark)
        return options->decimal_mark == ',' ? COMMA : POINT;
    return EITHER;
}

static void record_flaw(const conversion *c, column_survey *s, sheet_cell at, const char *cause)
{
    bcat__flaw *flaw = s->type == BCAT_COLUMN_DATE ? &s->not_date : &s->not_number;
    flaw->cause = cause;
    flaw->line = ((const uint32_t *)c->sheet->lines.data)[at.row];
    size_t room = sizeof flaw->cell - strlen("...");
    if (bcat__format(flaw->cell, room, "%s", at.text) >= room)
        memcpy(flaw->cell + strlen(flaw->cell), "...", sizeof "...");
    s->readings = 0;
}

/* Why a cell with these `valid` readings of its own does not fit its column. */
static const char *misfit(const conversion *c, bcat_column_type type, const char *text,
                          unsigned valid)
{
    bool chosen = allowed_readings(c->options, type) != EITHER;
    if (type == BCAT_COLUMN_DATE && !valid)
        return "is not a date, such as 2016-07-31, 7/31/2016 or 31.7.2016 14:30";
    if (type == BCAT_COLUMN_DATE)
        return chosen ? "is not a date in the order that was set"
                      : "has its day and month in another order than the dates above it";
    if (valid)
        return chosen ? "does not use the decimal mark that was set"
                      : "has another decimal mark than the numbers above it";
    return text[strspn(text, "0123456789")] ? "is not a number"
                                            : "has too many digits to be held exactly as a number";
}

static void note_short_year(column_survey *s, sheet_cell at, double day)
{
    if (!s->earliest_short.text || day < s->short_days[0]) {
        s->short_days[1] = s->earliest_short.text ? s->short_days[1] : day;
        s->short_days[0] = day;
        s->earliest_short = at;
    }
    s->short_days[1] = day > s->short_days[1] ? day : s->short_days[1];
}

static bcat_status note_zeros(const conversion *c, size_t index, size_t row, bcat__zeros zeros,
                              bcat_error *err)
{
    bcat__column *column = c->table->columns[index].data;
    if (zeros == 0 || c->surveys[index].labels == BCAT_LABELS_MERGED)
        return BCAT_OK;
    if (!column->zeros)
        column->zeros = bcat__alloc(c->sheet->rows, sizeof *column->zeros);
    if (!column->zeros)
        return bcat__out_of_memory(err);
    column->zeros[row] = zeros;
    return BCAT_OK;
}

/* Reads a cell in any spelling, narrowing `s->readings`, and stores the first reading left. */
static bcat_status read_cell(const conversion *c, size_t index, sheet_cell at, size_t length,
                             bcat_error *err)
{
    column_survey *s = &c->surveys[index];
    double values[2], *value = &c->table->columns[index].data->numbers[at.row];
    bool dates = s->type == BCAT_COLUMN_DATE, short_year = false;
    unsigned valid = dates ? bcat__read_date_and_year(at.text, values, &short_year)
                           : bcat__read_number(at.text, values);
    if (!valid && bcat__spells_no_value(at.text)) {
        *value = NAN;
        return BCAT_OK;
    }
    s->readings &= valid;
    if (!s->readings) {
        record_flaw(c, s, at, misfit(c, s->type, at.text, valid));
        return BCAT_OK;
    }
    if (s->readings == EITHER && values[0] != values[1] && !s->doubt.text)
        s->doubt = at;
    *value = values[s->readings == 2];
    if (short_year)
        note_short_year(s, at, *value);
    return dates ? BCAT_OK
                 : note_zeros(c, index, at.row, bcat__count_zeros(at.text, length, *value), err);
}

/* Reads the column as `s->type`, until a cell leaves it no reading. */
static bcat_status read_values(const conversion *c, size_t index, column_survey *s,
                               bcat__worker *worker)
{
    const char *text = c->sheet->cells[index].data, *end = text + c->sheet->cells[index].size;
    bcat__column *column = c->table->columns[index].data;
    s->doubt.text = nullptr;
    free(column->zeros);
    column->zeros = nullptr;
    for (size_t row = 0, until = 0, rows = c->sheet->rows; row < rows && s->readings;) {
        if (row == until) {
            BCAT_TRY(bcat__poll(worker, (double)row / (double)rows));
            until = bcat__min(row + POLL_ROWS, rows);
        }
        if (s->type == BCAT_COLUMN_NUMBER)
            row += bcat__read_plain_numbers(&text, end, s->readings, until - row,
                                            column->numbers + row,
                                            column->zeros ? column->zeros + row : nullptr);
        if (row < until) {
            size_t length = strlen(text);
            BCAT_TRY(read_cell(c, index, (sheet_cell){text, row++}, length, worker->err));
            text += length + 1;
        }
    }
    return BCAT_OK;
}

/* Spellings of "missing" that are also labels. Until the rest of the column shows which they are,
 * they have the codes just below BCAT_MISSING_LEVEL. */
static const char *const NA[] = {"NA", "Na"};
enum { NA_SPELLINGS = sizeof NA / sizeof *NA };

static uint32_t code_of_missing(const char *text, bool seen[NA_SPELLINGS])
{
    for (uint32_t i = 0; i < NA_SPELLINGS; i++)
        if (strcmp(text, NA[i]) == 0) {
            seen[i] = true;
            return BCAT_MISSING_LEVEL - 1 - i;
        }
    return BCAT_MISSING_LEVEL;
}

static bcat_status settle_na(const conversion *c, size_t index, const bool seen[NA_SPELLINGS],
                             bcat__spellings *spellings, const char **in_doubt, bcat_error *err)
{
    bcat__meaning meanings[NA_SPELLINGS] = {BCAT_MEANS_MISSING};
    for (size_t i = 0; i < NA_SPELLINGS; i++)
        if (seen[i] && c->surveys[index].labels == BCAT_LABELS_AUTO)
            meanings[i] = bcat__meaning_of_na(NA[i], spellings);
    uint32_t *codes = c->table->columns[index].data->codes;
    for (uint32_t i = 0; i < NA_SPELLINGS; i++) {
        uint32_t code = BCAT_MISSING_LEVEL;
        if (meanings[i] != BCAT_MEANS_MISSING)
            BCAT_TRY(bcat__spellings_add(spellings, NA[i], strlen(NA[i]), &code, err));
        if (meanings[i] == BCAT_MEANS_EITHER)
            *in_doubt = NA[i];
        for (size_t row = 0; seen[i] && row < c->sheet->rows; row++)
            codes[row] = codes[row] == BCAT_MISSING_LEVEL - 1 - i ? code : codes[row];
    }
    return BCAT_OK;
}

static bcat_status read_levels(const conversion *c, size_t index, bcat__spellings *spellings,
                               const char **in_doubt, bcat__worker *worker)
{
    const char *text = c->sheet->cells[index].data, *ahead = text;
    const char *end = text + c->sheet->cells[index].size;
    uint32_t *codes = c->table->columns[index].data->codes;
    bool exact = c->surveys[index].labels == BCAT_LABELS_EXACT, seen[NA_SPELLINGS] = {false};
    for (size_t row = 0; row < c->sheet->rows; row++) {
        if (row % POLL_ROWS == POLL_ROWS - 1)
            BCAT_TRY(bcat__poll(worker, (double)row / (double)c->sheet->rows));
        if (spellings->count > CACHED_SPELLINGS)
            for (ahead = ahead < text ? text : ahead; ahead < end && ahead - text < LOOK_AHEAD;)
                ahead += bcat__spellings_expect(spellings, ahead) + 1;
        size_t length = strlen(text);
        if (exact ? length == 0 : bcat__spells_missing(text))
            codes[row] = code_of_missing(text, seen);
        else
            BCAT_TRY(bcat__spellings_add(spellings, text, length, &codes[row], worker->err));
        text += length + 1;
    }
    return settle_na(c, index, seen, spellings, in_doubt, worker->err);
}

static bcat__merging merging_of(const conversion *c, size_t index)
{
    if (c->surveys[index].labels != BCAT_LABELS_AUTO)
        return c->surveys[index].labels == BCAT_LABELS_EXACT ? BCAT_MERGE_NONE
                                                             : BCAT_MERGE_ANY_CASE;
    return c->options->keep_case ? BCAT_MERGE_SAME_CASE : BCAT_MERGE_CHANCE_CASE;
}

static void release_cells(const conversion *c, size_t index)
{
    free(c->sheet->cells[index].data);
    c->sheet->cells[index] = (bcat__bytes){};
}

static bcat_status make_text(const conversion *c, size_t index, bcat__worker *worker)
{
    bcat__column *column = bcat__table_renew_column(c->table, index, BCAT_COLUMN_TEXT);
    if (!column)
        return bcat__out_of_memory(worker->err);
    column->not_number = c->surveys[index].not_number;
    column->not_date = c->surveys[index].not_date;
    bcat__spellings spellings = {};
    const char *na = nullptr;
    bcat_status status = read_levels(c, index, &spellings, &na, worker);
    release_cells(c, index);
    if (status == BCAT_OK)
        status = bcat__spellings_finish(&spellings, merging_of(c, index), c->sheet->rows,
                                        column->codes, &column->levels, worker->err);
    if (status == BCAT_OK && !column->levels->in_doubt[0])
        column->levels->in_doubt[0] = na;
    bcat__spellings_release(&spellings);
    return status;
}

/* Dates such as 16-07-25 are as often written with the year first as last. */
static void doubt_place_of_year(const conversion *c, size_t index, column_survey *s)
{
    sheet_cell first = {c->sheet->cells[index].data, 0};
    for (; isnan(c->table->columns[index].data->numbers[first.row]); first.row++)
        first.text += strlen(first.text) + 1;
    if (strspn(first.text, "0123456789-") == strlen("16-07-25") && first.text[2] == '-' &&
        first.text[5] == '-')
        record_flaw(
            c, s, first,
            "is ambiguous: if its year comes first, write it in full; if last, set the date order");
}

/* Finishes a column, unless it has a doubt that is left for settle_column. */
static bcat_status survey_column(void *context, size_t index, bcat__worker *worker)
{
    const conversion *c = context;
    column_survey *s = &c->surveys[index];
    if (s->labels == BCAT_LABELS_EXACT)
        return make_text(c, index, worker);
    if (!bcat__table_renew_column(c->table, index, BCAT_COLUMN_NUMBER))
        return bcat__out_of_memory(worker->err);
    const bcat_column_type types[] = {BCAT_COLUMN_NUMBER, BCAT_COLUMN_DATE};
    for (size_t i = 0; i < 2 && !s->readings; i++) {
        s->type = c->table->columns[index].data->type = types[i];
        s->readings = allowed_readings(c->options, s->type);
        BCAT_TRY(read_values(c, index, s, worker));
    }
    if (s->type == BCAT_COLUMN_DATE && s->readings & DAY_FIRST &&
        c->options->date_order == BCAT_DATES_AUTO)
        doubt_place_of_year(c, index, s);
    if (s->readings && s->short_days[1] - s->short_days[0] > LONGEST_SHORT_SPAN)
        record_flaw(c, s, s->earliest_short,
                    "is ambiguous: the column's years lie too far apart to tell their centuries; "
                    "write them in full");
    if (!s->readings)
        return make_text(c, index, worker);
    if (!s->doubt.text || s->readings == 1)
        release_cells(c, index);
    return BCAT_OK;
}

/* The reading of a column that allows both, or 0 if nothing decides. */
static unsigned likely_reading(const conversion *c, const column_survey *s)
{
    bool dotted = s->doubt.text[strcspn(s->doubt.text, ".,/:")] == '.';
    if (s->type == BCAT_COLUMN_DATE) {
        if (c->orders_seen == 0)
            return dotted ? DAY_FIRST : 0;
        return c->orders_seen == EITHER ? 0 : c->orders_seen;
    }
    /* Where commas separate, "1,5" may be a list, so it says nothing about other columns. */
    char separator = c->sheet->separator;
    unsigned seen = separator == ',' ? c->marks_seen & POINT : c->marks_seen;
    if (seen == 0)
        return dotted && separator != ';' ? POINT : 0;
    return seen == EITHER ? 0 : seen;
}

static bcat_status settle_column(void *context, size_t index, bcat__worker *worker)
{
    const conversion *c = context;
    column_survey *s = &c->surveys[index];
    if (!c->sheet->cells[index].data)
        return BCAT_OK;
    if (s->readings == EITHER)
        s->readings = likely_reading(c, s);
    if (s->readings == 0) {
        record_flaw(c, s, s->doubt,
                    s->type == BCAT_COLUMN_DATE
                        ? "is ambiguous: the day or the month may come first; set the date order"
                        : "is ambiguous: its mark may be decimal or group thousands; set the "
                          "decimal mark");
        return make_text(c, index, worker);
    }
    if (s->readings == 2)
        BCAT_TRY(read_values(c, index, s, worker));
    release_cells(c, index);
    return BCAT_OK;
}

static bcat_status convert(conversion *c, const bcat_control *control, bcat_error *err)
{
    size_t width = c->sheet->width, doubts = 0;
    bool large = c->sheet->rows * width >= CELLS_WORTH_THREADS;
    bcat_control stage = bcat__stage(control, 0, 0.9);
    BCAT_TRY(bcat__parallel_for(&stage, bcat__thread_count(control, large ? width : 1, false),
                                width, survey_column, c, err));
    for (size_t i = 0; i < width; i++) {
        const column_survey *s = &c->surveys[i];
        doubts += c->sheet->cells[i].data != nullptr;
        if (s->readings != EITHER)
            *(s->type == BCAT_COLUMN_DATE ? &c->orders_seen : &c->marks_seen) |= s->readings;
    }
    stage = bcat__stage(control, 0.9, 1);
    return bcat__parallel_for(&stage, bcat__thread_count(control, large ? doubts : 1, false), width,
                              settle_column, c, err);
}

static bcat_status find_label_options(conversion *c, bcat_error *err)
{
    for (const bcat__label_option *option = c->options->labels; option; option = option->next) {
        size_t index;
        BCAT_TRY(bcat_table_find(c->table, option->column, &index, err));
        if (!c->surveys[index].labels_set)
            c->surveys[index].labels = option->labels;
        c->surveys[index].labels_set = true;
    }
    return BCAT_OK;
}

bcat_status bcat__sheet_convert(bcat__sheet *sheet, const bcat_csv *options,
                                const bcat_control *control, bcat_table *table, bcat_error *err)
{
    conversion c = {.sheet = sheet,
                    .options = options,
                    .table = table,
                    .surveys = bcat__alloc(sheet->width, sizeof(column_survey))};
    if (!c.surveys)
        return bcat__out_of_memory(err);
    bcat_status status = find_label_options(&c, err);
    if (status == BCAT_OK)
        status = convert(&c, control, err);
    free(c.surveys);
    return status;
}
