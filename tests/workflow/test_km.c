#include "core/random.h"
#include "support/tables.h"

enum { MOST_ROWS = 64 };

/* Outcome 0 is censoring, 1 the event, and 2 competes with it. */
typedef struct spell {
    double time, outcome, entry, count;
} spell;

static bcat_km *km_from(bcat_table *table, bcat_roles *roles, bool by_group)
{
    bcat_dataset *data;
    bcat_km *km;
    ASSERT_OK(bcat_dataset_new(table, roles, &data, &error));
    ASSERT_OK(bcat_km_new(data, by_group, &km, &error));
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return km;
}

static bcat_km *km_of(size_t rows, const spell *spells)
{
    static const char *const names[] = {"time", "outcome", "entry", "count"};
    double columns[4][MOST_ROWS];
    bool competing = false, delayed = false;
    for (size_t i = 0; i < rows; i++) {
        columns[0][i] = spells[i].time;
        columns[1][i] = spells[i].outcome;
        columns[2][i] = spells[i].entry;
        columns[3][i] = fmax(spells[i].count, 1);
        competing |= spells[i].outcome == 2;
        delayed |= spells[i].entry > 0;
    }
    bcat_table *table;
    bcat_roles *roles;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    for (size_t i = 0; i < COUNT(names); i++)
        ASSERT_OK(bcat_table_add_numbers(table, names[i], columns[i], &error));
    ASSERT_OK(bcat_roles_new("time", "outcome", competing ? "1" : nullptr, &roles, &error));
    ASSERT_OK(bcat_roles_set_count(roles, "count", &error));
    if (delayed)
        ASSERT_OK(bcat_roles_set_entry(roles, "entry", &error));
    if (competing)
        ASSERT_OK(bcat_roles_add_cause(roles, "2", &error));
    return km_from(table, roles, true);
}

typedef struct estimates {
    bcat_table *survival, *incidence, *summary;
} estimates;

static estimates estimate(bcat_km *km, size_t count, const double *times, double horizon)
{
    estimates all;
    ASSERT_OK(bcat_km_survival(km, count, times, &all.survival, &error));
    ASSERT_OK(bcat_km_incidence(km, count, times, &all.incidence, &error));
    ASSERT_OK(bcat_km_summary(km, horizon, &all.summary, &error));
    bcat_km_free(km);
    return all;
}

static void release(estimates all)
{
    bcat_table_free(all.survival);
    bcat_table_free(all.incidence);
    bcat_table_free(all.summary);
}

#define ESTIMATE(...)                                                                              \
    estimate(km_of(COUNT(((spell[]){__VA_ARGS__})), (spell[]){__VA_ARGS__}), 0, nullptr, 4)

START_TEST(events_precede_censoring)
{
    estimates km = ESTIMATE({2, 1}, {2, 0}, {3, 1});
    static const char *const first[] = {"group", "time", "at_risk", "events", "survival", "se"};
    for (size_t i = 0; i < COUNT(first); i++)
        ck_assert_str_eq(bcat_table_name(km.survival, i), first[i]);
    ck_assert_uint_eq(bcat_table_rows(km.survival), 2);
    ASSERT_NEAR(numbers_of(km.survival, "at_risk")[0], 3, 0);
    ASSERT_NEAR(numbers_of(km.survival, "censored")[0], 1, 0);
    ASSERT_NEAR(numbers_of(km.survival, "survival")[0], 2.0 / 3, 1e-15);
    ASSERT_NEAR(numbers_of(km.survival, "se")[0], 2.0 / 3 * sqrt(1.0 / 6), 1e-15);
    ASSERT_NEAR(numbers_of(km.survival, "lower")[0], 2.0 / 3 * exp(-1.959964 / sqrt(6)), 1e-7);
    ASSERT_NEAR(numbers_of(km.survival, "upper")[0], 1, 0);

    ASSERT_NEAR(numbers_of(km.survival, "survival")[1], 0, 0);
    ck_assert(isnan(numbers_of(km.survival, "se")[1]));
    ck_assert(isnan(numbers_of(km.survival, "lower")[1]));
    ck_assert(isnan(numbers_of(km.survival, "upper")[1]));
    ck_assert_ptr_nonnull(text_at(km.survival, "note", 1));
    release(km);
}
END_TEST

/* Without censoring it is the sample's median, even where the product misses one half. */
START_TEST(median_is_the_midpoint)
{
    spell spells[MOST_ROWS];
    for (size_t days = 1; days <= MOST_ROWS; days++) {
        spells[days - 1] = (spell){(double)days, 1};
        estimates km = estimate(km_of(days, spells), 0, nullptr, 100);
        ASSERT_NEAR(numbers_of(km.summary, "median")[0], (days + 1) / 2.0, 0);
        ASSERT_NEAR(numbers_of(km.summary, "restricted_mean")[0], (days + 1) / 2.0, 1e-12);
        ASSERT_NEAR(numbers_of(km.summary, "restricted_mean_se")[0],
                    sqrt((days * days - 1) / 12.0 / days), 1e-12);
        release(km);
    }
}
END_TEST

/* The curve runs straight through (0, 1), (10, 0.8) and (30, 0.4), and drops to 0.2 at 40. */
START_TEST(events_are_spread_over_their_intervals)
{
    bcat_table *table;
    bcat_roles *roles;
    ASSERT_OK(bcat_table_new(5, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "from", (double[]){0, 10, 10, 40, 50}, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "to", (double[]){10, 30, 30, 40, NAN}, &error));
    ASSERT_OK(bcat_roles_new("from", nullptr, nullptr, &roles, &error));
    ASSERT_OK(bcat_roles_set_upper(roles, "to", &error));
    const double times[] = {5, 20, 35, 40}, shares[] = {0.9, 0.6, 0.4, 0.2};
    estimates km = estimate(km_from(table, roles, true), COUNT(times), times, _i ? 20 : 50);
    for (size_t i = 0; i < COUNT(times); i++) {
        ASSERT_NEAR(numbers_of(km.survival, "survival")[i], shares[i], 1e-9);
        ASSERT_NEAR(numbers_of(km.incidence, "incidence")[i], 1 - shares[i], 1e-9);
    }
    ASSERT_NEAR(numbers_of(km.summary, "median")[0], 25, 1e-7);
    ASSERT_NEAR(numbers_of(km.summary, "restricted_mean")[0], _i ? 9 + 7 : 9 + 12 + 4 + 2, 1e-7);
    release(km);
}
END_TEST

START_TEST(median_may_not_be_reached)
{
    estimates km = ESTIMATE({1, 1}, {2, 0}, {3, 0}, {4, 0});
    ASSERT_NEAR(numbers_of(km.survival, "survival")[3], 0.75, 0);
    ck_assert(isnan(numbers_of(km.summary, "median")[0]));
    ck_assert_str_eq(text_at(km.summary, "note", 0), "the median is not reached");
    release(km);
}
END_TEST

START_TEST(rounding_does_not_break_ties)
{
    static const double units[] = {1, 1e-12, 1e12};
    double unit = units[_i];
    estimates km = ESTIMATE({(0.1 + 0.2) * unit, 1}, {0.3 * unit, 0}, {unit, 1});
    ck_assert_uint_eq(bcat_table_rows(km.survival), 2);
    ASSERT_NEAR(numbers_of(km.survival, "survival")[0], 2.0 / 3, 1e-15);
    release(km);
}
END_TEST

START_TEST(empty_spells_and_time_zero)
{
    estimates km = ESTIMATE({0, 1}, {0, 0}, {0.5, 0});
    ASSERT_NEAR(numbers_of(km.survival, "survival")[0], 2.0 / 3, 1e-15);
    release(km);

    km = ESTIMATE({2, 0, 2}, {0.3, 1}, {0.1 + 0.2, 1, 0.3}, {5, 0});
    ck_assert_uint_eq(bcat_table_rows(km.survival), 2);
    ASSERT_NEAR(numbers_of(km.survival, "at_risk")[0], 3, 0);
    ASSERT_NEAR(numbers_of(km.survival, "survival")[0], 1.0 / 3, 1e-15);
    release(km);
}
END_TEST

START_TEST(chosen_times_fall_between_and_beyond_rows)
{
    const spell spells[] = {{2, 1}, {4, 0}, {6, 1, 3}, {7, 0, 3}};
    const double times[] = {0, 2, 3, 3.5, 9};
    const double at_risk[] = {2, 2, 1, 3, 0}, events[] = {0, 1, 0, 0, 1};
    const double survival[] = {1, 0.5, 0.5, 0.5, 0.25};
    estimates km = estimate(km_of(COUNT(spells), spells), COUNT(times), times, 9);
    for (size_t i = 0; i < COUNT(times); i++) {
        ASSERT_NEAR(numbers_of(km.survival, "at_risk")[i], at_risk[i], 0);
        ASSERT_NEAR(numbers_of(km.survival, "events")[i], events[i], 0);
        ASSERT_NEAR(numbers_of(km.survival, "survival")[i], survival[i], 0);
    }
    ck_assert_str_eq(text_at(km.survival, "note", 4), "nobody is at risk");
    ASSERT_NEAR(numbers_of(km.summary, "restricted_mean")[0], 2 + 4 * 0.5 + 3 * 0.25, 0);
    release(km);
}
END_TEST

enum { DAYS = 12 };

/* The share that cause 1 ends, from each day's hazards. */
static double incidence_from(double hazards[DAYS][2])
{
    double survival = 1, incidence = 0;
    for (size_t day = 0; day < DAYS; day++) {
        incidence += survival * hazards[day][0];
        survival *= 1 - hazards[day][0] - hazards[day][1];
    }
    return incidence;
}

/* The incidence is linear in each hazard, so a difference is its exact derivative. */
static double delta_method_variance(double hazards[DAYS][2], const double *at_risk)
{
    double variance = 0, incidence = incidence_from(hazards);
    for (size_t day = 0; day < DAYS; day++) {
        double mean = 0, square = 0;
        for (size_t cause = 0; cause < 2 && at_risk[day] > 0; cause++) {
            double hazard = hazards[day][cause]++, slope = incidence_from(hazards) - incidence;
            hazards[day][cause] = hazard;
            mean += hazard * slope;
            square += hazard * slope * slope;
        }
        variance += (square - mean * mean) / fmax(at_risk[day], 1);
    }
    return variance;
}

/* Odd cases use a unit that is not whole, so that the times are sorted. */
START_TEST(incidence_with_entry_and_counts_follows_its_definition)
{
    bcat__random random = bcat__stream(_i, BCAT_STREAM_TEST, 0);
    double unit = _i % 2 ? 0.7 : 1, end = DAYS * unit, at_risk[DAYS] = {}, hazards[DAYS][2] = {};
    spell spells[40];
    for (size_t i = 0; i < COUNT(spells); i++) {
        size_t last = bcat__uniform_index(&random, DAYS), outcome = i % 3;
        size_t first = i % 2 * bcat__uniform_index(&random, last + 1);
        double count = 1 + bcat__uniform_index(&random, 4);
        spells[i] = (spell){(last + 1) * unit, outcome, first * unit, count};
        for (size_t day = first; day <= last; day++)
            at_risk[day] += count;
        if (outcome)
            hazards[last][outcome - 1] += count;
    }
    for (size_t cell = 0; cell < 2 * DAYS; cell++)
        hazards[cell / 2][cell % 2] /= fmax(at_risk[cell / 2], 1);

    estimates km = estimate(km_of(COUNT(spells), spells), 1, &end, end);
    const double *incidence = numbers_of(km.incidence, "incidence");
    ASSERT_NEAR(incidence[0], incidence_from(hazards), 1e-14);
    ASSERT_NEAR(numbers_of(km.incidence, "se")[0], sqrt(delta_method_variance(hazards, at_risk)),
                1e-13);
    ASSERT_NEAR(incidence[0] + incidence[1] + numbers_of(km.survival, "survival")[0], 1, 1e-14);
    release(km);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    bcat_km *km = km_of(1, (spell[]){{1, 1}});
    bcat_table *out;
    ASSERT_REFUSED(bcat_km_survival(km, 2, (double[]){2, 1}, &out, &error), BCAT_ERR_ARGUMENT,
                   "times[1]");
    ASSERT_REFUSED(bcat_km_incidence(km, 1, (double[]){NAN}, &out, &error), BCAT_ERR_ARGUMENT,
                   "times[0]");
    ASSERT_REFUSED(bcat_km_survival(km, 1, nullptr, &out, &error), BCAT_ERR_ARGUMENT, "NULL");
    ASSERT_REFUSED(bcat_km_summary(km, INFINITY, &out, &error), BCAT_ERR_ARGUMENT, "horizon");
    bcat_km_free(km);
}
END_TEST

/* The analyses that R's survival package made of the reference data. */
static const struct analysis {
    const char *dataset, *kind, *file, *time, *event, *value, *group, *entry;
} analyses[] = {
    {"austin", "km", "austin_cats.csv", "days_to_event", "out_event", "Adoption", "color"},
    {"austin", "aj", "austin_cats.csv", "days_to_event", "out_event", "Adoption", "color"},
    {"veteran", "km", "survival/veteran.csv", "time", "status", "1", "trt"},
    {"lung", "km", "survival/lung.csv", "time", "status", "2", "sex"},
    {"mgus2", "km", "survival/mgus2.csv", "ptime", "pstat", "1", "sex"},
    {"mgus2", "aj", "survival/mgus2.csv", "ptime", "outcome", "pcm", "sex"},
    {"heart", "km", "survival/heart.csv", "stop", "event", "1", "transplant", "start"},
};

static void add_mgus2_outcome(bcat_table *table)
{
    const char **outcomes = calloc(bcat_table_rows(table), sizeof *outcomes);
    const double *pcm = numbers_of(table, "pstat"), *death = numbers_of(table, "death");
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        outcomes[row] = pcm[row] ? "pcm" : death[row] ? "death" : "Censored";
    ASSERT_OK(bcat_table_add_text(table, "outcome", outcomes, &error));
    free(outcomes);
}

static bcat_km *km_for(const struct analysis *analysis, bool by_group)
{
    bcat_table *table = read_reference(analysis->file);
    if (strcmp(analysis->event, "outcome") == 0)
        add_mgus2_outcome(table);
    bcat_roles *roles;
    const char *level = strcmp(analysis->group, "color") == 0 ? "Black" : nullptr;
    ASSERT_OK(bcat_roles_new(analysis->time, analysis->event, analysis->value, &roles, &error));
    ASSERT_OK(bcat_roles_set_group(roles, analysis->group, level, &error));
    if (analysis->entry)
        ASSERT_OK(bcat_roles_set_entry(roles, analysis->entry, &error));
    if (strcmp(analysis->kind, "aj") == 0)
        ASSERT_OK(bcat_roles_set_censored(roles, "Censored", &error));
    return km_from(table, roles, by_group);
}

/* A term is such as "sex=F:death", and a statistic such as "se_60". */
static double our_value(bcat_km *const km[2], const char *term, const char *statistic)
{
    static const char *const columns[][2] = {{"surv", "survival"},
                                             {"cif", "incidence"},
                                             {"rmean_se", "restricted_mean_se"},
                                             {"rmean", "restricted_mean"},
                                             {"se", "se"}};
    char group[32] = "", cause[32] = "";
    const char *level = strchr(term, '='), *suffix = strrchr(statistic, '_'), *column = statistic;
    sscanf(level ? level + 1 : term, "%31[^:]:%31s", group, cause);
    const char *name = strncmp(term, "black", 5) != 0 ? group : *group == '1' ? "Black" : "other";
    for (size_t i = 0; i < COUNT(columns) && column == statistic; i++)
        if (strncmp(statistic, columns[i][0], strlen(columns[i][0])) == 0)
            column = columns[i][1];

    double time = suffix ? strtod(suffix + 1, nullptr) : 0;
    const bcat_km *source = km[level != nullptr];
    bcat_table *table;
    if (*cause)
        ASSERT_OK(bcat_km_incidence(source, 1, &time, &table, &error));
    else if (*statistic == 's')
        ASSERT_OK(bcat_km_survival(source, 1, &time, &table, &error));
    else
        ASSERT_OK(bcat_km_summary(source, time, &table, &error));
    size_t row = row_where(table, "group", name) + (*cause ? row_where(table, "cause", cause) : 0);
    double value = numbers_of(table, column)[row];
    bcat_table_free(table);
    return value;
}

START_TEST(equals_r_survival)
{
    const struct analysis *analysis = &analyses[_i];
    bcat_km *km[] = {km_for(analysis, false), km_for(analysis, true)};
    bcat_table *expected = read_reference("survival/expected.csv");
    size_t compared = 0;
    for (size_t row = 0; row < bcat_table_rows(expected); row++) {
        if (strcmp(text_at(expected, "dataset", row), analysis->dataset) != 0 ||
            strcmp(text_at(expected, "analysis", row), analysis->kind) != 0)
            continue;
        const char *term = text_at(expected, "term", row);
        const char *statistic = text_at(expected, "statistic", row);
        double ours = our_value(km, term, statistic), theirs = numbers_of(expected, "value")[row];
        ck_assert_msg(isnan(theirs) ? isnan(ours) : fabs(ours - theirs) <= 1e-9 * theirs,
                      "%s %s is %.12g, not %.12g", term, statistic, ours, theirs);
        compared++;
    }
    ck_assert_uint_ge(compared, 39);
    bcat_table_free(expected);
    bcat_km_free(km[0]);
    bcat_km_free(km[1]);
}
END_TEST

/* From R: survfit(Surv(time, status) ~ sex, lung). */
START_TEST(median_interval_equals_r_survival)
{
    estimates km = estimate(km_for(&analyses[3], true), 0, nullptr, 365);
    ASSERT_NEAR(value_for(km.summary, "1", "median_lower"), 212, 0);
    ASSERT_NEAR(value_for(km.summary, "1", "median_upper"), 310, 0);
    ASSERT_NEAR(value_for(km.summary, "2", "median_lower"), 348, 0);
    ASSERT_NEAR(value_for(km.summary, "2", "median_upper"), 550, 0);
    release(km);
}
END_TEST

RUN_TESTS({events_precede_censoring}, {median_is_the_midpoint}, {median_may_not_be_reached},
          {events_are_spread_over_their_intervals, nullptr, 2},
          {rounding_does_not_break_ties, nullptr, 3}, {empty_spells_and_time_zero},
          {chosen_times_fall_between_and_beyond_rows},
          {incidence_with_entry_and_counts_follows_its_definition, nullptr, 10},
          {bad_arguments_are_named}, {equals_r_survival, "survival/expected.csv", COUNT(analyses)},
          {median_interval_equals_r_survival, "survival/lung.csv"})
