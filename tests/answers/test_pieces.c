/* The events and the time at risk in each piece. */
#include "answers/definition.h"

START_TEST(a_piece_holds_what_happened_within_it)
{
    design plan = designs[_i];
    /* The codings that allow breaks. */
    plan.coding = plan.coding == BCAT_CODING_POISSON ? plan.coding : BCAT_CODING_GEOMETRIC;
    study *s = study_fit(study_new(plan, 60, 2));
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_model_pieces(s->model, &table, &error));
    ck_assert_uint_eq(bcat_table_rows(table), s->causes * s->pieces);
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        size_t outcome = 1 + row / s->pieces;
        double from = s->edges[row % s->pieces], to = s->edges[row % s->pieces + 1];
        double events = 0, exposure = 0;
        for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
            events += who->count * (who->outcome == outcome && who->time > from && who->time <= to);
            exposure += who->count * fmax(fmin(who->time, to) - fmax(who->entry, from), 0);
        }
        ck_assert_str_eq(text_at(table, "cause", row), outcome_names[outcome]);
        ASSERT_EXACT(numbers_of(table, "from")[row], from);
        ASSERT_EXACT(numbers_of(table, "to")[row], to);
        ASSERT_EXACT(numbers_of(table, "events")[row], events);
        ASSERT_EXACT(numbers_of(table, "exposure")[row], exposure);
    }
    bcat_table_free(table);
    study_free(s);
}

RUN_TESTS({a_piece_holds_what_happened_within_it, .cases = DESIGNS})
