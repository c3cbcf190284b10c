/* How people spell things: letter case, stray spaces, and the words for "missing". */
#ifndef BCAT_TABLE_WORDS_H
#define BCAT_TABLE_WORDS_H

#include <stdbool.h>
#include <stddef.h>

static inline bool bcat__is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The length in bytes of the space that `text` starts with, or 0. Control characters, no-break
 * spaces, zero-width spaces and byte-order marks count. */
size_t bcat__space_length(const char *text);

/* Removes the spaces around terminated text of `length` bytes, and returns what length is left. */
size_t bcat__trim(char *text, size_t length);

/* Writes `text` in lower case, trimmed, with single spaces and no final full stop, and returns the
 * length, which is no more than it was. Knows the case of Latin, Greek and Cyrillic letters. */
size_t bcat__fold(const char *text, char *folded);

/* Whether the two fold to the same. */
bool bcat__same_words(const char *a, const char *b);

/* Whether a cell of any column is missing: empty, NA, N/A, #N/A, NaN or NULL. */
bool bcat__spells_missing(const char *text);

/* The same among numbers or dates, where "-", ".", "?" and "none" can mean nothing else. */
bool bcat__spells_no_value(const char *text);

/* Whether a cell labels a row of totals. */
bool bcat__spells_total(const char *text);

/* Whether a cell is a number with a currency or a unit, such as $12, 45% or 3 days. */
bool bcat__spells_quantity(const char *text);

/* 1 or 0 for a word that means true or false, else -1. */
int bcat__spells_truth(const char *text);

/* Whether a spreadsheet would run this text, once any leading apostrophes were gone. */
bool bcat__looks_like_formula(const char *text);

/* The length of the valid UTF-8 character that terminated `text` starts with, or 0. */
size_t bcat__character_length(const char *text);

#endif
