/* For .ci/musl: the few names of glibc that Debian's packages and the tests' allocator call,
 * and that musl lacks. The library itself needs none of them. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

int __vfprintf_chk(FILE *file, int flag, const char *format, va_list arguments)
{
    return vfprintf(file, format, arguments);
}

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                    va_list arguments)
{
    return vsnprintf(text, size, format, arguments);
}

#define FORWARD(call)                                                                              \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int length = call;                                                                             \
    va_end(arguments);                                                                             \
    return length

int __printf_chk(int flag, const char *format, ...)
{
    FORWARD(vprintf(format, arguments));
}

int __fprintf_chk(FILE *file, int flag, const char *format, ...)
{
    FORWARD(vfprintf(file, format, arguments));
}

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
    FORWARD(vsnprintf(text, size, format, arguments));
}

void __longjmp_chk(jmp_buf place, int value)
{
    longjmp(place, value);
}

/* No test cancels a thread. */
void __pthread_register_cancel(void *buffer)
{
}

void __pthread_unregister_cancel(void *buffer)
{
}

void *__libc_realloc(void *block, size_t size)
{
    return ((void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc"))(block, size);
}

void *__libc_malloc(size_t size)
{
    return ((void *(*)(size_t))dlsym(RTLD_NEXT, "malloc"))(size);
}

void *__libc_calloc(size_t count, size_t size)
{
    return ((void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "calloc"))(count, size);
}
