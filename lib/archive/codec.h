/* Reads or writes CBOR through the same calls, so that a format is described once. Each call takes
 * the place of a value, and a key, which is NULL within a list. After a failure they do nothing,
 * and what they would have read is 0, empty or NULL. */
#ifndef BCAT_ARCHIVE_CODEC_H
#define BCAT_ARCHIVE_CODEC_H

#include "table/bytes.h"

#include <bayescat/core.h>

typedef struct bcat__codec {
    bool reading;
    bcat__bytes written;
    const unsigned char *input;
    size_t size, position;
    bcat__arena *arena; /* Owns what is read. */
    bcat_error error;   /* The first failure. */
} bcat__codec;

static inline bool bcat__codec_ok(const bcat__codec *codec)
{
    return codec->error.status == BCAT_OK;
}

/* Fails, as a damaged file, unless `what` holds. Returns whether all is still well. */
bool bcat__codec_check(bcat__codec *codec, bool holds, const char *what);

/* Zeroed room when reading; `present` when writing. NULL after a failure. */
void *bcat__codec_room(bcat__codec *codec, const void *present, size_t count, size_t size);

/* These open a map of so many keys, and a list. A list is no longer than the bytes that are left.
 */
void bcat__codec_map(bcat__codec *codec, const char *key, size_t count);
void bcat__codec_list(bcat__codec *codec, const char *key, size_t *count);

void bcat__codec_flag(bcat__codec *codec, const char *key, bool *value);
void bcat__codec_whole(bcat__codec *codec, const char *key, size_t *value, size_t most);
void bcat__codec_number(bcat__codec *codec, const char *key, double *value);

/* NULL is CBOR's null, which is refused if the text is `required`. */
void bcat__codec_text(bcat__codec *codec, const char *key, const char **value, bool required);

/* One of `names`, which end with NULL. */
size_t bcat__codec_choice(bcat__codec *codec, const char *key, size_t value,
                          const char *const *names);

/* The length of the array that comes next, without passing it, or `count` when writing. */
size_t bcat__codec_length(bcat__codec *codec, const char *key, size_t count);

/* Exactly `count` doubles, as RFC 8746's little-endian typed array. */
void bcat__codec_array(bcat__codec *codec, const char *key, size_t count, double *values);

#endif
