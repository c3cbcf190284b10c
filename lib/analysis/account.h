/* An account under way: its paragraphs and small tables, and the words for its figures. After a
 * failure every call does nothing, and gives "" or NULL. */
#ifndef BCAT_ANALYSIS_ACCOUNT_H
#define BCAT_ANALYSIS_ACCOUNT_H

#include "analysis/analysis.h"
#include "analysis/cells.h"
#include "table/result.h"

enum { BCAT_LINE_CELLS = 8, BCAT_MOST_LINES = 24 };

typedef struct bcat__account {
    bcat_analysis *a;
    bcat__arena arena;
    bcat__result *result;
    bcat_error error;
    size_t lines; /* Of the latest table, with those that did not fit. */
} bcat__account;

/* NULL if it does not apply, or cannot be made. */
const bcat_table *bcat__consult(bcat__account *t, bcat__output_table which);

[[gnu::format(printf, 2, 3)]] const char *bcat__words(bcat__account *t, const char *format, ...);

void bcat__paragraph(bcat__account *t, const char *kind, const char *words);
#define bcat__say(t, ...) bcat__paragraph(t, "text", bcat__words(t, __VA_ARGS__))
#define bcat__caution(t, ...) bcat__paragraph(t, "caution", bcat__words(t, __VA_ARGS__))

/* A table is a header, lines and an end. A column whose header is NULL is for the reader to skip.
 */
void bcat__line(bcat__account *t, bool header, const char *const cells[BCAT_LINE_CELLS]);
#define BCAT_HEADER(t, ...) bcat__line(t, true, (const char *[BCAT_LINE_CELLS]){__VA_ARGS__})
#define BCAT_LINE(t, ...) bcat__line(t, false, (const char *[BCAT_LINE_CELLS]){__VA_ARGS__})
/* Says how many of `lines` are only in the table that they came from. */
void bcat__end_lines(bcat__account *t, size_t lines, bcat__output_table source);

/* About three significant digits, with thousands grouped. NaN is a dash. */
const char *bcat__figure(bcat__account *t, double value);
/* As "1 row" or "1,200 rows". */
const char *bcat__count_words(bcat__account *t, double count, const char *noun);
/* A time in the account's unit, with its name. */
const char *bcat__time_words(bcat__account *t, double time);
/* What turns a quantity into the account's unit, or into a percentage. */
double bcat__scale_of(const bcat__account *t, bcat_quantity quantity);

/* An estimate times `scale`, with the digits that its interval warrants. */
const char *bcat__value_words(bcat__account *t, bcat__estimate e, double scale);
/* As "1.2 to 1.9". */
const char *bcat__range_words(bcat__account *t, bcat__estimate e, double scale);
/* As "1.5 (1.2 to 1.9)". */
const char *bcat__estimate_words(bcat__account *t, bcat__estimate e, double scale);

/* Such as "sex = 2". */
const char *bcat__group_words(bcat__account *t, const char *group);
/* What a wait ends in: "the event", or its name where outcomes compete. */
const char *bcat__event_words(bcat__account *t);

/* These take a row of bcat_fit_effects. The main ratios are the whole effects on the event or on a
 * cure, each in its first measure, less the straight parts of curves. */
bool bcat__is_main_ratio(const bcat__account *t, const bcat_table *effects, size_t row);
bcat__estimate bcat__ratio_in(const bcat_table *effects, size_t row);
const char *bcat__term_words(bcat__account *t, const bcat_table *effects, size_t row);
const char *bcat__measure_words(const bcat_table *effects, size_t row);

/* Passes on the first few messages of a table whose `column` holds `value`, or with NULL all. */
void bcat__pass_on(bcat__account *t, const char *kind, bcat__output_table which, const char *column,
                   const char *value);

#endif
