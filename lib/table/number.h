/* Numbers to and from text: exact, and the same in every locale. */
#ifndef BCAT_TABLE_NUMBER_H
#define BCAT_TABLE_NUMBER_H

#include <stddef.h>
#include <stdint.h>

/* Holds any number or date that is written here, with its terminator. */
enum { BCAT_VALUE_SIZE = 32 };

/* The double nearest to mantissa * 10^exponent. */
double bcat__compose(uint64_t mantissa, int exponent);

/* Writes a short text that reads back as the same double, and returns its length. What is not
 * finite is NaN, Inf or -Inf. */
size_t bcat__format_number(double value, char text[BCAT_VALUE_SIZE]);

/* The zeros that pad a number, as in 007 and 3.10, which matter if it is a label. Those after a
 * whole number never do. Holds BCAT_LEADING_ZERO for each one before, and 1 for each one after. */
typedef uint8_t bcat__zeros;
enum { BCAT_LEADING_ZERO = 8, BCAT_PADDED_SIZE = BCAT_VALUE_SIZE + 40 };
bcat__zeros bcat__count_zeros(const char *text, size_t length, double value);
size_t bcat__format_padded(double value, bcat__zeros zeros, char text[BCAT_PADDED_SIZE]);

/* Reads trimmed text in two ways: `values[0]` with a decimal point, `values[1]` with a decimal
 * comma, the other mark grouping thousands. Bit i of the result says that reading i is valid. */
unsigned bcat__read_number(const char *text, double values[2]);

/* Nearly every number is a few digits, with a decimal mark or without. Reads such terminated cells
 * quickly, moving `cursor` towards `end`, and returns how many: at most `count`. Stops at one that
 * would not suit all of `readings` alike, or that is padded when `zeros` is NULL. */
size_t bcat__read_plain_numbers(const char **cursor, const char *end, unsigned readings,
                                size_t count, double *values, bcat__zeros *zeros);

#endif
