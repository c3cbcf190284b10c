#include "embedding/faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A sanitizer allocates while it starts, before instrumented code can run. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))
#endif

/* Calls go on to a sanitizer where one is linked, and else to glibc. */
extern typeof(malloc) __libc_malloc, __interceptor_malloc __attribute__((weak));
extern typeof(calloc) __libc_calloc, __interceptor_calloc __attribute__((weak));
extern typeof(realloc) __libc_realloc, __interceptor_realloc __attribute__((weak));
extern typeof(pthread_create) __interceptor_pthread_create __attribute__((weak));
#define NEXT(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

static thread_local struct fault {
    fault_kind kind;
    size_t spared;
    bool lasting, struck;
} fault;

static bool seen[1 << 16]; /* By a hash of size and depth. Only the armed thread uses it. */

void arm_fault(fault_kind kind, size_t spared, bool lasting)
{
    fault = (struct fault){kind, spared, lasting, false};
    memset(seen, 0, sizeof seen);
}

bool disarm_fault(void)
{
    fault.kind = FAULT_NONE;
    return fault.struck;
}

UNINSTRUMENTED static bool strikes(fault_kind kind)
{
    if (fault.kind != kind || (fault.struck && !fault.lasting))
        return false;
    if (fault.spared > 0) {
        fault.spared--;
        return false;
    }
    fault.struck = true;
    errno = ENOMEM;
    return true;
}

UNINSTRUMENTED static bool allocation_fails(size_t size)
{
    if (fault.kind != FAULT_NEW_ALLOCATION)
        return strikes(FAULT_ALLOCATION);
    uint64_t key = (uintptr_t)__builtin_frame_address(0) + ((uint64_t)size << 24);
    bool *repeated = &seen[key * 0x9e3779b97f4a7c15 >> 48];
    if (*repeated)
        return false;
    *repeated = true;
    return strikes(FAULT_NEW_ALLOCATION);
}

UNINSTRUMENTED void *malloc(size_t size)
{
    return allocation_fails(size) ? nullptr : NEXT(malloc)(size);
}

UNINSTRUMENTED void *calloc(size_t nmemb, size_t size)
{
    return allocation_fails(nmemb * size) ? nullptr : NEXT(calloc)(nmemb, size);
}

UNINSTRUMENTED void *realloc(void *ptr, size_t size)
{
    return allocation_fails(size) ? nullptr : NEXT(realloc)(ptr, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*routine)(void *),
                   void *arg)
{
    if (strikes(FAULT_THREAD_START))
        return EAGAIN;
    /* The sanitizers cannot survive a failed allocation in here. */
    fault_kind armed = fault.kind;
    fault.kind = FAULT_NONE;
    typeof(pthread_create) *next = __interceptor_pthread_create;
    if (!next)
        next = dlsym(RTLD_NEXT, "pthread_create");
    int result = next(thread, attr, routine, arg);
    fault.kind = armed;
    return result;
}
