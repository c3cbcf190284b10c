/* The stages of reading CSV: source (bytes to UTF-8), layout (separator and header), sheet (rows
 * to columns of cells), and conversion (cells to numbers, dates or levels). */
#ifndef BCAT_TABLE_READER_H
#define BCAT_TABLE_READER_H

#include "core/control.h"
#include "table/bytes.h"

#include <bayescat/table.h>
#include <iconv.h>

#define BCAT_MAX_FIELD ((size_t)1 << 20)

/* {0} is the default, and finds everything out from the file. */
struct bcat_csv {
    char separator, decimal_mark;
    bcat_date_order date_order;
    bool keep_case;
    char encoding[32];
    bcat_control control;
};

/* Delivers a file or a block of memory as chunks of UTF-8. */
typedef struct bcat__source {
    const char *path; /* NULL for memory. */
    const char *memory;
    size_t size, taken; /* In bytes of input. The size of a pipe is 0. */
    int file;
    bool ended;
    const char *encoding;
    iconv_t decoder; /* NULL for UTF-8. */
    char *raw, *decoded;
    size_t raw_size;
    const char *chunk;
    size_t chunk_size;
} bcat__source;

/* Takes a source with `path`, or `memory` and `size`, set, and reads the first chunk, without its
 * byte-order mark. Close the source even if this fails. */
bcat_status bcat__source_open(bcat__source *source, const char *encoding, bcat_error *err);
/* Reads the next chunk, unless the source has `ended`. */
bcat_status bcat__source_next(bcat__source *source, bcat_error *err);
void bcat__source_close(bcat__source *source);
/* Fails if the encoding is unknown. */
bcat_status bcat__check_encoding(const char *encoding, bcat_error *err);

/* The offset of the line after the one at `offset`, or `size`. */
size_t bcat__next_line(const char *text, size_t size, size_t offset);

typedef struct bcat__layout {
    char separator;
    size_t header_offset, header_line;
    bool has_comments; /* A line above the header starts with #, so later ones may too. */
} bcat__layout;

/* Judges from the start of a file, which is all of it if `whole`. A `separator` of 0 is unknown. */
bcat_status bcat__find_layout(const char *text, size_t size, bool whole, char separator,
                              bcat__layout *layout, bcat_error *err);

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

/* Makes a column of each of the sheet's, releasing its cells. The caller releases `columns`,
 * which start as NULL, even if this fails. */
struct bcat__column;
bcat_status bcat__sheet_convert(bcat__sheet *sheet, const bcat_csv *options,
                                const bcat_control *control, struct bcat__column **columns,
                                bcat_error *err);

#endif
