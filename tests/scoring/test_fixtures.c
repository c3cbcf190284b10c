/* Users keep their saved fits, so every release must open those in fixtures/ and give the answers
 * that are stored beside them. Never replace a fit there. With BAYESCAT_ADD_FIXTURES set, the suite
 * writes the files that a new model lacks. */
#include "scoring/folder.h"
#include "scoring/patients.h"

#include <glob.h>
#include <unistd.h>

/* No pooled level is new, since its answer would be a random draw. */
static const char ROWS[] = "age,dose,sex,ward,clinic,born\n"
                           "50,0.5,F,East,Oak,1970-03-01\n"
                           "75,4.5,M,West,Birch,1944-12-31\n"
                           "61,2,,North,Elm,1959-06-15\n";

/* What the patients' models leave out of the format. */
static const named_model others[] = {
    {"dates", BCAT_CODING_AUTO,
     "time left; event died; origin came; by ward=East; category sex; keep sex; x born; breaks 9; "
     "step 1"},
    {"recurring", BCAT_CODING_AUTO,
     "time stop; event died; entry start; subject id; x age; breaks 20; step 0.5"},
    {"late-entry", BCAT_CODING_AUTO,
     "time stop; event died; entry start; x age; baseline spline; breaks 25; cure"},
};

static bcat_table *visits(void)
{
    static char csv[8192] = "id,start,stop,came,left,died,ward,sex,age,born\n";
    csv[strcspn(csv, "\n") + 1] = '\0';
    for (int i = 0; i < 84; i++)
        sprintf(csv + strlen(csv), "%d,%d,%.1f,2020-01-01,2020-01-%02d,%d,%s,%s,%d,%d-05-01\n",
                i / 3, 3 + i % 3 * 20, 4.5 + i % 3 * 20 + i * i % 17, 1 + i * 11 % 28, i % 5 > 1,
                (const char *[]){"East", "West", "North", "East"}[i % 4],
                (const char *[]){"M", "F", "", "F", "M", "M", "F"}[i % 7], 40 + i / 3,
                1980 - i / 3);
    return table_from(csv);
}

/* Valid until the next call. */
static const char *path_of(const char *name, const char *extension)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s.%s", FIXTURES, name, extension);
    return path;
}

static void add_fixture(const named_model *model, bool of_patients)
{
    bcat_fit *fit = nullptr;
    if (access(path_of(model->name, "bcat"), F_OK) != 0) {
        /* One has draws enough for the scorer's fastest way, so that the fuzzer reaches it. */
        fit = brief_fit(
            model_of(of_patients ? patients(200, 1) : visits(), model->coding, model->recipe),
            strcmp(model->name, "weibull") == 0 ? 64 : 4);
        ASSERT_OK(bcat_fit_save(fit, path_of(model->name, "bcat"), &error));
    } else {
        ASSERT_OK(bcat_fit_load(path_of(model->name, "bcat"), &fit, &error));
    }
    bcat_table *answers = answers_of(fit, ROWS, 0), *kept = nullptr;
    ASSERT_OK(bcat_table_new(bcat_table_rows(answers), &kept, &error));
    const char *const columns[] = {"group", "quantity", "at", "mean"};
    for (size_t i = 0, column; i < COUNT(columns); i++) {
        ASSERT_OK(bcat_table_find(answers, columns[i], &column, &error));
        ASSERT_OK(bcat_table_add_column(kept, columns[i], answers, column, &error));
    }
    ASSERT_OK(bcat_table_write_csv(kept, path_of(model->name, "csv"), &error));
    bcat_table_free(kept);
    bcat_table_free(answers);
    bcat_fit_free(fit);
}

START_TEST(every_model_has_a_fixture)
{
    for (size_t i = 0; i < MODELS + COUNT(others); i++) {
        const named_model *model = i < MODELS ? &models[i] : &others[i - MODELS];
        if (getenv("BAYESCAT_ADD_FIXTURES") && access(path_of(model->name, "csv"), F_OK) != 0)
            add_fixture(model, i < MODELS);
        ck_assert_msg(access(path_of(model->name, "bcat"), R_OK) == 0, "%s has none", model->name);
    }
}
END_TEST

static void assert_stored_answers(char *path)
{
    bcat_fit *fit = nullptr;
    bcat_table *stored = nullptr;
    ASSERT_OK(bcat_fit_load(path, &fit, &error));
    strcpy(strrchr(path, '.'), ".csv");
    ASSERT_OK(bcat_table_read_csv(path, &stored, &error));
    bcat_table *answers = answers_of(fit, ROWS, 0);
    ck_assert_uint_eq(bcat_table_rows(answers), bcat_table_rows(stored));
    for (size_t row = 0; row < bcat_table_rows(stored); row++) {
        double now = numbers_of(answers, "mean")[row], then = numbers_of(stored, "mean")[row];
        /* That leaves room for another instruction set, and for a better quadrature. */
        if (isnan(then) ? !isnan(now) : now != then && !(fabs(now / then - 1) < 1e-6))
            ck_abort_msg("%s, line %zu: %.9g is now %.9g", path, row + 2, then, now);
    }
    bcat_table_free(answers);
    bcat_table_free(stored);
    bcat_fit_free(fit);
}

START_TEST(every_fixture_gives_its_stored_answers)
{
    glob_t found;
    ck_assert_int_eq(glob(path_of("*", "bcat"), 0, nullptr, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_stored_answers(found.gl_pathv[i]);
    globfree(&found);
}
END_TEST

START_TEST(a_lone_row_may_lack_its_date)
{
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_fit_load(path_of("dates", "bcat"), &fit, &error));
    bcat_table *answers = answers_of(fit, "ward,born,sex\nEast,,F\n", 0);
    ck_assert_str_eq(text_at(answers, "note", 0), "\"born\" is missing");
    bcat_table_free(answers);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({every_model_has_a_fixture}, {every_fixture_gives_its_stored_answers},
          {a_lone_row_may_lack_its_date})
