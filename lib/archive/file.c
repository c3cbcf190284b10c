/* The envelope of a saved fit: what it is, its version and its checksum. */
#include "table/file.h"
#include "archive/format.h"
#include "core/error.h"
#include "table/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { VERSION = 1, ENVELOPE_KEYS = 4, READ_AT_ONCE = 1 << 16 };

#define LARGEST_FILE ((size_t)1 << 34)
#define MEMORY_PER_BYTE 64 /* Beside a little for any file. */

/* Every version starts with a map of under 24 keys, and then these. */
static const char OPENING[] = "\x66"
                              "format"
                              "\x6c"
                              "bayescat fit"
                              "\x67"
                              "version";
/* It ends with this key, and a CRC-32 of all before its four bytes. */
static const char CLOSING[] = "\x65"
                              "crc32"
                              "\x1a";

enum {
    OPENING_SIZE = sizeof OPENING,
    CHECKSUM_SIZE = 4,
    CLOSING_SIZE = sizeof CLOSING - 1 + CHECKSUM_SIZE
};

static void checksum(size_t size, const void *bytes, unsigned char out[CHECKSUM_SIZE])
{
    unsigned long crc = crc32_z(0, bytes, size);
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        out[i] = (unsigned char)(crc >> 8 * (CHECKSUM_SIZE - 1 - i));
}

static bcat_status encode(const bcat_fit *fit, bcat__bytes *bytes, bcat_error *err)
{
    bcat__codec codec = {};
    size_t version = VERSION;
    unsigned char crc[CHECKSUM_SIZE];
    bcat__codec_map(&codec, nullptr, ENVELOPE_KEYS + BCAT_BODY_KEYS);
    bcat__codec_text(&codec, "format", &(const char *){"bayescat fit"}, true);
    bcat__codec_whole(&codec, "version", &version, VERSION);
    bcat__codec_text(&codec, "written_by", &(const char *){bcat_version()}, true);
    bcat__write_fit(&codec, fit);
    bool whole =
        bcat__codec_ok(&codec) && bcat__bytes_append(&codec.written, CLOSING, sizeof CLOSING - 1);
    if (whole)
        checksum(codec.written.size, codec.written.data, crc);
    whole = whole && bcat__bytes_append(&codec.written, crc, sizeof crc);
    *bytes = codec.written;
    if (codec.error.status == BCAT_ERR_DATA)
        return bcat__fail(err, BCAT_ERR_DATA, "the fit cannot be saved: %s", codec.error.message);
    return whole ? BCAT_OK : bcat__out_of_memory(err);
}

bcat_status bcat_fit_save(const bcat_fit *fit, const char *path, bcat_error *err)
{
    BCAT_REQUIRE(fit);
    BCAT_REQUIRE(path);
    bcat__bytes bytes;
    bcat__output *output;
    bcat_status status = encode(fit, &bytes, err);
    if (status == BCAT_OK)
        status = bcat__output_open(path, &output, err);
    if (status == BCAT_OK) {
        bcat__output_bytes(output, bytes.data, bytes.size);
        status = bcat__output_close(output, BCAT_OK, err);
    }
    free(bytes.data);
    return status;
}

bcat_status bcat_fit_save_bytes(const bcat_fit *fit, size_t capacity, void *bytes, size_t *size,
                                bcat_error *err)
{
    BCAT_REQUIRE(fit);
    BCAT_REQUIRE(size);
    bcat__bytes encoded;
    bcat_status status = encode(fit, &encoded, err);
    if (status == BCAT_OK)
        *size = encoded.size;
    if (status == BCAT_OK && bytes && capacity < encoded.size)
        status = bcat__fail(err, BCAT_ERR_ARGUMENT, "capacity is %zu, but the fit takes %zu bytes",
                            capacity, encoded.size);
    if (status == BCAT_OK && bytes)
        memcpy(bytes, encoded.data, encoded.size);
    free(encoded.data);
    return status;
}

static bool may_be_a_fit(size_t size, const char *bytes)
{
    return size > 0 && (bytes[0] & 0xE0) == 0xA0 &&
           memcmp(bytes + 1, OPENING, bcat__min(size, OPENING_SIZE) - 1) == 0;
}

static bcat_status decode(const char *name, size_t size, const char *bytes, bcat_fit **out,
                          bcat_error *err)
{
    if (!may_be_a_fit(size, bytes))
        return bcat__fail(err, BCAT_ERR_DATA, "cannot load %s: it is not a saved fit", name);
    bcat__arena arena = {};
    bcat__codec codec = {.reading = true,
                         .input = (const unsigned char *)bytes,
                         .size = size,
                         .position = bcat__min(OPENING_SIZE, size),
                         .arena = &arena};
    size_t version;
    unsigned char crc[CHECKSUM_SIZE];
    bcat__codec_whole(&codec, nullptr, &version, SIZE_MAX);
    if (version > VERSION)
        return bcat__fail(
            err, BCAT_ERR_DATA,
            "cannot load %s: its format is version %zu, which is newer than the %d that "
            "bayescat %s reads, or it is damaged",
            name, version, VERSION, bcat_version());
    if (size < codec.position + CLOSING_SIZE ||
        memcmp(bytes + size - CLOSING_SIZE, CLOSING, sizeof CLOSING - 1) != 0)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "cannot load %s: it is cut short, or its end is damaged", name);
    checksum(size - CHECKSUM_SIZE, bytes, crc);
    if (memcmp(crc, bytes + size - CHECKSUM_SIZE, sizeof crc) != 0)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "cannot load %s: it is damaged, as its checksum shows", name);
    codec.size -= CLOSING_SIZE;
    bcat__codec_check(&codec, version == VERSION, "version");
    bcat__codec_text(&codec, "written_by", &(const char *){nullptr}, true);
    bcat__arena_release(&arena);
    bcat__read_fit(&codec, MEMORY_PER_BYTE * size + (1 << 20), out);
    if (bcat__codec_check(&codec, codec.position == codec.size, "crc32"))
        return BCAT_OK;
    bcat_fit_free(*out);
    *out = nullptr;
    bool of_the_file =
        codec.error.status != BCAT_ERR_MEMORY && codec.error.status != BCAT_ERR_LIMIT;
    return bcat__fail(err, of_the_file ? BCAT_ERR_DATA : codec.error.status, "cannot load %s: %s",
                      name, codec.error.message);
}

bcat_status bcat_fit_load_bytes(size_t size, const void *bytes, bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(bytes);
    return decode("the bytes", size, bytes, out, err);
}

/* Stops as soon as the file shows that it is something else. */
static bcat_status read_file(int file, const char *path, bcat__bytes *bytes, bcat_error *err)
{
    for (ssize_t count = 1;
         count > 0 && (bytes->size == 0 || may_be_a_fit(bytes->size, bytes->data));) {
        if (bytes->size > LARGEST_FILE)
            return bcat__fail(err, BCAT_ERR_LIMIT, "cannot load %s: it is over 16 GiB", path);
        char *room = bcat__bytes_extend(bytes, READ_AT_ONCE);
        if (!room)
            return bcat__out_of_memory(err);
        count = bcat__read(file, room, READ_AT_ONCE);
        if (count < 0)
            return bcat__fail_on_file("read", path, errno, err);
        bytes->size -= READ_AT_ONCE - (size_t)count;
    }
    return BCAT_OK;
}

bcat_status bcat_fit_load(const char *path, bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(path);
    int file = bcat__open_to_read(path);
    if (file < 0)
        return bcat__fail_on_file("read", path, errno, err);
    bcat__bytes bytes = {};
    bcat_status status = read_file(file, path, &bytes, err);
    close(file);
    if (status == BCAT_OK)
        status = decode(path, bytes.size, bytes.data, out, err);
    free(bytes.data);
    return status;
}
