/* Every allocation of the library goes through here. Release with free(), or with the arena. */
#ifndef BCAT_CORE_MEMORY_H
#define BCAT_CORE_MEMORY_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Zeroed, and not NULL for a count of 0. NULL on overflow or failure. */
void *bcat__alloc(size_t count, size_t size);
/* As realloc: on failure returns NULL and leaves `block` alone. New bytes are not zeroed. */
void *bcat__resize(void *block, size_t count, size_t size);
/* The same for a block that will be filled: large pages spare it most of its page faults. */
void *bcat__resize_dense(void *block, size_t count, size_t size);
char *bcat__copy_text(const char *text);

/* Owns many blocks, so that a function can take them all, test `failed` once and release them
 * together. Starts as {0}. */
typedef struct bcat__arena {
    void *blocks;
    bool failed;
    size_t budget; /* The bytes that it may still take: 0 for any, and 1 once it has refused. */
} bcat__arena;

/* Zeroed and 64-byte aligned. On failure returns NULL and sets `failed`. */
void *bcat__take(bcat__arena *arena, size_t count, size_t size);
/* The same, not zeroed: for room that only the worst case fills, whose pages then stay unmapped. */
void *bcat__reserve(bcat__arena *arena, size_t count, size_t size);
void *bcat__take_copy(bcat__arena *arena, const void *source, size_t count, size_t size);
void bcat__arena_release(bcat__arena *arena);

static inline double *bcat__doubles(bcat__arena *arena, size_t count)
{
    return bcat__take(arena, count, sizeof(double));
}

/* Counts the references beyond the first, so that a zeroed object has one owner. */
typedef atomic_size_t bcat__references;

static inline void bcat__retain(const bcat__references *references)
{
    atomic_fetch_add_explicit((bcat__references *)references, 1, memory_order_relaxed);
}

/* True when the last reference has gone. */
static inline bool bcat__release(bcat__references *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 0;
}

/* Copies a struct from `member` on, leaving out the references and whatever else comes first. */
#define bcat__copy_members(to, from, type, member)                                                 \
    memcpy((char *)(to) + offsetof(type, member), (const char *)(from) + offsetof(type, member),   \
           sizeof(type) - offsetof(type, member))

static inline size_t bcat__min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t bcat__max(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
