/* Reads the cells of one Arrow array. An index counts from the start of the array's buffers, so it
 * includes the offset. */
#ifndef BCAT_TABLE_ARROW_CELLS_H
#define BCAT_TABLE_ARROW_CELLS_H

#include "table/arrow/abi.h"

#include <stddef.h>

typedef enum bcat__arrow_kind {
    BCAT_ARROW_NULL,
    BCAT_ARROW_BOOLEAN,
    BCAT_ARROW_SIGNED, /* Also dates, times and durations. */
    BCAT_ARROW_UNSIGNED,
    BCAT_ARROW_FLOAT,
    BCAT_ARROW_DECIMAL,
    BCAT_ARROW_STRING,
    BCAT_ARROW_STRING_VIEW
} bcat__arrow_kind;

typedef struct bcat__arrow_type {
    bcat__arrow_kind kind;
    unsigned width;  /* The bytes of a value, or of a string's offset. */
    int64_t per_day; /* The units of time in a day; 0 if it is no time. */
    bool is_date;
    int scale; /* A decimal's places. */
} bcat__arrow_type;

/* False for a format that no column can hold. */
bool bcat__arrow_parse_type(const char *format, bcat__arrow_type *type);

/* Whether the array has the buffers of its type, and at least `length` cells. */
bool bcat__arrow_is_sound(const bcat__arrow_type *type, const struct ArrowArray *array,
                          int64_t length);

static inline bool bcat__arrow_bit(const void *bits, size_t index)
{
    return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

/* The bits that mark the cells which are not null; NULL if none is. */
static inline const void *bcat__arrow_validity(const struct ArrowArray *array)
{
    return array->null_count != 0 && array->n_buffers > 0 ? array->buffers[0] : nullptr;
}

/* Writes cells of any kind but strings, with NaN for null, and times in days. False if a whole
 * number is too large to be held exactly. */
bool bcat__arrow_numbers(const bcat__arrow_type *given, const struct ArrowArray *array,
                         size_t first, size_t count, double *values);

/* A cell of any kind as text that has no terminator, using `room` if it must. Its length is 0 for
 * null. NULL if the array points outside itself, or a date is out of range. */
enum { BCAT_ARROW_TEXT_SIZE = 96 };
const char *bcat__arrow_text(const bcat__arrow_type *type, const struct ArrowArray *array,
                             size_t index, char room[BCAT_ARROW_TEXT_SIZE], size_t *length);

#endif
