#include "table/levels.h"

#include "core/error.h"
#include "core/sort.h"
#include "table/sizes.h"
#include "table/words.h"

enum { KEY_BYTES = 6 };

/* Has room for `count` pointers. Takes over `storage`, even on failure. */
static bcat__levels *new_levels(size_t count, char *storage)
{
    bcat__levels *levels = bcat__alloc(1, sizeof *levels);
    const char **text = bcat__resize(NULL, count, sizeof *text);
    if (levels && text && storage) {
        *levels = (bcat__levels){.count = count, .text = text, .storage = storage};
        return levels;
    }
    free(levels);
    free((void *)text);
    free(storage);
    return NULL;
}

bcat__levels *bcat__levels_copy(size_t count, const char *const *text)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(text[i]) + 1;
    bcat__levels *levels = new_levels(count, bcat__resize(NULL, size, 1));
    if (!levels)
        return NULL;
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
    const char **keys; /* By code. */
    uint32_t *order;   /* Codes, by key. */
    bool *repeats;     /* By position in the order: the key equals the one before it. */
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

/* Orders a span by its next few bytes, and queues each run that they do not settle. */
static bcat_status sort_span(sorter *s, key_range part, bcat_error *err)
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

/* Keys are folded spellings. Unless they are to merge, the spelling itself breaks ties. */
static void write_keys(const bcat__spellings *spellings, bool merge, char *room, const char **keys)
{
    for (size_t code = 0; code < spellings->count; code++) {
        const char *text = spellings->storage.data + bcat__spelling_start(spellings, code);
        keys[code] = room;
        room += bcat__fold(text, room);
        if (!merge) {
            *room++ = '\1';
            room = stpcpy(room, text);
        }
        room++;
    }
}

static bcat_status sort_spellings(const bcat__spellings *spellings, bool merge, bcat__arena *arena,
                                  sorter *s, bcat_error *err)
{
    size_t count = spellings->count;
    *s = (sorter){.keys = bcat__take(arena, count, sizeof(char *)),
                  .order = bcat__take(arena, count, sizeof(uint32_t)),
                  .repeats = bcat__take(arena, count, sizeof(bool)),
                  .prefixes = bcat__doubles(arena, count),
                  .moves = bcat__take(arena, count, sizeof(uint32_t)),
                  .moved = bcat__take(arena, count, sizeof(uint32_t)),
                  .pending = bcat__take(arena, count / 2 + 1, sizeof(key_range))};
    char *room = bcat__take(arena, spellings->storage.size, merge ? 1 : 2);
    if (arena->failed)
        return bcat__out_of_memory(err);
    write_keys(spellings, merge, room, s->keys);
    for (size_t code = 0; code < count; code++)
        s->order[code] = (uint32_t)code;

    s->pending[s->pending_count++] = (key_range){0, (uint32_t)count, 0};
    while (s->pending_count > 0)
        BCAT_TRY(sort_span(s, s->pending[--s->pending_count], err));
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
}

bcat_status bcat__spellings_finish(bcat__spellings *spellings, bool merge, size_t rows,
                                   uint32_t *codes, bcat__levels **out, bcat_error *err)
{
    free(spellings->slots);
    spellings->slots = NULL;
    bcat__arena arena = {0};
    uint32_t *uses = bcat__take(&arena, spellings->count, sizeof *uses);
    sorter s;
    bcat_status status = sort_spellings(spellings, merge, &arena, &s, err);
    if (status != BCAT_OK)
        goto done;
    *out = new_levels(spellings->count, bcat__bytes_detach(&spellings->storage));
    if (!*out) {
        status = bcat__out_of_memory(err);
        goto done;
    }
    for (size_t row = 0; merge && row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL)
            uses[codes[row]]++;
    choose_levels(spellings, &s, uses, *out);
    for (size_t row = 0; row < rows; row++)
        if (codes[row] != BCAT_MISSING_LEVEL)
            codes[row] = uses[codes[row]];
done:
    bcat__arena_release(&arena);
    return status;
}
