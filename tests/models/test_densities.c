/* Each model's density, without sampling: values, gradients, maps and Jacobians. */
#include "models/model.h"
#include "support/analysis.h"

#define PLAIN "time t; event e; "

enum { MOST = 256 };

static const struct {
    const char *csv;
    bcat_coding coding;
    double parameters[2], expected, tolerance;
} values[] = {
    {"t,e\n3,1\n", BCAT_CODING_GEOMETRIC, {0.2}, -2.055725015, 1e-9},
    {"t,e\n3,0\n", BCAT_CODING_GEOMETRIC, {0.2}, -0.669430654, 1e-9},
    {"t,e\n3,0\n", BCAT_CODING_IMPUTATION, {0.2}, -0.669430654, 1e-9},
    {"t,e\n3,0\n3,1\n", BCAT_CODING_OBSERVED, {0.2}, -2.055725015, 1e-9},
    {"t,e\n2000,1\n", BCAT_CODING_GEOMETRIC, {0.5}, -1386.294361, 1e-6},
    {"t,e\n1000000,0\n", BCAT_CODING_GEOMETRIC, {1e-18}, -1e-12, 1e-24},
    {"t,e\n1,1\n", BCAT_CODING_GEOMETRIC, {1}, 0, 0},
    {"t,e\n2,1\n", BCAT_CODING_GEOMETRIC, {1}, -INFINITY, 0},
    {"t,e\n4,0\n", BCAT_CODING_POISSON, {}, 0, 0},
    {"t,e\n1,1\n2.5,0\n3.5,1\n", BCAT_CODING_POISSON, {0.5}, -2 * M_LN2 - 3.5, 1e-14},
    /* With uniform chances, an event on day d has mass 1 / d (d + 1), and 1 / (d + 1) outlast it.
     */
    {"t,e\n1,1\n1023,0\n", BCAT_CODING_BETA_GEOMETRIC, {1, 1}, -11 * M_LN2, 1e-11},
    {"t,e\n3,1\n", BCAT_CODING_BETA_GEOMETRIC, {2e14, 8e14}, -2.055725015, 1e-9},
};

START_TEST(log_likelihoods_match_hand_values)
{
    bcat_model *model = model_of(table_from(values[_i].csv), values[_i].coding, PLAIN);
    double value;
    ASSERT_OK(bcat_model_eval(model, bcat_model_parameters(model), values[_i].parameters, &value,
                              nullptr, &error));
    ASSERT_NEAR(value, values[_i].expected, values[_i].tolerance);
    bcat_model_free(model);
}
END_TEST

/* The one row's linear predictor is eta. */
static const struct {
    const char *csv;
    bcat_coding coding;
    double eta, expected;
} extremes[] = {
    {"t,e,x\n3,1,1\n", BCAT_CODING_GEOMETRIC, 800, -1600},
    {"t,e,x\n3,0,1\n", BCAT_CODING_GEOMETRIC, 5000, -15000},
    {"t,e,x\n3,0,1\n", BCAT_CODING_GEOMETRIC, -800, 0},
    {"t,e,x\n1,1,1\n", BCAT_CODING_GEOMETRIC, 800, 0},
    {"t,e,x\n1,1,1\n", BCAT_CODING_AUTO, 800, 0},
};

START_TEST(a_linear_predictor_may_pass_the_range_of_exp)
{
    bcat_coding coding = extremes[_i].coding;
    bcat_model *model = model_of(table_from(extremes[_i].csv), coding,
                                 coding == BCAT_CODING_AUTO ? PLAIN "x x; breaks none; step 1"
                                                            : PLAIN "x x; breaks none");
    const double parameters[] = {0, extremes[_i].eta};
    double whole, own[64];
    ASSERT_OK(bcat_model_eval(model, 2, parameters, &whole, nullptr, &error));
    ASSERT_NEAR(whole, extremes[_i].expected, 1e-9);
    bcat_fit *fit = fit_at(model, parameters);
    ASSERT_OK(bcat_fit_log_likelihood(fit, 0, 1, own, &error));
    ASSERT_NEAR(own[0], extremes[_i].expected, 1e-9);
    bcat_fit_free(fit);
}
END_TEST

START_TEST(the_chapters_priors_hold_at_the_boundary)
{
    for (bcat_coding coding = BCAT_CODING_GEOMETRIC; coding <= BCAT_CODING_POISSON; coding++) {
        bcat_model *model = model_of(table_from("t,e\n3,0\n"), coding, PLAIN "chapter");
        double value;
        ASSERT_OK(bcat_model_eval(model, 1, (double[]){0}, nullptr, &value, &error));
        ASSERT_NEAR(value, log(10), 1e-14);
        ASSERT_REFUSED(bcat_model_eval(model, 1, (double[]){-1}, nullptr, &value, &error),
                       BCAT_ERR_DATA, "[all]");
        bcat_model_free(model);
    }
}
END_TEST

static const struct {
    const char *csv;
    bcat_coding coding;
    const char *recipe;
    bcat_status status;
    const char *message;
} refusals[] = {
    {"t,e\n1,1\n0,1\n", BCAT_CODING_GEOMETRIC, PLAIN, BCAT_ERR_DATA, "line 3: an event at time 0"},
    {"t,e\n2.5,1\n", BCAT_CODING_GEOMETRIC, PLAIN, BCAT_ERR_DATA, "line 2: time 2.5"},
    {"t,e\n2,1\n", BCAT_CODING_GEOMETRIC, PLAIN "breaks 1.5", BCAT_ERR_ARGUMENT, "1.5"},
    {"t,e\n2,1\n", BCAT_CODING_POISSON, PLAIN "breaks 3,3", BCAT_ERR_ARGUMENT, "break 2"},
    {"t,e,x\n2,1,1\n", BCAT_CODING_IMPUTATION, PLAIN "x x", BCAT_ERR_ARGUMENT, "covariates"},
    {"t,e,x\n2,1,1\n", BCAT_CODING_POISSON, PLAIN "x x; changing t", BCAT_ERR_DATA, "\"t\""},
    {"t,e,n\n2,0,1e9\n", BCAT_CODING_IMPUTATION, PLAIN "count n", BCAT_ERR_LIMIT, "latent"},
};

START_TEST(impossible_models_are_refused)
{
    bcat_model *model = nullptr;
    ASSERT_REFUSED(
        try_model(table_from(refusals[_i].csv), refusals[_i].coding, refusals[_i].recipe, &model),
        refusals[_i].status, refusals[_i].message);
}
END_TEST

#define EVERYTHING                                                                                 \
    "x x; x w; x sex; interact w=sex; interact x=w; pooled coat; category breed; entry start; "    \
    "censored Censored; breaks 2,4,7,11"

#define PARAMETRIC                                                                                 \
    "x x; x sex; interact x=sex; smooth w; strata coat; pooled breed; entry start; "               \
    "censored Censored"

static const struct {
    bcat_coding coding;
    size_t rows;
    const char *recipe;
} models[] = {
    {BCAT_CODING_GEOMETRIC, 60, SIMULATED "by breed; censored Censored; entry start"},
    {BCAT_CODING_POISSON, 60, SIMULATED "by coat; censored Censored"},
    {BCAT_CODING_OBSERVED, 60, SIMULATED "by coat"},
    {BCAT_CODING_IMPUTATION, 30, SIMULATED "by coat; count twice"},
    {BCAT_CODING_IMPUTATION_PINNED, 30, SIMULATED "by coat"},
    {BCAT_CODING_BETA_GEOMETRIC, 200, SIMULATED "by coat; entry start; count twice"},
    {BCAT_CODING_GEOMETRIC, 2000, SIMULATED EVERYTHING},
    {BCAT_CODING_POISSON, 2000, SIMULATED EVERYTHING},
    {BCAT_CODING_GEOMETRIC, 2000, SIMULATED EVERYTHING "; changing w; changing sex"},
    {BCAT_CODING_POISSON, 2000,
     SIMULATED "x x; changing x; pooled breed; pooled sex; breaks 1.5,3,9"},
    {BCAT_CODING_GEOMETRIC, 500, SIMULATED "by coat; breaks auto; count twice"},
    {BCAT_CODING_POISSON, 500, SIMULATED "x x; breaks none; count twice"},
    {BCAT_CODING_AUTO, 2000, SIMULATED EVERYTHING},
    {BCAT_CODING_AUTO, 2000, SIMULATED EVERYTHING "; changing w; changing sex"},
    {BCAT_CODING_AUTO, 900, SIMULATED "x x; strata sex; smooth w; count twice; breaks 1,20"},
    {BCAT_CODING_AUTO, 500, SIMULATED "x x; x coat; changing x; upper later; breaks 2,6; cure"},
    {BCAT_CODING_GEOMETRIC, 500, SIMULATED "x x; upper later; strata coat; breaks 2,6"},
    {BCAT_CODING_GEOMETRIC, 200, SIMULATED "by coat; upper later"},
    {BCAT_CODING_BETA_GEOMETRIC, 500, SIMULATED "x x; pooled breed; entry start; cure"},
    {BCAT_CODING_AUTO, 500, SIMULATED EVERYTHING "; baseline spline; changing sex; step 0"},
    {BCAT_CODING_AUTO, 500, SIMULATED "x x; strata sex; cure; entry start; baseline spline"},
#define EACH_WAY(name)                                                                             \
    {BCAT_CODING_AUTO, 400, SIMULATED "baseline " name "; step 0; " PARAMETRIC "; cure"},          \
        {BCAT_CODING_AUTO, 400, SIMULATED "baseline " name "; " PARAMETRIC},                       \
        {BCAT_CODING_AUTO, 200, SIMULATED "baseline " name "; x x; x w; upper later; cure x"}
    EACH_WAY("exponential"),
    EACH_WAY("weibull"),
    EACH_WAY("lognormal"),
    EACH_WAY("loglogistic"),
    EACH_WAY("gompertz"),
};

static bcat_model *example_model(size_t index)
{
    size_t rows = models[index].rows;
    bcat_table *cats = random_cats(rows, 12, 0.08, index);
    double start[rows], twice[rows];
    for (size_t row = 0; row < rows; row++) {
        start[row] = row % 3 ? 0 : (double)(row % 4);
        twice[row] = 1 + (row % 5 == 0);
    }
    ASSERT_OK(bcat_table_add_numbers(cats, "start", start, &error));
    ASSERT_OK(bcat_table_add_numbers(cats, "twice", twice, &error));
    bcat_simulator *simulator = simulator_of(cats, BCAT_CLOCK_DAYS, 0, nullptr);
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Transfer", "chance", &error));
    ASSERT_OK(bcat_simulator_set_censoring(simulator, 30, 0.03, &error));
    ASSERT_OK(bcat_simulator_set_window(simulator, "start", nullptr, nullptr, &error));
    bcat_table *waits = simulate(simulator, index);
    for (size_t row = 0; row < bcat_table_rows(waits); row++)
        start[row] = numbers_of(waits, "time")[row] + (double)(row % 4);
    ASSERT_OK(bcat_table_add_numbers(waits, "later", start, &error));
    return model_of(waits, models[index].coding, models[index].recipe);
}

/* A model's density at a random point, near enough to the data to have both small and large odds.
 */
typedef struct probe {
    bcat_model *model;
    bcat_density *density;
    size_t dimension, variables;
    double x[MOST], values[MOST];
} probe;

static probe probe_of(size_t index)
{
    probe p = {.model = example_model(index)};
    ASSERT_OK(bcat_model_density(p.model, &p.density, &error));
    p.dimension = bcat_density_dimension(p.density);
    p.variables = bcat_density_variables(p.density);
    ck_assert_uint_le(p.variables, MOST);
    bcat__random random = bcat__stream(index, BCAT_STREAM_TEST, 1);
    p.model->evaluator->density.guess(p.model, p.x, p.values);
    for (size_t i = 0; i < p.dimension; i++)
        p.x[i] += 0.25 * bcat__normal(&random);
    ASSERT_OK(bcat_density_constrain(p.density, p.dimension, p.x, p.variables, p.values, &error));
    return p;
}

static void release(probe *p)
{
    bcat_model_free(p->model);
    bcat_density_free(p->density);
}

START_TEST(gradients_match_finite_differences)
{
    probe p = probe_of(_i);
    bool agrees = false;
    ASSERT_OK(bcat_density_check_gradient(p.density, p.dimension, p.x, 0, nullptr, &agrees, nullptr,
                                          &error));
    ck_assert(agrees);
    release(&p);
}
END_TEST

START_TEST(the_maps_invert_each_other)
{
    probe p = probe_of(_i);
    double back[MOST];
    ASSERT_OK(
        bcat_density_unconstrain(p.density, p.variables, p.values, p.dimension, back, &error));
    for (size_t i = 0; i < p.dimension; i++)
        ASSERT_NEAR(back[i], p.x[i], 1e-10);
    release(&p);
}
END_TEST

/* Such as the mean of a changing effect, which is a function of the pieces' effects. */
static bool is_derived(const probe *p, size_t variable)
{
    return variable < p->model->spec->variable_count && p->model->spec->variables[variable].derived;
}

/* By central differences, and Gaussian elimination with pivoting. */
static double log_jacobian(probe *p)
{
    static double rows[MOST][MOST];
    double up[MOST], down[MOST], sum = 0;
    size_t size = p->dimension;
    for (size_t i = 0; i < size; i++) {
        double centre = p->x[i];
        p->x[i] = centre + 1e-5;
        ASSERT_OK(bcat_density_constrain(p->density, size, p->x, p->variables, up, &error));
        p->x[i] = centre - 1e-5;
        ASSERT_OK(bcat_density_constrain(p->density, size, p->x, p->variables, down, &error));
        p->x[i] = centre;
        for (size_t variable = 0, j = 0; variable < p->variables; variable++)
            if (!is_derived(p, variable))
                rows[i][j++] = (up[variable] - down[variable]) / 2e-5;
    }
    bool used[MOST] = {};
    for (size_t j = 0; j < size; j++) {
        size_t pivot = size;
        for (size_t i = 0; i < size; i++)
            if (!used[i] && (pivot == size || fabs(rows[i][j]) > fabs(rows[pivot][j])))
                pivot = i;
        used[pivot] = true;
        sum += log(fabs(rows[pivot][j]));
        for (size_t i = 0; i < size; i++)
            for (size_t k = size; !used[i] && k-- > j;)
                rows[i][k] -= rows[pivot][k] * rows[i][j] / rows[pivot][j];
    }
    return sum;
}

/* What latent waits add to the marginal likelihood: an exponential wait beyond the censoring. */
static double latent_log_density(const probe *p)
{
    const bcat_dataset *data = p->model->data;
    double sum = 0;
    for (size_t i = bcat_model_parameters(p->model); i < p->variables; i++) {
        size_t row = strtoul(bcat_density_name(p->density, i) + strlen("wait["), nullptr, 10) - 1;
        double rate = -log(1 - p->values[data->group[row]]),
               beyond = p->values[i] - data->time[row];
        sum += data->outcome[row] ? -0.5 * pow(beyond / 0.01, 2) - log(0.01 * sqrt(2 * M_PI))
                                  : log(rate) - rate * beyond;
    }
    return sum;
}

START_TEST(a_density_is_likelihood_times_prior_times_jacobian)
{
    probe p = probe_of(_i);
    double density, likelihood, prior;
    ASSERT_OK(bcat_density_eval(p.density, p.dimension, p.x, &density, nullptr, &error));
    ASSERT_OK(bcat_model_eval(p.model, bcat_model_parameters(p.model), p.values, &likelihood,
                              &prior, &error));
    ASSERT_NEAR(density, likelihood + prior + latent_log_density(&p) + log_jacobian(&p), 1e-5);
    release(&p);
}
END_TEST

/* The collapsed, vectorised likelihood against one row at a time. */
START_TEST(rows_add_up_to_the_likelihood_on_every_instruction_set)
{
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    for (size_t set = 0; set < COUNT(sets); set++) {
        setenv("BAYESCAT_ISA", sets[set], 1);
        probe p = probe_of(_i);
        bcat_fit *fit = fit_at(bcat__model_retain(p.model), p.values);
        double whole, sum = 0, own[64];
        for (size_t row = 0; row < p.model->data->rows; row++) {
            ASSERT_OK(bcat_fit_log_likelihood(fit, row, 1, own, &error));
            sum += p.model->data->weight[row] * own[0];
        }
        ASSERT_OK(bcat_model_eval(p.model, bcat_model_parameters(p.model), p.values, &whole,
                                  nullptr, &error));
        ASSERT_NEAR(whole, sum, 1e-11 * fabs(sum));
        bcat_fit_free(fit);
        release(&p);
    }
    unsetenv("BAYESCAT_ISA");
}
END_TEST

RUN_TESTS({log_likelihoods_match_hand_values, nullptr, COUNT(values)},
          {a_linear_predictor_may_pass_the_range_of_exp, nullptr, COUNT(extremes)},
          {the_chapters_priors_hold_at_the_boundary},
          {impossible_models_are_refused, nullptr, COUNT(refusals)},
          {gradients_match_finite_differences, nullptr, COUNT(models)},
          {the_maps_invert_each_other, nullptr, COUNT(models)},
          {a_density_is_likelihood_times_prior_times_jacobian, nullptr, COUNT(models)},
          {rows_add_up_to_the_likelihood_on_every_instruction_set, nullptr, COUNT(models)})
