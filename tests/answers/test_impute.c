/* A censored subject's whole wait is a mixture, over the draws, of what remains of it. */
#include "answers/definition.h"

enum { SIZE = 90, DRAWS = 6 };

START_TEST(the_unfinished_wait_on_from_their_last_time)
{
    study *s = study_fit(study_new(designs[_i], SIZE, DRAWS));
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_fit_impute(s->fit, nullptr, &table, &error));
    int imputed[SIZE] = {};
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

/* A latent wait is exponential with rate -log(1 - p), and a normal of 0 stands for its median. */
START_TEST(a_latent_wait_has_the_rate_of_its_group)
{
    study *s = study_fit(study_new((design){BCAT_CODING_IMPUTATION, LATE_ENTRY}, SIZE, 2));
    bcat_density *density = nullptr;
    ASSERT_OK(bcat_model_density(s->model, &density, &error));
    double x[WARDS + SIZE] = {}, values[WARDS + SIZE], *chances = study_point(s, 0);
    for (size_t i = 0; i < WARDS; i++)
        x[i] = log(chances[i] / (1 - chances[i]));
    size_t count = bcat_density_dimension(density), next = WARDS;
    ck_assert_uint_le(count, COUNT(x));
    ASSERT_OK(bcat_density_constrain(density, count, x, count, values, &error));
    for (size_t row = 0; row < SIZE; row++) {
        const subject *who = &s->subjects[row];
        if (who->outcome)
            continue;
        char name[32];
        snprintf(name, sizeof name, "wait[%zu]", row + 1);
        ck_assert_pstr_eq(bcat_density_name(density, next), name);
        ASSERT_EXACT(values[next++], who->time + log(0.5) / log1p(-s->values[0]->rate[who->ward]));
    }
    ck_assert_uint_eq(next, count);
    free(chances);
    bcat_density_free(density);
    study_free(s);
}

RUN_TESTS({the_unfinished_wait_on_from_their_last_time, .cases = DESIGNS},
          {a_latent_wait_has_the_rate_of_its_group})
