/* Formatting that ignores the host's locale. */
#ifndef BCAT_CORE_TEXT_H
#define BCAT_CORE_TEXT_H

#include "core/memory.h"

#include <stdarg.h>

/* As snprintf, in the C locale, but never cutting a UTF-8 character in two. */
[[gnu::format(printf, 3, 0)]] size_t bcat__vformat(char *buffer, size_t size, const char *format,
                                                   va_list arguments);
[[gnu::format(printf, 3, 4)]] size_t bcat__format(char *buffer, size_t size, const char *format,
                                                  ...);

/* A formatted string of any length, owned by the arena. NULL if the arena fails. */
[[gnu::format(printf, 2, 3)]] char *bcat__arena_format(bcat__arena *arena, const char *format, ...);
[[gnu::format(printf, 2, 0)]] char *bcat__arena_vformat(bcat__arena *arena, const char *format,
                                                        va_list arguments);

#endif
