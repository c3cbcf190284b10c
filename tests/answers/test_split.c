/* Which subjects fall in each part of a split, and how the fit to all the data scores them. */
#include "answers/definition.h"

/* With 20 draws, a LOO score is the harmonic mean of the likelihoods. */
enum { SIZE = 72, DRAWS = 20 };

typedef struct totals {
    double subjects, events, elpd;
} totals;

static totals totals_of(const study *s, size_t first_site, size_t last_site)
{
    totals sum = {};
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        if (who->site < first_site || who->site > last_site)
            continue;
        sum.subjects += who->count;
        sum.events += who->count * (who->outcome == 1);
        sum.elpd += who->count * harmonic_score_of(s, who);
    }
    return sum;
}

START_TEST(two_parts_share_the_subjects_most_evenly)
{
    const design plans[] = {{BCAT_CODING_GEOMETRIC, COUNTS | LATE_ENTRY | COMPETING},
                            {BCAT_CODING_POISSON, START_STOP}};
    study *s = study_new(plans[_i], SIZE, DRAWS);
    for (subject *who = s->subjects; who < s->subjects + s->size && has(s, COUNTS); who++)
        who->count *= who->site < 3 ? 4 : 1;
    study_fit(s);
    size_t cut = 0;
    double half = totals_of(s, 0, SITES).subjects / 2;
    for (size_t site = 1; site < SITES; site++)
        if (fabs(totals_of(s, 0, site).subjects - half) <
            fabs(totals_of(s, 0, cut).subjects - half))
            cut = site;

    bcat_split *split = nullptr;
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_split_new(s->fit, "site", 2, 1, nullptr, &split, &error));
    ASSERT_OK(bcat_split_scores(split, &table, &error));
    const char *const parts[] = {"1", "2", "all"};
    const size_t firsts[] = {0, cut + 1, 0}, lasts[] = {cut, SITES - 1, SITES - 1};
    for (size_t part = 0; part < COUNT(parts); part++) {
        totals sum = totals_of(s, firsts[part], lasts[part]);
        ck_assert_str_eq(text_at(table, "from", part), site_names[firsts[part]]);
        ck_assert_str_eq(text_at(table, "to", part), site_names[lasts[part]]);
        ASSERT_EXACT(value_for(table, parts[part], "observations"), sum.subjects);
        ASSERT_EXACT(value_for(table, parts[part], "events"), sum.events);
        ASSERT_EXACT(value_for(table, parts[part], "elpd_combined"), sum.elpd);
    }
    bcat_table_free(table);
    bcat_split_free(split);
    study_free(s);
}

/* The column has too few values for either, but only one is past the limit. */
START_TEST(the_limit_allows_100_parts)
{
    study *s = study_fit(study_new(designs[0], SIZE, DRAWS));
    bcat_split *split = nullptr;
    ASSERT_REFUSED(bcat_split_new(s->fit, "site", 100, 1, nullptr, &split, &error), BCAT_ERR_DATA,
                   "site");
    ASSERT_REFUSED(bcat_split_new(s->fit, "site", 101, 1, nullptr, &split, &error), BCAT_ERR_LIMIT,
                   "100");
    study_free(s);
}

RUN_TESTS({two_parts_share_the_subjects_most_evenly, .cases = 2}, {the_limit_allows_100_parts})
