#include "scoring/patients.h"

#include "core/random.h"

#define TIMES "time time; event died; "
#define DAYS "time days; event died; "
#define USUAL "x age; category sex=M; category ward=East; "

const named_model models[] = {
    {"pieces", BCAT_CODING_AUTO, TIMES USUAL "breaks 10,30"},
    {"spline", BCAT_CODING_AUTO, TIMES USUAL "baseline spline; breaks 10,30"},
    {"exponential", BCAT_CODING_AUTO, TIMES USUAL "baseline exponential; interact age=sex"},
    {"weibull", BCAT_CODING_AUTO, TIMES USUAL "baseline weibull"},
    {"lognormal", BCAT_CODING_AUTO, TIMES USUAL "baseline lognormal"},
    {"loglogistic", BCAT_CODING_AUTO, TIMES USUAL "baseline loglogistic"},
    {"gompertz", BCAT_CODING_AUTO, TIMES USUAL "baseline gompertz"},
    {"geometric", BCAT_CODING_GEOMETRIC, DAYS "by ward"},
    {"beta-geometric", BCAT_CODING_BETA_GEOMETRIC, DAYS "by sex"},
    {"poisson", BCAT_CODING_POISSON, "time time; event outcome=Death; cause Transfer"},
    {"imputation", BCAT_CODING_IMPUTATION, DAYS "by sex"},
    {"daily", BCAT_CODING_GEOMETRIC, DAYS USUAL "breaks 10,30"},
    {"steps", BCAT_CODING_AUTO, DAYS "x age; strata sex; baseline weibull; step 1"},
    {"cure", BCAT_CODING_AUTO, TIMES USUAL "baseline weibull; cure; cure sex"},
    {"smooth", BCAT_CODING_AUTO, TIMES "smooth dose; x age; strata sex; breaks 20"},
    {"pooled", BCAT_CODING_AUTO, TIMES "x age; pooled clinic; baseline exponential"},
    {"competing", BCAT_CODING_AUTO,
     "time time; event outcome=Death; cause Transfer; " USUAL "breaks 20"},
    {"changing", BCAT_CODING_AUTO, TIMES "by sex; x age; changing sex; breaks 10,30"},
};

bcat_table *patients(size_t rows, uint64_t seed)
{
    static const char *const numbered[] = {"time", "days", "died", "age", "dose"};
    static const char *const worded[] = {"outcome", "sex", "ward", "clinic"};
    static const char *const clinics[] = {"Alder", "Birch", "Cedar", "Elm", "Fir", "Oak"};
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double *numbers = calloc(COUNT(numbered) * rows, sizeof *numbers);
    const char **texts = calloc(COUNT(worded) * rows, sizeof *texts);
    for (size_t row = 0; row < rows; row++) {
        double age = 60 + 10 * bcat__normal(&random), dose = 4 * bcat__uniform(&random);
        bool female = bcat__uniform(&random) < 0.5;
        size_t clinic = row % COUNT(clinics);
        double risk = exp(0.04 * (age - 60) - 0.5 * female + 0.4 * sin(2 * dose) + 0.1 * clinic);
        double death = 45 * pow(-log(bcat__uniform(&random)) / risk, 0.8);
        double transfer = -150 * log(bcat__uniform(&random)),
               end = 30 + 90 * bcat__uniform(&random);
        double time = fmin(death, fmin(transfer, end));
        const double own_numbers[] = {time, ceil(time), time == death, age, dose};
        const char *own_texts[] = {time == death ? "Death"
                                   : time == end ? "Censored"
                                                 : "Transfer",
                                   female ? "F" : "M",
                                   row % 50 == 7 ? "West"
                                   : row % 5 < 2 ? "North"
                                                 : "East",
                                   clinics[clinic]};
        for (size_t i = 0; i < COUNT(numbered); i++)
            numbers[i * rows + row] = own_numbers[i];
        for (size_t i = 0; i < COUNT(worded); i++)
            texts[i * rows + row] = own_texts[i];
    }
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    for (size_t i = 0; i < COUNT(numbered); i++)
        ASSERT_OK(bcat_table_add_numbers(table, numbered[i], numbers + i * rows, &error));
    for (size_t i = 0; i < COUNT(worded); i++)
        ASSERT_OK(bcat_table_add_text(table, worded[i], texts + i * rows, &error));
    free(numbers);
    free(texts);
    return table;
}

bcat_model *model_of_patients(const named_model *model, size_t rows)
{
    return model_of(patients(rows, 1), model->coding, model->recipe);
}

bcat_fit *brief_fit(bcat_model *model, size_t length)
{
    bcat_density *density = nullptr;
    bcat_nuts *nuts = nullptr;
    bcat_draws *draws = nullptr;
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_model_density(model, &density, &error));
    ASSERT_OK(bcat_nuts_new(density, &nuts, &error));
    ASSERT_OK(bcat_nuts_set_chains(nuts, 2, &error));
    ASSERT_OK(bcat_nuts_set_warmup(nuts, 50, &error));
    ASSERT_OK(bcat_nuts_set_length(nuts, length, &error));
    ASSERT_OK(bcat_nuts_run(nuts, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
    bcat_model_free(model);
    return fit;
}

bcat_table *answers_of(const bcat_fit *fit, const char *csv, double waited)
{
    const bcat_quantity quantities[] = {BCAT_QUANTITY_SURVIVAL, BCAT_QUANTITY_INCIDENCE,
                                        BCAT_QUANTITY_HAZARD,   BCAT_QUANTITY_MEAN,
                                        BCAT_QUANTITY_MEAN,     BCAT_QUANTITY_QUANTILE};
    const double at[] = {25, 200, 12, 60, INFINITY, 0.3};
    bcat_table *rows = table_from(csv), *answers = nullptr;
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    ASSERT_OK(bcat_waits_set_rows(waits, rows, nullptr, &error));
    ASSERT_OK(bcat_waits_set_waited(waits, waited, &error));
    ASSERT_OK(bcat_waits_ask(waits, COUNT(at), quantities, at, &answers, &error));
    bcat_waits_free(waits);
    bcat_table_free(rows);
    return answers;
}

void assert_same_tables(const bcat_table *a, const bcat_table *b)
{
    size_t rows = bcat_table_rows(a);
    ck_assert_uint_eq(rows, bcat_table_rows(b));
    ck_assert_uint_eq(bcat_table_columns(a), bcat_table_columns(b));
    for (size_t column = 0; column < bcat_table_columns(a); column++) {
        const double *x = bcat_table_numbers(a, column), *y = bcat_table_numbers(b, column);
        for (size_t row = 0; row < rows; row++) {
            const char *s = bcat_table_text(a, column, row), *t = bcat_table_text(b, column, row);
            if (x ? x[row] != y[row] && !(isnan(x[row]) && isnan(y[row]))
                  : strcmp(s ? s : "", t ? t : "") != 0)
                ck_abort_msg("row %zu differs in %s", row, bcat_table_name(a, column));
        }
    }
}
