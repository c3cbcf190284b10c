/* Turns columns of cells into numbers, dates or levels. */
#ifndef BCAT_TABLE_CSV_CONVERT_H
#define BCAT_TABLE_CSV_CONVERT_H

#include "table/csv/options.h"
#include "table/csv/sheet.h"
#include "table/storage.h"

/* Makes a column of each of the sheet's, releasing its cells. The caller releases `columns`,
 * which start as NULL, even if this fails. */
bcat_status bcat__sheet_convert(bcat__sheet *sheet, const bcat_csv *options,
                                const bcat_control *control, bcat__column **columns,
                                bcat_error *err);

#endif
