#include "archive/codec.h"

#include "core/error.h"

#include <cbor.h>
#include <endian.h>

enum { LONGEST_HEAD = 9, FLOAT64_ARRAY = 86 };

typedef enum item_kind {
    OTHER,
    WHOLE,
    NUMBER,
    FLAG,
    NOTHING,
    TEXT,
    BYTES,
    LIST,
    MAP,
    TAG
} item_kind;

typedef struct cbor_head {
    item_kind kind;
    uint64_t count; /* Or the value of a whole number, flag or tag. */
    double number;
    const unsigned char *bytes;
} cbor_head;

#define ON(name, type, own_kind)                                                                   \
    static void on_##name(void *head, type value)                                                  \
    {                                                                                              \
        *(cbor_head *)head = (cbor_head){.kind = (own_kind), .count = value};                      \
    }
ON(uint8, uint8_t, WHOLE)
ON(uint16, uint16_t, WHOLE)
ON(uint32, uint32_t, WHOLE)
ON(uint64, uint64_t, WHOLE)
ON(flag, bool, FLAG)
ON(list, uint64_t, LIST)
ON(map, uint64_t, MAP)
ON(tag, uint64_t, TAG)

static void on_number(void *head, double value)
{
    *(cbor_head *)head = (cbor_head){.kind = NUMBER, .number = value};
}

static void on_null(void *head)
{
    ((cbor_head *)head)->kind = NOTHING;
}

static void on_text(void *head, cbor_data bytes, uint64_t length)
{
    *(cbor_head *)head = (cbor_head){.kind = TEXT, .count = length, .bytes = bytes};
}

static void on_bytes(void *head, cbor_data bytes, uint64_t length)
{
    *(cbor_head *)head = (cbor_head){.kind = BYTES, .count = length, .bytes = bytes};
}

bool bcat__codec_check(bcat__codec *codec, bool holds, const char *what)
{
    if (!holds && bcat__codec_ok(codec))
        bcat__describe(&codec->error, BCAT_ERR_DATA, "it is damaged near byte %zu, in \"%s\"",
                       codec->position, what ? what : "a list");
    return bcat__codec_ok(codec);
}

/* The streaming decoder allocates nothing, whatever a head claims. */
static cbor_head next_head(bcat__codec *codec)
{
    struct cbor_callbacks on = cbor_empty_callbacks;
    on.uint8 = on_uint8, on.uint16 = on_uint16, on.uint32 = on_uint32, on.uint64 = on_uint64;
    on.float8 = on_number, on.boolean = on_flag, on.null = on_null, on.tag = on_tag;
    on.string = on_text, on.byte_string = on_bytes, on.array_start = on_list, on.map_start = on_map;
    cbor_head head = {OTHER, 0, 0, nullptr};
    size_t left = codec->size - codec->position;
    if (!bcat__codec_ok(codec) || left == 0)
        return head;
    struct cbor_decoder_result result =
        cbor_stream_decode(codec->input + codec->position, left, &on, &head);
    if (result.status != CBOR_DECODER_FINISHED || result.read > left ||
        (head.bytes && head.count > left))
        return (cbor_head){OTHER, 0, 0, nullptr};
    codec->position += result.read;
    return head;
}

static void put(bcat__codec *codec, const void *bytes, size_t count)
{
    if (count && bcat__codec_ok(codec) && !bcat__bytes_append(&codec->written, bytes, count))
        (void)bcat__out_of_memory(&codec->error);
}

#define PUT_HEAD(codec, encode, value)                                                             \
    do {                                                                                           \
        unsigned char buffer[LONGEST_HEAD];                                                        \
        put(codec, buffer, encode(value, buffer, sizeof buffer));                                  \
    } while (0)

static void put_text(bcat__codec *codec, const char *text)
{
    PUT_HEAD(codec, cbor_encode_string_start, strlen(text));
    put(codec, text, strlen(text));
}

/* Passes the key and, when reading, the head after it. */
static cbor_head open_value(bcat__codec *codec, const char *key, item_kind kind)
{
    cbor_head head = {OTHER, 0, 0, nullptr};
    if (!codec->reading) {
        if (key)
            put_text(codec, key);
        return head;
    }
    if (key) {
        head = next_head(codec);
        bcat__codec_check(codec,
                          head.kind == TEXT && head.count == strlen(key) &&
                              !memcmp(head.bytes, key, head.count),
                          key);
    }
    head = next_head(codec);
    return bcat__codec_check(codec, head.kind == kind || (kind == TEXT && head.kind == NOTHING),
                             key)
               ? head
               : (cbor_head){OTHER, 0, 0, nullptr};
}

void *bcat__codec_room(bcat__codec *codec, const void *present, size_t count, size_t size)
{
    if (!bcat__codec_ok(codec))
        return nullptr;
    void *room = codec->reading ? bcat__take(codec->arena, count, size) : (void *)present;
    if (codec->reading && !room)
        (void)bcat__out_of_memory(&codec->error);
    return room;
}

void bcat__codec_map(bcat__codec *codec, const char *key, size_t count)
{
    cbor_head head = open_value(codec, key, MAP);
    if (codec->reading)
        bcat__codec_check(codec, head.count == count, key);
    else
        PUT_HEAD(codec, cbor_encode_map_start, count);
}

void bcat__codec_list(bcat__codec *codec, const char *key, size_t *count)
{
    cbor_head head = open_value(codec, key, LIST);
    if (codec->reading)
        *count = bcat__codec_check(codec, head.count <= codec->size - codec->position, key)
                     ? head.count
                     : 0;
    else
        PUT_HEAD(codec, cbor_encode_array_start, *count);
}

void bcat__codec_flag(bcat__codec *codec, const char *key, bool *value)
{
    cbor_head head = open_value(codec, key, FLAG);
    if (codec->reading)
        *value = head.count;
    else
        PUT_HEAD(codec, cbor_encode_bool, *value);
}

void bcat__codec_whole(bcat__codec *codec, const char *key, size_t *value, size_t most)
{
    cbor_head head = open_value(codec, key, WHOLE);
    if (codec->reading)
        *value = bcat__codec_check(codec, head.count <= most, key) ? head.count : 0;
    else
        PUT_HEAD(codec, cbor_encode_uint, *value);
}

void bcat__codec_number(bcat__codec *codec, const char *key, double *value)
{
    cbor_head head = open_value(codec, key, NUMBER);
    if (codec->reading)
        *value = head.number;
    else
        PUT_HEAD(codec, cbor_encode_double, *value);
}

void bcat__codec_text(bcat__codec *codec, const char *key, const char **value, bool required)
{
    cbor_head head = open_value(codec, key, TEXT);
    if (!codec->reading) {
        unsigned char null[1];
        if (*value)
            put_text(codec, *value);
        else
            put(codec, null, cbor_encode_null(null, sizeof null));
        return;
    }
    bcat__codec_check(codec, head.kind == TEXT ? !memchr(head.bytes, 0, head.count) : !required,
                      key);
    char *copy = head.kind == TEXT ? bcat__codec_room(codec, nullptr, head.count + 1, 1) : nullptr;
    *value = copy ? memcpy(copy, head.bytes, head.count) : nullptr;
}

size_t bcat__codec_choice(bcat__codec *codec, const char *key, size_t value,
                          const char *const *names)
{
    const char *name = codec->reading ? nullptr : names[value];
    bcat__codec_text(codec, key, &name, true);
    for (size_t i = 0; name && names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    bcat__codec_check(codec, false, key);
    return 0;
}

static cbor_head open_array(bcat__codec *codec, const char *key)
{
    bcat__codec_check(codec, open_value(codec, key, TAG).count == FLOAT64_ARRAY, key);
    return open_value(codec, nullptr, BYTES);
}

size_t bcat__codec_length(bcat__codec *codec, const char *key, size_t count)
{
    if (!codec->reading)
        return count;
    size_t position = codec->position;
    count = open_array(codec, key).count / sizeof(double);
    codec->position = position;
    return count;
}

static void swap_to_little_endian(size_t count, unsigned char *to, const unsigned char *from)
{
    for (size_t i = 0; i < count * sizeof(double); i += sizeof(double)) {
        uint64_t bits;
        memcpy(&bits, from + i, sizeof bits);
        bits = htole64(bits);
        memcpy(to + i, &bits, sizeof bits);
    }
}

void bcat__codec_array(bcat__codec *codec, const char *key, size_t count, double *values)
{
    size_t bytes = count * sizeof *values;
    if (codec->reading) {
        cbor_head head = open_array(codec, key);
        if (bcat__codec_check(codec, head.count == bytes, key))
            swap_to_little_endian(count, (unsigned char *)values, head.bytes);
        return;
    }
    open_value(codec, key, TAG);
    PUT_HEAD(codec, cbor_encode_tag, FLOAT64_ARRAY);
    PUT_HEAD(codec, cbor_encode_bytestring_start, bytes);
    put(codec, values, bytes);
    if (bytes && bcat__codec_ok(codec)) {
        unsigned char *own = (unsigned char *)codec->written.data + codec->written.size - bytes;
        swap_to_little_endian(count, own, own);
    }
}
