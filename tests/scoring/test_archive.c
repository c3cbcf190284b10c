#include "scoring/patients.h"

#include <unistd.h>
#include <zlib.h>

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

static bcat_table *answers_of(const bcat_fit *fit, double waited)
{
    const bcat_quantity quantities[] = {BCAT_QUANTITY_SURVIVAL, BCAT_QUANTITY_INCIDENCE,
                                        BCAT_QUANTITY_HAZARD,   BCAT_QUANTITY_MEAN,
                                        BCAT_QUANTITY_MEAN,     BCAT_QUANTITY_QUANTILE};
    const double at[] = {25, 200, 12, 60, INFINITY, 0.3};
    bcat_table *rows = table_from(NEW_ROWS), *answers = nullptr;
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    ASSERT_OK(bcat_waits_set_rows(waits, rows, nullptr, &error));
    ASSERT_OK(bcat_waits_set_waited(waits, waited, &error));
    ASSERT_OK(bcat_waits_ask(waits, COUNT(at), quantities, at, &answers, &error));
    bcat_waits_free(waits);
    bcat_table_free(rows);
    return answers;
}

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
    bcat_fit *fit = thinned(fit_of(model_of_patients(&models[_i], 100)), 80),
             *loaded = reloaded(fit);
    for (int waited = 0; waited <= 15; waited += 15)
        assert_same_and_free(answers_of(fit, waited), answers_of(loaded, waited));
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
    bcat_fit *fit = thinned(fit_of(model_of_patients(&models[0], 100)), 40),
             *loaded = reloaded(fit);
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

static void mend_checksum(saved s)
{
    unsigned long crc = crc32_z(0, s.bytes, s.size - 4);
    for (size_t i = 0; i < 4; i++)
        s.bytes[s.size - 1 - i] = (unsigned char)(crc >> 8 * i);
}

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
    mend_checksum(s);
    ASSERT_REFUSED(bcat_fit_load_bytes(s.size, s.bytes, &loaded, &error), BCAT_ERR_DATA,
                   "version 2, which is newer");
    free(s.bytes);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({a_loaded_fit_answers_exactly_as_the_original, nullptr, MODELS},
          {a_file_keeps_the_diagnostics_and_does_not_grow_with_the_rows},
          {a_question_that_needs_the_training_rows_says_so},
          {a_cut_damaged_or_newer_file_is_refused})
