#include "models/outliers.h"

#include <math.h>

/* The gap to the rest, over their range, beyond which any value stands out, and a row of nines. */
constexpr double FAR = 4.0;
constexpr double FAR_FOR_A_CODE = 0.25;

static bool is_nines(double value)
{
    double size = fabs(value), power = pow(10, ceil(log10(size)));
    return size >= 9 && power - size <= 1 && power > size;
}

static bcat__stray stray_at(size_t count, const double *values, double value)
{
    bcat__stray stray = {value, 0, 0, INFINITY, -INFINITY};
    for (size_t row = count; row-- > 0;) {
        if (values[row] == value) {
            stray.rows++;
            stray.first = row;
        } else {
            stray.low = values[row] < stray.low ? values[row] : stray.low;
            stray.high = values[row] > stray.high ? values[row] : stray.high;
        }
    }
    return stray;
}

bcat__stray bcat__find_stray(size_t count, const double *values, bool only_codes)
{
    bcat__stray all = stray_at(count, values, NAN);
    for (int end = 0; end < 2; end++) {
        double value = end ? all.low : all.high;
        if (only_codes && !is_nines(value))
            continue;
        bcat__stray stray = stray_at(count, values, value);
        double range = stray.high - stray.low, gap = end ? stray.low - value : value - stray.high;
        /* One 9 is also just a small number. */
        bool code =
            is_nines(value) && (fabs(value) > 10 || gap >= range || (value < 0 && stray.low >= 0));
        bool negative_code = value < 0 && stray.low >= 0 && code;
        if (range > 0 && 2 * stray.rows < count &&
            (negative_code || gap > range * (code         ? FAR_FOR_A_CODE
                                             : only_codes ? INFINITY
                                                          : FAR)))
            return stray;
    }
    return (bcat__stray){};
}
