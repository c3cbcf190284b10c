/* Numbers to and from text: exact, and the same in every locale. */
#ifndef BCAT_TABLE_NUMBER_H
#define BCAT_TABLE_NUMBER_H

#include <stddef.h>

/* Holds any number or date that is written here, with its terminator. */
enum { BCAT_VALUE_SIZE = 32 };

/* Writes a short text that reads back as the same double, and returns its length. What is not
 * finite is NaN, Inf or -Inf. */
size_t bcat__format_number(double value, char text[BCAT_VALUE_SIZE]);

/* Reads trimmed text in two ways: `values[0]` with a decimal point, `values[1]` with a decimal
 * comma, the other mark grouping thousands. Bit i of the result says that reading i is valid. */
unsigned bcat__read_number(const char *text, double values[2]);

#endif
