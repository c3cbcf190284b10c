#include "analysis/cells.h"

#include "core/special.h"
#include "core/text.h"
#include "estimands/questions.h"

#include <math.h>

/* The index of a column that has this row, or SIZE_MAX. */
static size_t column_with(const bcat_table *table, const char *name, size_t row)
{
    for (size_t i = 0; row < bcat_table_rows(table) && i < bcat_table_columns(table); i++)
        if (strcmp(bcat_table_name(table, i), name) == 0)
            return i;
    return SIZE_MAX;
}

double bcat__cell_number(const bcat_table *table, const char *column, size_t row)
{
    const double *numbers = bcat_table_numbers(table, column_with(table, column, row));
    return numbers ? numbers[row] : NAN;
}

const char *bcat__cell_text(const bcat_table *table, const char *column, size_t row)
{
    return bcat_table_text(table, column_with(table, column, row), row);
}

bool bcat__cell_is(const bcat_table *table, const char *column, size_t row, const char *text)
{
    const char *cell = bcat__cell_text(table, column, row);
    return cell && text ? strcmp(cell, text) == 0 : cell == text;
}

size_t bcat__row_with(const bcat_table *table, const char *column, const char *text)
{
    size_t row = 0;
    while (row < bcat_table_rows(table) && !bcat__cell_is(table, column, row, text))
        row++;
    return row;
}

/* Allows for the error of sampling rows, which on large data may rival the posterior's sd. */
static bcat__estimate widened(bcat__estimate e, double error)
{
    if (!(error > 0 && isfinite(error)))
        return e;
    return (bcat__estimate){e.value, hypot(e.sd, error),
                            e.value - hypot(e.value - e.low, BCAT_Z_95 * error),
                            e.value + hypot(e.high - e.value, BCAT_Z_95 * error)};
}

bcat__estimate bcat__estimate_in(const bcat_table *table, size_t row)
{
    bool quantile = bcat__cell_is(table, "quantity", row, "quantile");
    bcat__estimate e = {bcat__cell_number(table, quantile ? "q50" : "mean", row),
                        bcat__cell_number(table, "sd", row), bcat__cell_number(table, "q5", row),
                        bcat__cell_number(table, "q95", row)};
    return widened(e, bcat__cell_number(table, "sampling_error", row));
}

bcat__estimate bcat__apc_estimate(const bcat_table *table, const char *name, size_t row)
{
    static const char *const endings[] = {"", "_sd", "_q5", "_q95", "_mcse"};
    double cells[5];
    for (size_t i = 0; i < 5; i++) {
        char column[64];
        bcat__format(column, sizeof column, "%s%s", name, endings[i]);
        cells[i] = bcat__cell_number(table, column, row);
    }
    return widened((bcat__estimate){cells[0], cells[1], cells[2], cells[3]}, cells[4]);
}

bcat__estimate bcat__find_answer(const bcat_table *answers, const char *group, bool difference,
                                 bcat_quantity quantity, double at)
{
    size_t row = 0;
    while (row < bcat_table_rows(answers) &&
           !(bcat__cell_is(answers, "group", row, group) &&
             bcat__cell_number(answers, "at", row) == at &&
             bcat__cell_is(answers, "quantity", row, bcat__quantity_name(quantity)) &&
             bcat__cell_is(answers, "versus", row, nullptr) != difference))
        row++;
    return bcat__estimate_in(answers, row);
}
