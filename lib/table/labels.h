/* Judges what the spelling of labels means. What cannot be told is left to the user. */
#ifndef BCAT_TABLE_LABELS_H
#define BCAT_TABLE_LABELS_H

#include "table/spellings.h"

/* Whether two normalised labels that are equal but for their case are plainly one, as Black and
 * BLACK are. Case tells apart codes such as AA and Aa, A and a, or random identifiers. */
bool bcat__case_is_chance(const char *a, const char *b);

/* Whether a normalised label is cased as words are, as f, UK and Oslo are, and AA and aB3 are not.
 */
bool bcat__case_is_usual(const char *label);

/* Whether a lower-case letter is one of Y and N, T and F, or F and M, in a column that has both. */
bool bcat__letter_is_word(char letter, const char *letters_present);

typedef enum bcat__meaning {
    BCAT_MEANS_MISSING,
    BCAT_MEANS_LABEL,
    BCAT_MEANS_EITHER
} bcat__meaning;

/* What "NA" or "Na" means in a column whose other labels are these. */
bcat__meaning bcat__meaning_of_na(const char *na, const bcat__spellings *others);

#endif
