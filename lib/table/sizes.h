/* The limits of a table. Rows and levels are indexed by uint32_t throughout. */
#ifndef BCAT_TABLE_SIZES_H
#define BCAT_TABLE_SIZES_H

#include <stddef.h>
#include <stdint.h>

#define BCAT_MAX_ROWS ((size_t)INT32_MAX)
#define BCAT_MAX_COLUMNS ((size_t)100000)
#define BCAT_MAX_LEVELS ((size_t)100000000)
#define BCAT_MISSING_LEVEL UINT32_MAX

#endif
