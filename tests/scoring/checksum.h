#ifndef TESTS_SCORING_CHECKSUM_H
#define TESTS_SCORING_CHECKSUM_H

#include <stddef.h>
#include <zlib.h>

/* Lets a saved fit that was changed, of at least four bytes, get past its checksum. */
static inline void mend_checksum(size_t size, unsigned char *bytes)
{
    unsigned long crc = crc32_z(0, bytes, size - 4);
    for (size_t i = 0; i < 4; i++)
        bytes[size - 1 - i] = (unsigned char)(crc >> 8 * i);
}

#endif
