#include "core/error.h"
#include "table/date.h"
#include "table/output.h"
#include "table/storage.h"

#include <math.h>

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

bcat_status bcat_table_write_csv(const bcat_table *table, const char *path, bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(path);
    if (table->count == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the table has no columns to write");
    bcat__output *output;
    BCAT_TRY(bcat__output_open(path, &output, err));
    for (size_t i = 0; i < table->count; i++) {
        bcat__output_cell(output, table->columns[i].name);
        bcat__output_text(output, i + 1 < table->count ? "," : "\n");
    }
    for (size_t row = 0; row < table->rows && !bcat__output_failed(output); row++)
        for (size_t i = 0; i < table->count; i++) {
            /* The first cell is never empty, since readers skip empty rows. */
            write_cell(output, table->columns[i].data, row, i == 0 ? "NA" : "");
            bcat__output_text(output, i + 1 < table->count ? "," : "\n");
        }
    return bcat__output_close(output, BCAT_OK, err);
}
