#include "core/text.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static void drop_partial_character(char *text, size_t length)
{
    size_t end = length;
    while (end > 0 && ((unsigned char)text[end - 1] & 0xC0) == 0x80)
        end--;
    if (end > 0 && (unsigned char)text[end - 1] >= 0xC0)
        text[end - 1] = '\0';
}

size_t bcat__vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
    /* The C locale is a static object, so this allocates nothing. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    int written = vsnprintf(buffer, size, format, arguments);
    uselocale(previous);
    freelocale(plain);

    size_t length = written < 0 ? 0 : (size_t)written;
    if (size > 0 && length >= size)
        drop_partial_character(buffer, size - 1);
    return length;
}

size_t bcat__format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = bcat__vformat(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

char *bcat__arena_vformat(bcat__arena *arena, const char *format, va_list arguments)
{
    char draft[128];
    va_list again;
    va_copy(again, arguments);
    size_t size = bcat__vformat(draft, sizeof draft, format, arguments) + 1;
    char *text = bcat__take(arena, size, 1);
    if (text && size <= sizeof draft)
        memcpy(text, draft, size);
    else if (text)
        bcat__vformat(text, size, format, again);
    va_end(again);
    return text;
}

char *bcat__arena_format(bcat__arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = bcat__arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
