/* Every public feature belongs in a scenario of this table. Keep each small: it runs once for
 * each of its allocations. */
#ifndef TESTS_EMBEDDING_SCENARIOS_H
#define TESTS_EMBEDDING_SCENARIOS_H

#include "core/error.h"
#include "embedding/inputs.h"
#include "embedding/trial.h"

#define FOR_EACH_SCENARIO(DO)                                                                      \
    DO(build_table, 0)                                                                             \
    DO(parse_csv, LONG)                                                                            \
    DO(read_csv, 0)                                                                                \
    DO(pass_through_arrow, 0)                                                                      \
    DO(write_csv_in_parts, WRITES)                                                                 \
    DO(write_csv, WRITES)                                                                          \
    DO(check_gradient, LONG)                                                                       \
    DO(sample_callback, LONG)                                                                      \
    DO(sample_blocks, LONG)                                                                        \
    DO(sample_dense, LONG)                                                                         \
    DO(sample_low_rank, LONG)                                                                      \
    DO(sample_fixed, LONG)                                                                         \
    DO(summarise_draws, LONG)                                                                      \
    DO(diagnose_draws, LONG)                                                                       \
    DO(derive_draws, LONG)                                                                         \
    DO(write_draws, LONG | WRITES)                                                                 \
    DO(tabulate_draws, 0)                                                                          \
    DO(compare_draws, LONG)                                                                        \
    DO(apc_local, LONG)                                                                            \
    DO(apc_matched, LONG)                                                                          \
    DO(apc_sampled, LONG | REPEATS)                                                                \
    DO(apc_by_row, LONG)                                                                           \
    DO(apc_shares, LONG)                                                                           \
    DO(apc_pairs, LONG)                                                                            \
    DO(apc_stream, LONG)                                                                           \
    DO(apc_weights, LONG)                                                                          \
    DO(loo_of_array, LONG)                                                                         \
    DO(loo_of_callback, LONG)                                                                      \
    DO(simulate, LONG)                                                                             \
    DO(build_dataset, 0)                                                                           \
    DO(read_formula, 0)                                                                            \
    DO(follow_subjects, 0)                                                                         \
    DO(kaplan_meier, 0)                                                                            \
    DO(evaluate_codings, 0)                                                                        \
    DO(build_regression, 0)                                                                        \
    DO(diagnose_model, LONG)                                                                       \
    DO(sample_latents, LONG)                                                                       \
    DO(sample_regression, LONG)                                                                    \
    DO(fit_model, LONG)                                                                            \
    DO(summarise_waits, LONG)                                                                      \
    DO(contrast_waits, LONG)                                                                       \
    DO(list_draws, LONG)                                                                           \
    DO(save_fit, WRITES)                                                                           \
    DO(load_fit, 0)                                                                                \
    DO(score_rows, 0)                                                                              \
    DO(score_table, LONG)                                                                          \
    DO(impute_waits, LONG)                                                                         \
    DO(explain_fit, LONG)                                                                          \
    DO(loo_of_fit, LONG)                                                                           \
    DO(split_fit, LONG | REPEATS)                                                                  \
    DO(validate_fit, LONG)                                                                         \
    DO(cross_validate, LONG | REPEATS)                                                             \
    DO(predict_from_prior, LONG | REPEATS)                                                         \
    DO(predict_from_posterior, LONG | REPEATS)                                                     \
    DO(judge_fit, LONG | REPEATS)                                                                  \
    DO(give_an_account, REPEATS)                                                                   \
    DO(calibrate_model, LONG | REPEATS)                                                            \
    DO(calibrate_callback, LONG | REPEATS)

extern const scenario scenarios[];
extern const int scenario_count;

#define DECLARE_SCENARIO(name, traits) bcat_status name(trial *t);
FOR_EACH_SCENARIO(DECLARE_SCENARIO)

/* Each makes a call with the trial's error as its last argument. CALL returns only on failure. */
#define CALL(function, ...) BCAT_TRY(bcat_##function(__VA_ARGS__, &t->err))
#define LAST(function, ...) return bcat_##function(__VA_ARGS__, &t->err)

/* Steps that scenarios share. */
bcat_status evaluate(trial *t, const bcat_density *density);
bcat_status sample(trial *t, const bcat_density *density, bcat_metric metric);

#endif
