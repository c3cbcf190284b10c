#include "support/support.h"

#include <unistd.h>

thread_local bcat_error error;

const char *reference_path(const char *file)
{
    static char path[4096];
    const char *folder = getenv("BAYESCAT_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "", file);
    return path;
}

int run_tests(const char *suite_name, const test_entry *entries, size_t count)
{
    Suite *suite = suite_create(suite_name);
    for (size_t i = 0; i < count; i++) {
        const test_entry *entry = &entries[i];
        if (entry->reference_file && access(reference_path(entry->reference_file), R_OK) != 0) {
            printf("SKIP %s: needs %s\n", entry->test->name, entry->reference_file);
            continue;
        }
        /* A case per test, so that CK_RUN_CASE selects one. */
        TCase *test_case = tcase_create(entry->test->name);
        tcase_set_timeout(test_case, 300);
        tcase_add_loop_test(test_case, entry->test, 0, entry->cases ? entry->cases : 1);
        suite_add_tcase(suite, test_case);
    }
    fflush(stdout);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
