#include "core/control.h"

#include "core/cgroup.h"
#include "core/error.h"
#include "core/memory.h"

#include <math.h>
#include <sched.h>
#include <time.h>

enum { MAX_THREADS = 1024, QUOTA_SECONDS = 10 };

bcat_status bcat_control_new(bcat_control **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    *out = bcat__alloc(1, sizeof **out);
    return *out ? BCAT_OK : bcat__out_of_memory(err);
}

bcat_status bcat_control_set_threads(bcat_control *control, size_t threads, bcat_error *err)
{
    BCAT_REQUIRE(control);
    if (threads > MAX_THREADS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "threads is %zu; the most is %d", threads,
                          MAX_THREADS);
    control->threads = threads;
    return BCAT_OK;
}

bcat_status bcat_control_set_progress(bcat_control *control, bcat_progress_fn fn, void *user,
                                      bcat_error *err)
{
    BCAT_REQUIRE(control);
    control->progress = fn;
    control->user = user;
    return BCAT_OK;
}

void bcat_control_free(bcat_control *control)
{
    free(control);
}

bcat_control bcat__control(const bcat_control *control)
{
    return control ? *control : (bcat_control){};
}

bcat_control bcat__stage(const bcat_control *control, double from, double to)
{
    bcat_control stage = bcat__control(control);
    double share = 1 - stage.before - stage.after;
    stage.before += share * from;
    stage.after += share * (1 - to);
    return stage;
}

bcat_status bcat__report(const bcat_control *control, double fraction, bcat_error *err)
{
    if (!control || !control->progress)
        return BCAT_OK;
    double overall = control->before * (1 - fraction) + (1 - control->after) * fraction;
    if (control->progress(control->user, fmin(overall, 1)) == BCAT_OK)
        return BCAT_OK;
    return bcat__fail(err, BCAT_ERR_CANCELLED, "cancelled by the progress callback");
}

/* Reading the quota opens several files, which a small call would feel, and it seldom changes.
 * Threads that find it stale together all read it, and store the same. */
static size_t recent_quota(void)
{
    static atomic_size_t quota;
    static _Atomic time_t stale_from;
    struct timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_sec >= stale_from) {
        quota = bcat__cpu_quota("");
        stale_from = now.tv_sec + QUOTA_SECONDS;
    }
    return quota;
}

static size_t usable_cores(void)
{
    cpu_set_t set;
    size_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
    return cores > 1 ? bcat__min(cores, recent_quota()) : 1;
}

size_t bcat__thread_count(const bcat_control *control, size_t tasks, bool calls_user)
{
    if (tasks <= 1)
        return 1;
    size_t threads = control ? control->threads : 0;
    if (threads == 0)
        threads = calls_user ? 1 : usable_cores();
    return bcat__min(threads, tasks);
}
