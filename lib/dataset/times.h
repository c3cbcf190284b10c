/* Reads when each row was observed, and whether it ended then. */
#ifndef BCAT_DATASET_TIMES_H
#define BCAT_DATASET_TIMES_H

#include "dataset/reading.h"

/* Comes before the rows are chosen. */
bcat_status bcat__find_timeline(bcat__reading *reading, bcat_error *err);

/* Marks each row that has ended with BCAT_EVENT. */
bcat_status bcat__read_times(bcat__reading *reading, bcat_error *err);

/* A role's column, which must have this type. Leaves `cells` alone if there is no such role. */
bcat_status bcat__cells_of(const bcat__reading *reading, bcat__role_kind kind,
                           bcat_column_type type, const double **cells, bcat_error *err);

/* Fails, naming a row's cell in a role's column. */
bcat_status bcat__refuse_cell(const bcat__reading *reading, size_t row, bcat__role_kind kind,
                              double value, const char *reason, bcat_error *err);

#endif
