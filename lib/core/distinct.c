#include "core/distinct.h"

#include "core/error.h"

#include <string.h>

enum { FIRST_SLOTS = 256, BATCH = 128 };

static uint64_t cell_bits(const bcat__key *key, size_t row)
{
    if (key->codes)
        return key->codes[row];
    double value = key->numbers[row] + 0.0; /* Makes -0 into 0. */
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Column by column, so that the rows' multiplications overlap. */
static void hash_rows(size_t width, const bcat__key *keys, size_t first, size_t count,
                      uint64_t *hashes)
{
    memset(hashes, 0, count * sizeof *hashes);
    for (size_t k = 0; k < width; k++) {
        const bcat__key key = keys[k];
        for (size_t i = 0; i < count; i++) {
            uint64_t hash = hashes[i] ^ cell_bits(&key, first + i);
            hashes[i] = (hash ^ (hash >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
        }
    }
}

static bool same_row(size_t width, const bcat__key *keys, size_t a, size_t b)
{
    for (size_t k = 0; k < width; k++)
        if (cell_bits(&keys[k], a) != cell_bits(&keys[k], b))
            return false;
    return true;
}

typedef struct slot {
    uint32_t hash;
    uint32_t kind_plus_one; /* 0 marks an empty slot. */
} slot;

/* Releases `slots`, even on failure. */
static slot *grow(slot *slots, size_t size, size_t larger)
{
    slot *grown = bcat__resize_dense(nullptr, larger, sizeof *grown);
    if (grown)
        memset(grown, 0, larger * sizeof *grown);
    for (size_t i = 0; grown && i < size; i++) {
        if (!slots[i].kind_plus_one)
            continue;
        size_t at = slots[i].hash & (larger - 1);
        while (grown[at].kind_plus_one)
            at = (at + 1) & (larger - 1);
        grown[at] = slots[i];
    }
    free(slots);
    return grown;
}

bcat_status bcat__distinct(size_t rows, size_t width, const bcat__key *keys, bcat__arena *arena,
                           bcat__kinds *kinds, bcat_error *err)
{
    *kinds = (bcat__kinds){.of_row = bcat__take(arena, rows, sizeof(uint32_t)),
                           .first_row = bcat__take(arena, rows, sizeof(uint32_t))};
    size_t size = FIRST_SLOTS;
    slot *slots = arena->failed ? nullptr : bcat__alloc(size, sizeof *slots);
    uint64_t hashes[BATCH];
    for (size_t row = 0; slots && row < rows; row++) {
        if (row % BATCH == 0) {
            size_t count = bcat__min(BATCH, rows - row);
            hash_rows(width, keys, row, count, hashes);
            for (size_t i = 0; i < count; i++)
                __builtin_prefetch(slots + (hashes[i] >> 32 & (size - 1)));
        }
        uint32_t hash = (uint32_t)(hashes[row % BATCH] >> 32);
        size_t at = hash & (size - 1);
        while (slots[at].kind_plus_one &&
               (slots[at].hash != hash ||
                !same_row(width, keys, row, kinds->first_row[slots[at].kind_plus_one - 1])))
            at = (at + 1) & (size - 1);
        if (!slots[at].kind_plus_one) {
            kinds->first_row[kinds->count++] = (uint32_t)row;
            slots[at] = (slot){hash, (uint32_t)kinds->count};
        }
        kinds->of_row[row] = slots[at].kind_plus_one - 1;
        if (2 * kinds->count > size && 3 * rows > 2 * size) { /* The last table may fill further. */
            size_t larger = 3 * rows > 4 * size ? 4 * size : 2 * size;
            slots = grow(slots, size, larger);
            size = larger;
        }
    }
    if (!slots)
        return bcat__out_of_memory(err);
    free(slots);
    return BCAT_OK;
}
