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

#endif
