#ifndef BCAT_CORE_ERROR_H
#define BCAT_CORE_ERROR_H

#include <bayescat/core.h>

[[gnu::format(printf, 3, 4), gnu::cold]] void bcat__describe(bcat_error *err, bcat_status status,
                                                             const char *format, ...);

/* Fills `err`, which may be NULL, and yields `status`. A macro, so that static analysis sees
 * which status comes back. */
#define bcat__fail(err, status, ...)                                                               \
    (bcat__describe(err, status, __VA_ARGS__), (bcat_status)(status))

#define bcat__out_of_memory(err) bcat__fail(err, BCAT_ERR_MEMORY, "out of memory")

/* Returns from a public function, naming a pointer argument that is NULL. Needs `err` in scope. */
#define BCAT_REQUIRE(argument)                                                                     \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s: %s is NULL", __func__, #argument);      \
    } while (0)

/* The same for an output handle, which it also clears. Comes first. */
#define BCAT_REQUIRE_OUT(out)                                                                      \
    do {                                                                                           \
        BCAT_REQUIRE(out);                                                                         \
        *(out) = nullptr;                                                                          \
    } while (0)

/* Passes a failure on. Only for functions that own nothing yet. */
#define BCAT_TRY(call)                                                                             \
    do {                                                                                           \
        bcat_status tried = (call);                                                                \
        if (tried != BCAT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

#endif
