/* Scenarios for tables, densities, the sampler, draws, comparisons and cross-validation. */
#include "embedding/scenarios.h"
#include "table/arrow/abi.h"

static const double times[] = {5, 10, 20};
static const char *const names[] = {"a", "b.c", "d"};

bcat_status build_table(trial *t)
{
    bcat_control **control = OWNED(control);
    bcat_table **table = OWNED(table);
    CALL(control_new, control);
    CALL(table_new, 3, table);
    CALL(table_add_numbers, *table, "x", times);
    CALL(table_add_dates, *table, "day", times);
    CALL(table_add_text, *table, "name", names);
    CALL(table_add_column, *table, "again", *table, 2);
    LAST(table_subset, *table, 2, (size_t[]){2, 0}, OWNED(table));
}

bcat_status parse_csv(trial *t)
{
    static const char text[] = "Cats\r\n\r\nKILO;In;Name;\r\n1,5;01.02.2020;ISIS;\r\n"
                               "02,50;03.02.2020 10:30;\"isis\";\r\nNA;;Zo\xeb;\r\n";
    bcat_csv **csv = OWNED(csv);
    CALL(csv_new, csv);
    CALL(csv_set_date_order, *csv, BCAT_DATES_DAY_FIRST);
    CALL(csv_set_encoding, *csv, "latin1");
    CALL(csv_set_labels, *csv, "name", BCAT_LABELS_AUTO);
    CALL(csv_set_control, *csv, t->control);
    bcat_table **table = OWNED(table);
    CALL(csv_parse, *csv, strlen(text), text, table);
    LAST(table_subset, *table, 2, (size_t[]){1, 0}, OWNED(table));
}

bcat_status read_csv(trial *t)
{
    LAST(table_read_csv, given.csv_path, OWNED(table));
}

bcat_status write_csv(trial *t)
{
    LAST(table_write_csv, given.cats, t->path);
}

bcat_status write_csv_in_parts(trial *t)
{
    bcat_csv_writer **writer = OWNED(csv_writer);
    CALL(csv_writer_new, t->path, writer);
    CALL(csv_writer_add, *writer, given.cats);
    CALL(csv_writer_add, *writer, given.cats);
    LAST(csv_writer_finish, *writer);
}

bcat_status pass_through_arrow(trial *t)
{
    static const char text[] = "kg,name,day\n1.5,Isis,2020-02-01\n2,,\n,Tom,2020-02-03\n";
    bcat_table **table = OWNED(table);
    struct ArrowArrayStream stream;
    CALL(csv_parse, nullptr, strlen(text), text, table);
    CALL(table_to_arrow, *table, &stream);
    LAST(table_from_arrow, &stream, OWNED(table));
}

static bcat_status new_density(trial *t, bcat_density **density)
{
    static size_t variables = VARIABLES;
    CALL(density_new, variables, standard_normal, &variables, density);
    CALL(density_set_names, *density, variables, names);
    CALL(density_set_bounds, *density, variables, (double[]){0, -INFINITY, 1}, nullptr);
    LAST(density_set_starts, *density, 1, variables, times);
}

bcat_status evaluate(trial *t, const bcat_density *density)
{
    double x[256] = {0.5}, values[256], result[257];
    size_t dimension = bcat_density_dimension(density), count = bcat_density_variables(density);
    CALL(density_constrain, density, dimension, x, count, values);
    CALL(density_unconstrain, density, count, values, dimension, x);
    CALL(density_eval, density, dimension, x, result, result + 1);
    record_numbers(t, 1 + dimension, result);
    return BCAT_OK;
}

bcat_status check_gradient(trial *t)
{
    bcat_density **density = OWNED(density);
    BCAT_TRY(new_density(t, density));
    BCAT_TRY(evaluate(t, *density));
    LAST(density_check_gradient, *density, VARIABLES, nullptr, 1, t->control, &(bool){},
         OWNED(table));
}

bcat_status sample(trial *t, const bcat_density *density, bcat_metric metric)
{
    bcat_nuts **nuts = OWNED(nuts);
    CALL(nuts_new, density, nuts);
    CALL(nuts_set_chains, *nuts, 3);
    CALL(nuts_set_length, *nuts, 10);
    CALL(nuts_set_metric, *nuts, metric);
    CALL(nuts_set_control, *nuts, t->control);
    LAST(nuts_run, *nuts, OWNED(draws));
}

bcat_status sample_callback(trial *t)
{
    bcat_density **density = OWNED(density);
    BCAT_TRY(new_density(t, density));
    return sample(t, *density, BCAT_METRIC_DIAGONAL);
}

bcat_status sample_blocks(trial *t)
{
    static size_t variables = 7;
    bcat_density **density = OWNED(density);
    CALL(density_new, variables, standard_normal, &variables, density);
    CALL(density_add_block, *density, BCAT_BLOCK_CORRELATION_CHOLESKY, 3, 2);
    CALL(density_add_block, *density, BCAT_BLOCK_SIMPLEX, 0, 3);
    return sample(t, *density, BCAT_METRIC_DIAGONAL);
}

bcat_status sample_dense(trial *t)
{
    return sample(t, given.normal, BCAT_METRIC_DENSE);
}

bcat_status sample_low_rank(trial *t)
{
    return sample(t, given.normal, BCAT_METRIC_LOW_RANK);
}

bcat_status sample_fixed(trial *t)
{
    bcat_nuts **nuts = OWNED(nuts);
    CALL(nuts_new, given.normal, nuts);
    CALL(nuts_set_variables, *nuts, 1, (const char *[]){"x[2]"});
    CALL(nuts_set_inverse_metric, *nuts, 9, (double[]){2, 1, 0, 1, 2, 0, 0, 0, 1});
    CALL(nuts_set_step_size, *nuts, 0.5);
    CALL(nuts_set_warmup, *nuts, 5);
    CALL(nuts_set_length, *nuts, 10);
    CALL(nuts_set_control, *nuts, t->control);
    LAST(nuts_run, *nuts, OWNED(draws));
}

static bcat_status new_draws(trial *t, bcat_draws **draws)
{
    CALL(draws_new, CHAINS, LENGTH, VARIABLES, names, given.noise, draws);
    LAST(draws_set_control, *draws, t->control);
}

bcat_status summarise_draws(trial *t)
{
    bcat_draws **draws = OWNED(draws);
    BCAT_TRY(new_draws(t, draws));
    LAST(draws_summary, *draws, OWNED(table));
}

bcat_status diagnose_draws(trial *t)
{
    bcat_draws **draws = OWNED(draws);
    BCAT_TRY(new_draws(t, draws));
    LAST(draws_diagnose, *draws, &(bool){}, OWNED(table));
}

static bcat_status replicate(void *, const double *variables, bcat_random *random, double *values)
{
    values[0] = variables[0] + bcat_random_normal(random) + bcat_random_uniform(random);
    values[1] = bcat_random_gamma(random, 2) + (double)(bcat_random_bits(random) & 1);
    return BCAT_OK;
}

bcat_status derive_draws(trial *t)
{
    bcat_draws **draws = OWNED(draws), **derived = OWNED(draws);
    BCAT_TRY(new_draws(t, draws));
    CALL(draws_derive, *draws, 1, (const char *[]){"y"}, (size_t[]){2}, replicate, nullptr, 1,
         derived);
    LAST(loo_from_draws, *derived, "y", nullptr, OWNED(loo));
}

bcat_status write_draws(trial *t)
{
    bcat_draws **draws = OWNED(draws);
    BCAT_TRY(new_draws(t, draws));
    CALL(draws_stan_labels, *draws, OWNED(table));
    LAST(draws_write_stan_csv, *draws, 1, t->path);
}

bcat_status tabulate_draws(trial *t)
{
    CALL(draws_sampler, given.draws, OWNED(table));
    CALL(draws_table, given.draws, OWNED(table));
    LAST(draws_ranks, given.draws, 0, 4, OWNED(table));
}

bcat_status compare_draws(trial *t)
{
    bcat_draws **draws = OWNED(draws);
    CALL(draws_new, CHAINS, LENGTH, VARIABLES, nullptr, given.noise, draws);
    LAST(agreement_check, given.draws, *draws, t->control, &(bool){}, OWNED(table));
}

static bcat_status predict(void *, size_t draw, size_t rows, const double *const *inputs,
                           double *prediction)
{
    for (size_t r = 0; r < rows; r++)
        prediction[r] = inputs[0][r] * (inputs[1][r] + draw) + inputs[2][r];
    return BCAT_OK;
}

static bcat_status new_apc(trial *t, bcat_pairing pairing, bcat_apc **apc)
{
    CALL(apc_new, given.features, predict, nullptr, apc);
    CALL(apc_set_pairing, *apc, pairing);
    CALL(apc_set_inputs, *apc, 2, (const char *[]){"age", "colour"});
    CALL(apc_set_draws, *apc, 2);
    CALL(apc_set_batch_size, *apc, 100);
    LAST(apc_set_control, *apc, t->control);
}

bcat_status apc_local(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_LOCAL, apc));
    CALL(apc_set_groups, *apc, given.cats, "breed");
    CALL(apc_set_counts, *apc, bcat_table_numbers(given.cats, 0));
    LAST(apc_run, *apc, OWNED(table));
}

bcat_status apc_matched(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_MATCHED, apc));
    CALL(apc_set_prediction_limit, *apc, 400);
    CALL(apc_set_groups, *apc, given.cats, "breed");
    LAST(apc_run, *apc, OWNED(table));
}

bcat_status apc_sampled(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_ALL, apc));
    CALL(apc_set_start_rows, *apc, 20);
    CALL(apc_set_end_rows, *apc, 20);
    LAST(apc_run, *apc, OWNED(table));
}

bcat_status apc_by_row(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_MATCHED, apc));
    LAST(apc_run_by_row, *apc, "age", OWNED(table));
}

bcat_status apc_shares(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    bcat_table **share = OWNED(table);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_ALL, apc));
    CALL(apc_run_share, *apc, 0, 1, share);
    CALL(apc_set_control, *apc, nullptr);
    LAST(apc_merge, *apc, 1, (const bcat_table *[]){*share}, OWNED(table));
}

bcat_status apc_pairs(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_LOCAL, apc));
    LAST(apc_pairs, *apc, "colour", 1, OWNED(table));
}

static bcat_status receive_pairs(void *user, const bcat_table *pairs)
{
    record_table(user, pairs);
    return BCAT_OK;
}

bcat_status apc_stream(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_LOCAL, apc));
    LAST(apc_stream_pairs, *apc, "age", 0, receive_pairs, t);
}

bcat_status apc_weights(trial *t)
{
    bcat_apc **apc = OWNED(apc);
    BCAT_TRY(new_apc(t, BCAT_PAIRS_ALL, apc));
    LAST(apc_cumulative_weights, *apc, "age", OWNED(table));
}

bcat_status loo_of_array(trial *t)
{
    bcat_loo **loo = OWNED(loo);
    CALL(loo_from_array, CHAINS, LENGTH, VARIABLES, given.noise, nullptr, t->control, loo);
    CALL(loo_set_outcomes, *loo, VARIABLES, times);
    CALL(loo_pointwise, *loo, OWNED(table));
    LAST(loo_compare, 2, names, (const bcat_loo *[]){*loo, *loo}, OWNED(table));
}

static bcat_status score(void *, size_t observation, double *log_likelihoods)
{
    memcpy(log_likelihoods, given.noise + observation, sizeof(double[CHAINS * LENGTH]));
    return BCAT_OK;
}

bcat_status loo_of_callback(trial *t)
{
    bcat_loo **loo = OWNED(loo);
    CALL(loo_from_callback, CHAINS, LENGTH, 40, score, nullptr, nullptr, t->control, loo);
    LAST(loo_pointwise, *loo, OWNED(table));
}
