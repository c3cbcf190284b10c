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
    BCAT_COLUMN_TEXT = 1,   /**< Levels, in alphabetical order; NULL is missing. */
    BCAT_COLUMN_DATE = 2    /**< Days since 1970-01-01, with the time as a fraction. */
} bcat_column_type;

/** Create a table of @p rows rows and no columns. Release with bcat_table_free(). @since 0.1 */
BCAT_API bcat_status bcat_table_new(size_t rows, bcat_table **out, bcat_error *err);

/** Append a copy of @p values, one per row, as a number column. @since 0.1 */
BCAT_API bcat_status bcat_table_add_numbers(bcat_table *table, const char *name,
                                            const double *values, bcat_error *err);

/**
 * Append a copy of @p values, one per row, as a text column. Each distinct string is a level,
 * exactly as spelt.
 * @since 0.1
 */
BCAT_API bcat_status bcat_table_add_text(bcat_table *table, const char *name,
                                         const char *const *values, bcat_error *err);

/**
 * Append a copy of @p days, one per row, as a date column.
 * @retval BCAT_ERR_DATA A day lies outside the years 1 to 9999.
 * @since 0.1
 */
BCAT_API bcat_status bcat_table_add_dates(bcat_table *table, const char *name, const double *days,
                                          bcat_error *err);

/** Append a column of @p source, which has as many rows, in O(1) time. @since 0.1 */
BCAT_API bcat_status bcat_table_add_column(bcat_table *table, const char *name,
                                           const bcat_table *source, size_t column,
                                           bcat_error *err);

/** Create a table of the @p count rows listed in @p rows, in that order. @since 0.1 */
BCAT_API bcat_status bcat_table_subset(const bcat_table *table, size_t count, const size_t *rows,
                                       bcat_table **out, bcat_error *err);

/**
 * Read a CSV file, a pipe or `/dev/stdin`, in time linear in its size.
 *
 * The separator, the header, the decimal mark and the date order are found from the file; a
 * ::bcat_csv overrides them. A column with a malformed or ambiguous cell is read as text, and a
 * call that needs it as numbers or dates names that cell. Spellings of a word that differ only
 * in letter case, spaces or a final full stop are one level: see ::bcat_labels.
 * @retval BCAT_ERR_IO The file cannot be read.
 * @retval BCAT_ERR_DATA It is not UTF-8 text, or has a short or long row, an unclosed quote, a
 *         duplicate column name or no rows.
 * @retval BCAT_ERR_LIMIT It exceeds 1 MiB in a field, 100,000 columns, 100 million levels in a
 *         column or 2^31 - 1 rows.
 * @since 0.1
 */
BCAT_API bcat_status bcat_table_read_csv(const char *path, bcat_table **out, bcat_error *err);

/**
 * Write a CSV file, whole or not at all.
 *
 * Numbers read back exactly, and dates are ISO 8601. Text that a spreadsheet would run as a
 * formula gets a leading apostrophe, which the reader takes off.
 * @retval BCAT_ERR_IO It cannot be written, as on a full disk. An earlier file is left as it was.
 * @since 0.1
 */
BCAT_API bcat_status bcat_table_write_csv(const bcat_table *table, const char *path,
                                          bcat_error *err);

/** A stream of record batches, as Arrow's C stream interface defines it. */
struct ArrowArrayStream;

/**
 * Copy every batch of an Arrow stream into a table, in time linear in its size, on every core.
 *
 * Numbers, decimals and booleans become numbers, and so do durations and times of day, in days.
 * Dates and timestamps become dates, in UTC if they have a zone. Strings and dictionaries become
 * text, exactly as spelt, and so do whole numbers if one is above 2^53. Nulls and empty strings are
 * missing.
 * @param stream Released by this call, even if it fails, unless @p out is NULL.
 * @retval BCAT_ERR_DATA A column has another type, a duplicate name or an invalid cell.
 * @retval BCAT_ERR_IO The stream reported an error.
 * @retval BCAT_ERR_LIMIT It exceeds 100,000 columns, 100 million levels or 2^31 - 1 rows.
 * @since 0.2
 */
BCAT_API bcat_status bcat_table_from_arrow(struct ArrowArrayStream *stream, bcat_table **out,
                                           bcat_error *err);

/**
 * Offer a table as an Arrow stream of one batch, which shares its cells and may outlive it.
 *
 * Numbers become float64, and text a dictionary of strings. Dates become date32 or, if one has a
 * time of day, timestamps in milliseconds. Missing cells are null.
 * @param[out] out The consumer calls its `release`, which is NULL on failure.
 * @since 0.2
 */
BCAT_API bcat_status bcat_table_to_arrow(const bcat_table *table, struct ArrowArrayStream *out,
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

/** Options for reading CSV. By default everything is found from the file. */
typedef struct bcat_csv bcat_csv;

/** How to read a date such as 01/02/2024. One that starts with its year is never in doubt. */
typedef enum bcat_date_order {
    BCAT_DATES_AUTO = 0,       /**< As the file's other dates show. */
    BCAT_DATES_DAY_FIRST = 1,  /**< 1 February. */
    BCAT_DATES_MONTH_FIRST = 2 /**< 2 January. */
} bcat_date_order;

/** Create the default options. Release them with bcat_csv_free(). @since 0.1 */
BCAT_API bcat_status bcat_csv_new(bcat_csv **out, bcat_error *err);

/** Set the separator: a tab, a space, one of `,;|:~^`, or 0 to find it. @since 0.1 */
BCAT_API bcat_status bcat_csv_set_separator(bcat_csv *csv, char separator, bcat_error *err);

/** Set the decimal mark: a point, a comma, or 0 to find it. @since 0.1 */
BCAT_API bcat_status bcat_csv_set_decimal_mark(bcat_csv *csv, char mark, bcat_error *err);

/** Set whether the day or the month comes first. @since 0.1 */
BCAT_API bcat_status bcat_csv_set_date_order(bcat_csv *csv, bcat_date_order order, bcat_error *err);

/**
 * Set the encoding, by a name that iconv knows, such as "windows-1252". NULL, the default, means
 * UTF-8, or UTF-16 with a byte-order mark.
 * @since 0.1
 */
BCAT_API bcat_status bcat_csv_set_encoding(bcat_csv *csv, const char *encoding, bcat_error *err);

/** In every column, keep apart levels that differ only in letter case. @since 0.1 */
BCAT_API bcat_status bcat_csv_set_keep_case(bcat_csv *csv, bool keep, bcat_error *err);

/** Which spellings in a column are one label. */
typedef enum bcat_labels {
    /** Those that plainly are, as `Black` and `BLACK`. Where the file leaves a doubt, a call that
     * needs the column as categories fails. */
    BCAT_LABELS_AUTO = 0,
    /** None: `AA` is not `Aa`, `3.1` is not `3.10`, and `007` is not `7`. The column is text, and
     * only an empty cell is missing, so `NA` is a label. */
    BCAT_LABELS_EXACT = 1,
    /** All that differ only in letter case, spaces or padding zeros; and `NA` is missing. */
    BCAT_LABELS_MERGED = 2
} bcat_labels;

/**
 * Set how the labels of one column are read. Reading fails if the file has no such column.
 * @since 0.2
 */
BCAT_API bcat_status bcat_csv_set_labels(bcat_csv *csv, const char *column, bcat_labels labels,
                                         bcat_error *err);

/** Set the threads and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_csv_set_control(bcat_csv *csv, const bcat_control *control,
                                          bcat_error *err);

/** As bcat_table_read_csv(), with options, which may be NULL. @since 0.1 */
BCAT_API bcat_status bcat_csv_read(const bcat_csv *csv, const char *path, bcat_table **out,
                                   bcat_error *err);

/** As bcat_csv_read(), from @p size bytes of memory that need no terminator. @since 0.1 */
BCAT_API bcat_status bcat_csv_parse(const bcat_csv *csv, size_t size, const char *bytes,
                                    bcat_table **out, bcat_error *err);

/** Release options. @since 0.1 */
BCAT_API void bcat_csv_free(bcat_csv *csv);

/**
 * Writes one CSV file from a sequence of tables, as bcat_table_write_csv() does from one, in
 * memory that does not grow with the file. The file appears whole, or not at all. A pipe, a device
 * or `/dev/stdout` cannot wait for that, and gets the rows of each table as it is added.
 */
typedef struct bcat_csv_writer bcat_csv_writer;

/**
 * Start a file. Release the writer with bcat_csv_writer_free().
 * @retval BCAT_ERR_IO Nothing can be written at @p path.
 * @since 0.2
 */
BCAT_API bcat_status bcat_csv_writer_new(const char *path, bcat_csv_writer **out, bcat_error *err);

/**
 * Append the rows of @p table, whose columns have the names and types of the first table's.
 * @retval BCAT_ERR_IO They cannot be written, and the writer can now only be released.
 * @since 0.2
 */
BCAT_API bcat_status bcat_csv_writer_add(bcat_csv_writer *writer, const bcat_table *table,
                                         bcat_error *err);

/**
 * Put the file in place, once at least one table has been added, if only of no rows.
 * @retval BCAT_ERR_IO It cannot be written. An earlier file is left as it was.
 * @since 0.2
 */
BCAT_API bcat_status bcat_csv_writer_finish(bcat_csv_writer *writer, bcat_error *err);

/** Release a writer. If it has not finished, an earlier file is left as it was. @since 0.2 */
BCAT_API void bcat_csv_writer_free(bcat_csv_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
