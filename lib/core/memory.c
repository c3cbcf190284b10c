#include "core/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, WORTH_LARGE_PAGES = 4 << 20 };

static bool too_large(size_t count, size_t size)
{
    return size && count > (size_t)PTRDIFF_MAX / 2 / size;
}

void *bcat__alloc(size_t count, size_t size)
{
    return too_large(count, size) ? nullptr : calloc(bcat__max(count * size, 1), 1);
}

void *bcat__resize(void *block, size_t count, size_t size)
{
    return too_large(count, size) ? nullptr : realloc(block, bcat__max(count * size, 1));
}

static void *with_large_pages(char *block, size_t bytes)
{
    if (block && bytes >= WORTH_LARGE_PAGES) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(block - into_page, into_page + bytes, MADV_HUGEPAGE);
    }
    return block;
}

void *bcat__resize_dense(void *block, size_t count, size_t size)
{
    return with_large_pages(bcat__resize(block, count, size), count * size);
}

char *bcat__copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = bcat__alloc(size, 1);
    return copy ? memcpy(copy, text, size) : nullptr;
}

/* Aligns by hand, because only calloc zeroes without touching fresh pages. */
static void *adopt(bcat__arena *arena, void **block)
{
    if (!block) {
        arena->failed = true;
        return nullptr;
    }
    *block = arena->blocks;
    arena->blocks = block;
    return (char *)block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT);
}

static bool may_take(bcat__arena *arena, size_t count, size_t size)
{
    size_t bytes = too_large(count, size) ? SIZE_MAX : count * size + ALIGNMENT;
    if (arena->budget == 0)
        return bytes < SIZE_MAX;
    arena->budget = bytes < arena->budget - 1 ? arena->budget - bytes : 1;
    return arena->budget > 1;
}

void *bcat__take(bcat__arena *arena, size_t count, size_t size)
{
    void *block = may_take(arena, count, size) ? bcat__alloc(count * size + ALIGNMENT, 1) : nullptr;
    return adopt(arena, with_large_pages(block, count * size));
}

void *bcat__reserve(bcat__arena *arena, size_t count, size_t size)
{
    return adopt(arena, may_take(arena, count, size)
                            ? bcat__resize(nullptr, count * size + ALIGNMENT, 1)
                            : nullptr);
}

void *bcat__take_copy(bcat__arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = bcat__take(arena, count, size);
    return copy && count ? memcpy(copy, source, count * size) : copy;
}

void bcat__arena_release(bcat__arena *arena)
{
    for (void **block = arena->blocks; block;) {
        void **next = *block;
        free(block);
        block = next;
    }
    *arena = (bcat__arena){};
}
