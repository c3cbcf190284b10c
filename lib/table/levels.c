#include "table/levels.h"

#include "core/error.h"
#include "core/sort.h"
#include "table/labels.h"
#include "table/sizes.h"
#include "table/unicode.h"

#include <limits.h>

enum { KEY_BYTES = 6, KEY_BLOCK = 1 << 16 };

/* Has room for `count` pointers. Takes over `storage`, even on failure. */
static bcat__levels *new_levels(size_t count, char *storage)
{
    bcat__levels *levels = bcat__alloc(1, sizeof *levels);
    const char **text = bcat__resize(nullptr, count, sizeof *text);
    if (levels && text && storage) {
        *levels = (bcat__levels){.count = count, .text = text, .storage = storage};
        return levels;
    }
    free(levels);
    free((void *)text);
    free(storage);
    return nullptr;
}

bcat__levels *bcat__levels_copy(size_t count, const char *const *text)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(text[i]) + 1;
    bcat__levels *levels = new_levels(count, bcat__resize(nullptr, size, 1));
    if (!levels)
        return nullptr;
    char *next = levels->storage;
    for (size_t i = 0; i < count; i++) {
        levels->text[i] = next;
        next = stpcpy(next, text[i]) + 1;
    }
    return levels;
}

void bcat__levels_release(bcat__levels *levels)
{
    if (!levels || !bcat__release(&levels->references))
        return;
    free((void *)levels->text);
    free(levels->storage);
    free(levels);
}

/* Entries of the order whose keys agree in their first `depth` bytes. */
typedef struct key_range {
    uint32_t start, count;
    size_t depth;
} key_range;

typedef struct sorter {
    const bcat__spellings *spellings;
    bcat__arena arena;
    char *room; /* For more keys. */
    size_t room_size;
    char letters[UCHAR_MAX + 1]; /* The keys of one byte. */
    uint32_t in_doubt[2];        /* Equal if there is no doubt. */
    const char **keys;           /* By code. */
    uint32_t *order;             /* Codes, by key. */
    bool *repeats;               /* By position in the order: the key equals the one before it. */
    double *prefixes;
    uint32_t *moves, *moved;
    key_range *pending;
    size_t pending_count;
} sorter;

/* The next few bytes as a whole number that a double holds exactly. */
static double prefix_of(const char *key)
{
    int64_t prefix = 0;
    for (size_t i = 0; i < KEY_BYTES; i++) {
        prefix = prefix << 8 | (unsigned char)*key;
        key += *key != '\0';
    }
    return (double)prefix;
}

/* Orders a range by its next few bytes, and queues each run that they do not settle. */
static bcat_status sort_by_prefix(sorter *s, key_range part, bcat_error *err)
{
    uint32_t *order = s->order + part.start;
    for (size_t i = 0; i < part.count; i++)
        s->prefixes[i] = prefix_of(s->keys[order[i]] + part.depth);
    BCAT_TRY(bcat__order(part.count, s->prefixes, s->moves, err));
    for (size_t i = 0; i < part.count; i++)
        s->moved[i] = order[s->moves[i]];
    memcpy(order, s->moved, part.count * sizeof *order);

    for (uint32_t first = 0, end = 0; first < part.count; first = end) {
        double prefix = s->prefixes[s->moves[first]];
        while (end < part.count && s->prefixes[s->moves[end]] == prefix)
            end++;
        key_range run = {part.start + first, end - first, part.depth + KEY_BYTES};
        if ((int64_t)prefix % 256 == 0) /* The keys have ended. */
            memset(s->repeats + run.start + 1, true, run.count - 1);
        else if (run.count > 1)
            s->pending[s->pending_count++] = run;
    }
    return BCAT_OK;
}

static bcat_status sort_range(sorter *s, uint32_t start, uint32_t count, bcat_error *err)
{
    memset(s->repeats + start, false, count);
    s->pending[s->pending_count++] = (key_range){start, count, 0};
    while (s->pending_count > 0)
        BCAT_TRY(sort_by_prefix(s, s->pending[--s->pending_count], err));
    return BCAT_OK;
}

static const char *spelling_of(const sorter *s, uint32_t code)
{
    return s->spellings->storage.data + bcat__spelling_start(s->spellings, code);
}

static bcat_status write_key(sorter *s, uint32_t code, bool fold_case, bcat_error *err)
{
    size_t length;
    while ((length = bcat__normalise(spelling_of(s, code), fold_case, s->room, s->room_size)) >=
           s->room_size) {
        s->room_size = length + 1 + bcat__min(s->spellings->storage.size, KEY_BLOCK);
        s->room = bcat__reserve(&s->arena, s->room_size, 1);
        if (!s->room)
            return bcat__out_of_memory(err);
    }
    if (length == 1 && fold_case && !strchr(s->letters, *s->room))
        s->letters[strlen(s->letters)] = *s->room;
    s->keys[code] = s->room;
    s->room += length + 1;
    s->room_size -= length + 1;
    return BCAT_OK;
}

/* Sorts spellings whose keys are equal by a finer key, and marks which of them are one level. */
static bcat_status part_equals(sorter *s, uint32_t start, uint32_t count, bcat__merging merging,
                               bcat_error *err)
{
    const uint32_t *order = s->order + start;
    const char *key = s->keys[*order];
    if (merging == BCAT_MERGE_ANY_CASE || (merging == BCAT_MERGE_CHANCE_CASE && *key && !key[1] &&
                                           bcat__letter_is_word(*key, s->letters)))
        return BCAT_OK;
    for (size_t i = 0; i < count; i++)
        if (merging == BCAT_MERGE_NONE)
            s->keys[order[i]] = spelling_of(s, order[i]);
        else
            BCAT_TRY(write_key(s, order[i], false, err));
    BCAT_TRY(sort_range(s, start, count, err));
    if (merging != BCAT_MERGE_CHANCE_CASE)
        return BCAT_OK;
    for (size_t i = 1; i < count; i++)
        if (!s->repeats[start + i] &&
            !bcat__case_is_chance(s->keys[order[i - 1]], s->keys[order[i]])) {
            if (s->in_doubt[0] == s->in_doubt[1])
                memcpy(s->in_doubt, order + i - 1, sizeof s->in_doubt);
            return BCAT_OK;
        }
    memset(s->repeats + start + 1, true, count - 1);
    return BCAT_OK;
}

static bcat_status sort_spellings(sorter *s, bcat__merging merging, bcat_error *err)
{
    uint32_t count = (uint32_t)s->spellings->count;
    s->keys = bcat__take(&s->arena, count, sizeof *s->keys);
    s->order = bcat__take(&s->arena, count, sizeof *s->order);
    s->repeats = bcat__take(&s->arena, count, sizeof *s->repeats);
    s->prefixes = bcat__doubles(&s->arena, count);
    s->moves = bcat__take(&s->arena, count, sizeof *s->moves);
    s->moved = bcat__take(&s->arena, count, sizeof *s->moved);
    s->pending = bcat__take(&s->arena, count / 2 + 1, sizeof *s->pending);
    if (s->arena.failed)
        return bcat__out_of_memory(err);
    for (uint32_t code = 0; code < count; code++) {
        s->order[code] = code;
        BCAT_TRY(write_key(s, code, true, err));
    }
    BCAT_TRY(sort_range(s, 0, count, err));
    for (uint32_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && s->repeats[end])
            end++;
        if (end - start > 1)
            BCAT_TRY(part_equals(s, start, end - start, merging, err));
    }
    return BCAT_OK;
}

/* Fills `levels` from the sorted spellings, and replaces each spelling's count in `uses` by its
 * level. */
static void choose_levels(const bcat__spellings *spellings, const sorter *s, uint32_t *uses,
                          bcat__levels *levels)
{
    uint32_t count = 0, most = 0;
    for (size_t i = 0; i < spellings->count; i++) {
        uint32_t code = s->order[i];
        const char *text = levels->storage + bcat__spelling_start(spellings, code);
        count += !s->repeats[i];
        if (!s->repeats[i] || uses[code] > most ||
            (uses[code] == most && strcmp(text, levels->text[count - 1]) < 0)) {
            levels->text[count - 1] = text;
            most = uses[code];
        }
        uses[code] = count - 1;
    }
    levels->count = count;
    for (size_t i = 0; i < 2 && s->in_doubt[0] != s->in_doubt[1]; i++)
        levels->in_doubt[i] = levels->text[uses[s->in_doubt[i]]];
}

bcat_status bcat__spellings_finish(bcat__spellings *spellings, bcat__merging merging, size_t rows,
                                   uint32_t *codes, bcat__levels **out, bcat_error *err)
{
    free(spellings->slots);
    spellings->slots = nullptr;
    sorter s = {.spellings = spellings};
    uint32_t *uses = bcat__take(&s.arena, spellings->count, sizeof *uses);
    bcat_status status = sort_spellings(&s, merging, err);
    if (status != BCAT_OK)
        goto done;
    *out = new_levels(spellings->count, bcat__bytes_detach(&spellings->storage));
    if (!*out) {
        status = bcat__out_of_memory(err);
        goto done;
    }
    bool merges = memchr(s.repeats, true, spellings->count);
    for (size_t row = 0; merges && row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL)
            uses[codes[row]]++;
    choose_levels(spellings, &s, uses, *out);
    for (size_t row = 0; row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL)
            codes[row] = uses[codes[row]];
done:
    bcat__arena_release(&s.arena);
    return status;
}
