/* A censored subject's whole wait is a mixture, over the draws, of what remains of it. */
#include "answers/definition.h"

enum { SIZE = 90, DRAWS = 6 };

START_TEST(the_unfinished_wait_on_from_their_last_time)
{
    study *s = study_fit(study_new(designs[_i], SIZE, DRAWS));
    bcat_table *table = NULL;
    ASSERT_OK(bcat_fit_impute(s->fit, NULL, &table, &error));
    int imputed[SIZE] = {0};
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const spell *last = &s->spells[(size_t)numbers_of(table, "row")[row]];
        const subject *who = last->subject;
        ck_assert_ptr_nonnull(who);
        imputed[who - s->subjects]++;
        ASSERT_EXACT(last->time, who->time);
        ASSERT_EXACT(numbers_of(table, "time")[row], who->time);

        member members[DRAWS];
        for (size_t draw = 0; draw < DRAWS; draw++)
            members[draw] = (member){*who, draw, 1};
        const mixture m = {s, DRAWS, members, who->time};
        ASSERT_EXACT(numbers_of(table, "mean")[row],
                     who->time + answer_for(&m, BCAT_QUANTITY_MEAN, 0, INFINITY));
        const char *const columns[] = {"q5", "q50", "q95"};
        const double shares[] = {0.05, 0.5, 0.95};
        for (size_t i = 0; i < COUNT(shares); i++)
            ASSERT_NEAR(numbers_of(table, columns[i])[row],
                        who->time + answer_for(&m, BCAT_QUANTITY_QUANTILE, 0, shares[i]), 1e-5);
    }
    for (size_t i = 0; i < SIZE; i++)
        ASSERT_EXACT(imputed[i], !s->subjects[i].outcome);
    bcat_table_free(table);
    study_free(s);
}

RUN_TESTS({the_unfinished_wait_on_from_their_last_time, .cases = DESIGNS})
