#include "table/file.h"

#include "core/error.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

enum { PATH_SHOWN = 160, DESCRIPTOR_DIGITS = 9 };

int bcat__named_descriptor(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (strcmp(path, streams[file]) == 0)
            return file;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *number = path + strlen(folders[i]);
        size_t digits = strspn(number, "0123456789");
        if (digits > 0 && digits <= DESCRIPTOR_DIGITS && !number[digits])
            return (int)strtol(number, nullptr, 10);
    }
    return -1;
}

int bcat__open_to_read(const char *path)
{
    return bcat__named_descriptor(path) == STDIN_FILENO ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                        : open(path, O_RDONLY | O_CLOEXEC);
}

static bool can_retry(int file, short event)
{
    if (errno == EAGAIN && poll(&(struct pollfd){.fd = file, .events = event}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
}

ssize_t bcat__read(int file, void *bytes, size_t count)
{
    ssize_t done;
    do
        done = read(file, bytes, count);
    while (done < 0 && can_retry(file, POLLIN));
    return done;
}

ssize_t bcat__write(int file, const void *bytes, size_t count)
{
    ssize_t done;
    do
        done = write(file, bytes, count);
    while (done < 0 && can_retry(file, POLLOUT));
    return done;
}

bcat_status bcat__fail_on_file(const char *action, const char *path, int code, bcat_error *err)
{
    if (code == ENOMEM)
        return bcat__out_of_memory(err);
    char shown[PATH_SHOWN];
    bcat__format(shown, sizeof shown, "%s", path);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    bcat__describe(err, BCAT_ERR_IO, "cannot %s %s: %s", action, shown, strerror_l(code, plain));
    freelocale(plain);
    return BCAT_ERR_IO;
}
