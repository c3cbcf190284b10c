/* Delivers a file or a block of memory as chunks of UTF-8. */
#ifndef BCAT_TABLE_CSV_SOURCE_H
#define BCAT_TABLE_CSV_SOURCE_H

#include <bayescat/core.h>
#include <iconv.h>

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

#endif
