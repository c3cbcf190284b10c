#include "table/output.h"

#include "core/error.h"
#include "core/text.h"
#include "table/file.h"
#include "table/number.h"
#include "table/words.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16, NAME_TRIES = 1000 };

struct bcat__output {
    const char *path;
    int file;
    int failure; /* The first errno. */
    size_t used;
    char target[PATH_MAX];    /* The path, with a link followed. */
    char temporary[PATH_MAX]; /* Empty when writing directly. */
    char buffer[BUFFER_SIZE];
};

/* Returns a descriptor, or -1 with errno set, as the next function does. */
static int open_temporary(bcat__output *output)
{
    const char *slash = strrchr(output->target, '/');
    int folder_length = slash ? (int)(slash + 1 - output->target) : 0;
    for (int attempt = 0; attempt < NAME_TRIES; attempt++) {
        if (bcat__format(output->temporary, PATH_MAX, "%.*s.bayescat-%d-%d.tmp", folder_length,
                         output->target, (int)getpid(), attempt) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int file = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST)
            return file;
    }
    return -1;
}

static int open_destination(bcat__output *output)
{
    const char *path = output->path;
    int shared = bcat__named_descriptor(path);
    if (shared >= 0)
        return fcntl(shared, F_DUPFD_CLOEXEC, 0);
    struct stat earlier;
    if (stat(path, &earlier) != 0) {
        if (errno != ENOENT || !*path)
            return -1;
        bcat__format(output->target, PATH_MAX, "%s", path);
        return open_temporary(output);
    }
    if (!S_ISREG(earlier.st_mode))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (access(path, W_OK) != 0 || !realpath(path, output->target))
        return -1;
    int file = open_temporary(output);
    if (file >= 0)
        (void)fchmod(file, earlier.st_mode & 0777); /* Some file systems have no modes. */
    return file;
}

bcat_status bcat__output_open(const char *path, bcat__output **out, bcat_error *err)
{
    *out = NULL;
    bcat__output *output = bcat__alloc(1, sizeof *output);
    if (!output)
        return bcat__out_of_memory(err);
    output->path = path;
    output->file = open_destination(output);
    if (output->file < 0) {
        int code = errno;
        free(output);
        return bcat__fail_on_file("write", path, code, err);
    }
    *out = output;
    return BCAT_OK;
}

static void flush(bcat__output *output)
{
    for (size_t done = 0; !output->failure && done < output->used;) {
        ssize_t written = bcat__write(output->file, output->buffer + done, output->used - done);
        if (written >= 0)
            done += (size_t)written;
        else
            output->failure = errno;
    }
    output->used = 0;
}

static void put(bcat__output *output, char c)
{
    if (output->used == BUFFER_SIZE)
        flush(output);
    output->buffer[output->used++] = c;
}

void bcat__output_text(bcat__output *output, const char *text)
{
    for (; *text; text++)
        put(output, *text);
}

void bcat__output_number(bcat__output *output, double value)
{
    if (BUFFER_SIZE - output->used < BCAT_VALUE_SIZE)
        flush(output);
    output->used += bcat__format_number(value, output->buffer + output->used);
}

void bcat__output_cell(bcat__output *output, const char *text)
{
    double values[2];
    bool quoted = *text == '#' || strpbrk(text, ",;|\t\r\n\"");
    if (quoted)
        put(output, '"');
    if (bcat__looks_like_formula(text) &&
        !(*text == '-' && bcat__is_digit(text[1]) && bcat__read_number(text, values)))
        put(output, '\'');
    for (; *text; text++) {
        if (*text == '"')
            put(output, '"');
        put(output, *text);
    }
    if (quoted)
        put(output, '"');
}

bool bcat__output_failed(const bcat__output *output)
{
    return output->failure != 0;
}

bcat_status bcat__output_close(bcat__output *output, bcat_status status, bcat_error *err)
{
    bool replacing = *output->temporary != '\0';
    if (status != BCAT_OK)
        output->failure = ECANCELED;
    flush(output);
    if (replacing && !output->failure && fdatasync(output->file) != 0 && errno != EINVAL)
        output->failure = errno;
    if (close(output->file) != 0 && !output->failure)
        output->failure = errno;
    if (replacing && !output->failure && rename(output->temporary, output->target) != 0)
        output->failure = errno;
    if (replacing && output->failure)
        unlink(output->temporary);
    if (status == BCAT_OK && output->failure)
        status = bcat__fail_on_file("write", output->path, output->failure, err);
    free(output);
    return status;
}
