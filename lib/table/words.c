#include "table/words.h"

#include "table/unicode.h"

#include <string.h>

enum { LONGEST_WORD = 24 };

bool bcat__is_one_of(const char *text, const char *const *words)
{
    char key[LONGEST_WORD];
    if (bcat__normalise(text, true, key, sizeof key) >= sizeof key)
        return false;
    while (*words && (**words != *key || strcmp(*words, key) != 0))
        words++;
    return *words != nullptr;
}

bool bcat__spells_missing(const char *text)
{
    static const char *const words[] = {"na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", nullptr};
    char first = *text;
    bool may_be = first == 'N' || first == 'n' || first == '#' || first == '<' || first == '\\';
    return !first || (may_be && strnlen(text, 5) < 5 && bcat__is_one_of(text, words));
}

bool bcat__spells_no_value(const char *text)
{
    static const char *const words[] = {
        "-", "--", ".", "?", "none", "nat", "[not available]", "[not applicable]", nullptr};
    return bcat__spells_missing(text) || bcat__is_one_of(text, words);
}

bool bcat__spells_total(const char *text)
{
    static const char *const words[] = {"total", "totals", "total:", "grand total",
                                        "sum",   "summe",  "gesamt", nullptr};
    return bcat__is_one_of(text, words);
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
    static const char *const yes[] = {"true", "yes", "t", "y", nullptr};
    static const char *const no[] = {"false", "no", "f", "n", nullptr};
    if (bcat__is_one_of(text, yes))
        return 1;
    return bcat__is_one_of(text, no) ? 0 : -1;
}

bool bcat__looks_like_formula(const char *text)
{
    char first = *bcat__skip_spaces(text + strspn(text, "'"));
    return first && strchr("=+-@", first);
}
