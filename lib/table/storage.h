/* The storage behind a table. Columns are immutable once in a table, and shared by reference. */
#ifndef BCAT_TABLE_STORAGE_H
#define BCAT_TABLE_STORAGE_H

#include "table/levels.h"
#include "table/number.h"
#include "table/sizes.h"

#include <bayescat/table.h>

/* The first cell that kept a column of a file from being numbers, or dates. */
typedef struct bcat__flaw {
    const char *cause; /* Static. NULL if the column did not come from a file. */
    uint32_t line;
    char cell[44];
} bcat__flaw;

typedef struct bcat__column {
    bcat__references references;
    bcat_column_type type;
    double *numbers;      /* Numbers and dates. */
    bool borrowed;        /* The numbers are another's to free. */
    bcat__zeros *zeros;   /* Numbers from a file. NULL if there are none. */
    uint32_t *codes;      /* Text. */
    bcat__levels *levels; /* Text. */
    bcat__flaw not_number, not_date;
} bcat__column;

typedef struct bcat__named_column {
    char *name;
    bcat__column *data;
} bcat__named_column;

struct bcat_table {
    size_t rows, count, capacity;
    bcat__named_column *columns;
    bcat__column *lines; /* Its codes are the rows' lines in the file. NULL without a file. */
};

/* A column with room for `rows` cells, which are not initialised. NULL if memory runs out. */
bcat__column *bcat__column_new(bcat_column_type type, size_t rows);
void bcat__column_release(bcat__column *column);

/* Appends a column under a name that is known to be new. Takes over the reference, even on
 * failure; a NULL column counts as a failed allocation. */
bcat_status bcat__table_adopt(bcat_table *table, const char *name, bcat__column *column,
                              bcat_error *err);

/* For a reader: appends columns that have no cells yet. One whose name is empty is called after its
 * position. Fails on a duplicate, saying that `header` has it. */
bcat_status bcat__table_name_columns(bcat_table *table, size_t count, const char *const *names,
                                     const char *header, bcat_error *err);

/* For a reader: puts a bcat__column_new in a column's place, and returns it. */
bcat__column *bcat__table_renew_column(bcat_table *table, size_t column, bcat_column_type type);

/* Ends a constructor: hands `table` to `out` on success, and releases it otherwise. */
bcat_status bcat__table_deliver(bcat_status status, bcat_table *table, bcat_table **out);

/* Fails if no table can be so long. */
bcat_status bcat__check_rows(size_t rows, bcat_error *err);

/* Fails unless `column` is in range. */
bcat_status bcat__table_check_column(const bcat_table *table, size_t column, bcat_error *err);

#endif
