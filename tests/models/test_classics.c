/* Every regression for which R's glm has given its estimate, standard errors and log-likelihood. */
#include "models/model.h"
#include "support/analysis.h"

#define EXPECTED "survival/expected.csv"

enum { MOST = 16, REGRESSIONS = 32 };

static const struct classic {
    const char *name, *file, *event, *covariates, *breaks;
} classics[] = {
    {"austin", AUSTIN, AUSTIN_ADOPTIONS, "x color=Black; x intake_age; x in_event",
     "7,14,30,60,120"},
    {"veteran", "survival/veteran.csv", "time time; event status; ",
     "x trt=2; x karno; x age; category celltype=squamous", "30,90,180"},
    {"lung", "survival/lung.csv", "time time; event status=2; ",
     "x age; x sex=2; x ph.ecog; x wt.loss", "180,365"},
    {"mgus2", "survival/mgus2.csv", "time ptime; event pstat; ", "x age; x sex=M", "60,120"},
    {"heart", "survival/heart.csv", "time stop; event event; ",
     "entry start; x age; x surgery; x transplant", "30,90,365"},
};

typedef struct regression {
    bcat_model *model;
    double estimates[MOST], errors[MOST], log_likelihood, events;
} regression;

static bcat_table *austin_half(bcat_table *table, bool early)
{
    static size_t rows[22356];
    const double *dates = numbers_of(table, "date_in"), start_of_2016 = 16801;
    size_t count = 0;
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        if ((dates[row] < start_of_2016) == early)
            rows[count++] = row;
    bcat_table *half = nullptr;
    ASSERT_OK(bcat_table_subset(table, count, rows, &half, &error));
    bcat_table_free(table);
    return half;
}

static bcat_model *model_for(const struct classic *classic, const char *analysis)
{
    bcat_table *table = read_reference(classic->file);
    const char *event = classic->event, *covariates = classic->covariates;
    if (strstr(analysis, "_transfer"))
        event = "time days_to_event; event out_event=Transfer; ";
    if (strstr(analysis, "_death")) {
        double died_first[1384];
        for (size_t row = 0; row < COUNT(died_first); row++)
            died_first[row] =
                numbers_of(table, "death")[row] * (1 - numbers_of(table, "pstat")[row]);
        ASSERT_OK(bcat_table_add_numbers(table, "died_first", died_first, &error));
        event = "time ptime; event died_first; ";
    }
    if (strstr(analysis, "_early") || strstr(analysis, "_late"))
        table = austin_half(table, strstr(analysis, "_early"));
    if (strstr(analysis, "_black") || strstr(analysis, "_early") || strstr(analysis, "_late"))
        covariates = "x color=Black";
    char recipe[256];
    snprintf(recipe, sizeof recipe, "%s%s; breaks %s", event, covariates,
             strstr(analysis, "_pw") ? classic->breaks : "none");
    return model_of(
        table, strstr(analysis, "geometric") ? BCAT_CODING_GEOMETRIC : BCAT_CODING_POISSON, recipe);
}

static size_t parameter_for(const bcat_model *model, const char *term)
{
    if (strcmp(term, "intercept") == 0)
        return 0;
    if (strncmp(term, "piece", 5) == 0)
        return (size_t)(term[5] - '1');
    char name[64];
    snprintf(name, sizeof name, "beta[%s]", strcmp(term, "black") == 0 ? "color=Black" : term);
    return parameter_named(model, name);
}

static regression regression_number(size_t index)
{
    bcat_table *expected = read_reference(EXPECTED);
    const char *dataset = nullptr, *analysis = nullptr;
    size_t found = 0;
    for (size_t row = 0; row < bcat_table_rows(expected); row++) {
        if (strcmp(text_at(expected, "statistic", row), "loglik") == 0 && found++ == index) {
            dataset = text_at(expected, "dataset", row);
            analysis = text_at(expected, "analysis", row);
        }
    }
    ck_assert_uint_eq(found, REGRESSIONS);
    const struct classic *classic = classics;
    while (strcmp(classic->name, dataset) != 0)
        classic++;
    regression r = {.model = model_for(classic, analysis)};
    for (size_t row = 0; row < bcat_table_rows(expected); row++) {
        if (text_at(expected, "dataset", row) != dataset ||
            text_at(expected, "analysis", row) != analysis)
            continue;
        const char *statistic = text_at(expected, "statistic", row),
                   *term = text_at(expected, "term", row);
        double value = numbers_of(expected, "value")[row];
        if (strcmp(statistic, "loglik") == 0)
            r.log_likelihood = value;
        else if (strcmp(statistic, "events") == 0)
            r.events = value;
        else if (strcmp(term, "model") != 0)
            (strcmp(statistic, "coef") == 0 ? r.estimates
                                            : r.errors)[parameter_for(r.model, term)] = value;
    }
    bcat_table_free(expected);
    return r;
}

static double log_likelihood_with(regression *r, size_t parameter, double change)
{
    double value, saved = r->estimates[parameter];
    r->estimates[parameter] += change;
    ASSERT_OK(bcat_model_eval(r->model, bcat_model_parameters(r->model), r->estimates, &value,
                              nullptr, &error));
    r->estimates[parameter] = saved;
    return value;
}

START_TEST(the_likelihood_peaks_at_rs_estimate_and_the_posterior_agrees)
{
    regression r = regression_number(_i);
    size_t count = bcat_model_parameters(r.model);
    ASSERT_NEAR(log_likelihood_with(&r, 0, 0), r.log_likelihood, 1e-8 * fabs(r.log_likelihood));
    for (size_t i = 0; i < count; i++) {
        double step = 1e-4 * r.errors[i];
        double slope =
            (log_likelihood_with(&r, i, step) - log_likelihood_with(&r, i, -step)) / (2 * step);
        ASSERT_NEAR(slope * r.errors[i], 0, 1e-4);
    }
    bcat_table *summary = summary_of(r.model);
    for (size_t i = 0; i < count; i++) {
        /* A posterior mean is not a mode. With n events behind a log rate, so a standard error of
         * 1 / sqrt(n), they differ by half that many sds, and a prior with a slope of 2 adds four
         * times as much. */
        double few = fmin(0.5, 2.5 * fmax(r.errors[i], 1 / sqrt(r.events)));
        double allowed = few * r.errors[i] + 5 * numbers_of(summary, "mcse_mean")[i];
        ASSERT_NEAR(numbers_of(summary, "mean")[i], r.estimates[i], allowed);
        ASSERT_NEAR(numbers_of(summary, "sd")[i] / r.errors[i], 1,
                    few / 2 + 5 / sqrt(2 * numbers_of(summary, "ess_tail")[i]));
    }
    bcat_table_free(summary);
}
END_TEST

RUN_TESTS({the_likelihood_peaks_at_rs_estimate_and_the_posterior_agrees, EXPECTED, REGRESSIONS})
