/* UTF-8 text: its spaces, and the form in which spellings that look alike are equal. */
#ifndef BCAT_TABLE_UNICODE_H
#define BCAT_TABLE_UNICODE_H

#include <stddef.h>

/* The length of the valid character that terminated `text` starts with, or 0. */
size_t bcat__character_length(const char *text);

/* The length in bytes of the space that `text` starts with, or 0. Control characters, no-break
 * spaces, zero-width spaces and byte-order marks count. */
size_t bcat__space_length(const char *text);
const char *bcat__skip_spaces(const char *text);
bool bcat__ends_in_space(const char *text, size_t length);

/* Removes the spaces around terminated text of `length` bytes, and returns what length is left. */
size_t bcat__trim(char *text, size_t length);

/* Writes `text` in Unicode's form NFKD, trimmed, with single spaces, plain dashes and quotes and
 * no final full stop. Returns the length; if that is `room` or more, `key` holds nothing of use.
 * Bytes that are not UTF-8 stay as they are. */
size_t bcat__normalise(const char *text, bool fold_case, char *key, size_t room);

/* Whether the two are equal when normalised, whatever their case. */
bool bcat__same_words(const char *a, const char *b);

#endif
