/** @file
 * Statuses, errors, threads and progress.
 *
 * Rules that hold for the whole API:
 * - A fallible call returns a ::bcat_status and takes last an error that may be NULL. It can
 *   always fail with ::BCAT_ERR_ARGUMENT or ::BCAT_ERR_MEMORY; a declaration lists the rest.
 * - On failure an output handle is NULL, and the handle being changed is as it was.
 * - Every `_free` accepts NULL. A handle retains what it needs, so any order of freeing works.
 * - Calls that take a const handle may run on it from several threads at once.
 * - Strings are UTF-8 and are copied. Indices start at 0.
 */
#ifndef BAYESCAT_CORE_H
#define BAYESCAT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The version of these headers, as text. bcat_version() gives that of the library in use. */
#define BCAT_VERSION "0.2.0"
#define BCAT_VERSION_MAJOR 0 /**< Its first number, for the preprocessor. */
#define BCAT_VERSION_MINOR 2 /**< Its second. */
#define BCAT_VERSION_PATCH 0 /**< Its third. */

/** Marks a function that the shared library exports. */
#define BCAT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/** The outcome of a call. Later releases may add values. */
typedef enum bcat_status {
    BCAT_OK = 0,            /**< Success. */
    BCAT_ERR_ARGUMENT = 1,  /**< An argument is NULL, out of range or at odds with another. */
    BCAT_ERR_DATA = 2,      /**< A file, column or value is malformed, ambiguous or unusable. */
    BCAT_ERR_MEMORY = 3,    /**< An allocation failed. */
    BCAT_ERR_IO = 4,        /**< A file could not be read or written. */
    BCAT_ERR_LIMIT = 5,     /**< The input exceeds a documented limit. */
    BCAT_ERR_NUMERIC = 6,   /**< A density or prediction is not finite where it must be. */
    BCAT_ERR_CANCELLED = 7, /**< The progress callback asked to stop. */
    BCAT_ERR_CALLBACK = 8   /**< For callbacks to return; any failure of theirs is passed on. */
} bcat_status;

/** What went wrong. Written only on failure. */
typedef struct bcat_error {
    bcat_status status; /**< The value that the call returned. */
    char message[256];  /**< One line that names the cause and the place. */
} bcat_error;

/** The library's version, such as "0.1.0". @since 0.1 */
BCAT_API const char *bcat_version(void);

/**
 * Hears how far a long call has come. Runs only on the thread that made the call.
 * @param user     As given to bcat_control_set_progress().
 * @param fraction Rises from 0 to 1.
 * @return ::BCAT_OK to go on; anything else ends the call with ::BCAT_ERR_CANCELLED.
 */
typedef bcat_status (*bcat_progress_fn)(void *user, double fraction);

/**
 * How a long call runs: on how many threads, and who hears of its progress. It never changes a
 * result. Calls and handles copy it, and NULL stands for the defaults.
 */
typedef struct bcat_control bcat_control;

/** Create a control with the defaults. Release it with bcat_control_free(). @since 0.1 */
BCAT_API bcat_status bcat_control_new(bcat_control **out, bcat_error *err);

/**
 * Set the most threads that a call uses, up to 1024.
 *
 * With 0, the default, built-in work uses every core that the process may use, within the CPU quota
 * of its cgroup, and work that calls back stays on the calling thread. A count above 1 promises
 * that callbacks are thread-safe.
 * @since 0.1
 */
BCAT_API bcat_status bcat_control_set_threads(bcat_control *control, size_t threads,
                                              bcat_error *err);

/** Set the progress callback, or remove it with NULL. @since 0.1 */
BCAT_API bcat_status bcat_control_set_progress(bcat_control *control, bcat_progress_fn fn,
                                               void *user, bcat_error *err);

/** Release a control. @since 0.1 */
BCAT_API void bcat_control_free(bcat_control *control);

#ifdef __cplusplus
}
#endif
#endif
