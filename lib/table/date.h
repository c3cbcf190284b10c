/* Dates to and from text. A date is days since 1970-01-01, with the time as a fraction. */
#ifndef BCAT_TABLE_DATE_H
#define BCAT_TABLE_DATE_H

#include "table/number.h"

#include <math.h>

/* The years 1 to 9999. */
#define BCAT_FIRST_DAY (-719162.0)
constexpr double BCAT_END_DAY = 2932897.0;

/* Writes ISO 8601, to the millisecond and without parts that are 0, and returns the length. */
size_t bcat__format_date(double days, char text[BCAT_VALUE_SIZE]);

/* Reads trimmed text in two ways: `values[0]` with the month before the day, `values[1]` with the
 * day first. Bit i of the result says that reading i is valid. A short year, of two digits, is one
 * from 1940 to 2039. */
unsigned bcat__read_date_and_year(const char *text, double values[2], bool *short_year);

static inline unsigned bcat__read_date(const char *text, double values[2])
{
    return bcat__read_date_and_year(text, values, &(bool){false});
}

static inline bool bcat__has_times_of_day(size_t rows, const double *dates)
{
    for (size_t row = 0; row < rows; row++)
        if (dates[row] > floor(dates[row]))
            return true;
    return false;
}

#endif
