/* Uses a column as numbers, dates or categories, and says why it cannot be. */
#include "core/distinct.h"
#include "core/error.h"
#include "core/sort.h"
#include "table/date.h"
#include "table/storage.h"
#include "table/table.h"
#include "table/words.h"

#include <math.h>

#define SETTLE "set its labels to exact or merged, or respell them in the file"
enum { FEW_CATEGORIES = 12 };

static unsigned read_as(bcat_column_type type, const char *text, double values[2])
{
    return type == BCAT_COLUMN_DATE ? bcat__read_date(text, values)
                                    : bcat__read_number(text, values);
}

static bcat_status report_flaw(const char *name, const bcat__flaw *flaw, bcat_error *err)
{
    return bcat__fail(err, BCAT_ERR_DATA, "line %u, column \"%s\": \"%s\" %s", flaw->line, name,
                      flaw->cell, flaw->cause);
}

bcat_status bcat__table_require(const bcat_table *table, size_t column, bcat_column_type type,
                                bcat_error *err)
{
    static const char *const contents[] = {"numbers", "text", "dates"};
    BCAT_TRY(bcat__table_check_column(table, column, err));
    const char *name = table->columns[column].name;
    const bcat__column *data = table->columns[column].data;
    if (data->type == type)
        return BCAT_OK;
    const bcat__flaw *flaw = type == BCAT_COLUMN_DATE ? &data->not_date : &data->not_number;
    if (data->type == BCAT_COLUMN_TEXT && flaw->cause)
        return report_flaw(name, flaw, err);
    return bcat__fail(err, BCAT_ERR_DATA, "column \"%s\" holds %s, not %s", name,
                      contents[data->type], contents[type]);
}

static bcat_status report_doubt(const char *name, const char *first, const char *second,
                                bcat_error *err)
{
    if (!second)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "column \"%s\" has \"%s\", which may be a label or mean missing; " SETTLE,
                          name, first);
    return bcat__fail(
        err, BCAT_ERR_DATA,
        "column \"%s\" has \"%.40s\" and \"%.40s\", which may be one label or two; " SETTLE, name,
        first, second);
}

static bcat_status require_clear_levels(const bcat__named_column *column, bcat_error *err)
{
    const char *const *labels = column->data->levels->in_doubt;
    return labels[0] ? report_doubt(column->name, labels[0], labels[1], err) : BCAT_OK;
}

/* Whether most rows are values of this type. The exception is a scale such as 1, 2, 3+, which
 * has few levels and uses its odd ones often. */
static bool is_spoilt(const bcat__levels *levels, const size_t *uses, bcat_column_type type)
{
    size_t good = 0, bad = 0, rarest_bad = SIZE_MAX;
    for (size_t level = 0; level < levels->count; level++) {
        double values[2];
        if (read_as(type, levels->text[level], values) ||
            (type == BCAT_COLUMN_NUMBER && levels->count > FEW_CATEGORIES &&
             bcat__spells_quantity(levels->text[level]))) {
            good += uses[level];
        } else if (uses[level] > 0 && !bcat__spells_no_value(levels->text[level])) {
            bad += uses[level];
            rarest_bad = bcat__min(rarest_bad, uses[level]);
        }
    }
    bool is_scale = bad > 0 && levels->count <= FEW_CATEGORIES && rarest_bad >= 3 &&
                    20 * rarest_bad >= good + bad;
    return good > bad && !is_scale;
}

bcat_status bcat__table_require_real_text(const bcat_table *table, size_t column, bcat_error *err)
{
    BCAT_TRY(bcat__table_check_column(table, column, err));
    const bcat__column *data = table->columns[column].data;
    if (data->type != BCAT_COLUMN_TEXT || !data->not_number.cause)
        return BCAT_OK;
    size_t *uses = bcat__alloc(data->levels->count, sizeof *uses);
    if (!uses)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < table->rows; row++)
        if (data->codes[row] != BCAT_MISSING_LEVEL)
            uses[data->codes[row]]++;
    bcat_status status = BCAT_OK;
    if (is_spoilt(data->levels, uses, BCAT_COLUMN_NUMBER))
        status = report_flaw(table->columns[column].name, &data->not_number, err);
    else if (is_spoilt(data->levels, uses, BCAT_COLUMN_DATE))
        status = report_flaw(table->columns[column].name, &data->not_date, err);
    else
        status = require_clear_levels(&table->columns[column], err);
    free(uses);
    return status;
}

/* Finds the zeros that each level of numbers is written with, and fails if it has two ways. */
static bcat_status find_zeros(const bcat__named_column *source, size_t rows, const uint32_t *codes,
                              bcat__zeros *zeros_of, bcat_error *err)
{
    const bcat__zeros *zeros = source->data->zeros;
    for (size_t row = 0; row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL)
            zeros_of[codes[row]] = zeros[row];
    for (size_t row = 0; row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL && zeros_of[codes[row]] != zeros[row]) {
            char first[BCAT_PADDED_SIZE], second[BCAT_PADDED_SIZE];
            bcat__format_padded(source->data->numbers[row], zeros[row], first);
            bcat__format_padded(source->data->numbers[row], zeros_of[codes[row]], second);
            if (strcmp(first, second) != 0)
                return report_doubt(source->name, first, second, err);
        }
    return BCAT_OK;
}

/* Appends the values of a number or date column to `categories` as levels. */
static bcat_status add_as_levels(bcat_table *categories, const bcat__named_column *source,
                                 bcat__arena *arena, bcat_error *err)
{
    size_t rows = categories->rows, present = 0;
    const double *numbers = source->data->numbers;
    double *values = bcat__doubles(arena, rows);
    uint32_t *codes = bcat__take(arena, rows, sizeof *codes);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < rows; row++)
        if (!isnan(numbers[row]))
            values[present++] = numbers[row];
    bcat__kinds kinds;
    BCAT_TRY(bcat__distinct(present, 1, &(bcat__key){.numbers = values}, arena, &kinds, err));

    uint32_t *order = bcat__take(arena, kinds.count, sizeof *order);
    uint32_t *level_of = bcat__take(arena, kinds.count, sizeof *level_of);
    const char **levels = bcat__take(arena, kinds.count, sizeof *levels);
    bcat__zeros *zeros_of = bcat__take(arena, kinds.count, sizeof *zeros_of);
    char *text = bcat__reserve(arena, kinds.count, BCAT_PADDED_SIZE);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t kind = 0; kind < kinds.count; kind++)
        values[kind] = values[kinds.first_row[kind]];
    BCAT_TRY(bcat__order(kinds.count, values, order, err));
    for (uint32_t level = 0; level < kinds.count; level++)
        level_of[order[level]] = level;
    for (size_t row = 0, next = 0; row < rows; row++)
        codes[row] = isnan(numbers[row]) ? BCAT_MISSING_LEVEL : level_of[kinds.of_row[next++]];
    if (source->data->zeros)
        BCAT_TRY(find_zeros(source, rows, codes, zeros_of, err));
    for (uint32_t level = 0; level < kinds.count; level++) {
        double value = values[order[level]];
        levels[level] = text;
        text += 1 + (source->data->type == BCAT_COLUMN_DATE
                         ? bcat__format_date(value, text)
                         : bcat__format_padded(value, zeros_of[level], text));
    }
    return bcat__table_add_levels(categories, source->name, codes, kinds.count, levels, err);
}

bcat_status bcat__table_categories(const bcat_table *table, size_t column, bcat_table **out,
                                   bcat_error *err)
{
    *out = nullptr;
    BCAT_TRY(bcat__table_check_column(table, column, err));
    const bcat__named_column *source = &table->columns[column];
    if (source->data->levels)
        BCAT_TRY(require_clear_levels(source, err));
    BCAT_TRY(bcat_table_new(table->rows, out, err));
    (*out)->lines = table->lines;
    if (table->lines)
        bcat__retain(&table->lines->references);
    bcat__arena arena = {};
    bcat_status status = source->data->type == BCAT_COLUMN_TEXT
                             ? bcat_table_add_column(*out, source->name, table, column, err)
                             : add_as_levels(*out, source, &arena, err);
    bcat__arena_release(&arena);
    return bcat__table_deliver(status, *out, out);
}
