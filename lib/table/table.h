/* What the library itself needs of tables, beyond the public calls. */
#ifndef BCAT_TABLE_TABLE_H
#define BCAT_TABLE_TABLE_H

#include "table/sizes.h"

#include <bayescat/table.h>

/* A second table with the same columns and line numbers, in O(columns) time. This is how a
 * handle retains a table. */
bcat_status bcat__table_share(const bcat_table *table, bcat_table **out, bcat_error *err);

/* As bcat_table_subset. Keeps the line numbers, and every level with its index. */
bcat_status bcat__table_take(const bcat_table *table, size_t count, const uint32_t *rows,
                             bcat_table **out, bcat_error *err);

/* As bcat_table_add_numbers, without a copy: `values` must outlive every table that shares them. */
bcat_status bcat__table_borrow_numbers(bcat_table *table, const char *name, const double *values,
                                       bcat_error *err);

/* Appends a text column. `levels` are distinct and keep the given order. */
bcat_status bcat__table_add_levels(bcat_table *table, const char *name, const uint32_t *codes,
                                   size_t level_count, const char *const *levels, bcat_error *err);

/* A text column's level indices, or NULL for other columns. */
const uint32_t *bcat__table_codes(const bcat_table *table, size_t column);

/* Whether a cell of any type is missing. */
bool bcat__table_is_missing(const bcat_table *table, size_t column, size_t row);

/* "line 12" for a row that came from a file, else "row 11", counting from 1. */
typedef struct bcat__place {
    char text[32];
} bcat__place;
bcat__place bcat__table_place(const bcat_table *table, size_t row);

/* Fails unless the column has this type, naming the first cell that kept it from having it
 * (malformed or ambiguous). A column with nothing but missing cells is a number column. */
bcat_status bcat__table_require(const bcat_table *table, size_t column, bcat_column_type type,
                                bcat_error *err);

/* Fails if a text column is evidently numbers or dates that were spoilt by a few bad cells or by
 * an ambiguity, or if its labels are in doubt. Call it before taking a text column for categories
 * without being told to. */
bcat_status bcat__table_require_real_text(const bcat_table *table, size_t column, bcat_error *err);

/* A table whose one text column, of the same name, holds any column as categories. Numbers and
 * dates become levels in ascending order, spelt as the CSV writer spells them. Fails if the
 * labels are in doubt: 3.1 beside 3.10, AA beside Aa, or NA among countries. */
bcat_status bcat__table_categories(const bcat_table *table, size_t column, bcat_table **out,
                                   bcat_error *err);

/* The level of a text column that a typed `value` means, forgiving what the reader forgives: letter
 * case, stray spaces, "2.0" for "2", "yes" for "TRUE". BCAT_MISSING_LEVEL if there is none. */
uint32_t bcat__table_find_level(const bcat_table *table, size_t column, const char *value);

/* For new rows: gives each level of a text column the index of the name that it means, or
 * BCAT_MISSING_LEVEL, in O(names + levels) time. A level that may differ from a name, as 3.10 from
 * 3.1 or Aa from AA, is not that name, unless the names were `typed` by a user and none is closer.
 */
bcat_status bcat__table_match_levels(const bcat_table *table, size_t column, size_t count,
                                     const char *const *names, bool typed, uint32_t *name_of_level,
                                     bcat_error *err);

/* As bcat__table_find_level, but failing with a message that lists the levels found. */
bcat_status bcat__table_require_level(const bcat_table *table, size_t column, const char *value,
                                      uint32_t *level, bcat_error *err);

/* 1 or 0 for text that spells true or false (1, TRUE, yes, ...), else -1. */
int bcat__truth(const char *text);

/* Reads text as a finite number, or as a date in days. False if it is not one, unambiguously. */
bool bcat__parse_value(const char *text, bcat_column_type type, double *value);

#endif
