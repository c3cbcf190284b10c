#include "core/sort.h"

#include "core/error.h"
#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

enum { DIGITS = 8, BUCKETS = 256 };

typedef struct entry {
    uint64_t key;
    uint32_t index;
} entry;

/* Unsigned order of the result is the numeric order of the value. */
static uint64_t ordered_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (UINT64_C(1) << 63);
}

static size_t digit_of(uint64_t key, size_t digit)
{
    return (key >> (8 * digit)) % BUCKETS;
}

bcat_status bcat__order(size_t count, const double *keys, uint32_t *order, bcat_error *err)
{
    entry *storage = bcat__resize(NULL, 2 * count, sizeof *storage);
    if (!storage)
        return bcat__out_of_memory(err);
    entry *from = storage, *to = storage + count;

    uint32_t tally[DIGITS][BUCKETS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        from[i] = (entry){ordered_bits(keys[i]), (uint32_t)i};
        for (size_t digit = 0; digit < DIGITS; digit++)
            tally[digit][digit_of(from[i].key, digit)]++;
    }
    for (size_t digit = 0; digit < DIGITS && count > 0; digit++) {
        uint32_t *next = tally[digit];
        if (next[digit_of(from[0].key, digit)] == count)
            continue;
        for (uint32_t bucket = 0, start = 0; bucket < BUCKETS; bucket++) {
            uint32_t size = next[bucket];
            next[bucket] = start;
            start += size;
        }
        for (size_t i = 0; i < count; i++)
            to[next[digit_of(from[i].key, digit)]++] = from[i];
        entry *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = from[i].index;
    free(storage);
    return BCAT_OK;
}

void bcat__sort(size_t count, double *values)
{
    gsl_sort(values, 1, count);
}

double bcat__quantile(size_t count, const double *sorted, double probability)
{
    double position = (double)(count - 1) * probability;
    size_t below = (size_t)position;
    double share = position - (double)below;
    if (share == 0 || sorted[below] == sorted[below + 1])
        return sorted[below];
    return (1 - share) * sorted[below] + share * sorted[below + 1];
}
