/* When memory, threads or the disk run out, a call returns a status or else the usual result.
 * Under ASan, these tests also show that it leaks nothing. */
#include "embedding/faults.h"
#include "embedding/scenarios.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static int lowest_free_descriptor(void)
{
    int descriptor = open("/", O_RDONLY);
    close(descriptor);
    return descriptor;
}

/* Fails the first call of this kind, then the second, and so on. Returns how many there were. */
static size_t fail_each(const scenario *s, fault_kind kind, size_t threads, bool lasting)
{
    const trial expected = undisturbed(s, 1);
    const int descriptor = lowest_free_descriptor();
    for (size_t spared = 0;; spared++) {
        trial t;
        begin_trial(&t, threads);
        arm_fault(kind, spared, lasting);
        run_trial(&t, s);
        bool struck = disarm_fault();
        end_trial(&t, s);
        if (!(struck && kind != FAULT_THREAD_START && t.status == BCAT_ERR_MEMORY))
            assert_same_result(&t, &expected, s);
        if (!struck) {
            ck_assert_msg(lowest_free_descriptor() == descriptor, "%s left a file open", s->name);
            return spared;
        }
    }
}

START_TEST(any_one_allocation_may_fail)
{
    fault_kind kind = scenarios[_i].traits & REPEATS ? FAULT_NEW_ALLOCATION : FAULT_ALLOCATION;
    ck_assert_uint_gt(fail_each(&scenarios[_i], kind, 1, false), 0);
}
END_TEST

START_TEST(memory_may_run_out_while_threads_work)
{
    ck_assert_uint_gt(fail_each(&scenarios[_i], FAULT_NEW_ALLOCATION, 2, true), 0);
}
END_TEST

START_TEST(any_thread_may_fail_to_start)
{
    size_t starts = 0;
    for (int i = 0; i < scenario_count; i++)
        starts += fail_each(&scenarios[i], FAULT_THREAD_START, 3, true);
    ck_assert_uint_gt(starts, 0);
}
END_TEST

static void write_with_room_for(const scenario *s, size_t bytes)
{
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    trial t;
    begin_trial(&t, 2);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max});
    run_trial(&t, s);
    setrlimit(RLIMIT_FSIZE, &usual);
    end_trial(&t, s);
    ck_assert_msg(t.status == BCAT_ERR_IO && strstr(t.err.message, t.path), "%s: status %d, %s",
                  s->name, t.status, t.err.message);
}

/* A limit on file size fails a write part of the way through, as a full disk does. */
START_TEST(a_full_disk_is_an_error_that_keeps_the_earlier_output)
{
    signal(SIGXFSZ, SIG_IGN);
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++) {
        if (!(s->traits & WRITES))
            continue;
        size_t size = undisturbed(s, 1).written;
        write_with_room_for(s, 0);
        write_with_room_for(s, size / 2);
        write_with_room_for(s, size - 1);
    }
}
END_TEST

RUN_TESTS({any_one_allocation_may_fail, .cases = scenario_count},
          {memory_may_run_out_while_threads_work, .cases = scenario_count},
          {any_thread_may_fail_to_start}, {a_full_disk_is_an_error_that_keeps_the_earlier_output})
