/* A libFuzzer target: any bytes give a sound table or a message, and never a crash. */
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void use_column(const bcat_table *table, size_t column)
{
    bcat_error error;
    size_t found;
    require(bcat_table_find(table, bcat_table_name(table, column), &found, &error) == BCAT_OK);
    require(found == column);
    bcat__table_require(table, column, BCAT_COLUMN_DATE, &error);
    bcat__table_require_real_text(table, column, &error);

    bcat_table *categories;
    if (bcat__table_categories(table, column, &categories, &error) != BCAT_OK) {
        require(strstr(error.message, "may be") || strlen(error.message) > 200);
        return;
    }
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const char *text = bcat_table_text(categories, 0, row);
        require(!text == bcat__table_is_missing(table, column, row));
        if (text && bcat_table_type(table, column) != BCAT_COLUMN_DATE)
            require(bcat__table_find_level(categories, 0, text) ==
                    bcat__table_codes(categories, 0)[row]);
    }
    bcat_table_free(categories);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bcat_error error = {};
    bcat_table *table;
    if (bcat_csv_parse(nullptr, size, (const char *)data, &table, &error) != BCAT_OK) {
        require(!table && strlen(error.message) > 0);
        return 0;
    }
    require(bcat_table_rows(table) > 0 && bcat_table_columns(table) > 0);
    for (size_t column = 0; column < bcat_table_columns(table); column++)
        use_column(table, column);
    bcat_table_free(table);
    return 0;
}
