/* Reads CSV in stages: source (bytes to UTF-8), layout (separator and header), sheet (rows to
 * columns of cells), and conversion (cells to numbers, dates or levels). */
#include "core/error.h"
#include "core/text.h"
#include "table/csv/convert.h"

#include <math.h>

constexpr double SPLITTING_SHARE = 0.6; /* Of the time that reading takes. */

static bcat_status name_columns(bcat_table *table, const bcat__sheet *sheet, size_t header_line,
                                bcat_error *err)
{
    if (sheet->width == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the file is empty: line 1 has no header");
    const char **names = bcat__alloc(sheet->width, sizeof *names), *name = sheet->names.data;
    if (!names)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < sheet->width; i++, name += strlen(name) + 1)
        names[i] = name;
    char header[32];
    bcat__format(header, sizeof header, "line %zu", header_line);
    bcat_status status = bcat__table_name_columns(table, sheet->width, names, header, err);
    free((void *)names);
    if (status == BCAT_OK && sheet->rows == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "%s is a header with no rows below it", header);
    return status;
}

static bool is_empty(const bcat__column *column, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (!column->numbers || !isnan(column->numbers[row]))
            return false;
    return true;
}

static void drop_empty_unnamed_columns(bcat_table *table, const bcat__sheet *sheet)
{
    const char *name = sheet->names.data;
    table->count = 0;
    for (size_t i = 0; i < sheet->width; i++, name += strlen(name) + 1) {
        bcat__named_column column = table->columns[i];
        if (*name || !is_empty(column.data, sheet->rows)) {
            table->columns[table->count++] = column;
        } else {
            free(column.name);
            bcat__column_release(column.data);
        }
    }
}

static bcat_status keep_lines(bcat_table *table, bcat__sheet *sheet, bcat_error *err)
{
    table->lines = bcat__alloc(1, sizeof *table->lines);
    if (!table->lines)
        return bcat__out_of_memory(err);
    table->lines->type = BCAT_COLUMN_TEXT;
    table->lines->codes = bcat__bytes_detach(&sheet->lines);
    return table->lines->codes ? BCAT_OK : bcat__out_of_memory(err);
}

static bcat_status make_table(const bcat_csv *csv, bcat__sheet *sheet, size_t header_line,
                              bcat_table **out, bcat_error *err)
{
    bcat_control stage = bcat__stage(&csv->control, SPLITTING_SHARE, 1);
    bcat_status status = bcat_table_new(sheet->rows, out, err);
    if (status == BCAT_OK)
        status = name_columns(*out, sheet, header_line, err);
    if (status == BCAT_OK)
        status = bcat__sheet_convert(sheet, csv, &stage, *out, err);
    if (status == BCAT_OK)
        status = keep_lines(*out, sheet, err);
    if (status == BCAT_OK)
        drop_empty_unnamed_columns(*out, sheet);
    return bcat__table_deliver(status, *out, out);
}

static bcat_status read_source(const bcat_csv *csv, bcat__source source, bcat_table **out,
                               bcat_error *err)
{
    static const bcat_csv defaults;
    if (!csv)
        csv = &defaults;
    bcat__layout layout = {};
    bcat__sheet sheet = {};
    bcat_control stage = bcat__stage(&csv->control, 0, SPLITTING_SHARE);
    bcat_status status = bcat__source_open(&source, csv->encoding, err);
    if (status == BCAT_OK)
        status = bcat__find_layout(source.chunk, source.chunk_size, source.ended, csv->separator,
                                   &layout, err);
    if (status == BCAT_OK)
        status = bcat__sheet_read(&source, &layout, &stage, &sheet, err);
    bcat__source_close(&source);
    if (status == BCAT_OK)
        status = make_table(csv, &sheet, layout.header_line, out, err);
    bcat__sheet_release(&sheet);
    return status;
}

bcat_status bcat_csv_read(const bcat_csv *csv, const char *path, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(path);
    return read_source(csv, (bcat__source){.path = path}, out, err);
}

bcat_status bcat_csv_parse(const bcat_csv *csv, size_t size, const char *bytes, bcat_table **out,
                           bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(bytes);
    return read_source(csv, (bcat__source){.memory = bytes, .size = size}, out, err);
}

bcat_status bcat_table_read_csv(const char *path, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(path);
    return bcat_csv_read(nullptr, path, out, err);
}
