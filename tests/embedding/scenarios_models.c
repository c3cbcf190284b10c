/* Scenarios for waiting times: datasets, models, and what is done with a fit. */
#include "embedding/scenarios.h"

static const double times[] = {5, 10, 20};

bcat_status simulate(trial *t)
{
    bcat_simulator **simulator = OWNED(simulator);
    CALL(simulator_new, given.subjects, BCAT_CLOCK_DAYS, 2, times, simulator);
    CALL(simulator_add_outcome, *simulator, "Adoption", "chance");
    CALL(simulator_add_outcome, *simulator, "Transfer", "chance");
    CALL(simulator_add_effect, *simulator, "Adoption", "colour", "black", 3, given.noise);
    CALL(simulator_set_shape, *simulator, 2);
    CALL(simulator_set_censoring, *simulator, 30, 0.01);
    CALL(simulator_set_window, *simulator, nullptr, "days", nullptr);
    LAST(simulator_run, *simulator, 1, t->control, OWNED(table));
}

bcat_status build_dataset(trial *t)
{
    bcat_roles **roles = OWNED(roles);
    bcat_dataset **data = OWNED(dataset), **subset = OWNED(dataset);
    CALL(roles_new, "DAYS", "outcome", "ADOPTION", roles);
    CALL(roles_set_group, *roles, "colour", "white");
    CALL(roles_set_count, *roles, "days");
    CALL(roles_add_cause, *roles, "transfer");
    CALL(roles_add_covariate, *roles, "age", nullptr);
    CALL(roles_add_category, *roles, "entry", "0");
    CALL(roles_add_interaction, *roles, "age", "colour");
    CALL(roles_add_pooled, *roles, "breed");
    CALL(dataset_new, given.cats, *roles, data);
    CALL(dataset_subset, *data, 3, (size_t[]){4, 1, 2}, subset);
    CALL(dataset_horizon, *data, &(double){});
    CALL(dataset_summary, *data, OWNED(table));
    CALL(dataset_omitted, *data, OWNED(table));
    LAST(dataset_table, *subset, OWNED(table));
}

bcat_status read_formula(trial *t)
{
    CALL(roles_from_formula, given.cats, "Surv(days, factor(outcome)) ~ s(age)", OWNED(roles));
    LAST(roles_from_formula, given.cats,
         "Surv(days, outcome != 'censored') ~ age * relevel(colour, 'white') + (1 | breed)",
         OWNED(roles));
}

bcat_status follow_subjects(trial *t)
{
    bcat_roles **roles = OWNED(roles);
    bcat_dataset **data = OWNED(dataset);
    CALL(roles_new, "left", "outcome", "adoption", roles);
    CALL(roles_set_origin, *roles, "arrived", "2020-12-31");
    CALL(roles_set_subject, *roles, "name");
    CALL(roles_set_censored, *roles, "censored");
    CALL(dataset_new, given.cats, *roles, data);
    LAST(dataset_table, *data, OWNED(table));
}

bcat_status kaplan_meier(trial *t)
{
    bcat_km **km = OWNED(km);
    CALL(km_new, given.detailed, true, km);
    CALL(km_survival, *km, 0, nullptr, OWNED(table));
    CALL(km_incidence, *km, 3, times, OWNED(table));
    LAST(km_summary, *km, 20, OWNED(table));
}

bcat_status evaluate_codings(trial *t)
{
    for (int coding = 0; coding <= BCAT_CODING_BETA_GEOMETRIC; coding++) {
        bcat_model **model = OWNED(model);
        bcat_density **density = OWNED(density);
        CALL(model_new, given.grouped, coding, nullptr, model);
        CALL(model_density, *model, density);
        BCAT_TRY(evaluate(t, *density));
    }
    return BCAT_OK;
}

bcat_status build_regression(trial *t)
{
    bcat_model_options **options = OWNED(model_options);
    bcat_model **model = OWNED(model);
    bcat_density **density = OWNED(density);
    CALL(model_options_new, options);
    CALL(model_options_set_breaks, *options, 2, times);
    CALL(model_options_add_changing, *options, "age");
    CALL(model_options_set_prior, *options, BCAT_PRIOR_EFFECT, nullptr, 0, 0.5);
    CALL(model_new, given.detailed, BCAT_CODING_POISSON, *options, model);
    CALL(model_pieces, *model, OWNED(table));
    CALL(model_density, *model, density);
    BCAT_TRY(evaluate(t, *density));
    CALL(model_options_choose_breaks, *options);
    LAST(model_new, given.detailed, BCAT_CODING_GEOMETRIC, *options, OWNED(model));
}

bcat_status diagnose_model(trial *t)
{
    LAST(model_diagnose, given.regression, t->control, OWNED(table));
}

bcat_status sample_latents(trial *t)
{
    bcat_model **model = OWNED(model);
    bcat_density **density = OWNED(density);
    CALL(model_new, given.grouped, BCAT_CODING_IMPUTATION, nullptr, model);
    CALL(model_density, *model, density);
    return sample(t, *density, BCAT_METRIC_AUTO);
}

bcat_status sample_regression(trial *t)
{
    bcat_density **density = OWNED(density);
    CALL(model_density, given.regression, density);
    return sample(t, *density, BCAT_METRIC_AUTO);
}

bcat_status fit_model(trial *t)
{
    bcat_fit **fit = OWNED(fit);
    CALL(fit_sample, given.simple, 1, t->control, fit);
    record_draws(t, bcat_fit_draws(*fit));
    CALL(model_eval, given.simple, 2, (double[]){0.1, 0.2}, &(double){}, &(double){});
    LAST(fit_new, given.simple, bcat_fit_draws(*fit), OWNED(fit));
}

static bcat_status new_waits(trial *t, const bcat_fit *fit, bcat_waits **waits)
{
    CALL(waits_new, fit, waits);
    LAST(waits_set_control, *waits, t->control);
}

bcat_status summarise_waits(trial *t)
{
    bcat_waits **waits = OWNED(waits);
    BCAT_TRY(new_waits(t, given.simple_fit, waits));
    LAST(waits_summary, *waits, 20, OWNED(table));
}

bcat_status contrast_waits(trial *t)
{
    bcat_waits **waits = OWNED(waits);
    bcat_table **rows = OWNED(table);
    BCAT_TRY(new_waits(t, given.regression_fit, waits));
    CALL(table_subset, given.cats, 2, (size_t[]){0, 1}, rows);
    CALL(waits_set_rows, *waits, *rows, "name");
    CALL(waits_set_contrast, *waits, "colour");
    CALL(waits_set_waited, *waits, 2);
    LAST(waits_run, *waits, BCAT_QUANTITY_INCIDENCE, 3, times, OWNED(table));
}

bcat_status list_draws(trial *t)
{
    bcat_waits **waits = OWNED(waits);
    bcat_fit **fit = OWNED(fit);
    double log_likelihoods[2 * CHAINS];
    CALL(fit_thin, given.regression_fit, CHAINS, fit);
    CALL(fit_log_likelihood, *fit, 3, 2, log_likelihoods);
    record_numbers(t, COUNT(log_likelihoods), log_likelihoods);
    BCAT_TRY(new_waits(t, *fit, waits));
    LAST(waits_draws, *waits, BCAT_QUANTITY_SURVIVAL, 2, times, OWNED(table));
}

bcat_status save_fit(trial *t)
{
    size_t size;
    CALL(fit_save_bytes, given.simple_fit, 0, nullptr, &size);
    LAST(fit_save, given.simple_fit, t->path);
}

bcat_status load_fit(trial *t)
{
    bcat_fit **fit = OWNED(fit);
    CALL(fit_load, given.fit_path, fit);
    record_draws(t, bcat_fit_draws(*fit));
    LAST(fit_effects, *fit, OWNED(table));
}

bcat_status score_rows(trial *t)
{
    bcat_scorer **scorer = OWNED(scorer);
    double colours[3], answers[3 + 3 + 3 * 5];
    const double *inputs[] = {colours};
    CALL(scorer_new, given.simple_fit, BCAT_QUANTITY_SURVIVAL, 10, scorer);
    CALL(scorer_find_levels, *scorer, 0, 3, (const char *[]){"white", "Black", "grey"}, colours);
    CALL(scorer_run, *scorer, 3, inputs, answers);
    CALL(scorer_run_waited, *scorer, 3, inputs, times, answers + 3);
    CALL(scorer_intervals, *scorer, 3, inputs, nullptr, answers + 6);
    record_numbers(t, COUNT(answers), answers);
    return BCAT_OK;
}

bcat_status score_table(trial *t)
{
    const bcat_quantity quantities[] = {BCAT_QUANTITY_INCIDENCE, BCAT_QUANTITY_MEAN};
    bcat_scorer **scorer = OWNED(scorer);
    CALL(scorer_ask, given.regression_fit, 2, quantities, times, t->control, scorer);
    LAST(scorer_table, *scorer, given.cats, 0, CATS, "name", "entry", OWNED(table));
}

bcat_status impute_waits(trial *t)
{
    LAST(fit_impute, given.regression_fit, t->control, OWNED(table));
}

bcat_status explain_fit(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    CALL(fit_apc, given.regression_fit, BCAT_QUANTITY_MEAN, 20, apc);
    CALL(apc_set_inputs, *apc, 1, (const char *[]){"colour"});
    CALL(apc_set_start_rows, *apc, 5);
    CALL(apc_set_control, *apc, t->control);
    LAST(apc_run, *apc, OWNED(table));
}

bcat_status loo_of_fit(trial *t)
{
    bcat_loo **loo = OWNED(loo);
    CALL(loo_from_fit, given.regression_fit, t->control, loo);
    LAST(loo_pointwise, *loo, OWNED(table));
}

bcat_status split_fit(trial *t)
{
    bcat_split **split = OWNED(split);
    CALL(split_new, given.simple_fit, "arrived", 2, 1, t->control, split);
    CALL(split_scores, *split, OWNED(table));
    LAST(split_estimates, *split, OWNED(table));
}

bcat_status validate_fit(trial *t)
{
    bcat_dataset **data = OWNED(dataset);
    bcat_table **scores = OWNED(table), **calibration = OWNED(table);
    CALL(dataset_subset, given.detailed, 8, (size_t[]){0, 1, 2, 3, 4, 5, 6, 7}, data);
    LAST(fit_validate, given.regression_fit, *data, 0, t->control, scores, calibration);
}

bcat_status cross_validate(trial *t)
{
    LAST(fit_cross_validate, given.simple_fit, 0, 2, 1, t->control, OWNED(table), nullptr);
}

bcat_status predict_from_prior(trial *t)
{
    CALL(predictive_times, given.grouped, OWNED(table));
    LAST(predictive_prior, given.simple, 6, 3, times, 1, t->control, OWNED(table), nullptr);
}

bcat_status predict_from_posterior(trial *t)
{
    bcat_table **bands = OWNED(table), **examples = OWNED(table);
    LAST(predictive_posterior, given.regression_fit, 6, 3, times, 1, t->control, bands, examples);
}

bcat_status give_an_account(trial *t)
{
    bcat_analysis **analysis = OWNED(analysis);
    CALL(analysis_new, given.regression_fit, 1, t->control, analysis);
    CALL(analysis_set_unit, *analysis, "weeks");
    CALL(analysis_account, *analysis, "data", OWNED(table));
    CALL(analysis_account, *analysis, "effects", OWNED(table));
    LAST(analysis_account, *analysis, "methods", OWNED(table));
}

bcat_status judge_fit(trial *t)
{
    LAST(predictive_verdict, given.simple_fit, 1, t->control, &(bool){}, OWNED(table));
}

static bcat_status calibrate(trial *t, bcat_calibration *calibration)
{
    bcat_table **summary = OWNED(table), **ranks = OWNED(table);
    CALL(calibration_set_control, calibration, t->control);
    LAST(calibration_run, calibration, 20, 1, &(bool){}, summary, ranks);
}

bcat_status calibrate_model(trial *t)
{
    bcat_calibration **calibration = OWNED(calibration);
    CALL(calibration_from_model, given.simple, 10, calibration);
    return calibrate(t, *calibration);
}

static bcat_status set_up_trial(void *, uint64_t seed, void *data, double *truth,
                                bcat_density **posterior)
{
    *(size_t *)data = 1;
    *truth = given.noise[seed % COUNT(given.noise)];
    return bcat_density_new(1, standard_normal, data, posterior, nullptr);
}

bcat_status calibrate_callback(trial *t)
{
    bcat_calibration **calibration = OWNED(calibration);
    CALL(calibration_new, 1, sizeof(size_t), set_up_trial, nullptr, calibration);
    return calibrate(t, *calibration);
}
