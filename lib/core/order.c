/* Orders by a radix sort on a short grade of each key, then settles the few keys that share a
 * grade. That takes two or three passes, where sorting all 64 bits would take eight. */
#include "core/sort.h"

#include "core/error.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

enum { SMALL = 24, MAX_DIGIT_BITS = 11, MAX_PASSES = 3, SPARE_BITS = 6, INDEX_BITS = 32 };

/* The grade in the upper half, the index in the lower. */
typedef uint64_t item;

typedef struct ordering {
    const double *keys;
    item *spare;
    uint32_t *tally; /* [MAX_PASSES << MAX_DIGIT_BITS] */
} ordering;

static double key_of(const ordering *o, item entry)
{
    return o->keys[(uint32_t)entry];
}

/* Unsigned order of the result is the numeric order of the key. */
static uint64_t bits_of(const ordering *o, item entry)
{
    double key = key_of(o, entry);
    uint64_t bits;
    memcpy(&bits, &key, sizeof bits);
    return bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

static unsigned bit_width(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

static void insertion_sort(const ordering *o, size_t count, item *items)
{
    for (size_t i = 1; i < count; i++) {
        item moving = items[i];
        uint64_t bits = bits_of(o, moving);
        size_t j = i;
        for (; j > 0 && bits_of(o, items[j - 1]) > bits; j--)
            items[j] = items[j - 1];
        items[j] = moving;
    }
}

/* Grades in equal steps of value, which spreads most data well. False if the range forbids it. */
static bool grade_by_value(const ordering *o, size_t count, item *items, unsigned width)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = low < o->keys[i] ? low : o->keys[i];
        high = high > o->keys[i] ? high : o->keys[i];
    }
    double scale = (double)((UINT64_C(1) << width) - 1) / (high - low);
    if (!(scale > 0 && isfinite(scale)))
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (item)(int64_t)((o->keys[i] - low) * scale) << INDEX_BITS | i;
    return true;
}

/* Grades by the leading bits that differ, so that each round uses some up. False if none does. */
static bool grade_by_bits(const ordering *o, size_t count, item *items, unsigned width)
{
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(o, items[i]);
        low = bits < low ? bits : low;
        high = bits > high ? bits : high;
    }
    if (low == high)
        return false;
    unsigned span = bit_width(high - low), shift = span > width ? span - width : 0;
    for (size_t i = 0; i < count; i++)
        items[i] = (bits_of(o, items[i]) - low) >> shift << INDEX_BITS | (uint32_t)items[i];
    return true;
}

static inline void sort_by_grade(const ordering *o, size_t count, item *items, unsigned passes,
                                 unsigned digit_bits)
{
    size_t buckets = (size_t)1 << digit_bits, mask = buckets - 1;
    memset(o->tally, 0, passes * buckets * sizeof *o->tally);
    for (size_t i = 0; i < count; i++)
        for (unsigned pass = 0; pass < passes; pass++)
            o->tally[pass * buckets + (items[i] >> (INDEX_BITS + pass * digit_bits) & mask)]++;

    item *from = items, *to = o->spare;
    for (unsigned pass = 0; pass < passes; pass++) {
        uint32_t *next = o->tally + pass * buckets;
        for (uint32_t bucket = 0, start = 0; bucket < buckets; bucket++) {
            uint32_t size = next[bucket];
            next[bucket] = start;
            start += size;
        }
        unsigned shift = INDEX_BITS + pass * digit_bits;
        for (size_t i = 0; i < count; i++)
            to[next[from[i] >> shift & mask]++] = from[i];
        item *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

// NOLINTNEXTLINE(misc-no-recursion): each level uses up at least 11 of the keys' 64 bits.
static void sort_items(const ordering *o, size_t count, item *items, bool all_keys)
{
    if (count <= SMALL) {
        insertion_sort(o, count, items);
        return;
    }
    unsigned width = (unsigned)bcat__min(bit_width(count) + SPARE_BITS, INDEX_BITS);
    if (!(all_keys && grade_by_value(o, count, items, width)) &&
        !grade_by_bits(o, count, items, width))
        return;
    if (width <= 2 * MAX_DIGIT_BITS)
        sort_by_grade(o, count, items, 2, (width + 1) / 2);
    else
        sort_by_grade(o, count, items, MAX_PASSES, (width + MAX_PASSES - 1) / MAX_PASSES);

    for (size_t start = 0, end = 1; end < count; start = end++) {
        while (end < count && (items[start] ^ items[end]) >> INDEX_BITS == 0)
            end++;
        if (end - start > 1)
            sort_items(o, end - start, items + start, false);
    }
}

bcat_status bcat__order(size_t count, const double *keys, uint32_t *order, bcat_error *err)
{
    size_t tally_items = (MAX_PASSES << MAX_DIGIT_BITS) * sizeof(uint32_t) / sizeof(item);
    item *items = bcat__resize_dense(nullptr, 2 * count + tally_items, sizeof *items);
    if (!items)
        return bcat__out_of_memory(err);
    ordering o = {keys, items + count, (uint32_t *)(items + 2 * count)};
    for (size_t i = 0; i < count; i++)
        items[i] = i;
    sort_items(&o, count, items, true);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)items[i];
    free(items);
    return BCAT_OK;
}
