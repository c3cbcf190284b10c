#include "core/error.h"
#include "table/date.h"
#include "table/output.h"
#include "table/storage.h"
#include "table/table.h"

#include <math.h>

struct bcat_csv_writer {
    bcat__output *output; /* NULL once it has finished or failed. */
    bcat_table *header;   /* The first table's columns, without its rows. */
    char path[];
};

static void write_cell(bcat__output *output, const bcat__column *column, size_t row,
                       const char *missing)
{
    char text[BCAT_PADDED_SIZE];
    if (column->zeros && column->zeros[row]) {
        bcat__format_padded(column->numbers[row], column->zeros[row], text);
        bcat__output_text(output, text);
    } else if (column->type == BCAT_COLUMN_NUMBER) {
        bcat__output_number(output, column->numbers[row]);
    } else if (column->type == BCAT_COLUMN_DATE && !isnan(column->numbers[row])) {
        bcat__format_date(column->numbers[row], text);
        bcat__output_text(output, text);
    } else if (column->type == BCAT_COLUMN_TEXT && column->codes[row] != BCAT_MISSING_LEVEL &&
               *column->levels->text[column->codes[row]]) {
        bcat__output_cell(output, column->levels->text[column->codes[row]]);
    } else {
        bcat__output_text(output, missing);
    }
}

bcat_status bcat_csv_writer_new(const char *path, bcat_csv_writer **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(path);
    bcat_csv_writer *writer = bcat__alloc(1, sizeof *writer + strlen(path) + 1);
    if (!writer)
        return bcat__out_of_memory(err);
    memcpy(writer->path, path, strlen(path) + 1);
    bcat_status status = bcat__output_open(writer->path, &writer->output, err);
    if (status == BCAT_OK)
        *out = writer;
    else
        free(writer);
    return status;
}

static bcat_status check_open(const bcat_csv_writer *writer, bcat_error *err)
{
    if (!writer->output)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the writer of %s has finished, or failed",
                          writer->path);
    return BCAT_OK;
}

static bcat_status end_output(bcat_csv_writer *writer, bcat_status status, bcat_error *err)
{
    status = bcat__output_close(writer->output, status, err);
    writer->output = nullptr;
    return status;
}

static bcat_status write_header(bcat_csv_writer *writer, const bcat_table *table, bcat_error *err)
{
    if (table->count == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the table has no columns to write");
    BCAT_TRY(bcat__table_take(table, 0, nullptr, &writer->header, err));
    for (size_t i = 0; i < table->count; i++) {
        bcat__output_cell(writer->output, table->columns[i].name);
        bcat__output_text(writer->output, i + 1 < table->count ? "," : "\n");
    }
    return BCAT_OK;
}

static bcat_status check_columns(const bcat_table *header, const bcat_table *table, bcat_error *err)
{
    if (table->count != header->count)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the table has %zu columns, and the first had %zu", table->count,
                          header->count);
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->columns[i].name, header->columns[i].name) != 0 ||
            table->columns[i].data->type != header->columns[i].data->type)
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "column \"%s\" differs in name or type from the first table's \"%s\"",
                              table->columns[i].name, header->columns[i].name);
    return BCAT_OK;
}

bcat_status bcat_csv_writer_add(bcat_csv_writer *writer, const bcat_table *table, bcat_error *err)
{
    BCAT_REQUIRE(writer);
    BCAT_REQUIRE(table);
    BCAT_TRY(check_open(writer, err));
    BCAT_TRY(writer->header ? check_columns(writer->header, table, err)
                            : write_header(writer, table, err));
    bcat__output *output = writer->output;
    for (size_t row = 0; row < table->rows && !bcat__output_failed(output); row++)
        for (size_t i = 0; i < table->count; i++) {
            /* The first cell is never empty, since readers skip empty rows. */
            write_cell(output, table->columns[i].data, row, i == 0 ? "NA" : "");
            bcat__output_text(output, i + 1 < table->count ? "," : "\n");
        }
    /* A stream's reader then has whole rows, whatever becomes of the later tables. */
    bcat__output_flush(output);
    return bcat__output_failed(output) ? end_output(writer, BCAT_OK, err) : BCAT_OK;
}

bcat_status bcat_csv_writer_finish(bcat_csv_writer *writer, bcat_error *err)
{
    BCAT_REQUIRE(writer);
    BCAT_TRY(check_open(writer, err));
    if (!writer->header)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "no table has been added to %s", writer->path);
    return end_output(writer, BCAT_OK, err);
}

void bcat_csv_writer_free(bcat_csv_writer *writer)
{
    if (!writer)
        return;
    if (writer->output)
        end_output(writer, BCAT_ERR_CANCELLED, nullptr);
    bcat_table_free(writer->header);
    free(writer);
}

bcat_status bcat_table_write_csv(const bcat_table *table, const char *path, bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(path);
    bcat_csv_writer *writer;
    bcat_status status = bcat_csv_writer_new(path, &writer, err);
    if (status == BCAT_OK)
        status = bcat_csv_writer_add(writer, table, err);
    if (status == BCAT_OK)
        status = bcat_csv_writer_finish(writer, err);
    bcat_csv_writer_free(writer);
    return status;
}
