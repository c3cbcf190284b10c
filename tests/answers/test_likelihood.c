/* A model's log-likelihood is the sum of its subjects', however the rows are collapsed. */
#include "answers/definition.h"

static void assert_likelihood(const study *s)
{
    for (size_t draw = 0; draw < s->draws; draw++) {
        double expected = 0, actual = 0, *point = study_point(s, draw);
        for (const subject *who = s->subjects; who < s->subjects + s->size; who++)
            expected += who->count * log_likelihood_of(s, draw, who);
        ASSERT_OK(bcat_model_eval(s->model, bcat_model_parameters(s->model), point, &actual, NULL,
                                  &error));
        ASSERT_EXACT(actual, expected);
        free(point);
    }
}

START_TEST(a_few_subjects_add_up)
{
    study *s = study_fit(study_new(designs[_i], 24, 6));
    assert_likelihood(s);
    study_free(s);
}

/* Among many, rows are merged if alike, and batched if they span the same pieces. */
START_TEST(many_subjects_add_up)
{
    study *s = study_fit(study_new(designs[_i], 3000, 2));
    assert_likelihood(s);
    study_free(s);
}

RUN_TESTS({a_few_subjects_add_up, .cases = DESIGNS}, {many_subjects_add_up, .cases = DESIGNS})
