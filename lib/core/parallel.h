/* Runs independent tasks on threads that live for one call. */
#ifndef BCAT_CORE_PARALLEL_H
#define BCAT_CORE_PARALLEL_H

#include "core/control.h"

typedef struct bcat__worker {
    size_t index;    /* Below the thread count: selects per-thread scratch. 0 is the caller. */
    bcat_error *err; /* Where a task describes its failure. */
    struct bcat__job *job;
    double task_done;
} bcat__worker;

/* To be independent of the thread count, a result depends on `task` and never on the worker. */
typedef bcat_status (*bcat__task_fn)(void *context, size_t task, bcat__worker *worker);

/* Runs tasks 0 to `tasks` - 1 on up to `threads` threads, from bcat__thread_count, and reports
 * progress. Of the tasks that fail, the first gives the error. If a thread cannot start, the
 * others do its share. */
bcat_status bcat__parallel_for(const bcat_control *control, size_t threads, size_t tasks,
                               bcat__task_fn fn, void *context, bcat_error *err);

/* For a long task to say what fraction of it is done. On any status but BCAT_OK the job is
 * ending, and the task returns that status. */
bcat_status bcat__poll(bcat__worker *worker, double fraction);

/* The same as a progress callback, for a call made within a task. */
static inline bcat_status bcat__poll_worker(void *worker, double fraction)
{
    return bcat__poll(worker, fraction);
}

#endif
