/* Writes a file whole or not at all: the text goes to a temporary file beside it, which replaces
 * it at the end. Pipes and devices are written directly. A failed write is reported once, by
 * bcat__output_close. */
#ifndef BCAT_TABLE_OUTPUT_H
#define BCAT_TABLE_OUTPUT_H

#include <bayescat/core.h>

typedef struct bcat__output bcat__output;

/* `path` must stay valid until the output is closed. */
bcat_status bcat__output_open(const char *path, bcat__output **out, bcat_error *err);

/* Writes `text` as it is. */
void bcat__output_text(bcat__output *output, const char *text);

void bcat__output_bytes(bcat__output *output, const void *bytes, size_t count);

/* Writes as bcat__format_number does. */
void bcat__output_number(bcat__output *output, double value);

/* Writes a user's text as a CSV cell: quoted where needed, and never a spreadsheet formula. */
void bcat__output_cell(bcat__output *output, const char *text);

/* Passes on what has been written so far. */
void bcat__output_flush(bcat__output *output);

/* Whether a write has failed, so that a long loop can stop early. */
bool bcat__output_failed(const bcat__output *output);

/* Releases the output. Puts the file in place if `status` is BCAT_OK and all was written;
 * otherwise leaves any earlier file as it was. Returns `status` or the failure. */
bcat_status bcat__output_close(bcat__output *output, bcat_status status, bcat_error *err);

#endif
