/** @file
 * Posterior draws and their diagnostics.
 */
#ifndef BAYESCAT_DRAWS_H
#define BAYESCAT_DRAWS_H

#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Chains of equal length, over named variables. */
typedef struct bcat_draws bcat_draws;

/** What the sampler records about each draw. Later releases may add values. */
typedef enum bcat_statistic {
    BCAT_STAT_LOG_DENSITY = 0, /**< On the unconstrained scale, with the Jacobian. */
    BCAT_STAT_ACCEPTANCE = 1,  /**< The mean acceptance probability over the trajectory. */
    BCAT_STAT_STEP_SIZE = 2,   /**< The leapfrog step. */
    BCAT_STAT_DEPTH = 3,       /**< Of the tree, or of the least that has as many steps. */
    BCAT_STAT_LEAPFROGS = 4,   /**< Leapfrog steps, each of which costs one gradient. */
    BCAT_STAT_DIVERGENT = 5,   /**< 1 if the trajectory diverged, else 0. */
    BCAT_STAT_ENERGY = 6       /**< The Hamiltonian. */
} bcat_statistic;

/**
 * Create draws from a copy of the caller's array. Release them with bcat_draws_free().
 *
 * @p values holds draw d of chain c of variable v at `(v * chains + c) * length + d`. @p names are
 * distinct; NULL stands for `x[1]`, `x[2]` and so on.
 * @retval BCAT_ERR_LIMIT A variable has more than 2^31 - 1 draws.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_new(size_t chains, size_t length, size_t variables,
                                    const char *const *names, const double *values,
                                    bcat_draws **out, bcat_error *err);

/** Set the threads and the progress callback of the calls on these draws. @since 0.1 */
BCAT_API bcat_status bcat_draws_set_control(bcat_draws *draws, const bcat_control *control,
                                            bcat_error *err);

/** The number of chains. @since 0.1 */
BCAT_API size_t bcat_draws_chains(const bcat_draws *draws);

/** The number of draws in each chain. @since 0.1 */
BCAT_API size_t bcat_draws_length(const bcat_draws *draws);

/** The number of variables. @since 0.1 */
BCAT_API size_t bcat_draws_variables(const bcat_draws *draws);

/** A variable's name, or NULL if out of range. Valid while the draws live. @since 0.1 */
BCAT_API const char *bcat_draws_name(const bcat_draws *draws, size_t variable);

/** Find a variable by name. @retval BCAT_ERR_DATA There is none. @since 0.1 */
BCAT_API bcat_status bcat_draws_find(const bcat_draws *draws, const char *name, size_t *variable,
                                     bcat_error *err);

/** A variable's draws, chain after chain, or NULL if out of range. @since 0.1 */
BCAT_API const double *bcat_draws_values(const bcat_draws *draws, size_t variable);

/**
 * A statistic of every draw, chain after chain, or NULL for draws made by bcat_draws_new(). Valid
 * while the draws live.
 * @since 0.1
 */
BCAT_API const double *bcat_draws_statistic(const bcat_draws *draws, bcat_statistic statistic);

/**
 * Summarise each variable. Release the table with bcat_table_free().
 *
 * A row per variable: `variable, mean, sd, q5, q50, q95, mcse_mean, ess_bulk, ess_tail, rhat,
 * note`. R-hat and ESS are those of split, rank-normalised chains. What is undefined is NaN, and
 * `note` says why. Takes O(draws) time for each variable that mixes, in parallel.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_summary(const bcat_draws *draws, bcat_table **out, bcat_error *err);

/**
 * Say whether the draws can be trusted, and why not. Costs as much as bcat_draws_summary().
 *
 * @param[out] trusted  True unless a finding is a problem. False on failure.
 * @param[out] findings May be NULL. Gets a row per finding, problems first: `check`; `severity`,
 *     which is "problem" or "note"; the worst `variable`, if any; the `count` of variables, draws
 *     or chains concerned; the worst `value`; and a `message` in plain words. Release it with
 *     bcat_table_free().
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_diagnose(const bcat_draws *draws, bool *trusted,
                                         bcat_table **findings, bcat_error *err);

/**
 * Report how the sampler fared. Release the table with bcat_table_free().
 *
 * A row per chain: `chain`, from 1; `divergences`; `saturated`, the draws at the maximum tree
 * depth; `mean_depth`; the mean `step_size` and `acceptance`; `ebfmi`; `gradients` after warm-up;
 * `warmup`, in iterations; `warmup_gradients`, an equal share of those of all chains; `metric`.
 * @retval BCAT_ERR_ARGUMENT The draws came from bcat_draws_new().
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_sampler(const bcat_draws *draws, bcat_table **out, bcat_error *err);

/**
 * Copy the draws to a table, as for trace plots. Release it with bcat_table_free().
 *
 * A row per draw: `chain` and `draw`, both from 1, then a column per variable. If a variable has
 * one of those two names, the index column is `chain__` or `draw__`.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_table(const bcat_draws *draws, bcat_table **out, bcat_error *err);

/**
 * Count each chain's draws by their rank among all chains, for a rank plot. Release the table with
 * bcat_table_free().
 *
 * A row per chain and bin: `chain` and `bin`, both from 1; `count`; and `expected`, the count of a
 * chain that agrees with the others. Ties share their mean rank. 20 @p bins are usual.
 * @retval BCAT_ERR_DATA A draw is NaN.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_ranks(const bcat_draws *draws, size_t variable, size_t bins,
                                      bcat_table **out, bcat_error *err);

/**
 * Write one chain as a Stan CSV file, whole or not at all, for CmdStan's `stansummary`, cmdstanpy,
 * ArviZ and R's posterior.
 *
 * The format has only plain names and whole indices, so `beta[sex=F]` becomes `beta.1`, say.
 * bcat_draws_stan_labels() tells which is which.
 * @retval BCAT_ERR_IO The file could not be written.
 * @retval BCAT_ERR_CANCELLED The progress callback asked to stop.
 * @since 0.1
 */
BCAT_API bcat_status bcat_draws_write_stan_csv(const bcat_draws *draws, size_t chain,
                                               const char *path, bcat_error *err);

/**
 * Write the settings of one chain as CmdStan's JSON file, without which cmdstanpy 2 reads no draws.
 *
 * @p csv is the path of the chain's Stan CSV. Readers expect `NAME_config.json` beside `NAME.csv`.
 * @retval BCAT_ERR_IO The file could not be written.
 * @since 0.2
 */
BCAT_API bcat_status bcat_draws_write_stan_config(const bcat_draws *draws, size_t chain,
                                                  const char *csv, const char *path,
                                                  bcat_error *err);

/**
 * Name the columns of a Stan CSV file. Release the table with bcat_table_free().
 *
 * A row per variable, in the order of the file: its `column`, as in `beta.1`; its `stan_name`, as
 * readers show it, `beta[1]`; and the `variable` that it holds, `beta[sex=F]`.
 * @since 0.2
 */
BCAT_API bcat_status bcat_draws_stan_labels(const bcat_draws *draws, bcat_table **out,
                                            bcat_error *err);

/** Release draws. @since 0.1 */
BCAT_API void bcat_draws_free(bcat_draws *draws);

#ifdef __cplusplus
}
#endif
#endif
