#include "support/cohort.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/random.h"

#include <math.h>
#include <stdio.h>

constexpr double SHAPE = 1.3;
constexpr double TYPICAL_WAIT = 100.0;
constexpr double LONGEST_FOLLOW_UP = 200.0;
constexpr double CORRELATION = 0.7;
constexpr double SITE_SD = 0.4;

#define SMALL .rows = 24000, .covariates = 2
const cohort hard_cohorts[] = {
    {.name = "heavy tails", .rows = 24000, .covariates = 4, .awkward = true},
    {.name = "rare levels", SMALL, .rare = 0.0005},
    {.name = "separation, rare", SMALL, .rare = 0.001, .separated = true},
    {.name = "separation, common", SMALL, .rare = 0.05, .separated = true},
    {.name = "outliers", SMALL, .miscoded = 0.0002},
    {.name = "few events", SMALL, .log_hazard = -6},
    {.name = "8 pooled levels", SMALL, .sites = 8},
    {.name = "200 pooled levels", SMALL, .sites = 200},
    {.name = "smooth", SMALL, .smooth = true},
    {.name = "changing effect", SMALL, .changing = true},
    {.name = "strata", SMALL, .rare = 0.01, .strata = true},
    {.name = "whole days", SMALL, .rare = 0.002, .step = 1},
    {.name = "competing", SMALL, .rare = 0.002, .competing = true},
    {.name = "entry", SMALL, .rare = 0.002, .delayed = true},
    {.name = "intervals", SMALL, .rare = 0.002, .intervals = true, .baseline = "weibull"},
    {.name = "weights", SMALL, .rare = 0.002, .weighted = true},
    {.name = "cure", SMALL, .cured = 0.3, .log_hazard = 1.5, .baseline = "weibull"},
    {.name = "spline", SMALL, .rare = 0.002, .baseline = "spline"},
    {.name = "exponential", SMALL, .rare = 0.002, .baseline = "exponential"},
    {.name = "lognormal", SMALL, .rare = 0.002, .baseline = "lognormal"},
    {.name = "loglogistic", SMALL, .rare = 0.002, .baseline = "loglogistic"},
    {.name = "gompertz", SMALL, .rare = 0.002, .baseline = "gompertz"}};

typedef struct simulation {
    const cohort *c;
    bcat__random random;
    bcat_table *table;
    double *risks, *first, *numbers[4];
    const char **words;
    bool failed;
} simulation;

double cohort_effect(size_t covariate)
{
    return 0.2 * cos((double)covariate);
}

static void add_numbers(simulation *s, const char *name, const double *values)
{
    s->failed |= bcat_table_add_numbers(s->table, name, values, nullptr) != BCAT_OK;
}

static void add_words(simulation *s, const char *name)
{
    s->failed |= bcat_table_add_text(s->table, name, s->words, nullptr) != BCAT_OK;
}

/* The first is added last, since it may be miscoded. */
static void draw_covariates(simulation *s)
{
    double *latent = s->numbers[0], correlation = s->c->awkward ? CORRELATION : 0;
    for (size_t j = 0; j < s->c->covariates; j++) {
        double *x = j ? s->numbers[1] : s->first, kept = j ? correlation : 0;
        for (size_t row = 0; row < s->c->rows; row++) {
            x[row] = latent[row] =
                kept * latent[row] + sqrt(1 - kept * kept) * bcat__normal(&s->random);
            if (s->c->awkward && j % 4 == 3) /* Student's t with 3 degrees of freedom. */
                x[row] /= sqrt(bcat__gamma(&s->random, 1.5) / 1.5);
            s->risks[row] += cohort_effect(j) * x[row];
        }
        char name[24];
        snprintf(name, sizeof name, "x%zu", j + 1);
        if (j)
            add_numbers(s, name, x);
    }
}

static void draw_kinds(simulation *s)
{
    for (size_t row = 0; row < s->c->rows; row++) {
        double place = bcat__uniform(&s->random) / s->c->rare;
        s->words[row] = place < 1 ? "b" : place < 2 ? "c" : "a";
        s->risks[row] += place < 1 ? 0.7 : place >= 2 ? 0 : s->c->separated ? -INFINITY : -0.7;
    }
    add_words(s, "kind");
}

static void draw_sites(simulation *s)
{
    for (size_t row = 0; row < s->c->rows; row++) {
        size_t site = bcat__uniform_index(&s->random, s->c->sites);
        bcat__random own = bcat__stream(s->random.seed, BCAT_STREAM_TEST, 1 + site);
        s->numbers[0][row] = (double)site;
        s->risks[row] += SITE_SD * bcat__normal(&own);
    }
    add_numbers(s, "site", s->numbers[0]);
}

static double draw_wait(simulation *s, double entry, double risk)
{
    double past = pow(entry / TYPICAL_WAIT, SHAPE);
    return TYPICAL_WAIT * pow(past + bcat__exponential(&s->random) * exp(-risk), 1 / SHAPE);
}

static void draw_outcomes(simulation *s)
{
    const cohort *c = s->c;
    double *times = s->numbers[0], *entries = s->numbers[1], *uppers = s->numbers[2];
    for (size_t row = 0; row < c->rows; row++) {
        double entry = entries[row] = c->delayed ? floor(50 * bcat__uniform(&s->random)) : 0;
        double wait = draw_wait(s, entry, s->risks[row] + c->log_hazard);
        double other = c->competing ? draw_wait(s, entry, -1 - s->risks[row]) : INFINITY;
        double limit = entry + LONGEST_FOLLOW_UP * bcat__uniform(&s->random);
        wait = bcat__uniform(&s->random) < c->cured ? INFINITY : wait;
        double time = fmin(fmin(wait, other), limit), gap = 5 + 20 * bcat__uniform(&s->random);
        s->words[row] = time == limit ? "waiting" : time == wait ? "ended" : "other";
        times[row] = c->step > 0 ? c->step * ceil(time / c->step) : time;
        if (c->intervals) { /* The last visit before that time, and the next. */
            times[row] = entry + gap * floor((fmin(wait, limit + gap) - entry) / gap);
            uppers[row] = wait < times[row] + gap && times[row] < limit ? times[row] + gap : NAN;
            s->words[row] = isnan(uppers[row]) ? "waiting" : "ended";
        }
        if (time == limit && bcat__uniform(&s->random) < c->miscoded)
            s->first[row] = 300;
        s->numbers[3][row] = exp(0.7 * bcat__normal(&s->random));
    }
    add_numbers(s, "x1", s->first);
    add_numbers(s, "time", times);
    add_words(s, "outcome");
    if (c->delayed)
        add_numbers(s, "entry", entries);
    if (c->intervals)
        add_numbers(s, "upper", uppers);
    if (c->weighted)
        add_numbers(s, "weight", s->numbers[3]);
}

bcat_table *simulate_cohort(const cohort *c, uint64_t seed)
{
    bcat__arena arena = {};
    simulation s = {.c = c,
                    .random = bcat__stream(seed, BCAT_STREAM_TEST, 0),
                    .risks = bcat__doubles(&arena, c->rows),
                    .first = bcat__doubles(&arena, c->rows),
                    .words = bcat__take(&arena, c->rows, sizeof *s.words)};
    for (size_t i = 0; i < 4; i++)
        s.numbers[i] = bcat__doubles(&arena, c->rows);
    s.failed = arena.failed || bcat_table_new(c->rows, &s.table, nullptr) != BCAT_OK;
    if (!s.failed) {
        draw_covariates(&s);
        if (c->rare > 0)
            draw_kinds(&s);
        if (c->sites)
            draw_sites(&s);
        draw_outcomes(&s);
    }
    bcat__arena_release(&arena);
    if (s.failed)
        bcat_table_free(s.table);
    return s.failed ? nullptr : s.table;
}

static bcat_status add_roles(const cohort *c, bcat_roles *roles, bcat_error *err)
{
    for (size_t j = 0; j < c->covariates; j++) {
        char name[24];
        snprintf(name, sizeof name, "x%zu", j + 1);
        BCAT_TRY(bcat_roles_add_covariate(roles, name, nullptr, err));
    }
    if (c->smooth)
        BCAT_TRY(bcat_roles_add_smooth(roles, "x1", err));
    if (c->rare > 0)
        BCAT_TRY(c->strata ? bcat_roles_set_strata(roles, "kind", err)
                           : bcat_roles_add_covariate(roles, "kind", nullptr, err));
    if (c->sites)
        BCAT_TRY(bcat_roles_add_pooled(roles, "site", err));
    if (c->competing)
        BCAT_TRY(bcat_roles_set_censored(roles, "waiting", err));
    if (c->delayed)
        BCAT_TRY(bcat_roles_set_entry(roles, "entry", err));
    if (c->intervals)
        BCAT_TRY(bcat_roles_set_upper(roles, "upper", err));
    return c->weighted ? bcat_roles_set_weight(roles, "weight", err) : BCAT_OK;
}

bcat_status cohort_dataset(const cohort *c, const bcat_table *table, bcat_dataset **out,
                           bcat_error *err)
{
    bcat_roles *roles;
    BCAT_TRY(bcat_roles_new("time", "outcome", "ended", &roles, err));
    bcat_status status = add_roles(c, roles, err);
    if (status == BCAT_OK)
        status = bcat_dataset_new(table, roles, out, err);
    bcat_roles_free(roles);
    return status;
}

static bcat_status set_options(const cohort *c, bcat_model_options *options, bool exact,
                               size_t length, bcat_error *err)
{
    if (c->baseline)
        BCAT_TRY(bcat_model_options_set_baseline(options, c->baseline, err));
    if (c->changing)
        BCAT_TRY(bcat_model_options_add_changing(options, "x1", err));
    if (length)
        BCAT_TRY(bcat_model_options_set_length(options, length, err));
    BCAT_TRY(bcat_model_options_set_cure(options, c->cured > 0, err));
    return bcat_model_options_set_exact(options, exact, err);
}

bcat_status cohort_model(const cohort *c, const bcat_dataset *data, bool exact, size_t length,
                         bcat_model **out, bcat_error *err)
{
    bcat_model_options *options;
    BCAT_TRY(bcat_model_options_new(&options, err));
    bcat_status status = set_options(c, options, exact, length, err);
    if (status == BCAT_OK)
        status = bcat_model_new(data, BCAT_CODING_AUTO, options, out, err);
    bcat_model_options_free(options);
    return status;
}

/* Writes the mean and the variance of a variable, each followed by its Monte Carlo error. */
static bcat_status find_moments(const bcat_draws *draws, size_t variable, double moments[4],
                                bcat_error *err)
{
    size_t chains = bcat_draws_chains(draws), length = bcat_draws_length(draws);
    size_t total = chains * length, means, errors;
    double *values = bcat__alloc(2 * total, sizeof *values), mean = 0;
    if (!values)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < total; i++)
        mean += (values[i] = bcat_draws_values(draws, variable)[i]) / (double)total;
    for (size_t i = 0; i < total; i++)
        values[total + i] = pow(values[i] - mean, 2);
    bcat_draws *pair = nullptr;
    bcat_table *summary = nullptr;
    bcat_status status =
        bcat_draws_new(chains, length, 2, (const char *[]){"value", "square"}, values, &pair, err);
    if (status == BCAT_OK)
        status = bcat_draws_summary(pair, &summary, err);
    if (status == BCAT_OK)
        status = bcat_table_find(summary, "mean", &means, err);
    if (status == BCAT_OK)
        status = bcat_table_find(summary, "mcse_mean", &errors, err);
    for (size_t i = 0; i < 4 && status == BCAT_OK; i++)
        moments[i] = bcat_table_numbers(summary, i % 2 ? errors : means)[i / 2];
    bcat_table_free(summary);
    bcat_draws_free(pair);
    free(values);
    return status;
}

/* Keeps a NaN, which fmax would hide. */
static void raise_to(double *largest, double value)
{
    *largest = value > *largest || isnan(value) ? value : *largest;
}

bcat_status compare_runs(const bcat_draws *first, const bcat_draws *second, run_gaps *gaps,
                         bcat_error *err)
{
    *gaps = (run_gaps){};
    for (size_t variable = 0; variable < bcat_draws_variables(first); variable++) {
        double a[4] = {}, b[4] = {};
        BCAT_TRY(find_moments(first, variable, a, err));
        BCAT_TRY(find_moments(second, variable, b, err));
        raise_to(&gaps->mean_errors, fabs(a[0] - b[0]) / hypot(a[1], b[1]));
        raise_to(&gaps->sd_errors, fabs(a[2] - b[2]) / hypot(a[3], b[3]));
        raise_to(&gaps->sd_share, fabs(sqrt(a[2] / b[2]) - 1));
    }
    return BCAT_OK;
}
