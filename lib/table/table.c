#include "table/table.h"

#include "core/error.h"
#include "core/text.h"
#include "table/date.h"
#include "table/storage.h"

#include <math.h>

static bcat__column *retained(bcat__column *column)
{
    if (column)
        bcat__retain(&column->references);
    return column;
}

static bcat_status check_new_name(const bcat_table *table, const char *name, bcat_error *err)
{
    if (!*name)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "a column's name is empty");
    if (table->count >= BCAT_MAX_COLUMNS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "a table has at most %zu columns", BCAT_MAX_COLUMNS);
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "the table already has a column \"%s\"",
                              name);
    return BCAT_OK;
}

static bcat_status add_values(bcat_table *table, const char *name, bcat_column_type type,
                              const double *values, bcat_error *err)
{
    BCAT_TRY(check_new_name(table, name, err));
    bcat__column *column = bcat__column_new(type, table->rows);
    if (column && table->rows > 0)
        memcpy(column->numbers, values, table->rows * sizeof *values);
    return bcat__table_adopt(table, name, column, err);
}

bcat_status bcat_table_add_numbers(bcat_table *table, const char *name, const double *values,
                                   bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    if (table->rows > 0)
        BCAT_REQUIRE(values);
    return add_values(table, name, BCAT_COLUMN_NUMBER, values, err);
}

bcat_status bcat__table_borrow_numbers(bcat_table *table, const char *name, const double *values,
                                       bcat_error *err)
{
    BCAT_TRY(check_new_name(table, name, err));
    bcat__column *column = bcat__alloc(1, sizeof *column);
    if (column) {
        column->type = BCAT_COLUMN_NUMBER;
        column->numbers = (double *)values;
        column->borrowed = true;
    }
    return bcat__table_adopt(table, name, column, err);
}

bcat_status bcat_table_add_dates(bcat_table *table, const char *name, const double *days,
                                 bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    if (table->rows > 0)
        BCAT_REQUIRE(days);
    for (size_t row = 0; row < table->rows; row++)
        if (days[row] < BCAT_FIRST_DAY || days[row] >= BCAT_END_DAY)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "row %zu, column \"%s\": day %g is outside the years 1 to 9999",
                              row + 1, name, days[row]);
    return add_values(table, name, BCAT_COLUMN_DATE, days, err);
}

static bcat_status encode_text(size_t rows, const char *const *values, bcat__column *column,
                               bcat_error *err)
{
    bcat__spellings spellings = {};
    bcat_status status = BCAT_OK;
    for (size_t row = 0; status == BCAT_OK && row < rows; row++) {
        column->codes[row] = BCAT_MISSING_LEVEL;
        if (values[row])
            status = bcat__spellings_add(&spellings, values[row], strlen(values[row]),
                                         &column->codes[row], err);
    }
    if (status == BCAT_OK)
        status = bcat__spellings_finish(&spellings, BCAT_MERGE_NONE, rows, column->codes,
                                        &column->levels, err);
    bcat__spellings_release(&spellings);
    return status;
}

bcat_status bcat_table_add_text(bcat_table *table, const char *name, const char *const *values,
                                bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    if (table->rows > 0)
        BCAT_REQUIRE(values);
    BCAT_TRY(check_new_name(table, name, err));
    bcat__column *column = bcat__column_new(BCAT_COLUMN_TEXT, table->rows);
    if (!column)
        return bcat__out_of_memory(err);
    bcat_status status = encode_text(table->rows, values, column, err);
    if (status == BCAT_OK)
        return bcat__table_adopt(table, name, column, err);
    bcat__column_release(column);
    return status;
}

bcat_status bcat__table_add_levels(bcat_table *table, const char *name, const uint32_t *codes,
                                   size_t level_count, const char *const *levels, bcat_error *err)
{
    BCAT_TRY(check_new_name(table, name, err));
    bcat__column *column = bcat__column_new(BCAT_COLUMN_TEXT, table->rows);
    if (column)
        column->levels = bcat__levels_copy(level_count, levels);
    if (!column || !column->levels) {
        bcat__column_release(column);
        return bcat__out_of_memory(err);
    }
    if (table->rows > 0)
        memcpy(column->codes, codes, table->rows * sizeof *codes);
    return bcat__table_adopt(table, name, column, err);
}

bcat_status bcat_table_add_column(bcat_table *table, const char *name, const bcat_table *source,
                                  size_t column, bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    BCAT_REQUIRE(source);
    BCAT_TRY(bcat__table_check_column(source, column, err));
    BCAT_TRY(check_new_name(table, name, err));
    if (source->rows != table->rows)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "column \"%s\" has %zu rows; the table has %zu",
                          name, source->rows, table->rows);
    bool first = table->count == 0;
    BCAT_TRY(bcat__table_adopt(table, name, retained(source->columns[column].data), err));
    if (first && !table->lines)
        table->lines = retained(source->lines);
    return BCAT_OK;
}

bcat_status bcat__table_share(const bcat_table *table, bcat_table **out, bcat_error *err)
{
    BCAT_TRY(bcat_table_new(table->rows, out, err));
    (*out)->lines = retained(table->lines);
    bcat_status status = BCAT_OK;
    for (size_t i = 0; status == BCAT_OK && i < table->count; i++)
        status =
            bcat__table_adopt(*out, table->columns[i].name, retained(table->columns[i].data), err);
    return bcat__table_deliver(status, *out, out);
}

static bcat__column *gather(const bcat__column *source, size_t count, const uint32_t *rows)
{
    bcat__column *column = bcat__column_new(source->type, count);
    if (column && source->zeros)
        column->zeros = bcat__alloc(count, sizeof *column->zeros);
    if (!column || !column->zeros != !source->zeros) {
        bcat__column_release(column);
        return nullptr;
    }
    column->not_number = source->not_number;
    column->not_date = source->not_date;
    column->levels = source->levels;
    if (column->levels)
        bcat__retain(&column->levels->references);
    for (size_t i = 0; column->codes && i < count; i++)
        column->codes[i] = source->codes[rows[i]];
    for (size_t i = 0; column->numbers && i < count; i++)
        column->numbers[i] = source->numbers[rows[i]];
    for (size_t i = 0; column->zeros && i < count; i++)
        column->zeros[i] = source->zeros[rows[i]];
    return column;
}

bcat_status bcat__table_take(const bcat_table *table, size_t count, const uint32_t *rows,
                             bcat_table **out, bcat_error *err)
{
    BCAT_TRY(bcat_table_new(count, out, err));
    bcat_status status = BCAT_OK;
    if (table->lines) {
        (*out)->lines = gather(table->lines, count, rows);
        if (!(*out)->lines)
            status = bcat__out_of_memory(err);
    }
    for (size_t i = 0; status == BCAT_OK && i < table->count; i++)
        status = bcat__table_adopt(*out, table->columns[i].name,
                                   gather(table->columns[i].data, count, rows), err);
    return bcat__table_deliver(status, *out, out);
}

bcat_status bcat_table_subset(const bcat_table *table, size_t count, const size_t *rows,
                              bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(table);
    if (count > 0)
        BCAT_REQUIRE(rows);
    BCAT_TRY(bcat__check_rows(count, err));
    for (size_t i = 0; i < count; i++)
        if (rows[i] >= table->rows)
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "rows[%zu] is %zu, but the table has %zu rows", i, rows[i],
                              table->rows);
    uint32_t *narrow = bcat__alloc(count, sizeof *narrow);
    if (!narrow)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (uint32_t)rows[i];
    bcat_status status = bcat__table_take(table, count, narrow, out, err);
    free(narrow);
    return status;
}

size_t bcat_table_rows(const bcat_table *table)
{
    return table ? table->rows : 0;
}

size_t bcat_table_columns(const bcat_table *table)
{
    return table ? table->count : 0;
}

const char *bcat_table_name(const bcat_table *table, size_t column)
{
    return table && column < table->count ? table->columns[column].name : nullptr;
}

/* Out of range, a column that holds nothing. */
static const bcat__column *column_at(const bcat_table *table, size_t column)
{
    static const bcat__column nothing;
    return table && column < table->count ? table->columns[column].data : &nothing;
}

bcat_column_type bcat_table_type(const bcat_table *table, size_t column)
{
    return column_at(table, column)->type;
}

const double *bcat_table_numbers(const bcat_table *table, size_t column)
{
    return column_at(table, column)->numbers;
}

const uint32_t *bcat__table_codes(const bcat_table *table, size_t column)
{
    return column_at(table, column)->codes;
}

size_t bcat_table_levels(const bcat_table *table, size_t column)
{
    const bcat__levels *levels = column_at(table, column)->levels;
    return levels ? levels->count : 0;
}

const char *bcat_table_level(const bcat_table *table, size_t column, size_t level)
{
    const bcat__levels *levels = column_at(table, column)->levels;
    return levels && level < levels->count ? levels->text[level] : nullptr;
}

const char *bcat_table_text(const bcat_table *table, size_t column, size_t row)
{
    const uint32_t *codes = bcat__table_codes(table, column);
    return codes && row < table->rows ? bcat_table_level(table, column, codes[row]) : nullptr;
}

bool bcat__table_is_missing(const bcat_table *table, size_t column, size_t row)
{
    const bcat__column *data = table->columns[column].data;
    return data->codes ? data->codes[row] == BCAT_MISSING_LEVEL : isnan(data->numbers[row]);
}

bcat__place bcat__table_place(const bcat_table *table, size_t row)
{
    bcat__place place;
    bcat__format(place.text, sizeof place.text, "%s %zu", table->lines ? "line" : "row",
                 table->lines ? table->lines->codes[row] : row + 1);
    return place;
}
