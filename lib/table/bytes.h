/* A growing array of bytes, or of anything else. Starts as {0}; release `data` with free(). */
#ifndef BCAT_TABLE_BYTES_H
#define BCAT_TABLE_BYTES_H

#include "core/memory.h"

#include <string.h>

typedef struct bcat__bytes {
    char *data;
    size_t size, capacity;
} bcat__bytes;

/* False if memory runs out. */
static inline bool bcat__bytes_reserve(bcat__bytes *bytes, size_t capacity)
{
    if (capacity <= bytes->capacity)
        return true;
    char *data = bcat__resize_dense(bytes->data, capacity, 1);
    if (data)
        *bytes = (bcat__bytes){data, bytes->size, capacity};
    return data != nullptr;
}

/* Room for `count` more bytes, at least 1, which join `size` at once. NULL if memory runs out. */
static inline void *bcat__bytes_extend(bcat__bytes *bytes, size_t count)
{
    if (count > bytes->capacity - bytes->size &&
        !bcat__bytes_reserve(bytes, 2 * (bytes->size + count) + 64))
        return nullptr;
    bytes->size += count;
    return bytes->data + bytes->size - count;
}

static inline bool bcat__bytes_append(bcat__bytes *bytes, const void *source, size_t count)
{
    void *room = bcat__bytes_extend(bytes, count);
    if (room)
        memcpy(room, source, count);
    return room != nullptr;
}

/* Gives up the array, without its spare capacity. NULL if memory runs out. */
static inline void *bcat__bytes_detach(bcat__bytes *bytes)
{
    void *data = bcat__resize(bytes->data, bytes->size, 1);
    if (data)
        *bytes = (bcat__bytes){};
    return data;
}

#endif
