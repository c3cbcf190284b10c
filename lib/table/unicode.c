#include "table/unicode.h"

#include <string.h>
#include <utf8proc.h>

/* Decomposing gives at most six code points for a byte. Longer names are compared as they are. */
enum { RUN_BYTES = 64, RUN_POINTS = 6 * (RUN_BYTES + 4), LONGEST_NAME = 1024 };

size_t bcat__character_length(const char *text)
{
    utf8proc_int32_t point;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &point);
    return length < 0 ? 0 : (size_t)length;
}

size_t bcat__space_length(const char *text)
{
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return first != 0 && first <= ' ';
    static const char *const wide[] = {"\u00A0", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"};
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        if (*text == *wide[i] && strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return 0;
}

const char *bcat__skip_spaces(const char *text)
{
    for (size_t length; (length = bcat__space_length(text)) > 0;)
        text += length;
    return text;
}

bool bcat__ends_in_space(const char *text, size_t length)
{
    while (length > 1 && (text[length - 1] & 0xC0) == 0x80)
        length--;
    return length > 0 && bcat__space_length(text + length - 1) > 0;
}

size_t bcat__trim(char *text, size_t length)
{
    const char *start = bcat__skip_spaces(text), *end = start;
    if (start == text && !bcat__ends_in_space(text, length))
        return length;
    for (const char *at = start; at < text + length; at = bcat__skip_spaces(end))
        end = at + 1;
    length = (size_t)(end - start);
    memmove(text, start, length);
    text[length] = '\0';
    return length;
}

typedef struct key_writer {
    char *key;
    size_t room, length;
    bool fold_case, space_due;
} key_writer;

/* A space waits for the next character, so that runs of them and final ones go. */
static inline void put(key_writer *w, unsigned char byte)
{
    if (byte <= ' ') {
        w->space_due = w->length > 0;
        return;
    }
    if (w->space_due && w->length++ < w->room)
        w->key[w->length - 1] = ' ';
    w->space_due = false;
    if (w->length++ < w->room)
        w->key[w->length - 1] =
            (char)(w->fold_case && byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
}

/* Decomposing leaves ASCII alone, so only the runs between it need utf8proc, which then needs no
 * memory of its own. Returns the length of the run at `text`, and its normal form in `points`. */
static size_t normalise_run(const char *text, bool fold_case, utf8proc_int32_t points[RUN_POINTS])
{
    size_t length = 1;
    while (text[length] & 0x80 && length < RUN_BYTES + ((text[length] & 0xC0) == 0x80 ? 3U : 0U))
        length++;
    utf8proc_option_t options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                                UTF8PROC_LUMP | (fold_case ? UTF8PROC_CASEFOLD : 0);
    utf8proc_ssize_t count = utf8proc_decompose(
        (const utf8proc_uint8_t *)text, (utf8proc_ssize_t)length, points, RUN_POINTS - 1, options);
    if (count < 0 || count >= RUN_POINTS || utf8proc_reencode(points, count, 0) < 0)
        *(char *)mempcpy(points, text, length) = '\0';
    return length;
}

size_t bcat__normalise(const char *text, bool fold_case, char *key, size_t room)
{
    key_writer w = {.key = key, .room = room, .fold_case = fold_case};
    while (*text) {
        if (!(*text & 0x80)) {
            put(&w, (unsigned char)*text++);
            continue;
        }
        utf8proc_int32_t points[RUN_POINTS];
        text += normalise_run(text, fold_case, points);
        for (const unsigned char *byte = (const unsigned char *)points; *byte; byte++)
            put(&w, *byte);
    }
    if (w.length >= room)
        return w.length;
    w.length -= w.length > 1 && key[w.length - 1] == '.';
    key[w.length] = '\0';
    return w.length;
}

bool bcat__same_words(const char *a, const char *b)
{
    char keys[2][LONGEST_NAME];
    if (bcat__normalise(a, true, keys[0], LONGEST_NAME) >= LONGEST_NAME ||
        bcat__normalise(b, true, keys[1], LONGEST_NAME) >= LONGEST_NAME)
        return strcmp(a, b) == 0;
    return strcmp(keys[0], keys[1]) == 0;
}
