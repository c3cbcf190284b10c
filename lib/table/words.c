#include "table/words.h"

#include <string.h>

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

static const char *skip_spaces(const char *text)
{
    for (size_t length; (length = bcat__space_length(text)) > 0;)
        text += length;
    return text;
}

size_t bcat__trim(char *text, size_t length)
{
    const char *start = skip_spaces(text), *end = start;
    if (start == text && length > 0 && (signed char)text[length - 1] > ' ')
        return length;
    for (const char *at = start; at < text + length; at = skip_spaces(end))
        end = at + 1;
    length = (size_t)(end - start);
    memmove(text, start, length);
    text[length] = '\0';
    return length;
}

static unsigned lower_ascii(unsigned c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

/* Lower case for the code points that take two bytes. */
static unsigned lower_wide(unsigned c)
{
    if ((c >= 0xC0 && c <= 0xDE && c != 0xD7) || (c >= 0x391 && c <= 0x3AB) ||
        (c >= 0x410 && c <= 0x42F))
        return c + 0x20;
    if (c >= 0x400 && c <= 0x40F)
        return c + 0x50;
    if ((c >= 0x100 && c <= 0x137 && c != 0x130) || (c >= 0x14A && c <= 0x177))
        return c | 1;
    if ((c >= 0x139 && c <= 0x148) || (c >= 0x179 && c <= 0x17E))
        return c + c % 2;
    return c == 0x3C2 ? 0x3C3 : c; /* The final sigma. */
}

/* Steps over one byte, a run of spaces or a wider letter, and returns its folded bytes. */
static inline unsigned next_folded(const char **cursor)
{
    const char *text = *cursor;
    unsigned first = (unsigned char)text[0];
    if (first > ' ' && first < 0x80) {
        ++*cursor;
        return first == '.' && !*skip_spaces(*cursor) ? 0 : lower_ascii(first);
    }
    if (first == 0xEF && bcat__character_length(text) == 3) {
        unsigned c = 0xF000 | (unsigned)((text[1] & 0x3F) << 6 | (text[2] & 0x3F));
        if (c >= 0xFF01 && c <= 0xFF5E) { /* The full-width forms of ASCII. */
            *cursor += 3;
            return lower_ascii(c - 0xFEE0);
        }
    }
    *cursor = skip_spaces(text);
    if (*cursor != text || first == 0)
        return **cursor ? ' ' : 0;
    if (bcat__character_length(text) != 2) {
        ++*cursor;
        return first;
    }
    *cursor += 2;
    unsigned c = lower_wide((first & 0x1F) << 6 | ((unsigned char)text[1] & 0x3F));
    return (0xC0 | c >> 6) << 8 | 0x80 | (c & 0x3F);
}

size_t bcat__fold(const char *text, char *folded)
{
    size_t length = 0;
    text = skip_spaces(text);
    for (unsigned bytes; (bytes = next_folded(&text)) != 0;) {
        if (bytes >> 8)
            folded[length++] = (char)(bytes >> 8);
        folded[length++] = (char)bytes;
    }
    folded[length] = '\0';
    return length;
}

bool bcat__same_words(const char *a, const char *b)
{
    a = skip_spaces(a);
    b = skip_spaces(b);
    for (;;) {
        unsigned bytes = next_folded(&a);
        if (bytes != next_folded(&b))
            return false;
        if (bytes == 0)
            return true;
    }
}

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (bcat__same_words(text, *words))
            return true;
    return false;
}

bool bcat__spells_missing(const char *text)
{
    static const char *const words[] = {"na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", NULL};
    char first = *text;
    bool may_be = first == 'N' || first == 'n' || first == '#' || first == '<' || first == '\\';
    return !first || (may_be && strnlen(text, 5) < 5 && is_one_of(text, words));
}

bool bcat__spells_no_value(const char *text)
{
    static const char *const words[] = {"-", "--",   "\u2013", "\u2014", ".",
                                        "?", "none", "nat",    NULL};
    return bcat__spells_missing(text) || is_one_of(text, words);
}

bool bcat__spells_total(const char *text)
{
    static const char *const words[] = {"total", "totals", "total:", "grand total",
                                        "sum",   "summe",  "gesamt", NULL};
    return is_one_of(text, words);
}

bool bcat__spells_quantity(const char *text)
{
    /* The signs other than the dollar are not ASCII. */
    const char *number = text + strspn(text, "-$ \u20AC\u00A3\u00A5");
    const char *unit = number + strspn(number, "0123456789.,");
    return bcat__is_digit(*number) && !strpbrk(unit, "0123456789");
}

int bcat__spells_truth(const char *text)
{
    static const char *const yes[] = {"true", "yes", "t", "y", NULL};
    static const char *const no[] = {"false", "no", "f", "n", NULL};
    if (is_one_of(text, yes))
        return 1;
    return is_one_of(text, no) ? 0 : -1;
}

bool bcat__looks_like_formula(const char *text)
{
    char first = *skip_spaces(text + strspn(text, "'"));
    return first && strchr("=+-@", first);
}

size_t bcat__character_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xE0) + (size_t)(bytes[0] >= 0xF0);
    unsigned c = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        c = c << 6 | (bytes[i] & 0x3FU);
    }
    bool overlong = (length == 3 && c < 0x800) || (length == 4 && c < 0x10000);
    return overlong || (c >= 0xD800 && c <= 0xDFFF) || c > 0x10FFFF ? 0 : length;
}
