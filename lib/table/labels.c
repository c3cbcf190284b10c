#include "table/labels.h"

#include "table/words.h"

#include <utf8proc.h>

/* The fewest letters of a word, if its case is usual and if it is like McDonald's. */
enum { SHORTEST_WORD = 3, SHORTEST_NAME = 5 };

/* A run of letters. */
typedef struct letter_run {
    const char *start;
    size_t bytes, letters, capitals;
    bool starts_capital;
    bool doubled; /* Each letter comes twice, as in the genotype AaBb. */
} letter_run;

static letter_run take_letters(const char **cursor)
{
    letter_run run = {.doubled = true};
    for (utf8proc_int32_t point, previous = 0; **cursor;) {
        const char *at = *cursor;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &point);
        utf8proc_category_t kind = length > 0 ? utf8proc_category(point) : UTF8PROC_CATEGORY_CN;
        bool is_letter = kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LO;
        bool is_accent = kind >= UTF8PROC_CATEGORY_MN && kind <= UTF8PROC_CATEGORY_ME;
        if (run.start && !is_letter && !is_accent)
            break;
        *cursor += length > 0 ? length : 1;
        if (!is_letter)
            continue;
        if (!run.start) {
            run.start = at;
            run.starts_capital = kind == UTF8PROC_CATEGORY_LU;
        }
        run.capitals += kind == UTF8PROC_CATEGORY_LU;
        run.doubled &= run.letters++ % 2 == 0 || utf8proc_tolower(point) == previous;
        previous = utf8proc_tolower(point);
    }
    run.bytes = run.start ? (size_t)(*cursor - run.start) : 0;
    run.doubled &= run.letters % 2 == 0;
    return run;
}

static bool has_one_case(const letter_run *run)
{
    return run->capitals == 0 || run->capitals == run->letters;
}

static bool has_usual_case(const letter_run *run)
{
    return has_one_case(run) || (run->capitals == 1 && run->starts_capital);
}

static bool are_one_word(const letter_run *a, const letter_run *b)
{
    static const char *const short_words[] = {"no", "ok", "of", "to", "in", "on", "up",   "or",
                                              "at", "by", "ja", "si", "de", "la", nullptr};
    if (a->doubled || (!has_usual_case(a) && !has_usual_case(b)))
        return false;
    if (!has_usual_case(a) || !has_usual_case(b))
        return a->letters >= SHORTEST_NAME;
    return a->letters >= SHORTEST_WORD ||
           (a->bytes == 2 && bcat__is_one_of((char[]){a->start[0], a->start[1], 0}, short_words));
}

/* One word whose case differs shows that the writer did not mind it. */
bool bcat__case_is_chance(const char *a, const char *b)
{
    bool chance = false;
    for (;;) {
        letter_run first = take_letters(&a), second = take_letters(&b);
        if (!first.start || !second.start)
            return chance;
        if (first.bytes == second.bytes && memcmp(first.start, second.start, first.bytes) == 0)
            continue;
        if (first.doubled && !(has_one_case(&first) && has_one_case(&second)))
            return false;
        chance |= are_one_word(&first, &second);
    }
}

bool bcat__case_is_usual(const char *label)
{
    for (letter_run run; (run = take_letters(&label)).start;)
        if (run.doubled || !has_usual_case(&run))
            return false;
    return true;
}

bool bcat__letter_is_word(char letter, const char *letters_present)
{
    for (const char *pair = "yntfmf"; *pair; pair += 2)
        if ((letter == pair[0] || letter == pair[1]) && strchr(letters_present, pair[0]) &&
            strchr(letters_present, pair[1]))
            return true;
    return false;
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* NA is North America beside other regions of the world, unless one of them is. Among codes of
 * its own shape it may be Namibia, or sodium. */
bcat__meaning bcat__meaning_of_na(const char *na, const bcat__spellings *others)
{
    static const char *const regions[] = {"eu",   "euw", "apac", "apj",   "anz",  "emea",
                                          "mena", "mea", "oce",  "latam", nullptr};
    static const char *const americas[] = {"us",    "usa",      "amer",          "nam",
                                           "noram", "americas", "north america", nullptr};
    enum { MOST_CODES = 26 * 27 };
    if (others->count == 0 || others->count > MOST_CODES)
        return BCAT_MEANS_MISSING;
    size_t alike = 0;
    bool has_region = false, has_america = false, all_short = true;
    for (size_t code = 0; code < others->count; code++) {
        const char *label = others->storage.data + bcat__spelling_start(others, code);
        has_region |= bcat__is_one_of(label, regions);
        has_america |= bcat__is_one_of(label, americas);
        all_short &= strlen(label) <= 2;
        alike += is_capital(label[0]) && label[1] && is_capital((char)(label[1] & ~0x20)) &&
                 is_capital(label[1]) == is_capital(na[1]);
    }
    if (has_region && !has_america)
        return BCAT_MEANS_LABEL;
    return all_short && 2 * alike >= others->count ? BCAT_MEANS_EITHER : BCAT_MEANS_MISSING;
}
