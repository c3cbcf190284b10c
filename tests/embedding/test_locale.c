#include "embedding/scenarios.h"

#include <locale.h>

/* Turkish writes a decimal comma, and its capital I is not the capital of i. */
START_TEST(the_hosts_locale_changes_nothing_and_is_left_alone)
{
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++) {
        setlocale(LC_ALL, "C");
        const trial expected = undisturbed(s, 1);
        ck_assert_ptr_nonnull(setlocale(LC_ALL, "tr_TR"));
        const trial t = undisturbed(s, 2);
        assert_same_result(&t, &expected, s);
        char number[8];
        snprintf(number, sizeof number, "%.1f", 1.5);
        ck_assert_str_eq(number, "1,5");
    }
}
END_TEST

RUN_TESTS({the_hosts_locale_changes_nothing_and_is_left_alone})
