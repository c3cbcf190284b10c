#include "table/spellings.h"

#include "core/error.h"
#include "table/sizes.h"

enum { FIRST_SLOTS = 32 };

struct bcat__slot {
    uint32_t hash;
    uint32_t code_plus_one; /* 0 marks an empty slot. */
};

/* Up to eight bytes, by loads that may overlap. Tells apart any two texts of one length. */
static inline uint64_t short_word(const char *text, size_t length)
{
    if (length < 4)
        return length ? (uint64_t)(unsigned char)text[0] << 16 |
                            (uint64_t)(unsigned char)text[length / 2] << 8 |
                            (unsigned char)text[length - 1]
                      : 0;
    uint32_t head, tail;
    memcpy(&head, text, sizeof head);
    memcpy(&tail, text + length - sizeof tail, sizeof tail);
    return (uint64_t)head << 32 | tail;
}

static uint32_t hash_text(const char *text, size_t length)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = length * odd;
    for (size_t at = 0; at < length; at += 8) {
        hash = (hash ^ short_word(text + at, bcat__min(length - at, 8))) * odd;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * odd >> 32);
}

static bool is_spelt(const bcat__spellings *spellings, size_t code, const char *text, size_t length)
{
    size_t start = bcat__spelling_start(spellings, code);
    const char *stored = spellings->storage.data + start;
    if (bcat__spelling_start(spellings, code + 1) - start != length + 1)
        return false;
    return length <= 8 ? short_word(stored, length) == short_word(text, length)
                       : memcmp(stored, text, length) == 0;
}

/* Slots follow the hash's high bits, so that growing walks through memory in order. */
static size_t home_of(uint32_t hash, size_t slot_count)
{
    return (size_t)((uint64_t)hash * slot_count >> 32);
}

static bool grow_slots(bcat__spellings *spellings)
{
    size_t count = bcat__max(2 * spellings->slot_count, FIRST_SLOTS);
    struct bcat__slot *slots = bcat__resize_dense(nullptr, count, sizeof *slots);
    if (!slots)
        return false;
    memset(slots, 0, count * sizeof *slots);
    for (size_t i = 0; i < spellings->slot_count; i++) {
        if (!spellings->slots[i].code_plus_one)
            continue;
        size_t at = home_of(spellings->slots[i].hash, count);
        while (slots[at].code_plus_one)
            at = (at + 1) & (count - 1);
        slots[at] = spellings->slots[i];
    }
    free(spellings->slots);
    spellings->slots = slots;
    spellings->slot_count = count;
    return true;
}

size_t bcat__spellings_expect(const bcat__spellings *spellings, const char *text)
{
    size_t length = strlen(text);
    __builtin_prefetch(&spellings->slots[home_of(hash_text(text, length), spellings->slot_count)]);
    return length;
}

bcat_status bcat__spellings_add(bcat__spellings *spellings, const char *text, size_t length,
                                uint32_t *code, bcat_error *err)
{
    if (2 * spellings->count >= spellings->slot_count && !grow_slots(spellings))
        return bcat__out_of_memory(err);
    uint32_t hash = hash_text(text, length);
    size_t at = home_of(hash, spellings->slot_count);
    for (; spellings->slots[at].code_plus_one; at = (at + 1) & (spellings->slot_count - 1)) {
        *code = spellings->slots[at].code_plus_one - 1;
        if (spellings->slots[at].hash == hash && is_spelt(spellings, *code, text, length))
            return BCAT_OK;
    }
    if (spellings->count == BCAT_MAX_LEVELS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "a text column has more than %zu levels",
                          BCAT_MAX_LEVELS);
    size_t start = spellings->storage.size;
    char *copy = bcat__bytes_extend(&spellings->storage, length + 1);
    if (!copy || !bcat__bytes_append(&spellings->starts, &start, sizeof start))
        return bcat__out_of_memory(err);
    memcpy(copy, text, length);
    copy[length] = '\0';
    *code = (uint32_t)spellings->count++;
    spellings->slots[at] = (struct bcat__slot){hash, *code + 1};
    return BCAT_OK;
}

void bcat__spellings_release(bcat__spellings *spellings)
{
    free(spellings->slots);
    free(spellings->storage.data);
    free(spellings->starts.data);
    *spellings = (bcat__spellings){};
}
