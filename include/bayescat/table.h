/** @file
 * Tables of typed columns: the library's input, and the form of every result.
 */
#ifndef BAYESCAT_TABLE_H
#define BAYESCAT_TABLE_H

#include <bayescat/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Named columns of equal length. A column never changes once added, and a handle built from a
 * table does not see columns added later.
 */
typedef struct bcat_table bcat_table;

/** What a column holds. */
typedef enum bcat_column_type {
    BCAT_COLUMN_NUMBER = 0, /**< Doubles; NaN is missing. */
    BCAT_COLUMN_TEXT = 1,   /**< Levels, numbered in sorted order; NULL is missing. */
    BCAT_COLUMN_DATE = 2    /**< Days since 1970-01-01, with the time as a fraction. */
} bcat_column_type;

/** Create a table of @p rows rows and no columns. Release with bcat_table_free(). @since 0.1 */
BCAT_API bcat_status bcat_table_new(size_t rows, bcat_table **out, bcat_error *err);

/** Append a copy of @p values, one per row, as a number column. @since 0.1 */
BCAT_API bcat_status bcat_table_add_numbers(bcat_table *table, const char *name,
                                            const double *values, bcat_error *err);

/** Append a copy of @p values, one per row, as a text column. @since 0.1 */
BCAT_API bcat_status bcat_table_add_text(bcat_table *table, const char *name,
                                         const char *const *values, bcat_error *err);

/** Append a copy of @p days, one per row, as a date column. @since 0.1 */
BCAT_API bcat_status bcat_table_add_dates(bcat_table *table, const char *name, const double *days,
                                          bcat_error *err);

/** Append a column of @p source, which has as many rows, in O(1) time. @since 0.1 */
BCAT_API bcat_status bcat_table_add_column(bcat_table *table, const char *name,
                                           const bcat_table *source, size_t column,
                                           bcat_error *err);

/** Create a table of the @p count rows listed in @p rows, in that order. @since 0.1 */
BCAT_API bcat_status bcat_table_subset(const bcat_table *table, size_t count, const size_t *rows,
                                       bcat_table **out, bcat_error *err);

/** Read a CSV file. @since 0.1 */
BCAT_API bcat_status bcat_table_read_csv(const char *path, bcat_table **out, bcat_error *err);

/** Write a CSV file, whole or not at all. @since 0.1 */
BCAT_API bcat_status bcat_table_write_csv(const bcat_table *table, const char *path,
                                          bcat_error *err);

/** The number of rows. @since 0.1 */
BCAT_API size_t bcat_table_rows(const bcat_table *table);

/** The number of columns. @since 0.1 */
BCAT_API size_t bcat_table_columns(const bcat_table *table);

/**
 * Find a column by name: exactly if possible, else ignoring letter case and stray spaces.
 * @retval BCAT_ERR_DATA There is none; the message lists the columns.
 * @since 0.1
 */
BCAT_API bcat_status bcat_table_find(const bcat_table *table, const char *name, size_t *column,
                                     bcat_error *err);

/** A column's name, or NULL if out of range. Valid while the table lives. @since 0.1 */
BCAT_API const char *bcat_table_name(const bcat_table *table, size_t column);

/** A column's type. @since 0.1 */
BCAT_API bcat_column_type bcat_table_type(const bcat_table *table, size_t column);

/** A number or date column's values, or else NULL. Valid while the table lives. @since 0.1 */
BCAT_API const double *bcat_table_numbers(const bcat_table *table, size_t column);

/** A text cell, or NULL if it is missing or not text. Valid while the table lives. @since 0.1 */
BCAT_API const char *bcat_table_text(const bcat_table *table, size_t column, size_t row);

/** How many levels a text column has; 0 for other columns. @since 0.1 */
BCAT_API size_t bcat_table_levels(const bcat_table *table, size_t column);

/** A text column's level, or NULL if out of range. Valid while the table lives. @since 0.1 */
BCAT_API const char *bcat_table_level(const bcat_table *table, size_t column, size_t level);

/** Release a table. @since 0.1 */
BCAT_API void bcat_table_free(bcat_table *table);

#ifdef __cplusplus
}
#endif
#endif
