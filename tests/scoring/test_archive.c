#include "scoring/checksum.h"
#include "scoring/patients.h"

#include <unistd.h>

typedef struct saved {
    size_t size;
    unsigned char *bytes;
} saved;

static saved save(const bcat_fit *fit)
{
    saved s;
    ASSERT_OK(bcat_fit_save_bytes(fit, 0, nullptr, &s.size, &error));
    s.bytes = malloc(s.size);
    ASSERT_OK(bcat_fit_save_bytes(fit, s.size, s.bytes, &s.size, &error));
    return s;
}

static bcat_fit *reloaded(const bcat_fit *fit)
{
    saved s = save(fit);
    bcat_fit *loaded = nullptr;
    ASSERT_OK(bcat_fit_load_bytes(s.size, s.bytes, &loaded, &error));
    saved again = save(loaded);
    ck_assert(again.size == s.size && memcmp(again.bytes, s.bytes, s.size) == 0);
    free(s.bytes);
    free(again.bytes);
    return loaded;
}

static bcat_fit *thinned(bcat_fit *whole, size_t draws)
{
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_fit_thin(whole, draws, &fit, &error));
    bcat_fit_free(whole);
    return fit;
}

static const char NEW_ROWS[] = "age,dose,sex,ward,clinic\n"
                               "50,0.5,F,East,Oak\n"
                               "95,7,M,West,Birch\n"
                               "61,2,M,North,Willow\n"
                               ",1,F,South,Elm\n";

static void assert_same_and_free(bcat_table *a, bcat_table *b)
{
    assert_same_tables(a, b);
    bcat_table_free(a);
    bcat_table_free(b);
}

START_TEST(a_loaded_fit_answers_exactly_as_the_original)
{
    bcat_status (*const reports[])(const bcat_fit *, bcat_table **, bcat_error *) = {
        bcat_fit_effects, bcat_fit_smooths, bcat_fit_approximation};
    bcat_fit *fit = brief_fit(model_of_patients(&models[_i], 100), 40), *loaded = reloaded(fit);
    for (int waited = 0; waited <= 15; waited += 15)
        assert_same_and_free(answers_of(fit, NEW_ROWS, waited),
                             answers_of(loaded, NEW_ROWS, waited));
    for (size_t i = 0; i < COUNT(reports); i++) {
        bcat_table *own = nullptr, *other = nullptr;
        ck_assert_int_eq(reports[i](fit, &own, nullptr), reports[i](loaded, &other, nullptr));
        assert_same_and_free(own, other);
    }
    bcat_fit_free(fit);
    bcat_fit_free(loaded);
}
END_TEST

START_TEST(a_file_keeps_the_diagnostics_and_does_not_grow_with_the_rows)
{
    const named_model model = {"", BCAT_CODING_AUTO, "time time; event died; by sex; breaks 20"};
    bcat_fit *few = fit_of(model_of_patients(&model, 100)), *loaded = nullptr;
    bcat_fit *many = fit_of(model_of_patients(&model, 20000));
    char path[] = "/tmp/bayescat-fit-XXXXXX";
    close(mkstemp(path));
    ASSERT_OK(bcat_fit_save(many, path, &error));
    ASSERT_OK(bcat_fit_load(path, &loaded, &error));
    unlink(path);
    bcat_table *tables[2][2];
    for (size_t i = 0; i < 2; i++) {
        const bcat_draws *draws = bcat_fit_draws(i ? loaded : many);
        bool trusted;
        ASSERT_OK(bcat_draws_summary(draws, &tables[i][0], &error));
        ASSERT_OK(bcat_draws_diagnose(draws, &trusted, &tables[i][1], &error));
    }
    assert_same_and_free(tables[0][0], tables[1][0]);
    assert_same_and_free(tables[0][1], tables[1][1]);
    ck_assert_mem_eq(bcat_draws_statistic(bcat_fit_draws(many), BCAT_STAT_ENERGY),
                     bcat_draws_statistic(bcat_fit_draws(loaded), BCAT_STAT_ENERGY), 4000);
    size_t sizes[2];
    ASSERT_OK(bcat_fit_save_bytes(few, 0, nullptr, &sizes[0], &error));
    ASSERT_OK(bcat_fit_save_bytes(many, 0, nullptr, &sizes[1], &error));
    ASSERT_NEAR((double)sizes[1], (double)sizes[0], 8); /* A count may take more bytes. */
    ASSERT_REFUSED(bcat_fit_save_bytes(few, 10, path, sizes, &error), BCAT_ERR_ARGUMENT,
                   "capacity");
    ASSERT_REFUSED(bcat_fit_save(few, "/no/such/folder/fit", &error), BCAT_ERR_IO, "cannot write");
    bcat_fit_free(loaded);
    ASSERT_REFUSED(bcat_fit_load(path, &loaded, &error), BCAT_ERR_IO, path);
    bcat_fit_free(few);
    bcat_fit_free(many);
}
END_TEST

START_TEST(a_question_that_needs_the_training_rows_says_so)
{
    bcat_fit *fit = brief_fit(model_of_patients(&models[0], 100), 20), *loaded = reloaded(fit);
    bcat_table *table;
    bcat_waits *waits;
    bcat_apc *apc;
    bcat_loo *loo;
    double value[40];
    ASSERT_OK(bcat_waits_new(loaded, &waits, &error));
#define NEEDS_ROWS(call) ASSERT_REFUSED(call, BCAT_ERR_ARGUMENT, "needs the training rows")
    NEEDS_ROWS(bcat_waits_summary(waits, 30, &table, &error));
    NEEDS_ROWS(bcat_waits_set_contrast(waits, "age", &error));
    NEEDS_ROWS(bcat_fit_impute(loaded, nullptr, &table, &error));
    NEEDS_ROWS(bcat_fit_apc(loaded, BCAT_QUANTITY_MEAN, 30, &apc, &error));
    NEEDS_ROWS(bcat_loo_from_fit(loaded, nullptr, &loo, &error));
    NEEDS_ROWS(bcat_fit_log_likelihood(loaded, 0, 1, value, &error));
    bcat_waits_free(waits);
    bcat_fit_free(fit);
    bcat_fit_free(loaded);
}
END_TEST

START_TEST(a_cut_damaged_or_newer_file_is_refused)
{
    bcat_fit *fit = thinned(fit_of(model_of_patients(&models[3], 100)), 4), *loaded;
    saved s = save(fit);
    for (size_t i = 0; i < s.size; i++) {
        if (bcat_fit_load_bytes(i, s.bytes, &loaded, &error) != BCAT_ERR_DATA ||
            !strstr(error.message, i ? "cut short" : "not a saved fit"))
            ck_abort_msg("cut at %zu: %s", i, error.message);
        s.bytes[i] ^= 1 << i % 8;
        if (bcat_fit_load_bytes(s.size, s.bytes, &loaded, &error) != BCAT_ERR_DATA || loaded)
            ck_abort_msg("byte %zu may change", i);
        s.bytes[i] ^= 1 << i % 8;
    }
    ASSERT_REFUSED(bcat_fit_load_bytes(8, "time,age", &loaded, &error), BCAT_ERR_DATA,
                   "not a saved fit");
    ASSERT_REFUSED(bcat_fit_load("/dev/zero", &loaded, &error), BCAT_ERR_DATA, "not a saved fit");
    ((char *)memmem(s.bytes, s.size, "version", 7))[7] = 2;
    mend_checksum(s.size, s.bytes);
    ASSERT_REFUSED(bcat_fit_load_bytes(s.size, s.bytes, &loaded, &error), BCAT_ERR_DATA,
                   "version 2, which is newer");
    free(s.bytes);
    bcat_fit_free(fit);
}
END_TEST

/* Each of the model's names repeats the column's, and the file is cut before it spells them out. */
START_TEST(a_small_file_cannot_claim_much_memory)
{
    enum { LEVELS = 200, NAME = 20000 };
    static char name[NAME];
    static double codes[LEVELS], ones[LEVELS];
    for (size_t i = 0; i < LEVELS; i++)
        codes[i] = (double)i, ones[i] = 1;
    memset(name, 'x', NAME - 1);
    bcat_table *table = nullptr;
    bcat_roles *roles = nullptr;
    bcat_dataset *data = nullptr;
    bcat_model *model = nullptr;
    ASSERT_OK(bcat_table_new(LEVELS, &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, name, codes, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "time", ones, &error));
    ASSERT_OK(bcat_roles_new("time", nullptr, nullptr, &roles, &error));
    ASSERT_OK(bcat_roles_add_category(roles, name, nullptr, &error));
    ASSERT_OK(bcat_dataset_new(table, roles, &data, &error));
    ASSERT_OK(bcat_model_new(data, BCAT_CODING_AUTO, nullptr, &model, &error));
    bcat_fit *fit = fit_at(model, (double[LEVELS + 8]){}), *loaded = reloaded(fit);
    bcat_fit_free(loaded);
    saved s = save(fit);
    constexpr size_t CLOSING = 11;
    unsigned char *cut = memmem(s.bytes, s.size, "posterior", 9);
    memmove(cut, s.bytes + s.size - CLOSING, CLOSING);
    s.size = (size_t)(cut - s.bytes) + CLOSING;
    mend_checksum(s.size, s.bytes);
    ASSERT_REFUSED(bcat_fit_load_bytes(s.size, s.bytes, &loaded, &error), BCAT_ERR_LIMIT,
                   "far more than it holds");
    free(s.bytes);
    bcat_fit_free(fit);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    bcat_table_free(table);
}
END_TEST

#define DEATHS "time time; event outcome=Death; x age; "

static const struct {
    const char *drawn, *joined, *refusal;
} pairs[] = {
    {DEATHS "smooth dose; baseline spline", DEATHS "smooth dose; baseline spline", nullptr},
    {DEATHS "breaks none", DEATHS "x dose; breaks none", "no variable is named \"beta[dose]\""},
    {DEATHS "x dose; breaks none", DEATHS "breaks none", "they hold beta[dose]"},
    {DEATHS "pooled clinic; breaks none", DEATHS "breaks none", "they hold tau[clinic]"},
    {DEATHS "baseline weibull", DEATHS "baseline exponential", "they hold shape"},
    {DEATHS "baseline weibull; cure", DEATHS "baseline weibull", "they hold cure_logit"},
    {DEATHS "baseline weibull", DEATHS "baseline gompertz", "the names agree"},
    {DEATHS "baseline spline; breaks 9", DEATHS "baseline spline; breaks 20", "the names agree"},
    {DEATHS "breaks none", "time time; event outcome=Transfer; x age; breaks none", "names agree"},
    {"time days; event died; x age; baseline weibull; step 1",
     "time days; event died; x age; baseline weibull; step 0", "the names agree"},
};

START_TEST(only_its_own_model_takes_a_fits_draws)
{
    bcat_fit *fit = brief_fit(model_of(patients(60, 1), BCAT_CODING_AUTO, pairs[_i].drawn), 8);
    bcat_model *model = model_of(patients(60, 1), BCAT_CODING_AUTO, pairs[_i].joined);
    bcat_fit *fits[] = {fit, reloaded(fit), thinned(reloaded(fit), 4)}, *joined = nullptr;
    for (size_t i = 0; i < COUNT(fits); i++) {
        if (pairs[_i].refusal)
            ASSERT_REFUSED(bcat_fit_new(model, bcat_fit_draws(fits[i]), &joined, &error),
                           BCAT_ERR_DATA, pairs[_i].refusal);
        else
            ASSERT_OK(bcat_fit_new(model, bcat_fit_draws(fits[i]), &joined, &error));
        bcat_fit_free(joined);
        bcat_fit_free(fits[i]);
    }
    bcat_model_free(model);
}
END_TEST

START_TEST(another_samplers_own_variables_are_passed_over)
{
    const char *names[] = {"lp__", "beta[age]", "log_lik[1]", "alpha", "sigma"};
    bcat_model *model = model_of(patients(60, 1), BCAT_CODING_AUTO, DEATHS "breaks none");
    bcat_draws *draws = nullptr;
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_draws_new(1, 1, 5, names, (double[]){7, 0.01, 7, -4, 7}, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    bcat_table *answers = answers_of(fit, "age\n50\n", 0);
    ASSERT_NEAR(numbers_of(answers, "mean")[0], exp(-25 * exp(-4 + 0.5)), 1e-12);
    bcat_table_free(answers);
    bcat_fit_free(fit);
    bcat_draws_free(draws);
    bcat_model_free(model);
}
END_TEST

START_TEST(a_contrast_of_a_bad_column_fails_at_once)
{
    bcat_fit *fit = brief_fit(model_of_patients(&models[3], 100), 4);
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    ASSERT_REFUSED(bcat_waits_set_contrast(waits, "dose", &error), BCAT_ERR_DATA, "neither");
    ASSERT_REFUSED(bcat_waits_set_contrast(waits, "age", &error), BCAT_ERR_DATA, "100 values");
    bcat_waits_free(waits);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({a_loaded_fit_answers_exactly_as_the_original, nullptr, MODELS},
          {a_file_keeps_the_diagnostics_and_does_not_grow_with_the_rows},
          {a_question_that_needs_the_training_rows_says_so},
          {a_cut_damaged_or_newer_file_is_refused}, {a_small_file_cannot_claim_much_memory},
          {only_its_own_model_takes_a_fits_draws, nullptr, COUNT(pairs)},
          {another_samplers_own_variables_are_passed_over},
          {a_contrast_of_a_bad_column_fails_at_once})
