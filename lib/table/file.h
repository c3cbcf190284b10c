/* Reading and writing file descriptors, some of which the host shares with us. */
#ifndef BCAT_TABLE_FILE_H
#define BCAT_TABLE_FILE_H

#include <bayescat/core.h>
#include <sys/types.h>

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 names, or -1. It is to be
 * duplicated: opening the path again would lose its position, and fails on a socket. */
int bcat__named_descriptor(const char *path);

/* A descriptor to be closed, or -1 with errno set. */
int bcat__open_to_read(const char *path);

/* As read and write, but waiting where a signal or a descriptor that does not block would fail. */
ssize_t bcat__read(int file, void *bytes, size_t count);
ssize_t bcat__write(int file, const void *bytes, size_t count);

/* Fails with BCAT_ERR_IO: "cannot ACTION PATH: " and the meaning of errno's `code`. */
bcat_status bcat__fail_on_file(const char *action, const char *path, int code, bcat_error *err);

#endif
