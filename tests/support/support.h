/* What every suite shares. A suite ends with
 *
 *     RUN_TESTS({a_test}, {one_that_reads_a_file, "austin_cats.csv"})
 *
 * where a file name refers to the folder of reference data, $BAYESCAT_DATA. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <bayescat/bayescat.h>
#include <check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct test_entry {
    const TTest *test;
    const char *reference_file; /* Without it the test is skipped, by name. */
    int cases;                  /* If not 0, the test runs with _i from 0 to cases - 1. */
} test_entry;

int run_tests(const char *suite_name, const test_entry *entries, size_t count);

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const test_entry entries[] = {__VA_ARGS__};                                                \
        return run_tests(__FILE__, entries, COUNT(entries));                                       \
    }

/* The error that the macros below inspect: pass &error to the call. */
extern thread_local bcat_error error;

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        if ((call) != BCAT_OK)                                                                     \
            ck_abort_msg("%s: %s", #call, error.message);                                          \
    } while (0)

/* The call fails with this status, and its message holds this text. */
#define ASSERT_REFUSED(call, expected_status, text)                                                \
    do {                                                                                           \
        error = (bcat_error){};                                                                    \
        bcat_status returned = (call);                                                             \
        ck_assert_msg(returned == (expected_status) && error.status == returned &&                 \
                          strstr(error.message, text),                                             \
                      "%s: status %d, \"%s\"", #call, returned, error.message);                    \
    } while (0)

/* Unlike Check's own, costs no system call when it passes. */
#define ASSERT_NEAR(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double got_ = (actual), wanted_ = (expected), allowed_ = (tolerance);                      \
        if (!(got_ == wanted_ || fabs(got_ - wanted_) <= allowed_))                                \
            ck_abort_msg("%s is %.15g, not %.15g within %.3g", #actual, got_, wanted_, allowed_);  \
    } while (0)

/* Valid until the next call. */
const char *reference_path(const char *file);

#endif
