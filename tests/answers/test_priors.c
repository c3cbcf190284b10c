/* Priors that the user sets, so that no default matters. */
#include "answers/definition.h"

typedef struct setting {
    bcat_prior prior;
    const char *variable;
    double first, second;
} setting;

static bcat_model *model_with(const study *s, size_t count, const setting *settings)
{
    bcat_dataset *data = nullptr;
    bcat_model_options *options = nullptr;
    bcat_model *model = nullptr;
    ASSERT_OK(try_dataset(study_table(s), s->recipe, &data));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    ASSERT_OK(bcat_model_options_set_breaks(options, s->pieces - 1, s->edges + 1, &error));
    if (has(s, CHANGING_DOSE))
        ASSERT_OK(bcat_model_options_add_changing(options, "dose", &error));
    for (const setting *set = settings; set < settings + count; set++)
        ASSERT_OK(bcat_model_options_set_prior(options, set->prior, set->variable, set->first,
                                               set->second, &error));
    ASSERT_OK(bcat_model_new(data, s->design.coding, options, &model, &error));
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    return model;
}

static double log_prior_at(const bcat_model *model, const study *s, size_t draw)
{
    double *point = study_point(s, draw), value = 0;
    ASSERT_OK(bcat_model_eval(model, bcat_model_parameters(model), point, nullptr, &value, &error));
    free(point);
    return value;
}

static double log_normal(double x, double mean, double sd)
{
    return -0.5 * pow((x - mean) / sd, 2) - log(sd * sqrt(2 * M_PI));
}

static double log_student(double x, double df, double scale)
{
    return lgamma((df + 1) / 2) - lgamma(df / 2) - log(scale * sqrt(df * M_PI)) -
           (df + 1) / 2 * log(1 + pow(x / scale, 2) / df);
}

static double log_beta(double p, double a, double b)
{
    return lgamma(a + b) - lgamma(a) - lgamma(b) + (a - 1) * log(p) + (b - 1) * log(1 - p);
}

START_TEST(a_rate_has_its_named_prior_or_else_the_shared_one)
{
    const bcat_coding codings[] = {BCAT_CODING_GEOMETRIC, BCAT_CODING_POISSON,
                                   BCAT_CODING_BETA_GEOMETRIC};
    study *s = study_fit(study_new((design){codings[_i], COUNTS}, 24, 2));
    const setting settings[] = {{BCAT_PRIOR_RATE, nullptr, 2.5, 7},
                                {BCAT_PRIOR_RATE, s->daily ? "p[North]" : "lambda[North]", 0.5, 30},
                                {BCAT_PRIOR_SHAPE, nullptr, 1, 0.75}};
    bool mixed = codings[_i] == BCAT_CODING_BETA_GEOMETRIC;
    bcat_model *model = model_with(s, 2 + mixed, settings);
    const parameters *p = s->values[0];
    double expected = 0;
    for (size_t ward = 0; ward < WARDS; ward++) {
        double first = settings[ward == 1].first, second = settings[ward == 1].second;
        double rate = p->rate[ward], a = p->a[ward], b = p->b[ward];
        if (mixed) /* The map to log a and a / (a + b) has the Jacobian 1 / (a + b)^2. */
            expected +=
                log_normal(log(a), 1, 0.75) + log_beta(a / (a + b), first, second) - 2 * log(a + b);
        else if (s->daily)
            expected += log_beta(rate, first, second);
        else
            expected +=
                first * log(second) - lgamma(first) + (first - 1) * log(rate) - second * rate;
    }
    ASSERT_EXACT(log_prior_at(model, s, 0), expected);
    bcat_model_free(model);
    study_free(s);
}

/* Means over the subjects, with counts applied. */
typedef struct centres {
    double ward[WARDS], sex[SEXES], dose, dose_sd, events[PIECES];
} centres;

static centres centres_of(const study *s)
{
    centres c = {};
    double total = 0, events = 0, squares = 0;
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        total += who->count;
        events += who->count * (who->outcome == 1);
    }
    for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
        c.ward[who->ward] += who->count / total;
        c.sex[who->sex] += who->count / total;
        c.dose += who->count / total * who->dose;
        squares += who->count / total * who->dose * who->dose;
        for (size_t k = 0; k < s->pieces && who->outcome == 1; k++)
            c.events[k] +=
                who->count / events * (who->time > s->edges[k] && who->time <= s->edges[k + 1]);
    }
    c.dose_sd = sqrt(squares - c.dose * c.dose);
    return c;
}

/* The mean over the events is normal, and the steps are Student-t. The last piece has no end, and
 * its midpoint is taken as 1.5 times its start. */
static double log_walk(const study *s, const centres *c, const double *values, const setting *level,
                       const setting *steps)
{
    double mean = 0, sum = 0, middles[PIECES];
    for (size_t k = 0; k < s->pieces; k++) {
        mean += c->events[k] * values[k];
        middles[k] = (s->edges[k] + (k + 1 < s->pieces ? s->edges[k + 1] : 2 * s->edges[k])) / 2;
        if (k > 0)
            sum += log_student(values[k] - values[k - 1], steps->first,
                               steps->second * sqrt(log(middles[k] / middles[k - 1])));
    }
    return sum + log_normal(mean, level->first, level->second);
}

enum { BASELINE, EFFECT, DOSE, POOLING, STEP, DRIFT };

static const setting regression_priors[] = {[BASELINE] = {BCAT_PRIOR_BASELINE, nullptr, -1.5, 0.8},
                                            [EFFECT] = {BCAT_PRIOR_EFFECT, nullptr, 0.2, 0.6},
                                            [DOSE] = {BCAT_PRIOR_EFFECT, "beta[dose]", -0.03, 0.1},
                                            [POOLING] = {BCAT_PRIOR_POOLING, nullptr, 3, 0.4},
                                            [STEP] = {BCAT_PRIOR_STEP, nullptr, 5, 0.7},
                                            [DRIFT] = {BCAT_PRIOR_DRIFT, "beta[dose]", 6, 0.05}};

/* Each prior is on an effect at the means of the other covariates. That change of variables is a
 * shear, so it has no Jacobian. */
static double regression_log_prior(const study *s, const parameters *p)
{
    const setting *set = regression_priors;
    const centres c = centres_of(s);
    double mean = set[EFFECT].first, sd = set[EFFECT].second;
    size_t sex = 1 - s->reference_sex;
    double sum = log_normal(p->sex[sex] + p->dose_by_sex[sex] * c.dose, mean, sd) +
                 log_normal(p->dose_by_sex[sex], mean / c.dose_sd, sd / c.dose_sd);
    double level = c.sex[sex] * p->sex[sex], slope = c.sex[sex] * p->dose_by_sex[sex];
    for (size_t ward = 0; ward < WARDS; ward++) {
        if (ward == s->largest_ward)
            continue;
        sum += log_normal(p->ward[ward][0] + p->dose_by_ward[ward] * c.dose, mean, sd) +
               log_normal(p->dose_by_ward[ward], mean / c.dose_sd, sd / c.dose_sd);
        level += c.ward[ward] * p->ward[ward][0];
        slope += c.ward[ward] * p->dose_by_ward[ward];
    }
    double levels[PIECES], slopes[PIECES];
    for (size_t k = 0; k < s->pieces; k++) {
        slopes[k] = p->dose[k] + slope;
        levels[k] = p->alpha[k] + level + slopes[k] * c.dose;
    }
    sum += log_walk(s, &c, levels, &set[BASELINE], &set[STEP]) +
           log_walk(s, &c, slopes, &set[DOSE], &set[DRIFT]);
    sum += log(2) + log_student(p->tau, set[POOLING].first, set[POOLING].second);
    for (size_t site = 0; site < SITES; site++)
        sum += log_normal(p->site[site], 0, p->tau);
    return sum;
}

/* The counts are so large that one event more or less in a weight, or n - 1 in an sd, is moot. */
START_TEST(a_regression_has_its_priors_at_the_mean_covariates)
{
    const design plan = {_i % 2 ? BCAT_CODING_POISSON : BCAT_CODING_GEOMETRIC,
                         DOSE_AND_SEX | INTERACTIONS | POOLED_SITES | COUNTS |
                             (_i < 2 ? 0 : BREAKS | CHANGING_DOSE)};
    study *s = study_new(plan, 48, 4);
    for (subject *who = s->subjects; who < s->subjects + s->size; who++)
        who->count *= 1e9;
    bcat_model *model = model_with(study_fit(s), s->pieces > 1 ? COUNT(regression_priors) : STEP,
                                   regression_priors);
    for (size_t draw = 0; draw < s->draws; draw++)
        ASSERT_NEAR(log_prior_at(model, s, draw), regression_log_prior(s, s->values[draw]), 1e-7);
    bcat_model_free(model);
    study_free(s);
}

/* With the baseline and the effects held still, the chance on day 1 is logistic(-4 + tau z). A half
 * Cauchy tau is the tangent of a uniform angle, and its tail decides the mean. */
START_TEST(the_prior_is_drawn_with_its_tails)
{
    enum { SEEDS = 100, NODES = 400 };
    const setting settings[] = {{BCAT_PRIOR_BASELINE, nullptr, -4, 1e-6},
                                {BCAT_PRIOR_EFFECT, nullptr, 0, 1e-6},
                                {BCAT_PRIOR_POOLING, nullptr, 1, 0.7}};
    double expected = 0, means[SEEDS], squares = 0;
    for (int i = 0; i < NODES; i++) {
        for (int j = 0; j < NODES; j++) {
            double tau = 0.7 * tan(M_PI / 2 * (i + 0.5) / NODES), z = 12 * (j + 0.5) / NODES - 6;
            expected += exp(log_normal(z, 0, 1)) * 12 / NODES / NODES / (1 + exp(tau * z - 4));
        }
    }
    study *s = study_fit(study_new((design){BCAT_CODING_GEOMETRIC, POOLED_SITES}, 24, 2));
    bcat_model *model = model_with(s, COUNT(settings), settings);
    for (size_t seed = 0; seed < SEEDS; seed++) {
        bcat_table *table = nullptr;
        ASSERT_OK(bcat_predictive_prior(model, 0, 1, (double[]){1}, seed, nullptr, &table, nullptr,
                                        &error));
        size_t row = row_where(table, "group", "North");
        ck_assert_str_eq(text_at(table, "quantity", row), "survival");
        means[seed] = numbers_of(table, "mean")[row];
        bcat_table_free(table);
    }
    double mean = mean_of(SEEDS, means);
    for (size_t seed = 0; seed < SEEDS; seed++)
        squares += pow(means[seed] - mean, 2);
    ASSERT_NEAR(mean, expected, 5 * sqrt(squares / (SEEDS - 1) / SEEDS));
    bcat_model_free(model);
    study_free(s);
}

/* Those who enter late are the ones with a low chance, in the trials as in the likelihood. */
START_TEST(subjects_that_differ_and_enter_late_are_calibrated)
{
    const setting settings[] = {{BCAT_PRIOR_RATE, nullptr, 6, 14},
                                {BCAT_PRIOR_SHAPE, nullptr, 0.5, 0.4}};
    study *s = study_new((design){BCAT_CODING_BETA_GEOMETRIC, LATE_ENTRY}, 120, 2);
    bcat_model *model = model_with(study_fit(s), COUNT(settings), settings);
    bcat_calibration *calibration = nullptr;
    bool calibrated = false;
    ASSERT_OK(bcat_calibration_from_model(model, 0, &calibration, &error));
    ASSERT_OK(bcat_calibration_run(calibration, 30, 1, &calibrated, nullptr, nullptr, &error));
    ck_assert(calibrated);
    bcat_calibration_free(calibration);
    bcat_model_free(model);
    study_free(s);
}

RUN_TESTS({a_rate_has_its_named_prior_or_else_the_shared_one, .cases = 3},
          {a_regression_has_its_priors_at_the_mean_covariates, .cases = 4},
          {the_prior_is_drawn_with_its_tails}, {subjects_that_differ_and_enter_late_are_calibrated})
