/* Words with a meaning of their own in a table, such as those for "missing". */
#ifndef BCAT_TABLE_WORDS_H
#define BCAT_TABLE_WORDS_H

static inline bool bcat__is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool bcat__is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Whether `text` is, in any case, one of the short lower-case `words`, which end with NULL. */
bool bcat__is_one_of(const char *text, const char *const *words);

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

#endif
