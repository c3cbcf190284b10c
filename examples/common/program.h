/* What any driver needs: failure, short-lived text, flags and progress. */
#ifndef EXAMPLES_PROGRAM_H
#define EXAMPLES_PROGRAM_H

#include <bayescat/bayescat.h>
#include <getopt.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Every call to the library passes this. */
extern bcat_error err;

/* Ends the program through quick_exit(). */
PRINTF(1) _Noreturn void die(const char *pattern, ...);
PRINTF(1) void warning(const char *pattern, ...);

/* Ends the program if a call failed. */
void must(bcat_status status);

/* For what the results can do without: warns if the call failed, and returns whether it worked. */
bool extra(const char *what, bcat_status status);

/* These last until the program ends. keep() accepts NULL. */
void *take(size_t count, size_t size);
PRINTF(1) char *format(const char *pattern, ...);
const bcat_table *keep(bcat_table *table);

/* The last part of a path. In C23, musl's basename cannot be called. */
const char *file_name(const char *path);

/* What the flags that both drivers have decide. */
typedef struct settings {
    const char *file, *folder, *fit;
    const char *command; /* For the report, without the folders of this machine. */
    bool all_draws;
    bool refits; /* Whether to make the tables that take further fits. */
    uint64_t seed;
    size_t draws; /* In each chain; 0 lets the library choose. */
    bcat_control *control;
    bcat_csv *csv;
} settings;

/* Handles one of a driver's own flags, by its `val`. */
typedef void (*flag_fn)(void *user, int flag, const char *value);

/* Parses the command line. `flags` end with a zeroed entry; --help prints `usage` first. */
settings parse_arguments(int count, char **arguments, const char *usage, const struct option *flags,
                         flag_fn handle, void *user);

/* The same for a driver that takes a saved fit before its file, and none of the flags of fitting.
 */
settings parse_scoring_arguments(int count, char **arguments, const char *usage,
                                 const struct option *flags, flag_fn handle, void *user);

/* The position of `value` among `choices`, which end with NULL. */
size_t parse_choice(const char *flag, const char *value, const char *const *choices);
double parse_number(const char *flag, const char *value);

const bcat_table *read_input(const settings *run);

/* Names the work that progress is shown for, on a terminal. NULL clears the line. */
void show_task(const char *task);

/* Releases everything, and returns the program's exit status. */
int finish(settings *run);

#endif
