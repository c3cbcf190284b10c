/* The families, Cox's model and the tests without a model, beside R's values for real data. */
#include "core/sort.h"
#include "support/analysis.h"

#define EXPECTED "survival/expected_models.csv"
#define GBSG "time rfstime; event status; x hormon; x age; x nodes; "
#define TURBINE "time lower; event; upper upper; count wheels; "
#define BCDETER "time lower; event; upper upper; "

enum { MOST = 8, DRAWS = 4000 };

typedef struct estimate {
    double value, se;
} estimate;

/* The value is NaN if R gives none. */
static estimate expected(const char *dataset, const char *analysis, const char *term)
{
    bcat_table *table = read_reference(EXPECTED);
    estimate found = {NAN, NAN};
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        if (!strcmp(text_at(table, "dataset", row), dataset) &&
            !strcmp(text_at(table, "analysis", row), analysis) &&
            !strcmp(text_at(table, "term", row), term))
            found = (estimate){numbers_of(table, "estimate")[row], numbers_of(table, "se")[row]};
    bcat_table_free(table);
    return found;
}

static bcat_table *data_named(const char *dataset)
{
    char file[64];
    snprintf(file, sizeof file, "survival/%s.csv", dataset);
    bcat_table *table = read_reference(file);
    if (strcmp(dataset, "gbsg") == 0) {
        add_rescaled(table, "years", "rfstime", 1 / 365.25);
        double months[686];
        for (size_t row = 0; row < COUNT(months); row++)
            months[row] = ceil(numbers_of(table, "rfstime")[row] / 30);
        ASSERT_OK(bcat_table_add_numbers(table, "months", months, &error));
    } else if (strcmp(dataset, "channing") == 0) {
        double later[462];
        for (size_t row = 0; row < COUNT(later); row++) {
            double age = numbers_of(table, "age")[row];
            later[row] = age > 816 ? fmax(numbers_of(table, "ageentry")[row], 816) : NAN;
        }
        ASSERT_OK(bcat_table_add_numbers(table, "later", later, &error));
    }
    return table;
}

static const struct family {
    const char *dataset, *analysis, *recipe;
} families[] = {
    {"genfan", "exponential", "time hours; event status; baseline exponential"},
    {"genfan", "weibull", "time hours; event status; baseline weibull"},
    {"genfan", "lognormal", "time hours; event status; baseline lognormal"},
    {"genfan", "loglogistic", "time hours; event status; baseline loglogistic"},
    {"gbsg", "exponential", GBSG "baseline exponential"},
    {"gbsg", "weibull", GBSG "baseline weibull"},
    {"gbsg", "lognormal", GBSG "baseline lognormal"},
    {"gbsg", "loglogistic", GBSG "baseline loglogistic"},
    {"gbsg", "gompertz_years",
     "time years; event status; x hormon; x age; x nodes; baseline gompertz"},
    {"imotor", "weibull", "time time; event status; x inverse_kelvin; baseline weibull"},
    {"turbine", "weibull", TURBINE "baseline weibull"},
    {"bcdeter", "weibull", BCDETER "x treat=2; baseline weibull"},
};

static bool is_shape(const char *name)
{
    return !strcmp(name, "shape") || !strcmp(name, "sigma");
}

static estimate expected_parameter(const struct family *f, const char *name)
{
    bool gompertz = f->analysis[0] == 'g';
    char term[64];
    snprintf(term, sizeof term, "%s",
             is_shape(name) ? (gompertz ? "shape" : "log_sigma")
                            : (gompertz ? "rate" : "intercept"));
    sscanf(name, "%*[a-z][%63[^]]", term);
    return expected(f->dataset, f->analysis, term);
}

/* Between our parameters and survreg's, in place. The second of ours is any shape. */
static void translate(const bcat_model *model, const struct family *f, bool to_r, double *values)
{
    size_t count = bcat_model_parameters(model);
    if (f->analysis[0] == 'g')
        return;
    bool shaped = count > 1 && is_shape(bcat_model_name(model, 1));
    double sign = shaped && !strcmp(bcat_model_name(model, 1), "sigma") ? 1 : -1;
    double shape = !shaped ? 1 : to_r ? values[1] : exp(sign * values[1]);
    for (size_t i = 0; i < count && !strcmp(bcat_model_name(model, 0), "alpha"); i++)
        values[i] *= to_r ? -1 / shape : -shape;
    if (shaped)
        values[1] = to_r ? sign * log(shape) : shape;
}

static bcat_model *model_for(const struct family *f)
{
    return model_of(data_named(f->dataset), BCAT_CODING_AUTO, f->recipe);
}

START_TEST(the_log_likelihood_at_rs_estimate_is_rs)
{
    const struct family *f = &families[_i];
    bcat_model *model = model_for(f);
    double values[MOST], log_likelihood;
    for (size_t i = 0; i < bcat_model_parameters(model); i++)
        values[i] = expected_parameter(f, bcat_model_name(model, i)).value;
    translate(model, f, false, values);
    ASSERT_OK(bcat_model_eval(model, bcat_model_parameters(model), values, &log_likelihood, nullptr,
                              &error));
    double wanted = expected(f->dataset, f->analysis, "loglik").value;
    ASSERT_NEAR(log_likelihood, wanted, 5e-7 * fabs(wanted)); /* R's has seven digits. */
    bcat_model_free(model);
}
END_TEST

static void assert_close(const char *what, double centre, double sd, estimate wanted)
{
    ck_assert_msg(fabs(centre - wanted.value) < wanted.se / 2 && sd > 0.8 * wanted.se &&
                      sd < 1.35 * wanted.se,
                  "%s is %g +- %g, and R's %g +- %g", what, centre, sd, wanted.value, wanted.se);
}

static void assert_quantile(const bcat_waits *waits, double share, estimate wanted)
{
    bcat_table *answer = nullptr;
    ASSERT_OK(bcat_waits_run(waits, BCAT_QUANTITY_QUANTILE, 1, &share, &answer, &error));
    assert_close("a log quantile", log(numbers_of(answer, "q50")[0]),
                 log(numbers_of(answer, "q95")[0] / numbers_of(answer, "q5")[0]) / 3.29, wanted);
    bcat_table_free(answer);
}

START_TEST(the_posterior_is_within_half_a_standard_error_of_r)
{
    const struct family *f = &families[_i];
    bcat_model *model = model_for(f);
    bcat_fit *fit = trusted_fit_of(model_for(f));
    size_t count = bcat_model_parameters(model);
    static double draws[MOST][DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++) {
        double values[MOST];
        for (size_t i = 0; i < count; i++)
            values[i] = bcat_draws_values(bcat_fit_draws(fit), i)[draw];
        translate(model, f, true, values);
        for (size_t i = 0; i < count; i++)
            draws[i][draw] = values[i];
    }
    for (size_t i = 0; i < count; i++) {
        double q[3];
        bcat__quantiles(DRAWS, draws[i], 3, (double[]){0.1587, 0.5, 0.8413}, q);
        assert_close(bcat_model_name(model, i), q[1], (q[2] - q[0]) / 2,
                     expected_parameter(f, bcat_model_name(model, i)));
    }
    bcat_waits *waits = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    if (!strcmp(f->dataset, "genfan") || !strcmp(f->dataset, "turbine")) {
        assert_quantile(waits, 0.1, expected(f->dataset, f->analysis, "log_quantile_0.1"));
        assert_quantile(waits, 0.5, expected(f->dataset, f->analysis, "log_quantile_0.5"));
    } else if (!strcmp(f->dataset, "imotor")) {
        bcat_table *cool = table_from("inverse_kelvin\n2.480466\n");
        ASSERT_OK(bcat_waits_set_rows(waits, cool, nullptr, &error));
        assert_quantile(waits, 0.5, expected("imotor", "weibull", "log_quantile_0.5_at_130"));
        bcat_table_free(cool);
    }
    bcat_waits_free(waits);
    bcat_fit_free(fit);
    bcat_model_free(model);
}
END_TEST

static const struct {
    const char *analysis, *measure, *recipe;
} ratios[] = {
    {"cox", "hazard_ratio", GBSG},
    {"cox", "hazard_ratio", GBSG "step 1"},
    {"cox", "hazard_ratio", GBSG "baseline spline"},
    {"cox", "hazard_ratio", "time years; event status; x hormon; x age; x nodes"},
    {"cox", "hazard_ratio", "time months; event status; x hormon; x age; x nodes"},
    {"cox_strata_grade", "hazard_ratio", GBSG "strata grade"},
    {"cox_weight_size", "hazard_ratio", GBSG "weight size"},
    {"weibull", "time_ratio", GBSG "baseline weibull"},
    {"exponential", "time_ratio", GBSG "baseline exponential"},
    {"lognormal", "time_ratio", GBSG "baseline lognormal"},
};

START_TEST(effects_agree_with_coxph_and_survreg)
{
    bcat_fit *fit =
        trusted_fit_of(model_of(data_named("gbsg"), BCAT_CODING_AUTO, ratios[_i].recipe));
    bcat_table *effects = nullptr;
    ASSERT_OK(bcat_fit_effects(fit, &effects, &error));
    size_t compared = 0;
    for (size_t row = 0; row < bcat_table_rows(effects); row++) {
        if (strcmp(text_at(effects, "measure", row), ratios[_i].measure) != 0)
            continue;
        const char *term = text_at(effects, "term", row);
        estimate wanted = expected("gbsg", ratios[_i].analysis, term);
        assert_close(term, log(numbers_of(effects, "q50")[row]), numbers_of(effects, "log_sd")[row],
                     wanted);
        ASSERT_NEAR(numbers_of(effects, "log_sd")[row] / wanted.se, 1, 0.12);
        compared++;
    }
    ck_assert_uint_eq(compared, 3);
    bcat_table_free(effects);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(the_test_of_proportionality_agrees_with_cox_zph)
{
    bcat_fit *fit = fit_of(model_of(data_named("gbsg"), BCAT_CODING_AUTO, GBSG "x grade; x pgr"));
    bcat_table *details = nullptr;
    bool fits;
    ASSERT_OK(bcat_predictive_verdict(fit, 1, nullptr, &fits, &details, &error));
    ck_assert(!fits);
    for (const char *const *input =
             (const char *const[]){"hormon", "age", "nodes", "grade", "pgr", nullptr};
         *input; input++) {
        size_t row = row_where(details, "input", *input);
        double wanted = expected("gbsg", "zph_p", *input).value;
        /* Ours takes the times in bins, at the posterior's centre. */
        ASSERT_NEAR(log(numbers_of(details, "p_value")[row]), log(wanted), 0.1 - 0.1 * log(wanted));
        ck_assert_int_eq(numbers_of(details, "misfit")[row], wanted < 0.01);
    }
    bcat_table_free(details);
    bcat_fit_free(fit);
}
END_TEST

static bcat_km *km_of(const char *dataset, const char *recipe)
{
    bcat_dataset *data = nullptr;
    bcat_km *km = nullptr;
    ASSERT_OK(try_dataset(data_named(dataset), recipe, &data));
    ASSERT_OK(bcat_km_new(data, true, &km, &error));
    bcat_dataset_free(data);
    return km;
}

START_TEST(the_log_rank_test_is_survdiffs)
{
    bcat_km *km = km_of("gbsg", "time rfstime; event status; by hormon");
    bcat_table *test = nullptr;
    ASSERT_OK(bcat_km_log_rank(km, &test, &error));
    double wanted = expected("gbsg", "logrank", "chisq_hormon").value;
    ASSERT_NEAR(numbers_of(test, "chi_square")[0], wanted, 1e-6);
    ASSERT_NEAR(numbers_of(test, "p_value")[0], erfc(sqrt(wanted / 2)), 1e-8);
    bcat_table_free(test);
    bcat_km_free(km);
}
END_TEST

/* With one inspection each, the estimate pools adjacent shares until they rise. */
START_TEST(turnbulls_estimate_for_turbine_is_the_isotonic_one)
{
    const double times[] = {4, 10, 14, 18, 22, 26, 30, 34, 38, 42, 46};
    const double cracked[] = {0,         6.0 / 86, 6.0 / 86,  7.0 / 73,  5.0 / 30, 18.0 / 81,
                              18.0 / 81, 6.0 / 13, 43.0 / 74, 43.0 / 74, 21.0 / 36};
    bcat_km *km = km_of("turbine", TURBINE);
    bcat_table *curve = nullptr;
    ASSERT_OK(bcat_km_survival(km, COUNT(times), times, &curve, &error));
    for (size_t i = 0; i < COUNT(times); i++)
        ASSERT_NEAR(numbers_of(curve, "survival")[i], 1 - cracked[i], 1e-5);
    bcat_table_free(curve);
    bcat_km_free(km);
}
END_TEST

/* The maximum is where no time's mass would raise the likelihood: Gentleman and Geyer (1994). */
START_TEST(turnbulls_estimate_for_bcdeter_is_the_maximum)
{
    enum { LAST = 61 };
    double times[LAST], pulls[LAST + 1] = {};
    for (size_t i = 0; i < LAST; i++)
        times[i] = (double)i;
    bcat_km *km = km_of("bcdeter", BCDETER);
    bcat_table *curve = nullptr, *rows = data_named("bcdeter");
    ASSERT_OK(bcat_km_survival(km, LAST, times, &curve, &error));
    const double *survival = numbers_of(curve, "survival");
    for (size_t row = 0; row < bcat_table_rows(rows); row++) {
        double lower = numbers_of(rows, "lower")[row], upper = numbers_of(rows, "upper")[row];
        size_t first = (size_t)lower + (upper != lower), last = isnan(upper) ? LAST : (size_t)upper;
        for (size_t time = first; time <= last; time++)
            pulls[time] += 1 / (survival[first - 1] - (last < LAST ? survival[last] : 0));
    }
    for (size_t time = 0; time <= LAST; time++)
        ck_assert_double_le(pulls[time] / (double)bcat_table_rows(rows), 1 + 1e-5);
    bcat_table_free(rows);
    bcat_table_free(curve);
    bcat_km_free(km);
}
END_TEST

START_TEST(a_weibull_fits_the_turbine_wheels)
{
    bcat_fit *fit =
        fit_of(model_of(data_named("turbine"), BCAT_CODING_AUTO, TURBINE "baseline weibull"));
    /* Each seed places the failures anew within their intervals, and 1 in 50 finds a misfit. */
    size_t misfits = 0;
    for (uint64_t seed = 1; seed <= 5; seed++) {
        bool fits;
        ASSERT_OK(bcat_predictive_verdict(fit, seed, nullptr, &fits, nullptr, &error));
        misfits += !fits;
    }
    ck_assert_uint_le(misfits, 1);
    bcat_fit_free(fit);
}
END_TEST

static const struct {
    const char *dataset, *recipe, *group, *term;
    double horizon;
} means[] = {
    {"hodg", "time time; event delta; by gtype", "1", "gtype=1:rmean_1560", 1560},
    {"hodg", "time time; event delta; by gtype", "2", "gtype=2:rmean_1560", 1560},
    {"bmt", "time t2; event d3", "all", "all:rmean_2246", 2246},
    {"channing", "time age; event death; entry ageentry", "all", "all:rmean_1106", 1106},
};

START_TEST(restricted_means_are_within_a_standard_error_of_kaplan_meiers)
{
    bcat_fit *fit =
        trusted_fit_of(model_of(data_named(means[_i].dataset), BCAT_CODING_AUTO, means[_i].recipe));
    bcat_table *answers = group_answers(fit, BCAT_QUANTITY_MEAN, 1, &means[_i].horizon);
    estimate wanted = expected(means[_i].dataset, "km", means[_i].term);
    ASSERT_NEAR(value_for(answers, means[_i].group, "mean"), wanted.value, wanted.se);
    bcat_table_free(answers);
    bcat_fit_free(fit);
}
END_TEST

/* Before 816 months, so few of Channing's residents are at risk that the men's curve falls to 0,
 * and Greenwood's error takes the women's six years without a death for certain. */
START_TEST(each_groups_restricted_mean_is_within_a_standard_error_too)
{
    const char *dataset = _i ? "channing" : "bmt";
    const char *recipe =
        _i ? "time age; event death; entry later; by gender" : "time t2; event d3; by group";
    const double horizon = _i ? 1106 : 2081;
    bcat_km *km = km_of(dataset, recipe);
    bcat_fit *fit = trusted_fit_of(model_of(data_named(dataset), BCAT_CODING_AUTO, recipe));
    bcat_table *plain = nullptr, *answers = group_answers(fit, BCAT_QUANTITY_MEAN, 1, &horizon);
    ASSERT_OK(bcat_km_summary(km, horizon, &plain, &error));
    ck_assert_uint_eq(bcat_table_rows(plain), _i ? 2 : 3);
    for (size_t row = 0; row < bcat_table_rows(plain); row++)
        ASSERT_NEAR(value_for(answers, text_at(plain, "group", row), "mean"),
                    numbers_of(plain, "restricted_mean")[row],
                    numbers_of(plain, "restricted_mean_se")[row]);
    bcat_table_free(plain);
    bcat_table_free(answers);
    bcat_fit_free(fit);
    bcat_km_free(km);
}
END_TEST

/* The hazard rises steeply with the first few nodes, and the youngest fare worst. */
START_TEST(smooth_effects_of_nodes_and_age_have_no_divergences)
{
    bcat_fit *fit =
        trusted_fit_of(model_of(data_named("gbsg"), BCAT_CODING_AUTO,
                                "time rfstime; event status; smooth nodes; smooth age"));
    bcat_table *curves = nullptr;
    ASSERT_OK(bcat_fit_smooths(fit, &curves, &error));
    const double *logs = numbers_of(curves, "log_mean");
    size_t age = row_where(curves, "input", "age");
    ck_assert_double_gt(logs[age / 3] - logs[0], 2 * (logs[age - 1] - logs[age / 3]));
    ck_assert_double_gt(numbers_of(curves, "q5")[age], 1);
    bcat_table_free(curves);
    bcat_fit_free(fit);
}
END_TEST

RUN_TESTS({the_log_likelihood_at_rs_estimate_is_rs, EXPECTED, COUNT(families)},
          {the_posterior_is_within_half_a_standard_error_of_r, EXPECTED, COUNT(families)},
          {effects_agree_with_coxph_and_survreg, EXPECTED, COUNT(ratios)},
          {the_test_of_proportionality_agrees_with_cox_zph, EXPECTED},
          {the_log_rank_test_is_survdiffs, EXPECTED},
          {turnbulls_estimate_for_turbine_is_the_isotonic_one, EXPECTED},
          {turnbulls_estimate_for_bcdeter_is_the_maximum, EXPECTED},
          {a_weibull_fits_the_turbine_wheels, EXPECTED},
          {restricted_means_are_within_a_standard_error_of_kaplan_meiers, EXPECTED, COUNT(means)},
          {each_groups_restricted_mean_is_within_a_standard_error_too, EXPECTED, 2},
          {smooth_effects_of_nodes_and_age_have_no_divergences, EXPECTED})
