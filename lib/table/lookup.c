/* Finding columns and levels by name, and using a column as numbers, dates or categories. */
#include "core/distinct.h"
#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "table/storage.h"
#include "table/date.h"
#include "table/table.h"
#include "table/words.h"

#include <math.h>

enum { LONGEST_VALUE = 128, FEW_CATEGORIES = 12 };

typedef struct name_list {
    char text[160];
} name_list;

/* Appends to a list in a message. False once it is full. */
static bool list_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text), room = sizeof list->text - sizeof ", ..." - used;
    if (bcat__format(list->text + used, room, "%s\"%s\"", used ? ", " : "", name) < room)
        return true;
    bcat__format(list->text + used, sizeof ", ...", "%s...", used ? ", " : "");
    return false;
}

bcat_status bcat_table_find(const bcat_table *table, const char *name, size_t *column,
                            bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    BCAT_REQUIRE(column);
    size_t matches = 0, match = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->columns[i].name, name) == 0) {
            *column = i;
            return BCAT_OK;
        }
        if (bcat__same_words(table->columns[i].name, name)) {
            matches++;
            match = i;
        }
    }
    if (matches == 1) {
        *column = match;
        return BCAT_OK;
    }
    name_list list = {""};
    for (size_t i = 0; i < table->count; i++)
        if ((!matches || bcat__same_words(table->columns[i].name, name)) &&
            !list_name(&list, table->columns[i].name))
            break;
    if (matches)
        return bcat__fail(err, BCAT_ERR_DATA, "column \"%s\" could be any of %s", name, list.text);
    return bcat__fail(err, BCAT_ERR_DATA, "there is no column \"%s\"; the columns are %s", name,
                      table->count ? list.text : "none");
}

static unsigned read_as(bcat_column_type type, const char *text, double values[2])
{
    return type == BCAT_COLUMN_DATE ? bcat__read_date(text, values)
                                    : bcat__read_number(text, values);
}

bool bcat__parse_value(const char *text, bcat_column_type type, double *value)
{
    char trimmed[LONGEST_VALUE];
    size_t length = strnlen(text, sizeof trimmed);
    if (type == BCAT_COLUMN_TEXT || length == sizeof trimmed)
        return false;
    bcat__trim(memcpy(trimmed, text, length + 1), length);
    double values[2];
    unsigned valid = read_as(type, trimmed, values);
    /* Typed on its own, 1.500 has a decimal point and 1.2.2020 starts with the day. */
    if (valid == 3 && values[0] != values[1]) {
        bool dotted = trimmed[strcspn(trimmed, ",./:")] == '.';
        valid = !dotted ? 0 : 1U + (type == BCAT_COLUMN_DATE);
    }
    if (!valid || isinf(values[valid == 2]))
        return false;
    *value = values[valid == 2];
    return true;
}

int bcat__truth(const char *text)
{
    double number;
    if (bcat__parse_value(text, BCAT_COLUMN_NUMBER, &number))
        return number == 0 || number == 1 ? (int)number : -1;
    return bcat__spells_truth(text);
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
    free(uses);
    return status;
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
    char *text = bcat__take(arena, kinds.count, BCAT_VALUE_SIZE);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t kind = 0; kind < kinds.count; kind++)
        values[kind] = values[kinds.first_row[kind]];
    BCAT_TRY(bcat__order(kinds.count, values, order, err));
    bool dates = source->data->type == BCAT_COLUMN_DATE;
    for (uint32_t level = 0; level < kinds.count; level++) {
        level_of[order[level]] = level;
        levels[level] = text;
        text += (dates ? bcat__format_date : bcat__format_number)(values[order[level]], text) + 1;
    }
    for (size_t row = 0, next = 0; row < rows; row++)
        codes[row] = isnan(numbers[row]) ? BCAT_MISSING_LEVEL : level_of[kinds.of_row[next++]];
    return bcat__table_add_levels(categories, source->name, codes, kinds.count, levels, err);
}

bcat_status bcat__table_categories(const bcat_table *table, size_t column, bcat_table **out,
                                   bcat_error *err)
{
    *out = NULL;
    BCAT_TRY(bcat__table_check_column(table, column, err));
    BCAT_TRY(bcat_table_new(table->rows, out, err));
    (*out)->lines = table->lines;
    if (table->lines)
        bcat__retain(&table->lines->references);
    const bcat__named_column *source = &table->columns[column];
    bcat__arena arena = {0};
    bcat_status status = source->data->type == BCAT_COLUMN_TEXT
                             ? bcat_table_add_column(*out, source->name, table, column, err)
                             : add_as_levels(*out, source, &arena, err);
    bcat__arena_release(&arena);
    return bcat__table_deliver(status, *out, out);
}

static uint32_t find_by_value(const bcat__levels *levels, const char *text, bcat_column_type type)
{
    double wanted, value;
    if (bcat__parse_value(text, type, &wanted))
        for (uint32_t level = 0; level < levels->count; level++)
            if (bcat__parse_value(levels->text[level], type, &value) && value == wanted)
                return level;
    return BCAT_MISSING_LEVEL;
}

/* Only among levels that are all true or false: in a column of F and M, 0 does not mean F. */
static uint32_t find_by_truth(const bcat__levels *levels, const char *text)
{
    int wanted = bcat__truth(text);
    uint32_t found = BCAT_MISSING_LEVEL;
    for (uint32_t level = 0; wanted >= 0 && level < levels->count; level++) {
        int truth = bcat__truth(levels->text[level]);
        if (truth < 0 || (truth == wanted && found != BCAT_MISSING_LEVEL))
            return BCAT_MISSING_LEVEL;
        if (truth == wanted)
            found = level;
    }
    return found;
}

uint32_t bcat__table_find_level(const bcat_table *table, size_t column, const char *value)
{
    if (bcat_table_levels(table, column) == 0)
        return BCAT_MISSING_LEVEL;
    const bcat__levels *levels = table->columns[column].data->levels;
    uint32_t found = BCAT_MISSING_LEVEL;
    size_t matches = 0;
    for (uint32_t level = 0; level < levels->count; level++) {
        if (strcmp(levels->text[level], value) == 0)
            return level;
        if (bcat__same_words(levels->text[level], value)) {
            found = level;
            matches++;
        }
    }
    if (matches > 0)
        return matches == 1 ? found : BCAT_MISSING_LEVEL;
    found = find_by_value(levels, value, BCAT_COLUMN_NUMBER);
    if (found == BCAT_MISSING_LEVEL)
        found = find_by_value(levels, value, BCAT_COLUMN_DATE);
    return found == BCAT_MISSING_LEVEL ? find_by_truth(levels, value) : found;
}

bcat_status bcat__table_require_level(const bcat_table *table, size_t column, const char *value,
                                      uint32_t *level, bcat_error *err)
{
    BCAT_TRY(bcat__table_require(table, column, BCAT_COLUMN_TEXT, err));
    *level = bcat__table_find_level(table, column, value);
    if (*level != BCAT_MISSING_LEVEL)
        return BCAT_OK;
    const bcat__levels *levels = table->columns[column].data->levels;
    name_list list = {""};
    for (size_t i = 0; i < levels->count; i++)
        if (!list_name(&list, levels->text[i]))
            break;
    return bcat__fail(err, BCAT_ERR_DATA, "no row of column \"%s\" holds \"%s\"; found %s",
                      table->columns[column].name, value, levels->count ? list.text : "no values");
}
