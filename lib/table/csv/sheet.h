/* Splits a source into columns of cells. */
#ifndef BCAT_TABLE_CSV_SHEET_H
#define BCAT_TABLE_CSV_SHEET_H

#include "table/bytes.h"
#include "table/csv/layout.h"
#include "table/csv/source.h"

/* The text of a file, by columns. Each cell is trimmed and terminated. */
typedef struct bcat__sheet {
    size_t rows, width;
    char separator;
    bcat__bytes names;  /* One per column; may be empty. */
    bcat__bytes *cells; /* [width] */
    bcat__bytes lines;  /* A uint32_t per row. */
} bcat__sheet;

/* Reads the rest of an open source. Release the sheet even if this fails. */
bcat_status bcat__sheet_read(bcat__source *source, const bcat__layout *layout,
                             const bcat_control *control, bcat__sheet *sheet, bcat_error *err);
void bcat__sheet_release(bcat__sheet *sheet);

#endif
