#ifndef BCAT_CORE_CONTROL_H
#define BCAT_CORE_CONTROL_H

#include <bayescat/core.h>

/* Held by value. {0} is the default. */
struct bcat_control {
    size_t threads;
    bcat_progress_fn progress;
    void *user;
    double before, after; /* The shares of the whole call that lie outside this stage. */
};

/* A copy of a caller's control, which may be NULL. */
bcat_control bcat__control(const bcat_control *control);

/* The same control for one stage of a call: its 0 to 1 is reported as `from` to `to`. */
bcat_control bcat__stage(const bcat_control *control, double from, double to);

/* Reports progress, on the calling thread only. Fails if the user cancels. */
bcat_status bcat__report(const bcat_control *control, double fraction, bcat_error *err);

/* How many threads to use on `tasks` tasks: at least 1. */
size_t bcat__thread_count(const bcat_control *control, size_t tasks, bool calls_user);

#endif
