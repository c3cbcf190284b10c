/* A model's log-likelihood is the sum of its subjects', however the rows are collapsed. */
#include "answers/definition.h"

static void assert_likelihood(const study *s)
{
    for (size_t draw = 0; draw < s->draws; draw++) {
        double expected = 0, actual = 0, *point = study_point(s, draw);
        for (const subject *who = s->subjects; who < s->subjects + s->size; who++)
            expected += who->count * log_likelihood_of(s, draw, who);
        ASSERT_OK(bcat_model_eval(s->model, bcat_model_parameters(s->model), point, &actual,
                                  nullptr, &error));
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

START_TEST(very_rare_and_very_common_events_add_up)
{
    const design plan = {_i % 2 ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC, BREAKS | AGE};
    study *s = study_new(plan, 3000, 2);
    shift_baselines(s, _i < 2 ? -12 : 3);
    assert_likelihood(study_fit(s));
    study_free(s);
}

START_TEST(the_gradient_is_that_of_the_density)
{
    study *s = study_fit(study_new(designs[_i], designs[_i].features & AGE ? 3000 : 24, 2));
    bcat_density *density = nullptr;
    bool agrees = false;
    ASSERT_OK(bcat_model_density(s->model, &density, &error));
    ASSERT_OK(bcat_density_check_gradient(density, bcat_density_dimension(density), nullptr, 1,
                                          nullptr, &agrees, nullptr, &error));
    ck_assert(agrees);
    bcat_density_free(density);
    study_free(s);
}

RUN_TESTS({a_few_subjects_add_up, .cases = DESIGNS}, {many_subjects_add_up, .cases = DESIGNS},
          {very_rare_and_very_common_events_add_up, .cases = 4},
          {the_gradient_is_that_of_the_density, .cases = DESIGNS})
