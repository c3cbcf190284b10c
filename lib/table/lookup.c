/* Finds columns and levels by the names that a user types. */
#include "core/error.h"
#include "core/text.h"
#include "table/date.h"
#include "table/labels.h"
#include "table/storage.h"
#include "table/table.h"
#include "table/unicode.h"
#include "table/words.h"

#include <math.h>

enum { LONGEST_VALUE = 128, LONGEST_LABEL = 1024 };

typedef struct quoted_names {
    char text[160];
} quoted_names;

/* Appends to a list in a message. False once it is full. */
static bool list_name(quoted_names *list, const char *name)
{
    size_t used = strlen(list->text), room = sizeof list->text - sizeof ", ..." - used;
    if (bcat__format(list->text + used, room, "%s\"%s\"", used ? ", " : "", name) < room)
        return true;
    bcat__format(list->text + used, sizeof ", ...", "%s...", used ? ", " : "");
    return false;
}

/* A header that is written as a comment has a # before its first name. */
static bool is_named(const bcat_table *table, size_t column, const char *name)
{
    const char *own = table->columns[column].name;
    return bcat__same_words(own, name) ||
           (column == 0 && *own == '#' && bcat__same_words(own + 1, name));
}

bcat_status bcat_table_find(const bcat_table *table, const char *name, size_t *column,
                            bcat_error *err)
{
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(name);
    BCAT_REQUIRE(column);
    size_t matches = 0, match = 0;
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->columns[i].name, name) == 0) {
            *column = i;
            return BCAT_OK;
        }
    for (size_t i = 0; i < table->count; i++)
        if (is_named(table, i, name)) {
            matches++;
            match = i;
        }
    if (matches == 1) {
        *column = match;
        return BCAT_OK;
    }
    quoted_names list = {""};
    for (size_t i = 0; i < table->count; i++)
        if ((!matches || is_named(table, i, name)) && !list_name(&list, table->columns[i].name))
            break;
    if (matches)
        return bcat__fail(err, BCAT_ERR_DATA, "column \"%s\" could be any of %s", name, list.text);
    return bcat__fail(err, BCAT_ERR_DATA, "there is no column \"%s\"; the columns are %s", name,
                      table->count ? list.text : "none");
}

bool bcat__parse_value(const char *text, bcat_column_type type, double *value)
{
    char trimmed[LONGEST_VALUE];
    size_t length = strnlen(text, sizeof trimmed);
    if (type == BCAT_COLUMN_TEXT || length == sizeof trimmed)
        return false;
    bcat__trim(memcpy(trimmed, text, length + 1), length);
    double values[2];
    unsigned valid = type == BCAT_COLUMN_DATE ? bcat__read_date(trimmed, values)
                                              : bcat__read_number(trimmed, values);
    /* Typed on its own, 1.500 has a decimal point and 1.2.2020 starts with the day. */
    if (valid == 3 && values[0] != values[1]) {
        bool dotted = trimmed[strcspn(trimmed, ",./:")] == '.';
        valid = !dotted ? 0 : 1U + (type == BCAT_COLUMN_DATE);
    }
    if (!valid || isinf(values[valid == 2]))
        return false;
    *value = values[valid == 2];
    return true;
}

int bcat__truth(const char *text)
{
    double number;
    if (bcat__parse_value(text, BCAT_COLUMN_NUMBER, &number))
        return number == 0 || number == 1 ? (int)number : -1;
    return bcat__spells_truth(text);
}

/* The ways in which a label is taken for another, from the first that is tried to the last. */
typedef enum likeness { SAME_SPELLING, SAME_WORDS, SAME_VALUE, SAME_TRUTH, LIKENESSES } likeness;

/* What is equal in labels that are alike in this way, or NULL. */
static const char *key_of(const char *text, likeness way, char key[LONGEST_LABEL])
{
    double value;
    if (way == SAME_SPELLING)
        return text;
    if (way == SAME_WORDS)
        return bcat__normalise(text, true, key, LONGEST_LABEL) < LONGEST_LABEL ? key : nullptr;
    if (way == SAME_TRUTH)
        return (const char *[]){nullptr, "0", "1"}[1 + bcat__truth(text)];
    if (bcat__parse_value(text, BCAT_COLUMN_NUMBER, &value))
        bcat__format_number(value, key);
    else if (bcat__parse_value(text, BCAT_COLUMN_DATE, &value))
        bcat__format_date(value, key);
    else
        return nullptr;
    return key;
}

/* Truth counts only among levels that are all true or false: among F and M, 0 does not mean F. */
static likeness likenesses_of(const bcat__levels *levels)
{
    for (size_t level = 0; level < levels->count; level++)
        if (bcat__truth(levels->text[level]) < 0)
            return SAME_TRUTH;
    return LIKENESSES;
}

uint32_t bcat__table_find_level(const bcat_table *table, size_t column, const char *value)
{
    if (!value || bcat_table_levels(table, column) == 0)
        return BCAT_MISSING_LEVEL;
    const bcat__levels *levels = table->columns[column].data->levels;
    uint32_t found = BCAT_MISSING_LEVEL, matches = 0;
    for (likeness way = 0, ways = likenesses_of(levels); way < ways && matches == 0; way++) {
        char keys[2][LONGEST_LABEL];
        const char *wanted = key_of(value, way, keys[0]);
        for (uint32_t level = 0; wanted && level < levels->count; level++) {
            const char *key = key_of(levels->text[level], way, keys[1]);
            if (key && strcmp(key, wanted) == 0) {
                found = level;
                matches++;
            }
        }
    }
    return matches == 1 ? found : BCAT_MISSING_LEVEL;
}

/* Whether these like labels may be two. Short ones that differ in case are one, as f and F are,
 * unless the names are `cased`: told apart by their case. */
static bool may_differ(const char *a, const char *b, likeness way, bool cased)
{
    char keys[2][LONGEST_LABEL];
    double value;
    if (way == SAME_VALUE && bcat__parse_value(a, BCAT_COLUMN_NUMBER, &value))
        return bcat__count_zeros(a, strlen(a), value) != bcat__count_zeros(b, strlen(b), value);
    return way == SAME_WORDS && bcat__normalise(a, false, keys[0], LONGEST_LABEL) < LONGEST_LABEL &&
           bcat__normalise(b, false, keys[1], LONGEST_LABEL) < LONGEST_LABEL &&
           strcmp(keys[0], keys[1]) != 0 && !bcat__case_is_chance(keys[0], keys[1]) &&
           (cased || !bcat__case_is_usual(keys[0]) || !bcat__case_is_usual(keys[1]));
}

typedef struct matching {
    size_t count;
    const char *const *names;
    bool typed;
    const bcat__levels *levels;
    uint32_t *name_of_level;
    uint32_t *name_of_key; /* `count` where several names share the key. */
    bool *taken;           /* By name: a closer likeness has found it a level. */
} matching;

static bcat_status match_by(const matching *m, likeness way, bcat__spellings *keys, bcat_error *err)
{
    char room[LONGEST_LABEL];
    uint32_t code;
    for (uint32_t name = 0; name < m->count; name++) {
        const char *key = key_of(m->names[name], way, room);
        size_t before = keys->count;
        if (!key)
            continue;
        BCAT_TRY(bcat__spellings_add(keys, key, strlen(key), &code, err));
        m->name_of_key[code] = keys->count > before ? name : (uint32_t)m->count;
    }
    size_t known = keys->count;
    for (size_t level = 0; level < m->levels->count; level++) {
        const char *text = m->levels->text[level];
        const char *key =
            m->name_of_level[level] == BCAT_MISSING_LEVEL ? key_of(text, way, room) : nullptr;
        if (!key)
            continue;
        BCAT_TRY(bcat__spellings_add(keys, key, strlen(key), &code, err));
        uint32_t name = code < known ? m->name_of_key[code] : (uint32_t)m->count;
        if (name < m->count && (!may_differ(m->names[name], text, way, known < m->count) ||
                                (m->typed && !m->taken[name])))
            m->name_of_level[level] = name;
    }
    for (size_t level = 0; level < m->levels->count; level++)
        if (m->name_of_level[level] != BCAT_MISSING_LEVEL)
            m->taken[m->name_of_level[level]] = true;
    return BCAT_OK;
}

bcat_status bcat__table_match_levels(const bcat_table *table, size_t column, size_t count,
                                     const char *const *names, bool typed, uint32_t *name_of_level,
                                     bcat_error *err)
{
    bcat__arena arena = {};
    matching m = {count,
                  names,
                  typed,
                  table->columns[column].data->levels,
                  name_of_level,
                  bcat__take(&arena, count, sizeof(uint32_t)),
                  bcat__take(&arena, count, sizeof(bool))};
    for (size_t level = 0; level < m.levels->count; level++)
        name_of_level[level] = BCAT_MISSING_LEVEL;
    bcat_status status = arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
    for (likeness way = 0, ways = likenesses_of(m.levels); way < ways && status == BCAT_OK; way++) {
        bcat__spellings keys = {};
        status = match_by(&m, way, &keys, err);
        bcat__spellings_release(&keys);
    }
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__table_require_level(const bcat_table *table, size_t column, const char *value,
                                      uint32_t *level, bcat_error *err)
{
    BCAT_TRY(bcat__table_require(table, column, BCAT_COLUMN_TEXT, err));
    *level = bcat__table_find_level(table, column, value);
    if (*level != BCAT_MISSING_LEVEL)
        return BCAT_OK;
    const bcat__levels *levels = table->columns[column].data->levels;
    quoted_names list = {""};
    for (size_t i = 0; i < levels->count; i++)
        if (!list_name(&list, levels->text[i]))
            break;
    return bcat__fail(err, BCAT_ERR_DATA, "no row of column \"%s\" holds \"%s\"; found %s",
                      table->columns[column].name, value, levels->count ? list.text : "no values");
}
