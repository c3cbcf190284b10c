#include "core/parallel.h"

#include "core/error.h"
#include "core/memory.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

constexpr double TICKS_PER_TASK = 0x1p20;
enum { WAIT_NANOSECONDS = 20000000, BILLION = 1000000000, HELPERS_ON_STACK = 127 };

struct bcat__job {
    const bcat_control *control;
    bcat__task_fn fn;
    void *context;
    size_t tasks;
    atomic_size_t next;
    atomic_uint_fast64_t ticks;
    atomic_bool ending;

    pthread_mutex_t lock; /* Guards the failure. */
    size_t failed_task;
    bcat_error failure;
};

typedef struct helper {
    pthread_t thread;
    size_t index;
    struct bcat__job *job;
} helper;

static void record_failure(struct bcat__job *job, size_t task, const bcat_error *failure)
{
    pthread_mutex_lock(&job->lock);
    /* A task that merely stopped because the job is ending must not hide the cause. */
    bool first = job->failure.status == BCAT_OK;
    if (first || (failure->status != BCAT_ERR_CANCELLED && task < job->failed_task)) {
        job->failure = *failure;
        job->failed_task = task;
    }
    atomic_store(&job->ending, true);
    pthread_mutex_unlock(&job->lock);
}

static void report_progress(struct bcat__job *job)
{
    if (atomic_load(&job->ending))
        return;
    double fraction = (double)atomic_load(&job->ticks) / TICKS_PER_TASK / (double)job->tasks;
    bcat_error failure;
    if (bcat__report(job->control, fraction, &failure) != BCAT_OK)
        record_failure(job, 0, &failure);
}

bcat_status bcat__poll(bcat__worker *worker, double fraction)
{
    struct bcat__job *job = worker->job;
    if (job->control && job->control->progress) {
        if (fraction > worker->task_done) {
            atomic_fetch_add(&job->ticks, (uint64_t)(fraction * TICKS_PER_TASK) -
                                              (uint64_t)(worker->task_done * TICKS_PER_TASK));
            worker->task_done = fraction;
        }
        if (worker->index == 0)
            report_progress(job);
    }
    return atomic_load_explicit(&job->ending, memory_order_relaxed) ? BCAT_ERR_CANCELLED : BCAT_OK;
}

static void work(struct bcat__job *job, size_t index)
{
    bcat_error failure = {};
    bcat__worker worker = {.index = index, .err = &failure, .job = job};
    while (!atomic_load(&job->ending)) {
        size_t task = atomic_fetch_add(&job->next, 1);
        if (task >= job->tasks)
            break;
        worker.task_done = 0;
        failure.status = job->fn(job->context, task, &worker);
        if (failure.status == BCAT_OK)
            bcat__poll(&worker, 1);
        else
            record_failure(job, task, &failure);
    }
}

static void *run_helper(void *argument)
{
    const helper *self = argument;
    work(self->job, self->index);
    return nullptr;
}

static size_t start_helpers(struct bcat__job *job, helper *helpers, size_t count)
{
    /* The host's signal handlers belong on the host's threads; faults stay deliverable. */
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    size_t started = 0;
    for (; started < count; started++) {
        helpers[started] = (helper){.index = started + 1, .job = job};
        if (pthread_create(&helpers[started].thread, nullptr, run_helper, &helpers[started]) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return started;
}

/* Keeps reporting while it waits, so that the user can still cancel. */
static void join_helper(struct bcat__job *job, pthread_t thread)
{
    while (job->control && job->control->progress) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += WAIT_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / BILLION;
        deadline.tv_nsec %= BILLION;
        bool joined = pthread_timedjoin_np(thread, nullptr, &deadline) == 0;
        report_progress(job);
        if (joined)
            return;
    }
    pthread_join(thread, nullptr);
}

bcat_status bcat__parallel_for(const bcat_control *control, size_t threads, size_t tasks,
                               bcat__task_fn fn, void *context, bcat_error *err)
{
    struct bcat__job job = {.control = control,
                            .fn = fn,
                            .context = context,
                            .tasks = tasks,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    helper few[HELPERS_ON_STACK];
    helper *helpers =
        threads > HELPERS_ON_STACK + 1 ? bcat__alloc(threads - 1, sizeof *helpers) : few;
    size_t started = helpers && threads > 1 ? start_helpers(&job, helpers, threads - 1) : 0;
    work(&job, 0);
    for (size_t i = 0; i < started; i++)
        join_helper(&job, helpers[i].thread);
    if (helpers != few)
        free(helpers);
    pthread_mutex_destroy(&job.lock);

    if (job.failure.status != BCAT_OK && err)
        *err = job.failure;
    return job.failure.status;
}
