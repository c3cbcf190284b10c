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

enum { BUFFER_SIZE = 1 << 16, NAME_TRIES = 1000, NAME_SIZE = 48 };

struct bcat__output {
    const char *path;
    int file;
    int failure; /* The first errno. */
    size_t used;
    int folder;                /* Of the target; -1 when writing directly. */
    char target[PATH_MAX];     /* The path, with a link followed. */
    char temporary[NAME_SIZE]; /* In the folder. Empty while the file has no name. */
    char buffer[BUFFER_SIZE];
};

static const char *target_name(const bcat__output *output)
{
    const char *slash = strrchr(output->target, '/');
    return slash ? slash + 1 : output->target;
}

static const char *link_to(int file, char path[NAME_SIZE])
{
    bcat__format(path, NAME_SIZE, "/proc/self/fd/%d", file);
    return path;
}

/* Gives a temporary name to the open `file`, or to a new one if that is -1. Returns its descriptor,
 * or -1 with errno set, as the next two functions do. */
static int name_temporary(bcat__output *output, int file)
{
    char link[NAME_SIZE];
    for (int attempt = 0; attempt < NAME_TRIES; attempt++) {
        bcat__format(output->temporary, NAME_SIZE, ".bayescat-%d-%d.tmp", (int)getpid(), attempt);
        int result = file < 0 ? openat(output->folder, output->temporary,
                                       O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                              : linkat(AT_FDCWD, link_to(file, link), output->folder,
                                       output->temporary, AT_SYMLINK_FOLLOW);
        if (result >= 0)
            return file < 0 ? result : file;
        if (errno != EEXIST)
            break;
    }
    *output->temporary = '\0';
    return -1;
}

/* Where it can, the file has no name until it is whole, so that a killed process leaves nothing.
 * The folder stays open, since the host may change its working directory meanwhile. */
static int open_temporary(bcat__output *output)
{
    char *folder = output->buffer, link[NAME_SIZE];
    bcat__format(folder, BUFFER_SIZE, "%.*s.", (int)(target_name(output) - output->target),
                 output->target);
    output->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (output->folder < 0)
        return -1;
    int file = openat(output->folder, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    if (file >= 0 && access(link_to(file, link), F_OK) == 0)
        return file;
    if (file >= 0)
        close(file);
    return name_temporary(output, -1);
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
    *out = nullptr;
    bcat__output *output = bcat__alloc(1, sizeof *output);
    if (!output)
        return bcat__out_of_memory(err);
    output->path = path;
    output->folder = -1;
    output->file = open_destination(output);
    if (output->file < 0) {
        int code = errno;
        if (output->folder >= 0)
            close(output->folder);
        free(output);
        return bcat__fail_on_file("write", path, code, err);
    }
    *out = output;
    return BCAT_OK;
}

void bcat__output_flush(bcat__output *output)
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
        bcat__output_flush(output);
    output->buffer[output->used++] = c;
}

void bcat__output_text(bcat__output *output, const char *text)
{
    for (; *text; text++)
        put(output, *text);
}

void bcat__output_bytes(bcat__output *output, const void *bytes, size_t count)
{
    for (size_t done = 0, part; done < count; done += part, output->used += part) {
        if (output->used == BUFFER_SIZE)
            bcat__output_flush(output);
        part = bcat__min(count - done, BUFFER_SIZE - output->used);
        memcpy(output->buffer + output->used, (const char *)bytes + done, part);
    }
}

void bcat__output_number(bcat__output *output, double value)
{
    if (BUFFER_SIZE - output->used < BCAT_VALUE_SIZE)
        bcat__output_flush(output);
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
    bool replacing = output->folder >= 0;
    if (status != BCAT_OK)
        output->failure = ECANCELED;
    bcat__output_flush(output);
    if (replacing && !output->failure && fdatasync(output->file) != 0 && errno != EINVAL)
        output->failure = errno;
    if (replacing && !output->failure && !*output->temporary &&
        name_temporary(output, output->file) < 0)
        output->failure = errno;
    if (close(output->file) != 0 && !output->failure)
        output->failure = errno;
    if (replacing && !output->failure &&
        renameat(output->folder, output->temporary, output->folder, target_name(output)) != 0)
        output->failure = errno;
    if (output->failure && *output->temporary)
        unlinkat(output->folder, output->temporary, 0);
    if (replacing)
        close(output->folder);
    if (status == BCAT_OK && output->failure)
        status = bcat__fail_on_file("write", output->path, output->failure, err);
    free(output);
    return status;
}
