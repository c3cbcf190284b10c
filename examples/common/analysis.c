#include "analysis.h"

#include "folder.h"

#include <ctype.h>

/* With more groups than this, curves and checks for each would take long and go unread. */
enum { MOST_GROUPS_CHECKED = 100 };
enum { THINNING = 5 };

static const char *const FILE_NAMES[RESULTS] = {
    [GROUPS] = "groups",
    [OMITTED] = "omitted",
    [KM] = "km",
    [KM_SUMMARY] = "km_summary",
    [KM_INCIDENCE] = "km_incidence",
    [SUMMARY] = "summary",
    [SAMPLER] = "sampler",
    [DIAGNOSIS] = "diagnosis",
    [UNIDENTIFIED] = "unidentified",
    [WAITS] = "waits",
    [CONTRAST] = "contrast",
    [CURVES] = "curves",
    [HAZARD] = "hazard",
    [PREDICTIVE] = "predictive",
    [PREDICTIVE_1000] = "predictive_1000",
    [PREDICTIVE_100] = "predictive_100",
    [PRIOR_CURVES] = "prior_curves",
    [VERDICT] = "verdict",
    [LOO] = "loo",
    [APC_WAIT] = "apc",
    [APC_CHANCE] = "apc_incidence",
};

/* Where a call puts its table, for store() to take. */
static bcat_table *made;

static void store(analysis *a, result which, bcat_status status)
{
    must(status);
    a->tables[which] = keep(made);
}

static void store_extra(analysis *a, result which, bcat_status status)
{
    if (extra(format("%s%s.csv", a->prefix, FILE_NAMES[which]), status))
        a->tables[which] = keep(made);
}

/* As bcat_fit_sample, with a choice of length. */
static void sample(analysis *a)
{
    bcat_density *density;
    bcat_nuts *nuts;
    bcat_draws *draws;
    must(bcat_model_density(a->model, &density, &err));
    must(bcat_nuts_new(density, &nuts, &err));
    must(bcat_nuts_set_seed(nuts, a->run->seed, &err));
    must(bcat_nuts_set_length(nuts, a->run->draws, &err));
    must(bcat_nuts_set_control(nuts, a->run->control, &err));
    must(bcat_nuts_run(nuts, &draws, &err));
    must(bcat_fit_new(a->model, draws, &a->fit, &err));
    bcat_draws_free(draws);
    bcat_nuts_free(nuts);
    bcat_density_free(density);
}

void fit_model(analysis *a, const bcat_table *table, const bcat_roles *roles, bcat_coding coding,
               const bcat_model_options *options)
{
    show_task("Fitting");
    must(bcat_dataset_new(table, roles, &a->data, &err));
    store(a, GROUPS, bcat_dataset_summary(a->data, &made, &err));
    store(a, OMITTED, bcat_dataset_omitted(a->data, &made, &err));
    if (a->horizon == 0)
        must(bcat_dataset_horizon(a->data, &a->horizon, &err));
    must(bcat_model_new(a->data, coding, options, &a->model, &err));
    must(bcat_model_pieces(a->model, &made, &err));
    a->event = text(keep(made), "cause", 0);
    a->competing = bcat_table_levels(made, column_of(made, "cause")) > 1;
    a->outcome = a->competing
                     ? format("%s%s", isdigit((unsigned char)*a->event) ? "outcome " : "", a->event)
                     : "the event";
    sample(a);
    store(a, SUMMARY, bcat_draws_summary(bcat_fit_draws(a->fit), &made, &err));
}

static bcat_waits *ask(const analysis *a, const bcat_fit *fit)
{
    bcat_waits *waits;
    must(bcat_waits_new(fit, &waits, &err));
    must(bcat_waits_set_control(waits, a->run->control, &err));
    return waits;
}

void find_waits(analysis *a)
{
    show_task("Working out the waits");
    bcat_waits *waits = ask(a, a->fit);
    store_extra(a, WAITS, bcat_waits_summary(waits, a->horizon, &made, &err));
    if (a->by && a->has_covariates &&
        extra("contrast.csv", bcat_waits_set_contrast(waits, a->by, &err)))
        store_extra(a, CONTRAST, bcat_waits_summary(waits, a->horizon, &made, &err));
    bcat_waits_free(waits);
}

void score_model(analysis *a)
{
    show_task("Cross-validating");
    if (extra("loo.csv", bcat_loo_from_fit(a->fit, a->run->control, &a->loo, &err)))
        store_extra(a, LOO,
                    bcat_loo_compare(1, &a->name, (const bcat_loo *[]){a->loo}, &made, &err));
}

static void count_without_model(analysis *a)
{
    bcat_km *km;
    must(bcat_km_new(a->data, true, &km, &err));
    store(a, KM, bcat_km_survival(km, 0, NULL, &made, &err));
    store_extra(a, KM_SUMMARY, bcat_km_summary(km, a->horizon, &made, &err));
    if (a->competing)
        store_extra(a, KM_INCIDENCE, bcat_km_incidence(km, 0, NULL, &made, &err));
    if (a->times && extra("observed curve", (a->competing ? bcat_km_incidence : bcat_km_survival)(
                                                km, bcat_table_rows(a->times),
                                                bcat_table_numbers(a->times, 0), &made, &err)))
        a->observed = keep(made);
    bcat_km_free(km);
}

static void diagnose(analysis *a)
{
    const bcat_draws *draws = bcat_fit_draws(a->fit);
    store(a, DIAGNOSIS, bcat_draws_diagnose(draws, &a->trusted, &made, &err));
    store(a, SAMPLER, bcat_draws_sampler(draws, &made, &err));
    store_extra(a, UNIDENTIFIED, bcat_model_diagnose(a->model, a->run->control, &made, &err));
}

/* A curve has many points and is only looked at, so every few draws are enough for it. */
static bcat_fit *thinned_fit(const analysis *a)
{
    const bcat_draws *draws = bcat_fit_draws(a->fit);
    size_t variables = bcat_draws_variables(draws);
    size_t length = bcat_draws_chains(draws) * bcat_draws_length(draws) / THINNING;
    const char **names = take(variables, sizeof *names);
    double *values = take(variables * length, sizeof *values);
    for (size_t variable = 0; variable < variables; variable++) {
        names[variable] = bcat_draws_name(draws, variable);
        for (size_t draw = 0; draw < length; draw++)
            values[variable * length + draw] = bcat_draws_values(draws, variable)[draw * THINNING];
    }
    bcat_draws *few;
    bcat_fit *fit;
    must(bcat_draws_new(1, length, variables, names, values, &few, &err));
    must(bcat_fit_new(a->model, few, &fit, &err));
    bcat_draws_free(few);
    return fit;
}

static void trace_curves(analysis *a)
{
    show_task("Tracing curves");
    size_t count = bcat_table_rows(a->times);
    const double *times = bcat_table_numbers(a->times, 0);
    bcat_quantity curve = a->competing ? BCAT_QUANTITY_INCIDENCE : BCAT_QUANTITY_SURVIVAL;
    bcat_fit *fit = thinned_fit(a);
    bcat_waits *waits = ask(a, fit);
    bcat_fit_free(fit);
    store_extra(a, CURVES, bcat_waits_run(waits, curve, count, times, &made, &err));
    /* A hazard belongs to the step that ends at its time, and no step ends at 0. */
    size_t skipped = times[0] == 0;
    store_extra(
        a, HAZARD,
        bcat_waits_run(waits, BCAT_QUANTITY_HAZARD, count - skipped, times + skipped, &made, &err));
    bcat_waits_free(waits);
}

static void check_predictions(analysis *a)
{
    show_task("Checking predictions");
    uint64_t seed = a->run->seed;
    const bcat_control *control = a->run->control;
    const size_t sizes[] = {0, 1000, 100};
    for (size_t i = 0; i < COUNT(sizes); i++)
        store_extra(
            a, (result)(PREDICTIVE + i),
            bcat_predictive_posterior(a->fit, sizes[i], 0, NULL, seed, control, &made, NULL, &err));
    bcat_table *bands;
    store_extra(a, PRIOR_CURVES,
                bcat_predictive_prior(a->model, 1000, 0, NULL, seed, control, &bands, &made, &err));
    bcat_table_free(bands);
    store_extra(a, VERDICT, bcat_predictive_verdict(a->fit, seed, control, &a->fits, &made, &err));
}

static void compare_predictions(analysis *a, result which, bcat_quantity quantity)
{
    show_task("Comparing predictions");
    bcat_apc *apc;
    bcat_status status = bcat_fit_apc(a->fit, quantity, a->horizon, &apc, &err);
    if (status == BCAT_OK)
        status = bcat_apc_set_control(apc, a->run->control, &err);
    if (status == BCAT_OK)
        status = bcat_apc_set_seed(apc, a->run->seed, &err);
    if (status == BCAT_OK)
        status = bcat_apc_run(apc, &made, &err);
    store_extra(a, which, status);
    bcat_apc_free(apc);
}

static const char *draws_name(const char *prefix, size_t chain)
{
    return format("%sdraws_%zu.csv", prefix, chain + 1);
}

void expect_results(const char *prefix)
{
    for (result i = 0; i < RESULTS; i++)
        expect_output(format("%s%s.csv", prefix, FILE_NAMES[i]));
    expect_output(draws_name(prefix, 0));
}

static void write_results(const analysis *a)
{
    show_task("Writing");
    for (result i = 0; i < RESULTS; i++)
        write_table(format("%s%s", a->prefix, FILE_NAMES[i]), a->tables[i]);
    const bcat_draws *draws = bcat_fit_draws(a->fit);
    for (size_t chain = 0; chain < bcat_draws_chains(draws); chain++)
        must(bcat_draws_write_stan_csv(draws, chain, output_path(draws_name(a->prefix, chain)),
                                       &err));
}

void complete_analysis(analysis *a)
{
    show_task("Counting");
    if (bcat_table_rows(a->tables[GROUPS]) > MOST_GROUPS_CHECKED)
        warning("no curves or predictive checks for more than %d groups", MOST_GROUPS_CHECKED);
    else if (extra("curves", bcat_predictive_times(a->data, &made, &err)))
        a->times = keep(made);
    count_without_model(a);
    diagnose(a);
    find_waits(a);
    score_model(a);
    if (a->times) {
        trace_curves(a);
        check_predictions(a);
    }
    if (a->has_covariates) {
        compare_predictions(a, APC_WAIT, BCAT_QUANTITY_MEAN);
        compare_predictions(a, APC_CHANCE, BCAT_QUANTITY_INCIDENCE);
    }
    write_results(a);
}

void release_analysis(analysis *a)
{
    bcat_loo_free(a->loo);
    bcat_fit_free(a->fit);
    bcat_model_free(a->model);
    bcat_dataset_free(a->data);
}

const bcat_table *rows_of(const analysis *a, const bcat_table *table, const char *group,
                          bool difference)
{
    const bcat_table *rows = where(table, "group", group);
    if (has_column(rows, "versus")) {
        const char *versus = NULL;
        for (size_t row = 0; difference && !versus && row < bcat_table_rows(rows); row++)
            versus = text(rows, "versus", row);
        rows = difference && !versus ? NULL : where(rows, "versus", versus);
    }
    const bcat_table *of_event = has_column(rows, "cause") ? where(rows, "cause", a->event) : NULL;
    return bcat_table_rows(of_event) > 0 ? of_event : rows;
}

const bcat_table *answer(const analysis *a, const bcat_table *waits, const char *group,
                         const char *quantity, double at, bool difference)
{
    return rows_of(a, where_number(where(waits, "quantity", quantity), "at", at), group,
                   difference);
}
