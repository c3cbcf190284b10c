/* Turns columns of cells into numbers, dates or levels. */
#ifndef BCAT_TABLE_CSV_CONVERT_H
#define BCAT_TABLE_CSV_CONVERT_H

#include "table/csv/options.h"
#include "table/csv/sheet.h"
#include "table/storage.h"

/* Fills the table's columns, which so far have only their names, and releases the sheet's cells. */
bcat_status bcat__sheet_convert(bcat__sheet *sheet, const bcat_csv *options,
                                const bcat_control *control, bcat_table *table, bcat_error *err);

#endif
