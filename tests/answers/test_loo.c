/* Leave-one-out scores of a fit. With 20 draws nothing is smoothed, so they have a closed form. */
#include "answers/definition.h"

enum { SIZE = 120, DRAWS = 20 };

typedef struct score {
    double elpd, p_loo;
} score;

static score score_of(const study *s, const subject *who)
{
    double sum = 0, elpd = harmonic_score_of(s, who);
    for (size_t draw = 0; draw < s->draws; draw++)
        sum += exp(log_likelihood_of(s, draw, who));
    return (score){elpd, log(sum / s->draws) - elpd};
}

static bcat_loo *loo_of(const study *s)
{
    bcat_loo *loo = nullptr;
    ASSERT_OK(bcat_loo_from_fit(s->fit, nullptr, &loo, &error));
    return loo;
}

/* Some subjects get a twin that differs in one thing alone, and must not share its score. */
static study *study_with_twins(design plan)
{
    study *s = study_new(plan, SIZE, DRAWS);
    for (size_t i = SIZE / 2; i + 6 < SIZE; i += 7) {
        subject *twin = &s->subjects[i + 6];
        *twin = s->subjects[i];
        if (i % 4 == 0)
            twin->outcome = (twin->outcome + 1) % (s->causes + 1);
        else if (i % 4 == 1)
            twin->entry = has(s, LATE_ENTRY) && twin->time > 1 ? twin->entry == 0 : 0;
        else if (i % 4 == 2)
            twin->time++;
        else
            twin->sex = !twin->sex, twin->site = (twin->site + 1) % SITES;
    }
    return study_fit(s);
}

START_TEST(each_subject_is_left_out_whole)
{
    study *s = study_with_twins(designs[_i]);
    bcat_loo *loo = loo_of(s);
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_loo_pointwise(loo, &table, &error));
    int scored[SIZE] = {};
    for (size_t row = 0; row < bcat_table_rows(table); row++) {
        const subject *who = s->spells[(size_t)numbers_of(table, "row")[row]].subject;
        ck_assert_ptr_nonnull(who);
        scored[who - s->subjects]++;
        score expected = score_of(s, who);
        ASSERT_EXACT(numbers_of(table, "count")[row], who->count);
        ASSERT_EXACT(numbers_of(table, "elpd_loo")[row], expected.elpd);
        ASSERT_EXACT(numbers_of(table, "p_loo")[row], expected.p_loo);
    }
    for (size_t i = 0; i < SIZE; i++)
        ASSERT_EXACT(scored[i], s->subjects[i].outcome || s->design.coding != BCAT_CODING_OBSERVED);
    bcat_table_free(table);
    bcat_loo_free(loo);
    study_free(s);
}

typedef struct total {
    double count, sum, se;
} total;

/* A subject with a count is that many observations. */
static total total_of(const study *s, const double *values)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < s->size; i++) {
        count += s->subjects[i].count;
        sum += s->subjects[i].count * values[i];
        squares += s->subjects[i].count * values[i] * values[i];
    }
    return (total){count, sum, sqrt(count * (squares - sum * sum / count) / (count - 1))};
}

START_TEST(totals_and_differences_apply_the_counts)
{
    const char *const names[] = {"plain", "dosed"};
    const unsigned shared = BREAKS | COUNTS | LATE_ENTRY | COMPETING;
    study *studies[2];
    bcat_loo *loos[2];
    double elpd[2][SIZE], p_loo[2][SIZE], differences[SIZE];
    for (size_t m = 0; m < 2; m++) {
        const design plan = {BCAT_CODING_GEOMETRIC, shared | (m ? DOSE_AND_SEX : 0)};
        loos[m] = loo_of(studies[m] = study_fit(study_new(plan, SIZE, DRAWS)));
        for (size_t i = 0; i < SIZE; i++) {
            score own = score_of(studies[m], &studies[m]->subjects[i]);
            elpd[m][i] = own.elpd;
            p_loo[m][i] = own.p_loo;
        }
    }
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_loo_compare(2, names, (const bcat_loo *const *)loos, &table, &error));
    size_t best = total_of(studies[1], elpd[1]).sum > total_of(studies[0], elpd[0]).sum;
    ck_assert_str_eq(text_at(table, "model", 0), names[best]);
    for (size_t m = 0; m < 2; m++) {
        for (size_t i = 0; i < SIZE; i++)
            differences[i] = elpd[m][i] - elpd[best][i];
        total own = total_of(studies[m], elpd[m]), gap = total_of(studies[m], differences);
        ASSERT_EXACT(value_for(table, names[m], "elpd_loo"), own.sum);
        ASSERT_EXACT(value_for(table, names[m], "se"), own.se);
        ASSERT_EXACT(value_for(table, names[m], "p_loo"), total_of(studies[m], p_loo[m]).sum);
        ASSERT_EXACT(value_for(table, names[m], "elpd_diff"), gap.sum);
        ASSERT_EXACT(value_for(table, names[m], "se_diff"), gap.se);
        ASSERT_EXACT(value_for(table, names[m], "observations"), own.count);
        ASSERT_EXACT(value_for(table, names[m], "unreliable"), own.count);
        bcat_loo_free(loos[m]);
        study_free(studies[m]);
    }
    bcat_table_free(table);
}

RUN_TESTS({each_subject_is_left_out_whole, .cases = DESIGNS},
          {totals_and_differences_apply_the_counts})
