/* Scores against their definitions, by brute force, for fits whose risks have a closed form. */
#include "core/random.h"
#include "support/analysis.h"

#include <unistd.h>

enum { ROWS = 120 };

typedef struct subjects {
    size_t rows;
    double x[ROWS], entry[ROWS], time[ROWS], upper[ROWS], status[ROWS], weight[ROWS];
} subjects;

enum { LATE = 1, WEIGHTED = 2, COMPETING = 4, INTERVALS = 8 };

constexpr double RATE = 0.1;
constexpr double OTHER_RATE = 0.05;
constexpr double EFFECT = 0.7;
constexpr double HORIZON = 6.0;

/* Times and covariates are coarse, so that ties of every kind abound. */
static subjects draw_subjects(int traits, uint64_t seed)
{
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    subjects s = {.rows = ROWS};
    for (size_t i = 0; i < ROWS; i++) {
        s.x[i] = round(2 * bcat__normal(&random)) / 2;
        s.entry[i] = traits & LATE ? (double)bcat__uniform_index(&random, 4) : 0;
        double own = ceil(bcat__exponential(&random) / (RATE * exp(EFFECT * s.x[i])));
        double other = traits & COMPETING ? ceil(bcat__exponential(&random) / OTHER_RATE) : 1e9;
        double limit = 1 + (double)bcat__uniform_index(&random, 14);
        s.status[i] = fmin(own, other) > limit ? 0 : own <= other ? 1 : 2;
        s.upper[i] = s.time[i] = s.entry[i] + fmin(fmin(own, other), limit);
        if (traits & INTERVALS && s.status[i])
            s.upper[i] += (double)bcat__uniform_index(&random, 3);
        s.weight[i] = traits & WEIGHTED ? 1 + (double)bcat__uniform_index(&random, 4) : 1;
    }
    return s;
}

static bcat_table *table_of(const subjects *s)
{
    const char *names[] = {"x", "entry", "time", "upper", "status", "w"};
    const double *columns[] = {s->x, s->entry, s->time, s->upper, s->status, s->weight};
    bcat_table *table;
    ASSERT_OK(bcat_table_new(s->rows, &table, &error));
    for (size_t i = 0; i < COUNT(names); i++)
        ASSERT_OK(bcat_table_add_numbers(table, names[i], columns[i], &error));
    return table;
}

static const char *recipe_for(int traits, const char *more)
{
    static char recipe[200];
    sprintf(recipe, "time time; event status=1%s%s%s%s%s", traits & LATE ? "; entry entry" : "",
            traits & WEIGHTED ? "; weight w" : "", traits & COMPETING ? "; censored 0" : "",
            traits & INTERVALS ? "; upper upper" : "", more);
    return recipe;
}

/* Constant hazards in continuous time, known exactly. */
static bcat_fit *true_fit(int traits)
{
    subjects s = draw_subjects(traits & COMPETING, 99);
    bcat_model *model = model_of(table_of(&s), BCAT_CODING_POISSON,
                                 recipe_for(traits & COMPETING, "; x x; breaks none"));
    ck_assert_uint_eq(bcat_model_parameters(model), traits & COMPETING ? 4 : 2);
    return fit_at(model, (double[]){log(RATE), EFFECT, log(OTHER_RATE), 0});
}

static double true_risk(int traits, double x)
{
    double own = RATE * exp(EFFECT * x), all = own + (traits & COMPETING ? OTHER_RATE : 0);
    return own / all * -expm1(-all * HORIZON);
}

/* The chance of being uncensored just before `time` from entry. An outcome precedes censoring. */
static double uncensored(const subjects *s, double time)
{
    double chance = 1;
    for (double day = 1; day < time; day++) {
        double could = 0, were = 0;
        for (size_t i = 0; i < s->rows; i++) {
            double length = s->time[i] - s->entry[i];
            were += s->weight[i] * (length == day && !s->status[i]);
            could += s->weight[i] * (length > day || (length == day && !s->status[i]));
        }
        chance *= 1 - were / could;
    }
    return chance;
}

static double plain_concordance(const subjects *s)
{
    double right = 0, pairs = 0, seen[ROWS];
    for (size_t i = 0; i < s->rows; i++)
        seen[i] = uncensored(s, s->time[i] - s->entry[i]);
    for (size_t i = 0; i < s->rows; i++)
        for (size_t j = 0; j < s->rows && s->status[i] == 1; j++) {
            double at = s->upper[i];
            bool open = !s->status[j] || s->upper[j] > s->time[j];
            double weight = s->entry[j] < at && (s->time[j] > at || (s->time[j] == at && open));
            if (s->status[j] == 2 && s->time[j] <= at)
                weight = seen[i] / seen[j];
            weight *= s->weight[i] * s->weight[j];
            pairs += weight;
            right += weight * (s->x[i] > s->x[j] ? 1 : s->x[i] == s->x[j] ? 0.5 : 0);
        }
    return right / pairs;
}

static const char *const measures[] = {"concordance", "brier", "brier_reference", "brier_skill",
                                       "observed_over_expected"};

static void plain_scores(const subjects *s, int traits, double *scores)
{
    double total = 0, brier = 0, share = 0, expected = 0;
    for (size_t i = 0; i < s->rows; i++) {
        double length = s->time[i] - s->entry[i], risk = true_risk(traits, s->x[i]);
        bool ended = s->status[i] && length <= HORIZON, event = ended && s->status[i] == 1;
        double weight = ended               ? s->weight[i] / uncensored(s, length)
                        : length >= HORIZON ? s->weight[i] / uncensored(s, HORIZON)
                                            : 0;
        total += s->weight[i];
        brier += weight * (event - risk) * (event - risk);
        share += weight * event;
        expected += s->weight[i] * risk;
    }
    scores[0] = plain_concordance(s);
    scores[1] = brier / total;
    scores[2] = share / total * (1 - share / total);
    scores[3] = 1 - scores[1] / scores[2];
    scores[4] = share / expected;
}

static bcat_table *scores_of(const bcat_fit *fit, bcat_table *table, const char *recipe,
                             double horizon, bcat_table **calibration)
{
    bcat_dataset *data;
    bcat_table *scores;
    ASSERT_OK(try_dataset(table, recipe, &data));
    ASSERT_OK(bcat_fit_validate(fit, data, horizon, nullptr, &scores, calibration, &error));
    bcat_dataset_free(data);
    return scores;
}

static const int kinds[] = {0,         LATE,
                            WEIGHTED,  LATE | WEIGHTED,
                            COMPETING, COMPETING | WEIGHTED,
                            INTERVALS, INTERVALS | LATE};

START_TEST(scores_and_their_errors_follow_the_definitions)
{
    int traits = kinds[_i];
    subjects s = draw_subjects(traits, _i);
    bcat_fit *fit = true_fit(traits);
    bcat_table *scores = scores_of(fit, table_of(&s), recipe_for(traits, ""), HORIZON, nullptr);
    double expected[COUNT(measures)], moved[COUNT(measures)], variance[COUNT(measures)] = {};
    plain_scores(&s, traits, expected);
    for (size_t row = 0; row < ROWS; row++) {
        s.weight[row] *= 1 + 1e-6;
        plain_scores(&s, traits, moved);
        s.weight[row] /= 1 + 1e-6;
        for (size_t i = 0; i < COUNT(measures); i++)
            variance[i] += pow((moved[i] - expected[i]) / 1e-6, 2);
    }
    for (size_t i = 0; i < COUNT(measures); i++) {
        if (i > 0 && traits & INTERVALS) {
            ck_assert(isnan(value_for(scores, measures[i], "value")));
            ck_assert(strstr(text_at(scores, "note", i), "intervals"));
            continue;
        }
        /* Weights are kept in single precision. Competing pairs take theirs as known. */
        double slack = i == 0 && traits & COMPETING ? 0.02 : 1e-5;
        ASSERT_NEAR(value_for(scores, measures[i], "value"), expected[i], 1e-7);
        ASSERT_NEAR(value_for(scores, measures[i], "se") / sqrt(variance[i]), 1, slack);
    }
    bcat_table_free(scores);
    bcat_fit_free(fit);
}
END_TEST

static void assert_same_columns(bcat_table *a, bcat_table *b)
{
    ck_assert_uint_eq(bcat_table_rows(a), bcat_table_rows(b));
    for (size_t column = 0; column < bcat_table_columns(a); column++)
        for (size_t row = 0; bcat_table_numbers(a, column) && row < bcat_table_rows(a); row++)
            ASSERT_NEAR(bcat_table_numbers(a, column)[row], bcat_table_numbers(b, column)[row],
                        1e-10);
    bcat_table_free(a);
    bcat_table_free(b);
}

/* Each subject again, as counted rows or as a row for each day. */
START_TEST(the_layout_of_the_rows_changes_nothing)
{
    subjects s = draw_subjects(LATE | WEIGHTED, 20);
    char *csv, *other;
    size_t sizes[2];
    FILE *plain = open_memstream(&csv, &sizes[0]), *laid_out = open_memstream(&other, &sizes[1]);
    fputs("x,entry,time,status\n", plain);
    fputs("x,entry,time,status,n\n", laid_out);
    for (size_t i = 0; i < ROWS; i++) {
        for (int copy = 0; copy < (_i ? 1 : s.weight[i]); copy++)
            fprintf(plain, "%g,%g,%g,%g\n", s.x[i], s.entry[i], s.time[i], s.status[i]);
        for (double to = s.time[i]; to > s.entry[i]; to = _i ? to - 1 : 0)
            fprintf(laid_out, "%g,%g,%g,%g,%g\n", s.x[i], _i ? to - 1 : s.entry[i], to,
                    to == s.time[i] ? s.status[i] : 0, _i ? (double)i : s.weight[i]);
    }
    fclose(plain);
    fclose(laid_out);
    bcat_fit *fit = true_fit(0);
    bcat_table *groups[2];
    bcat_table *expected = scores_of(fit, table_from(csv), recipe_for(LATE, ""), 0, &groups[0]);
    assert_same_columns(scores_of(fit, table_from(other),
                                  recipe_for(LATE, _i ? "; subject n" : "; count n"), 0,
                                  &groups[1]),
                        expected);
    assert_same_columns(groups[0], groups[1]);
    bcat_fit_free(fit);
    free(csv);
    free(other);
}
END_TEST

START_TEST(a_change_of_covariates_censors)
{
    bcat_fit *fit = true_fit(0);
    bcat_table *scores = scores_of(fit,
                                   table_from("n,x,entry,time,status\n1,0,0,2,0\n1,3,2,4,1\n"
                                              "2,0,0,3,1\n3,1,0,9,0\n"),
                                   recipe_for(LATE, "; subject n"), HORIZON, nullptr);
    /* The second subject's event ranks below both rows then at risk; the first's is on top. */
    ASSERT_NEAR(value_for(scores, "concordance", "value"), 1.0 / 3, 1e-12);
    ASSERT_NEAR(value_for(scores, "brier", "value"),
                (pow(1 - true_risk(0, 0), 2) + pow(true_risk(0, 1), 2)) / 2, 1e-12);
    ck_assert(strstr(text_at(scores, "note", 1), "first change"));
    bcat_table_free(scores);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(a_group_shows_its_own_incidence)
{
    subjects s = draw_subjects(COMPETING, 30);
    for (size_t i = 0; i < ROWS; i++)
        s.x[i] = s.x[i] > 0;
    bcat_fit *fit = true_fit(COMPETING);
    bcat_table *groups, *curve;
    bcat_table_free(scores_of(fit, table_of(&s), recipe_for(COMPETING, ""), HORIZON, &groups));
    bcat_dataset *data;
    bcat_km *km;
    ASSERT_OK(try_dataset(table_of(&s), recipe_for(COMPETING, "; by x"), &data));
    ASSERT_OK(bcat_km_new(data, true, &km, &error));
    ASSERT_OK(bcat_km_incidence(km, 1, (double[]){HORIZON}, &curve, &error));
    ck_assert_uint_eq(bcat_table_rows(groups), 2);
    for (size_t group = 0; group < 2; group++) {
        size_t row = row_where(curve, "group", group ? "1" : "0");
        double share = numbers_of(curve, "incidence")[row], se = numbers_of(curve, "se")[row];
        ASSERT_NEAR(numbers_of(groups, "predicted")[group], true_risk(COMPETING, group), 1e-12);
        ASSERT_NEAR(numbers_of(groups, "observed")[group], share, 1e-12);
        ASSERT_NEAR(numbers_of(groups, "se")[group], se, 1e-12);
        /* Wilson's limits lie within half an error of Wald's at these sizes. */
        ASSERT_NEAR(numbers_of(groups, "lower")[group], share - 1.96 * se, se / 2);
        ASSERT_NEAR(numbers_of(groups, "upper")[group], share + 1.96 * se, se / 2);
    }
    bcat_table_free(groups);
    bcat_table_free(curve);
    bcat_km_free(km);
    bcat_dataset_free(data);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(what_cannot_be_scored_says_why)
{
    bcat_fit *fit = true_fit(0), *loaded;
    char path[] = "/tmp/validation-XXXXXX";
    close(mkstemp(path));
    ASSERT_OK(bcat_fit_save(fit, path, &error));
    ASSERT_OK(bcat_fit_load(path, &loaded, &error));
    remove(path);
    const char *csv = "x,time,status\n1,2,1\n,3,2\n0,4,0\n";
    bcat_table *groups, *scores = scores_of(loaded, table_from(csv), recipe_for(0, ""), 5, &groups);
    ASSERT_NEAR(value_for(scores, "concordance", "value"), 1, 0);
    ck_assert(strstr(text_at(scores, "note", 0), "line 3, \"x\" is missing"));
    ck_assert(isnan(value_for(scores, "brier", "value")) && bcat_table_rows(groups) == 0);
    ck_assert(strstr(text_at(scores, "note", 1), "nobody was followed to the horizon"));
    bcat_table_free(scores);
    bcat_table_free(groups);

    static const char *const others[][3] = {
        {"x,time,status\n1,2,1\n0,3,2\n0,4,0\n", "time time; event status=1; censored 0",
         "compete"},
        {"x,time,status\n1,2,1\n0,3,2\n", "time time; event status=2", "the event is \"1\""},
        {"x,time\n,2\n,3\n", "time time; event", "no row can be predicted"},
        {"y,time\n1,2\n0,3\n", "time time; event", "no column \"x\""}};
    for (size_t i = 0; i < COUNT(others); i++) {
        bcat_dataset *data;
        ASSERT_OK(try_dataset(table_from(others[i][0]), others[i][1], &data));
        ASSERT_REFUSED(bcat_fit_validate(fit, data, 0, nullptr, &scores, nullptr, &error),
                       BCAT_ERR_DATA, others[i][2]);
        bcat_dataset_free(data);
    }
    ASSERT_REFUSED(bcat_fit_validate(fit, nullptr, NAN, nullptr, &scores, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "horizon");
    ASSERT_REFUSED(bcat_fit_validate(loaded, nullptr, 0, nullptr, &scores, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "training rows");
    ASSERT_REFUSED(bcat_fit_cross_validate(loaded, 0, 0, 1, nullptr, &scores, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "training rows");
    ASSERT_REFUSED(bcat_fit_cross_validate(fit, 0, 1, 1, nullptr, &scores, nullptr, &error),
                   BCAT_ERR_ARGUMENT, "folds");
    ASSERT_REFUSED(bcat_fit_cross_validate(fit, 0, 61, 1, nullptr, &scores, nullptr, &error),
                   BCAT_ERR_DATA, "122 subjects");
    bcat_fit_free(loaded);
    bcat_fit_free(fit);
}
END_TEST

/* A level for each subject fits its own rows well, and says nothing of anyone else. Each has a row
 * for each day, which would give its level away if folds parted them. */
START_TEST(cross_validation_sees_through_an_overfit)
{
    subjects s = draw_subjects(0, 40);
    char *csv;
    size_t size;
    FILE *file = open_memstream(&csv, &size);
    fputs("n,entry,time,status\n", file);
    for (size_t i = 0; i < 60; i++)
        for (double to = 1; to <= s.time[i]; to++)
            fprintf(file, "%zu,%g,%g,%g\n", i, to - 1, to, to == s.time[i] ? s.status[i] : 0);
    fclose(file);
    bcat_fit *fit = fit_of(model_of(table_from(csv), BCAT_CODING_POISSON,
                                    recipe_for(LATE, "; subject n; category n; breaks none")));
    bcat_table *own, *crossed;
    ASSERT_OK(bcat_fit_validate(fit, nullptr, HORIZON, nullptr, &own, nullptr, &error));
    ASSERT_OK(bcat_fit_cross_validate(fit, HORIZON, 0, 1, nullptr, &crossed, nullptr, &error));
    ck_assert_double_gt(value_for(own, "concordance", "value"), 0.9);
    ASSERT_NEAR(value_for(crossed, "concordance", "value"), 0.5,
                4 * value_for(crossed, "concordance", "se"));
    ck_assert_double_gt(value_for(own, "brier_skill", "value"), 0.3);
    ck_assert_double_lt(value_for(crossed, "brier_skill", "value"), 0.1);
    ASSERT_NEAR(value_for(crossed, "brier", "subjects"), 60, 0);
    bcat_table_free(own);
    bcat_table_free(crossed);
    bcat_fit_free(fit);
    free(csv);
}
END_TEST

/* With two parameters and many subjects, a refit is as good as the truth. The first case counts
 * its subjects, and the second has so many rows that one fold is enough. */
START_TEST(cross_validation_finds_the_true_scores)
{
    enum { COPIES = 200 };
    subjects s = draw_subjects(0, 50);
    size_t *rows = calloc(COPIES * ROWS, sizeof *rows);
    for (size_t i = 0; i < COPIES * ROWS; i++)
        s.weight[rows[i] = i % ROWS] = _i ? 1 : COPIES;
    bcat_table *few = table_of(&s), *table, *own, *crossed[2];
    ASSERT_OK(bcat_table_subset(few, _i ? COPIES * ROWS : ROWS, rows, &table, &error));
    bcat_fit *fit = fit_of(
        model_of(table, BCAT_CODING_GEOMETRIC, recipe_for(0, "; count w; x x; breaks none")));
    ASSERT_OK(bcat_fit_validate(fit, nullptr, HORIZON, nullptr, &own, nullptr, &error));
    for (size_t i = 0; i < 2; i++) {
        bcat_control *control;
        ASSERT_OK(bcat_control_new(&control, &error));
        ASSERT_OK(bcat_control_set_threads(control, 1 + 2 * i, &error));
        ASSERT_OK(
            bcat_fit_cross_validate(fit, HORIZON, 0, 1, control, &crossed[i], nullptr, &error));
        bcat_control_free(control);
    }
    ASSERT_NEAR(value_for(own, "concordance", "value"), plain_concordance(&s), 1e-12);
    ASSERT_NEAR(value_for(crossed[0], "brier", "folds"), _i ? 1 : 5, 0);
    ASSERT_NEAR(value_for(crossed[0], "brier", "subjects"), COPIES * ROWS / (_i ? 5.0 : 1), 0);
    for (size_t i = 0; i < COUNT(measures); i++)
        ASSERT_NEAR(value_for(crossed[0], measures[i], "value"),
                    value_for(own, measures[i], "value"),
                    (_i ? 4 : 1) * value_for(crossed[0], measures[i], "se") + 1e-12);
    assert_same_columns(crossed[0], crossed[1]);
    bcat_table_free(own);
    bcat_table_free(few);
    bcat_fit_free(fit);
    free(rows);
}
END_TEST

START_TEST(alike_subjects_of_different_folds_are_one_group)
{
    subjects s = draw_subjects(0, 60);
    for (size_t i = 0; i < ROWS; i++)
        s.x[i] = i < 10;
    bcat_fit *fit = fit_of(model_of(table_of(&s), BCAT_CODING_POISSON, recipe_for(0, "; by x")));
    bcat_table *groups;
    ASSERT_OK(bcat_fit_cross_validate(fit, HORIZON, 0, 1, nullptr, nullptr, &groups, &error));
    for (size_t row = 0; row < bcat_table_rows(groups); row++)
        ASSERT_NEAR(fabs(numbers_of(groups, "subjects")[row] - 60), 50, 0);
    ck_assert_uint_eq(bcat_table_rows(groups), 2);
    bcat_table_free(groups);
    bcat_fit_free(fit);
}
END_TEST

/* R's coxph gives these. Its baseline and its effects differ a little from the posterior's. */
START_TEST(gbsg_scores_as_in_r)
{
    bcat_table *table = read_reference("survival/gbsg.csv"), *scores;
    bcat_fit *fit;
    ASSERT_OK(bcat_fit_formula(table, "Surv(rfstime, status) ~ hormon + age + nodes", 1, nullptr,
                               &fit, &error));
    ASSERT_OK(bcat_fit_validate(fit, nullptr, 1825, nullptr, &scores, nullptr, &error));
    ASSERT_NEAR(value_for(scores, "concordance", "value"), 0.6536537, 0.002);
    ASSERT_NEAR(value_for(scores, "concordance", "se"), 0.01616, 0.0002);
    ASSERT_NEAR(value_for(scores, "brier", "value"), 0.223877, 0.001);
    bcat_table_free(scores);
    bcat_table_free(table);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({scores_and_their_errors_follow_the_definitions, nullptr, COUNT(kinds)},
          {the_layout_of_the_rows_changes_nothing, nullptr, 2}, {a_change_of_covariates_censors},
          {a_group_shows_its_own_incidence}, {what_cannot_be_scored_says_why},
          {cross_validation_sees_through_an_overfit},
          {cross_validation_finds_the_true_scores, nullptr, 2},
          {alike_subjects_of_different_folds_are_one_group},
          {gbsg_scores_as_in_r, "survival/gbsg.csv"})
