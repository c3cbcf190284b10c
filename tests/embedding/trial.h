/* A scenario is a short use of one public feature. The suites here put each scenario through what
 * a host can do to a library, and compare the outcome with that of an undisturbed run. */
#ifndef TESTS_EMBEDDING_TRIAL_H
#define TESTS_EMBEDDING_TRIAL_H

#include "support/support.h"

/* clang-format off */
#define FOR_EACH_HANDLE(DO)                                                                        \
    DO(control) DO(table) DO(csv) DO(density) DO(draws) DO(nuts) DO(apc) DO(loo) DO(roles)         \
    DO(csv_writer) DO(scorer)                                                                       \
    DO(dataset) DO(simulator) DO(model_options) DO(model) DO(fit) DO(waits) DO(km) DO(split)       \
    DO(calibration) DO(analysis)
/* clang-format on */
#define HANDLE_KIND(type) HANDLE_##type,
typedef enum handle_kind { FOR_EACH_HANDLE(HANDLE_KIND) } handle_kind;

/* One run of a scenario. */
typedef struct trial {
    bcat_control *control;
    bcat_status status;
    bcat_error err;
    uint64_t digest; /* Of every result, bit for bit. */
    char folder[256];
    char path[300]; /* The folder's only file, which holds an earlier output. */
    size_t written; /* The file's size afterwards. */
    size_t handle_count;
    struct {
        handle_kind kind;
        void *pointer;
    } handles[24];
} trial;

typedef struct scenario {
    const char *name;
    bcat_status (*run)(trial *t);
    int traits;
} scenario;

enum {
    LONG = 1,   /* It makes one call that reports progress. */
    WRITES = 2, /* It ends by writing to the trial's path. */
    REPEATS =
        4, /* It does the same again and again: of allocations that repeat, only the first fails. */
};

/* For suites. A trial is begun, run and ended; only the running belongs under a fault. */
void begin_trial(trial *t, size_t threads);
void run_trial(trial *t, const scenario *s);
/* Fails the test if a file was left behind or half written. */
void end_trial(trial *t, const scenario *s);

trial undisturbed(const scenario *s, size_t threads);
void assert_same_result(const trial *t, const trial *expected, const scenario *s);

/* For scenarios: a place for a handle that the trial frees, and ways to record results. The trial
 * records the tables and the draws that it frees. */
#define OWNED(type) ((bcat_##type **)own(t, HANDLE_##type))
void *own(trial *t, handle_kind kind);
void record_numbers(trial *t, size_t count, const double *numbers);
void record_table(trial *t, const bcat_table *table);
void record_draws(trial *t, const bcat_draws *draws);

#endif
