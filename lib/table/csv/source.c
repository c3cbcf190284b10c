#include "table/csv/source.h"

#include "core/error.h"
#include "core/memory.h"
#include "table/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* No encoding takes more than four bytes of UTF-8 for a byte of its own, in practice. */
enum { CHUNK_SIZE = 1 << 20, DECODED_SIZE = 4 * CHUNK_SIZE };

static bcat_status open_decoder(const char *encoding, iconv_t *decoder, bcat_error *err)
{
    *decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)*decoder != -1)
        return BCAT_OK;
    *decoder = nullptr;
    if (errno == ENOMEM)
        return bcat__out_of_memory(err);
    return bcat__fail(err, BCAT_ERR_ARGUMENT,
                      "unknown encoding \"%s\"; try windows-1252, latin1 or UTF-16", encoding);
}

bcat_status bcat__check_encoding(const char *encoding, bcat_error *err)
{
    iconv_t decoder;
    BCAT_TRY(open_decoder(encoding, &decoder, err));
    iconv_close(decoder);
    return BCAT_OK;
}

/* Tops up the raw buffer, which is left short only at the end of the input. */
static bcat_status fill(bcat__source *source, bcat_error *err)
{
    while (source->raw_size < CHUNK_SIZE && !source->ended) {
        char *room = source->raw + source->raw_size;
        size_t count = CHUNK_SIZE - source->raw_size;
        if (source->path) {
            ssize_t got = bcat__read(source->file, room, count);
            if (got < 0)
                return bcat__fail_on_file("read", source->path, errno, err);
            count = (size_t)got;
        } else {
            count = bcat__min(count, source->size - source->taken);
            memcpy(room, source->memory + source->taken, count);
        }
        source->raw_size += count;
        source->taken += count;
        source->ended = count == 0;
    }
    return BCAT_OK;
}

/* Makes the chunk of the raw bytes, keeping back a character that is cut in two. */
static bcat_status decode(bcat__source *source, bcat_error *err)
{
    if (!source->decoder) {
        source->chunk = source->raw;
        source->chunk_size = source->raw_size;
        source->raw_size = 0;
        return BCAT_OK;
    }
    char *in = source->raw, *out = source->decoded;
    size_t room = DECODED_SIZE;
    if (iconv(source->decoder, &in, &source->raw_size, &out, &room) == (size_t)-1 &&
        (errno != EINVAL || source->ended))
        return bcat__fail(err, BCAT_ERR_DATA, "byte %zu is not valid in the encoding %s",
                          source->taken - source->raw_size + 1, source->encoding);
    /* Some decoders hold a letter back until they see whether an accent follows. */
    if (source->ended)
        iconv(source->decoder, nullptr, nullptr, &out, &room);
    memmove(source->raw, in, source->raw_size);
    source->chunk = source->decoded;
    source->chunk_size = DECODED_SIZE - room;
    return BCAT_OK;
}

bcat_status bcat__source_next(bcat__source *source, bcat_error *err)
{
    BCAT_TRY(fill(source, err));
    return decode(source, err);
}

static bool starts_with(const char *bytes, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

static bcat_status choose_decoder(bcat__source *source, const char *encoding, bcat_error *err)
{
    const char *raw = source->raw;
    size_t size = source->raw_size;
    if (starts_with(raw, size, "PK\3\4") || starts_with(raw, size, "\xD0\xCF\x11\xE0"))
        return bcat__fail(err, BCAT_ERR_DATA, "this is a workbook or a zip file; save it as CSV");
    if (starts_with(raw, size, "\x1F\x8B"))
        return bcat__fail(err, BCAT_ERR_DATA, "this is a gzip file; decompress it first");
    if (!*encoding && (starts_with(raw, size, "\xFF\xFE") || starts_with(raw, size, "\xFE\xFF")))
        encoding = "UTF-16";
    if (!*encoding)
        return BCAT_OK;
    source->encoding = encoding;
    source->decoded = bcat__resize(nullptr, DECODED_SIZE, 1);
    if (!source->decoded)
        return bcat__out_of_memory(err);
    return open_decoder(encoding, &source->decoder, err);
}

bcat_status bcat__source_open(bcat__source *source, const char *encoding, bcat_error *err)
{
    source->file = source->path ? bcat__open_to_read(source->path) : -1;
    if (source->path && source->file < 0)
        return bcat__fail_on_file("read", source->path, errno, err);
    struct stat facts;
    if (source->path && fstat(source->file, &facts) == 0 && S_ISREG(facts.st_mode))
        source->size = (size_t)facts.st_size;
    source->raw = bcat__resize(nullptr, CHUNK_SIZE, 1);
    if (!source->raw)
        return bcat__out_of_memory(err);
    BCAT_TRY(fill(source, err));
    BCAT_TRY(choose_decoder(source, encoding, err));
    BCAT_TRY(decode(source, err));
    const char mark[] = "\uFEFF";
    while (starts_with(source->chunk, source->chunk_size, mark)) {
        source->chunk += strlen(mark);
        source->chunk_size -= strlen(mark);
    }
    return BCAT_OK;
}

void bcat__source_close(bcat__source *source)
{
    if (source->file >= 0)
        close(source->file);
    if (source->decoder)
        iconv_close(source->decoder);
    free(source->raw);
    free(source->decoded);
}
