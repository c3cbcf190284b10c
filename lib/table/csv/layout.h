/* Finds the separator and the header. */
#ifndef BCAT_TABLE_CSV_LAYOUT_H
#define BCAT_TABLE_CSV_LAYOUT_H

#include <bayescat/core.h>

/* The offset of the line after the one at `offset`, or `size`. */
size_t bcat__next_line(const char *text, size_t size, size_t offset);

typedef struct bcat__layout {
    char separator;
    size_t header_offset, header_line;
    bool has_comments; /* The file opens with a comment, so a later line with a # is one too. */
} bcat__layout;

/* Judges from the start of a file, which is all of it if `whole`. A `separator` of 0 is unknown. */
bcat_status bcat__find_layout(const char *text, size_t size, bool whole, char separator,
                              bcat__layout *layout, bcat_error *err);

#endif
