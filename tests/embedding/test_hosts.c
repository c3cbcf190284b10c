/* The ways in which a host may call: from many threads, from a small one, after a fork, and with
 * a change of mind. */
#include "embedding/scenarios.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct caller {
    const scenario *scenario;
    trial trial;
    pthread_t thread;
} caller;

static void *call(void *argument)
{
    caller *self = argument;
    run_trial(&self->trial, self->scenario);
    return nullptr;
}

/* The callers share the scenario's inputs. Caller i lets the library use i + 1 threads. */
static void call_from_threads(const scenario *s, size_t count, const pthread_attr_t *attributes)
{
    const trial expected = undisturbed(s, 1);
    caller callers[count];
    for (size_t i = 0; i < count; i++) {
        callers[i].scenario = s;
        begin_trial(&callers[i].trial, i + 1);
    }
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&callers[i].thread, attributes, call, &callers[i]) != 0)
            ck_abort_msg("cannot start a thread");
    for (size_t i = 0; i < count; i++)
        pthread_join(callers[i].thread, nullptr);
    for (size_t i = 0; i < count; i++) {
        end_trial(&callers[i].trial, s);
        assert_same_result(&callers[i].trial, &expected, s);
    }
}

START_TEST(several_threads_may_call_at_once)
{
    call_from_threads(&scenarios[_i], 3, nullptr);
}
END_TEST

START_TEST(a_stack_of_128_kb_is_enough)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    ck_assert_int_eq(pthread_attr_setstacksize(&small, 128 << 10), 0);
    /* Wide, so that a large frame cannot step over it. */
    ck_assert_int_eq(pthread_attr_setguardsize(&small, 4 << 20), 0);
    for (int i = 0; i < scenario_count; i++)
        call_from_threads(&scenarios[i], 1, &small);
    pthread_attr_destroy(&small);
}
END_TEST

START_TEST(a_forked_child_may_use_threads_as_its_parent_did)
{
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++) {
        const trial parent = undisturbed(s, 2);
        pid_t child = fork();
        ck_assert_int_ge(child, 0);
        if (child == 0)
            _exit(undisturbed(s, 2).digest != parent.digest);
        int status = -1;
        waitpid(child, &status, 0);
        ck_assert_msg(status == 0, "%s: the child ended with status %d", s->name, status);
    }
}
END_TEST

typedef struct listener {
    size_t cancel_at; /* The report to refuse, counted from 1. */
    size_t reports;
    double fraction;
    pthread_t thread;
    bool out_of_order, wrong_thread;
} listener;

static bcat_status hear(void *user, double fraction)
{
    listener *self = user;
    /* Stages meet to within rounding. */
    self->out_of_order |= !(fraction >= self->fraction - 1e-12 && fraction <= 1);
    self->wrong_thread |= !pthread_equal(self->thread, pthread_self());
    self->fraction = fraction;
    return ++self->reports == self->cancel_at ? BCAT_ERR_CALLBACK : BCAT_OK;
}

static listener listen_to(const scenario *s, size_t threads, size_t cancel_at, trial *t)
{
    listener heard = {.cancel_at = cancel_at, .thread = pthread_self()};
    begin_trial(t, threads);
    ASSERT_OK(bcat_control_set_progress(t->control, hear, &heard, &error));
    run_trial(t, s);
    end_trial(t, s);
    ck_assert_msg(!heard.out_of_order, "%s: progress fell, or left 0 to 1", s->name);
    ck_assert_msg(!heard.wrong_thread, "%s: progress came on another thread", s->name);
    return heard;
}

static void assert_cancels(const scenario *s, size_t threads, size_t cancel_at)
{
    trial t;
    size_t reports = listen_to(s, threads, cancel_at, &t).reports;
    ck_assert_msg(t.status == BCAT_ERR_CANCELLED && reports == cancel_at,
                  "%s: cancelled at report %zu, it ended at %zu with status %d", s->name, cancel_at,
                  reports, t.status);
}

START_TEST(every_long_call_reports_progress_and_can_be_cancelled)
{
    enum { POINTS = 8 };
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++) {
        if (!(s->traits & LONG))
            continue;
        trial t, expected = undisturbed(s, 1);
        listener heard = listen_to(s, 1, 0, &t);
        assert_same_result(&t, &expected, s);
        ck_assert_msg(fabs(heard.fraction - 1) < 1e-9, "%s: progress ended at %g", s->name,
                      heard.fraction);
        for (size_t point = 0; point <= POINTS; point++)
            assert_cancels(s, 1, 1 + (heard.reports - 1) * point / POINTS);
        assert_cancels(s, 3, 1);
    }
}
END_TEST

RUN_TESTS({several_threads_may_call_at_once, .cases = scenario_count},
          {a_stack_of_128_kb_is_enough}, {a_forked_child_may_use_threads_as_its_parent_did},
          {every_long_call_reports_progress_and_can_be_cancelled})
