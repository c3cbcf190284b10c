/* The expected terms and outcomes are those of R's terms() and Surv(). */
#include "formula/cohort.h"
#include "support/analysis.h"

static bcat_dataset *dataset_of(const char *formula)
{
    bcat_table *table = table_from(cohort_csv);
    bcat_roles *roles;
    bcat_dataset *data;
    ASSERT_OK(bcat_roles_from_formula(table, formula, &roles, &error));
    ASSERT_OK(bcat_dataset_new(table, roles, &data, &error));
    bcat_roles_free(roles);
    bcat_table_free(table);
    return data;
}

/* Each row as [entry:]time[-upper], then + if it is censored or /cause if that is not the first. */
static const struct {
    const char *response, *rows, *event;
} responses[] = {
    {"Surv(t)", "5 8 3 9 4 ", "event"},
    {"Surv(t, d)", "5 8+ 3 9+ 4 ", "event"},
    {"survival::Surv(t, code)", "5 8+ 3 9+ 4 ", "2"},
    {"Surv(t, flag)", "5 8+ 3 9+ 4 ", "event"},
    {"Surv(t, cens)", "5+ 8 3+ 9 4+ ", "event"},
    {"Surv(t, 1 - cens)", "5 8+ 3 9+ 4 ", "0"},
    {"Surv(t, !flag)", "5+ 8 3+ 9 4+ ", "0"},
    {"Surv(t, flag == FALSE)", "5+ 8 3+ 9 4+ ", "FALSE"},
    {"Surv(t, state == 2L)", "5+ 8+ 3 9+ 4 ", "2"},
    {"Surv(t, state != 0)", "5+ 8 3 9+ 4 ", "event"},
    {"Surv(t, state > 1)", "5+ 8+ 3 9+ 4 ", "event"},
    {"Surv(t, state >= 1)", "5+ 8 3 9+ 4 ", "event"},
    {"Surv(t, state < .5)", "5 8+ 3+ 9 4+ ", "event"},
    {"Surv(t, state <= 1e0)", "5 8 3+ 9 4+ ", "event"},
    {"Surv(t, state > -1)", "5 8 3 9 4 ", "event"},
    {"Surv(t, fate == \"dead\")", "5 8+ 3+ 9+ 4 ", "dead"},
    {"Surv(t, fate != 'alive')", "5 8+ 3 9+ 4 ", "event"},
    {"Surv(t, fate %in% c('moved', 'alive'))", "5+ 8 3 9 4+ ", "event"},
    {"Surv(t, factor(state))", "5+ 8 3/2 9+ 4/2 ", "1"},
    {"Surv(event = d, time = t)", "5 8+ 3 9+ 4 ", "event"},
    {"Surv(d, time = t, type = 'right')", "5 8+ 3 9+ 4 ", "event"},
    {"Surv(t0, t, d)", "5 2:8+ 1:3 9+ 3:4 ", "event"},
    {"Surv(event = d, t0, t, 'counting')", "5 2:8+ 1:3 9+ 3:4 ", "event"},
    {"Surv(t, hi, type = \"interval2\")", "5-6 8+ 3 9+ 4-7 ", "event"},
    {"Surv(out - `in`, d)", "5 8+ 3 9+ 4 ", "event"},
};

START_TEST(responses_mean_what_they_do_in_r)
{
    char formula[128], seen[128] = "", *end = seen;
    sprintf(formula, "%s ~ 1", responses[_i].response);
    bcat_dataset *data = dataset_of(formula);
    bcat_table *rows;
    ASSERT_OK(bcat_dataset_table(data, &rows, &error));
    for (size_t row = 0; row < bcat_table_rows(rows); row++) {
        const char *outcome = text_at(rows, "outcome", row);
        double entry = numbers_of(rows, "entry")[row], time = numbers_of(rows, "time")[row];
        if (entry > 0)
            end += sprintf(end, "%g:", entry);
        end += sprintf(end, "%g", time);
        if (numbers_of(rows, "upper")[row] > time)
            end += sprintf(end, "-%g", numbers_of(rows, "upper")[row]);
        if (outcome && strcmp(outcome, responses[_i].event) != 0)
            end += sprintf(end, "/%s", outcome);
        end += sprintf(end, outcome ? " " : "+ ");
    }
    ck_assert_str_eq(seen, responses[_i].rows);
    bcat_table_free(rows);
    bcat_dataset_free(data);
}
END_TEST

/* Each with the terms inside beta[...], and one more parameter that it must have. */
static const struct {
    const char *terms, *effects, *also;
} expansions[] = {
    {"1", ""},
    {"1 + a + a + b", "a b "},
    {"a * b", "a b a:b "},
    {"b:a + a + b", "a b b:a "},
    {"(a + b) * c", "a b c a:c b:c "},
    {"a + b * c - b:c", "a b c "},
    {"a * b * c - a:b:c - a:b", "a b c a:c b:c "},
    {"(a + b + c)^2", "a b c a:b a:c b:c "},
    {"a - a + b", "b "},
    {"-a + a", "a "},
    {"a + b - (a + c)", "b "},
    {"a:a", "a "},
    {"g", "g=y g=z "},
    {"relevel(factor(g), ref = 'z')", "g=x g=y "},
    {"factor(b) * a", "b=2 b=3 a b=2:a b=3:a "},
    {"`wt loss` +\n\xC3\xA2ge", "wt loss \xC3\xA2ge "},
    {". - (t0 + hi + code + state + flag + fate + cens + `in` + out) + strata(g)",
     "a b c wt loss \xC3\xA2ge ", "alpha[g=z"},
    {"a + (1 | g) + cluster(g)", "a ", "tau[g]"},
    {"a + s(a)", "a ", "tau[a]"},
};

START_TEST(terms_expand_as_they_do_in_r)
{
    char formula[160], seen[128] = "", *end = seen;
    sprintf(formula, "Surv(t, d) ~ %s", expansions[_i].terms);
    bcat_dataset *data = dataset_of(formula);
    bcat_model *model;
    ASSERT_OK(bcat_model_new(data, BCAT_CODING_AUTO, nullptr, &model, &error));
    const char *also = expansions[_i].also;
    for (size_t i = 0; i < bcat_model_parameters(model); i++) {
        const char *name = bcat_model_name(model, i);
        if (strncmp(name, "beta[", 5) == 0)
            end += sprintf(end, "%.*s ", (int)strlen(name) - 6, name + 5);
        also = also && strstr(name, also) ? nullptr : also;
    }
    ck_assert_str_eq(seen, expansions[_i].effects);
    ck_assert_pstr_eq(also, nullptr);
    bcat_model_free(model);
    bcat_dataset_free(data);
}
END_TEST

/* The # marks where the fault is, and is taken out. */
static const struct {
    const char *formula, *cause;
    bcat_status status; /* If not BCAT_ERR_ARGUMENT. */
} faults[] = {
    {"#", "the formula ends"},
    {"#t ~ a", "Surv(time, status)"},
    {"Surv(t, d)#", "~ 1"},
    {"Surv(t, d) ~ a +#", "the formula ends"},
    {"Surv(t, d) ~ (a + b#", "\")\""},
    {"Surv(t, d) ~ a #b", "found \"b\""},
    {"Surv(t, d) ~ \xC3\xA2ge + #nope", "no column \"nope\"", BCAT_ERR_DATA},
    {"Surv(t, d) ~ #`wt loss", "never closed"},
    {"Surv(t, d) ~ #\xFF", "UTF-8"},
    {"Surv(t, d) ~ #2a", "backticks"},
    {"Surv(t, d) ~ #'a'", "backticks"},
    {"Surv(t, d) ~ a + #log(b)", "log() is not supported"},
    {"Surv(t, d) ~ #I(a^2)", "I() is not supported"},
    {"Surv(t, d) ~ #offset(a)", "offset()"},
    {"Surv(t, d) ~ #pspline(a)", "s(x)"},
    {"Surv(t, d) ~ #frailty(g)", "(1 | g)"},
    {"Surv(t, d) ~ a + a#^2", "no power"},
    {"Surv(t, d) ~ (a + b + c)^#3", "two columns"},
    {"Surv(t, d) ~ a * b #* c", "two columns"},
    {"Surv(t, d) ~ a + a#:g", "a * g"},
    {"Surv(t, d) ~ a + b + a#:factor(b)", "by themselves"},
    {"Surv(t, d) ~ a #/ g", "found \"/\""},
    {"Surv(t, d) ~ a #* strata(g)", "plain number or a factor"},
    {"Surv(t, d) ~ s(a) + a #* b", "plain number or a factor"},
    {"Surv(t, d) ~ strata(g#, b)", "one column"},
    {"Surv(t, d) ~ strata(g) + #strata(b)", "only once"},
    {"Surv(t, d) ~ s(a#, k = 3)", "no other argument"},
    {"Surv(t, d) ~ #s(g)", "\"g\"", BCAT_ERR_DATA},
    {"Surv(t, d) ~ b + #factor(b)", "two ways"},
    {"Surv(t, d) ~ . + #(1 | g)", "two ways"},
    {"Surv(t, d) ~ (a #| g)", "only an intercept"},
    {"Surv(t, d) ~ (#1 + a | g)", "(1 | g)"},
    {"Surv(t, d) ~ (1 | g#/b)", "each column"},
    {"Surv(t, d) ~ a - #1", "intercept"},
    {"Surv(t, d) ~ #0 + a", "intercept"},
    {"Surv(t, d) ~ relevel(factor(b), #2)", "in quotes"},
    {"Surv(t, d) ~ relevel(g, #'w')", "holds \"w\"", BCAT_ERR_DATA},
    {"Surv(t, d) ~ a + #t", "the outcome"},
    {"Surv(t, #state) ~ 1", "state == VALUE", BCAT_ERR_DATA},
    {"Surv(t, #fate) ~ 1", "fate == VALUE", BCAT_ERR_DATA},
    {"Surv(t, #1 - code) ~ 1", "only 0 and 1;", BCAT_ERR_DATA},
    {"Surv(t, fate != #'gone') ~ 1", "holds \"gone\"", BCAT_ERR_DATA},
    {"Surv(t, fate == #dead) ~ 1", "in quotes"},
    {"Surv(t, #fate > 1) ~ 1", "\"fate\"", BCAT_ERR_DATA},
    {"Surv(t, state > #'1') ~ 1", "number"},
    {"Surv(t, state == 1 #| state == 2) ~ 1", "found \"|\""},
    {"Surv(t, #state = 2) ~ 1", "write =="},
    {"Surv(t #/ 365, d) ~ 1", "arithmetic"},
    {"Surv(#out, d) ~ 1", "end - start", BCAT_ERR_DATA},
    {"Surv(#t0, out - `in`, d) ~ 1", "same origin"},
    {"Surv(time = t, #time = t) ~ 1", "twice"},
    {"#Surv(event = d) ~ 1", "needs a time"},
    {"Surv(t, d, type = #'left') ~ 1", "interval2"},
    {"Surv(t0, t, d, type = #'right') ~ 1", "takes 2"},
    {"Surv(t, #hi) ~ 1", "hi == VALUE", BCAT_ERR_DATA},
    {"Surv(t) ~ ((((((((((((((((((((((((((((((((#(a", "parentheses", BCAT_ERR_LIMIT},
};

START_TEST(a_refusal_names_its_position)
{
    char formula[128], place[32];
    char *mark = strchr(strcpy(formula, faults[_i].formula), '#');
    size_t position = 1;
    for (const char *c = formula; c < mark; c++)
        position += (*c & 0xC0) != 0x80;
    memmove(mark, mark + 1, strlen(mark));
    sprintf(place, "position %zu: ", position);
    bcat_table *table = table_from(cohort_csv);
    bcat_fit *fit;
    bcat_status status = faults[_i].status ? faults[_i].status : BCAT_ERR_ARGUMENT;
    ASSERT_REFUSED(bcat_fit_formula(table, formula, 1, nullptr, &fit, &error), status,
                   faults[_i].cause);
    ck_assert_msg(strstr(error.message, place), "%s: %s", faults[_i].formula, error.message);
    ck_assert_int_eq(bcat_fit_formula(table, formula, 1, nullptr, &fit, nullptr), status);
    ck_assert_ptr_null(fit);
    bcat_table_free(table);
}
END_TEST

START_TEST(a_formula_fits_as_its_roles_do)
{
    bcat_table *table = table_from(cohort_csv);
    bcat_fit *fit;
    ASSERT_OK(bcat_fit_formula(table, "Surv(t0, t, d) ~ a * b", 7, nullptr, &fit, &error));
    bcat_model *model =
        model_of(table, BCAT_CODING_AUTO, "time t; event d; entry t0; x a; x b; interact a=b");
    bcat_fit *expected;
    ASSERT_OK(bcat_fit_sample(model, 7, nullptr, &expected, &error));
    const bcat_draws *ours = bcat_fit_draws(fit), *theirs = bcat_fit_draws(expected);
    for (size_t i = 0; i < bcat_model_parameters(model); i++)
        ck_assert_mem_eq(bcat_draws_values(ours, i), bcat_draws_values(theirs, i),
                         bcat_draws_chains(theirs) * bcat_draws_length(theirs) * sizeof(double));
    bcat_fit_free(expected);
    bcat_fit_free(fit);
    bcat_model_free(model);
}
END_TEST

RUN_TESTS({responses_mean_what_they_do_in_r, nullptr, COUNT(responses)},
          {terms_expand_as_they_do_in_r, nullptr, COUNT(expansions)},
          {a_refusal_names_its_position, nullptr, COUNT(faults)}, {a_formula_fits_as_its_roles_do})
