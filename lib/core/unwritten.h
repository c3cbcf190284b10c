/* A mark for outputs that a user's callback must set. */
#ifndef BCAT_CORE_UNWRITTEN_H
#define BCAT_CORE_UNWRITTEN_H

#include <stdint.h>
#include <string.h>

/* A quiet NaN that no arithmetic makes, and that arithmetic passes on, so it outlasts `+=`. */
constexpr uint64_t BCAT_UNWRITTEN_BITS = 0x7FFB0A7E5CA70000;

static inline double bcat__unwritten()
{
    double value;
    memcpy(&value, &BCAT_UNWRITTEN_BITS, sizeof value);
    return value;
}

static inline bool bcat__is_unwritten(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits << 1 == BCAT_UNWRITTEN_BITS << 1;
}

static inline void bcat__mark_unwritten(size_t count, double *values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = bcat__unwritten();
}

/* `count` if all were written. */
static inline size_t bcat__first_unwritten(size_t count, const double *values)
{
    size_t i = 0;
    while (i < count && !bcat__is_unwritten(values[i]))
        i++;
    return i;
}

#endif
