/* Numbers to and from text: exact, and the same in every locale. */
#ifndef BCAT_TABLE_NUMBER_H
#define BCAT_TABLE_NUMBER_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Holds any number or date that is written here, with its terminator. */
enum { BCAT_VALUE_SIZE = 32 };

/* Writes a short text that reads back as the same double, and returns its length. What is not
 * finite is NaN, Inf or -Inf. */
size_t bcat__format_number(double value, char text[BCAT_VALUE_SIZE]);

/* Reads trimmed text in two ways: `values[0]` with a decimal point, `values[1]` with a decimal
 * comma, the other mark grouping thousands. Bit i of the result says that reading i is valid. */
unsigned bcat__read_number(const char *text, double values[2]);

/* Counts and reads the digits that 8 readable bytes start with, with no branch to mispredict. */
static inline size_t bcat__read_digits(const char *text, uint32_t *value)
{
    const uint64_t bytes = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word) ^ ('0' * bytes);
    uint64_t others = (word | (word + 6 * bytes)) & (0xF0 * bytes);
    size_t digits = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * digits) << (32 - 4 * digits);
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (uint32_t)(word * 10000 + (word >> 32));
    return digits;
}

#endif
