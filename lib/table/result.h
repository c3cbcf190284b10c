/* Builds a result table cell by cell, row after row.
 *
 *     bcat__result *result = bcat__result_new("$group,time,survival");
 *     bcat__result_text(result, "Black");
 *     bcat__result_number(result, 7);
 *     bcat__result_number(result, 0.88);
 *     return bcat__result_finish(result, out, err);
 *
 * A failed allocation, even of the builder itself, is reported once, by bcat__result_finish. */
#ifndef BCAT_TABLE_RESULT_H
#define BCAT_TABLE_RESULT_H

#include <bayescat/table.h>

typedef struct bcat__result bcat__result;

/* `columns` lists the names; a leading $ marks a text column. */
bcat__result *bcat__result_new(const char *columns);
void bcat__result_number(bcat__result *result, double value);
void bcat__result_numbers(bcat__result *result, size_t count, const double *values);
/* NULL is a missing cell. */
void bcat__result_text(bcat__result *result, const char *text);
/* Both release the builder. */
bcat_status bcat__result_finish(bcat__result *result, bcat_table **out, bcat_error *err);
void bcat__result_discard(bcat__result *result);

/* Finishes the table if `status` is BCAT_OK and `out` wants it, and otherwise discards it. */
static inline bcat_status bcat__result_end(bcat_status status, bcat__result *result,
                                           bcat_table **out, bcat_error *err)
{
    if (status == BCAT_OK && out)
        return bcat__result_finish(result, out, err);
    bcat__result_discard(result);
    return status;
}

/* The same for a call that gives two tables, each NULL so far: all that are wanted, or none. */
static inline bcat_status bcat__results_end(bcat_status status, bcat__result *first,
                                            bcat_table **first_out, bcat__result *second,
                                            bcat_table **second_out, bcat_error *err)
{
    status = bcat__result_end(status, first, first_out, err);
    status = bcat__result_end(status, second, second_out, err);
    if (status != BCAT_OK && first_out) {
        bcat_table_free(*first_out);
        *first_out = nullptr;
    }
    return status;
}

#endif
