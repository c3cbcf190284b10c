#include "support/analysis.h"

#include "core/random.h"

typedef struct clause {
    char word[16], column[64], text[64];
    const char *value;
} clause;

static bool next_clause(const char **recipe, clause *c)
{
    *c = (clause){};
    *recipe += strspn(*recipe, "; ");
    if (sscanf(*recipe, "%15[^; ]%*[ ]%63[^=;]=%63[^;]", c->word, c->column, c->text) < 1)
        return false;
    c->value = *c->text ? c->text : nullptr;
    *recipe += strcspn(*recipe, ";");
    return true;
}

static bcat_status add_role(bcat_roles *roles, const clause *c)
{
    const struct {
        const char *word;
        bcat_status (*one)(bcat_roles *, const char *, bcat_error *);
        bcat_status (*two)(bcat_roles *, const char *, const char *, bcat_error *);
    } setters[] = {{"by", nullptr, bcat_roles_set_group},
                   {"x", nullptr, bcat_roles_add_covariate},
                   {"category", nullptr, bcat_roles_add_category},
                   {"interact", nullptr, bcat_roles_add_interaction},
                   {"origin", nullptr, bcat_roles_set_origin},
                   {"pooled", bcat_roles_add_pooled},
                   {"entry", bcat_roles_set_entry},
                   {"count", bcat_roles_set_count},
                   {"subject", bcat_roles_set_subject},
                   {"censored", bcat_roles_set_censored},
                   {"upper", bcat_roles_set_upper},
                   {"until", bcat_roles_set_until},
                   {"weight", bcat_roles_set_weight},
                   {"smooth", bcat_roles_add_smooth},
                   {"strata", bcat_roles_set_strata},
                   {"keep", bcat_roles_keep_missing},
                   {"cause", bcat_roles_add_cause}};
    if (strcmp(c->word, "blank") == 0)
        return bcat_roles_set_blank(
            roles, *c->column == 'w' ? BCAT_BLANK_WAITING : BCAT_BLANK_MISSING, &error);
    for (size_t i = 0; i < COUNT(setters); i++)
        if (strcmp(c->word, setters[i].word) == 0)
            return setters[i].one ? setters[i].one(roles, c->column, &error)
                                  : setters[i].two(roles, c->column, c->value, &error);
    return BCAT_OK;
}

static bcat_status add_option(bcat_model_options *options, clause *c)
{
    if (strcmp(c->word, "chapter") == 0)
        return bcat_model_options_set_prior(options, BCAT_PRIOR_RATE, nullptr, 1, 10, &error);
    if (strcmp(c->word, "changing") == 0)
        return bcat_model_options_add_changing(options, c->column, &error);
    if (strcmp(c->word, "baseline") == 0)
        return bcat_model_options_set_baseline(options, c->column, &error);
    if (strcmp(c->word, "step") == 0)
        return bcat_model_options_set_step(options, strtod(c->column, nullptr), &error);
    if (strcmp(c->word, "length") == 0)
        return bcat_model_options_set_length(options, strtoul(c->column, nullptr, 10), &error);
    if (strcmp(c->word, "exact") == 0)
        return bcat_model_options_set_exact(options, true, &error);
    if (strcmp(c->word, "cure") == 0)
        return *c->column ? bcat_model_options_add_cure_input(options, c->column, &error)
                          : bcat_model_options_set_cure(options, true, &error);
    if (strcmp(c->word, "breaks") != 0)
        return BCAT_OK;
    if (strcmp(c->column, "auto") == 0)
        return bcat_model_options_choose_breaks(options, &error);
    double breaks[32];
    size_t count = 0;
    for (char *next = c->column; *next && *next != 'n'; next += *next == ',')
        breaks[count++] = strtod(next, &next);
    return bcat_model_options_set_breaks(options, count, breaks, &error);
}

bcat_table *table_from(const char *csv)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_csv_parse(nullptr, strlen(csv), csv, &table, &error));
    return table;
}

bcat_status try_dataset(bcat_table *table, const char *recipe, bcat_dataset **out)
{
    clause time, event, c;
    bcat_roles *roles = nullptr;
    ck_assert(next_clause(&recipe, &time));
    ck_assert(next_clause(&recipe, &event));
    ASSERT_OK(bcat_roles_new(time.column, *event.column ? event.column : nullptr, event.value,
                             &roles, &error));
    while (next_clause(&recipe, &c))
        ASSERT_OK(add_role(roles, &c));
    bcat_status status = bcat_dataset_new(table, roles, out, &error);
    bcat_roles_free(roles);
    bcat_table_free(table);
    return status;
}

bcat_status try_model(bcat_table *table, bcat_coding coding, const char *recipe, bcat_model **out)
{
    bcat_dataset *data = nullptr;
    bcat_model_options *options = nullptr;
    ASSERT_OK(try_dataset(table, recipe, &data));
    ASSERT_OK(bcat_model_options_new(&options, &error));
    bcat_status status = BCAT_OK;
    for (clause c; status == BCAT_OK && next_clause(&recipe, &c);)
        status = add_option(options, &c);
    if (status == BCAT_OK)
        status = bcat_model_new(data, coding, options, out, &error);
    bcat_model_options_free(options);
    bcat_dataset_free(data);
    return status;
}

bcat_model *model_of(bcat_table *table, bcat_coding coding, const char *recipe)
{
    bcat_model *model = nullptr;
    ASSERT_OK(try_model(table, coding, recipe, &model));
    return model;
}

bcat_fit *fit_of(bcat_model *model)
{
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_fit_sample(model, 1, nullptr, &fit, &error));
    bcat_model_free(model);
    return fit;
}

bcat_fit *fit_at(bcat_model *model, const double *parameters)
{
    enum { LENGTH = 20, MOST = 256 };
    static double values[MOST * LENGTH];
    const char *names[MOST];
    size_t count = bcat_model_parameters(model);
    ck_assert_uint_le(count, MOST);
    for (size_t i = 0; i < count * LENGTH; i++) {
        names[i / LENGTH] = bcat_model_name(model, i / LENGTH);
        values[i] = parameters[i / LENGTH];
    }
    bcat_draws *draws = nullptr;
    bcat_fit *fit = nullptr;
    ASSERT_OK(bcat_draws_new(1, LENGTH, count, names, values, &draws, &error));
    ASSERT_OK(bcat_fit_new(model, draws, &fit, &error));
    bcat_draws_free(draws);
    bcat_model_free(model);
    return fit;
}

bcat_fit *trusted_fit_of(bcat_model *model)
{
    bcat_fit *fit = fit_of(model);
    bcat_table *problems = nullptr;
    bool trusted = false;
    ASSERT_OK(bcat_draws_diagnose(bcat_fit_draws(fit), &trusted, &problems, &error));
    if (!trusted)
        ck_abort_msg("%s", text_at(problems, "message", 0));
    bcat_table_free(problems);
    return fit;
}

bcat_table *summary_of(bcat_model *model)
{
    bcat_fit *fit = trusted_fit_of(model);
    bcat_table *summary = nullptr;
    ASSERT_OK(bcat_draws_summary(bcat_fit_draws(fit), &summary, &error));
    bcat_fit_free(fit);
    return summary;
}

bcat_table *group_answers(const bcat_fit *fit, bcat_quantity quantity, size_t count,
                          const double *at)
{
    bcat_waits *waits = nullptr;
    bcat_table *answers = nullptr;
    ASSERT_OK(bcat_waits_new(fit, &waits, &error));
    ASSERT_OK(bcat_waits_run(waits, quantity, count, at, &answers, &error));
    bcat_waits_free(waits);
    return answers;
}

size_t parameter_named(const bcat_model *model, const char *name)
{
    for (size_t i = 0; i < bcat_model_parameters(model); i++)
        if (strcmp(bcat_model_name(model, i), name) == 0)
            return i;
    ck_abort_msg("no parameter %s", name);
    return 0;
}

void assert_moments(const bcat_table *summary, const char *variable, double mean, double sd)
{
    ASSERT_NEAR(value_for(summary, variable, "mean"), mean,
                5 * value_for(summary, variable, "mcse_mean"));
    /* An sd's relative error is sqrt((kurtosis - 1) / 4 n); an exponential has a kurtosis of 9. */
    double effective =
        fmin(value_for(summary, variable, "ess_tail"), value_for(summary, variable, "ess_bulk"));
    ASSERT_NEAR(value_for(summary, variable, "sd"), sd, 5 * sd * sqrt(2 / effective));
}

void assert_recovered(const bcat_table *summary, const char *variable, double truth)
{
    double mean = value_for(summary, variable, "mean"), sd = value_for(summary, variable, "sd");
    ck_assert_msg(fabs(mean - truth) < 4 * sd, "%s is %g +- %g, not %g", variable, mean, sd, truth);
}

bcat_table *random_cats(size_t rows, size_t breeds, double chance, uint64_t seed)
{
    static const char *const names[] = {"x", "w", "breed", "chance", "sex", "coat"};
    bcat__random random = bcat__stream(seed, BCAT_STREAM_TEST, 0);
    double *numbers = calloc(4 * rows, sizeof *numbers);
    const char **texts = calloc(2 * rows, sizeof *texts);
    for (size_t row = 0; row < rows; row++) {
        numbers[row] = bcat__normal(&random);
        numbers[rows + row] = 100 + 10 * bcat__uniform(&random);
        numbers[2 * rows + row] = floor(breeds * pow(bcat__uniform(&random), 2));
        numbers[3 * rows + row] = chance;
        texts[row] = bcat__uniform(&random) < 0.35 ? "F" : "M";
        texts[rows + row] = bcat__uniform(&random) < 0.35 ? "Black" : "Tabby";
    }
    bcat_table *cats = nullptr;
    ASSERT_OK(bcat_table_new(rows, &cats, &error));
    for (size_t i = 0; i < 4; i++)
        ASSERT_OK(bcat_table_add_numbers(cats, names[i], numbers + i * rows, &error));
    for (size_t i = 0; i < 2; i++)
        ASSERT_OK(bcat_table_add_text(cats, names[4 + i], texts + i * rows, &error));
    free(numbers);
    free(texts);
    return cats;
}

bcat_simulator *simulator_of(bcat_table *cats, bcat_clock clock, size_t count, const double *breaks)
{
    bcat_simulator *simulator = nullptr;
    ASSERT_OK(bcat_simulator_new(cats, clock, count, breaks, &simulator, &error));
    ASSERT_OK(bcat_simulator_add_outcome(simulator, "Adoption", "chance", &error));
    bcat_table_free(cats);
    return simulator;
}

bcat_table *simulate(bcat_simulator *simulator, uint64_t seed)
{
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_simulator_run(simulator, seed, nullptr, &table, &error));
    bcat_simulator_free(simulator);
    return table;
}
