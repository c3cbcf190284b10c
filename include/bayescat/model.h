/** @file
 * Built-in models of waiting times.
 */
#ifndef BAYESCAT_MODEL_H
#define BAYESCAT_MODEL_H

#include <bayescat/dataset.h>
#include <bayescat/density.h>
#include <bayescat/families.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The priors, each with the meaning of its two numbers. */
typedef enum bcat_prior {
    BCAT_PRIOR_RATE = 0,     /**< A group's `p` ~ Beta(a, b), or `lambda` ~ Gamma(shape, rate). */
    BCAT_PRIOR_SHAPE = 1,    /**< The log of `a`, `shape` or `sigma` ~ Normal(mean, sd). */
    BCAT_PRIOR_BASELINE = 2, /**< The level of `alpha`, at mean covariates ~ Normal(mean, sd). */
    BCAT_PRIOR_EFFECT = 3,   /**< A `beta` ~ Normal(mean, sd). */
    BCAT_PRIOR_STEP = 4,     /**< Steps of `alpha` between pieces ~ Student-t(df, scale). */
    BCAT_PRIOR_DRIFT = 5,    /**< Steps of a `beta` between pieces ~ Student-t(df, scale). */
    BCAT_PRIOR_POOLING = 6,  /**< A `tau` ~ half Student-t(df, scale). */
    BCAT_PRIOR_CURE = 7      /**< The log odds of `cure` ~ Normal(mean, sd). */
} bcat_prior;

/** Choices that depart from a model's defaults. */
typedef struct bcat_model_options bcat_model_options;

/** Create options with the defaults. Release them with bcat_model_options_free(). @since 0.1 */
BCAT_API bcat_status bcat_model_options_new(bcat_model_options **out, bcat_error *err);

/**
 * Set a prior for one @p variable, such as "p[Black]" or "beta[age]", or with NULL for all of its
 * kind. A named effect is in the user's units; an unnamed one is per standard deviation of a
 * number, or per level of a category.
 * @since 0.1
 */
BCAT_API bcat_status bcat_model_options_set_prior(bcat_model_options *options, bcat_prior prior,
                                                  const char *variable, double first, double second,
                                                  bcat_error *err);

/**
 * Let the baseline change after each of these ascending times, of which there may be 255. A count
 * of 0 gives one piece.
 * @since 0.1
 */
BCAT_API bcat_status bcat_model_options_set_breaks(bcat_model_options *options, size_t count,
                                                   const double *breaks, bcat_error *err);

/** Choose the breaks from the events, as the default model and a regression do. @since 0.1 */
BCAT_API bcat_status bcat_model_options_choose_breaks(bcat_model_options *options, bcat_error *err);

/** Let the effect of a covariate, or of the group, differ from piece to piece. @since 0.1 */
BCAT_API bcat_status bcat_model_options_add_changing(bcat_model_options *options,
                                                     const char *column, bcat_error *err);

/**
 * Give the default model a baseline: "pieces", which it has unless told, "spline", "exponential",
 * "weibull", "lognormal", "loglogistic" or "gompertz". A spline takes the breaks as its knots.
 * @since 0.2
 */
BCAT_API bcat_status bcat_model_options_set_baseline(bcat_model_options *options, const char *name,
                                                     bcat_error *err);

/**
 * Set the default model's clock: an event at time t fell in (t - @p step, t], or with 0 at t
 * exactly. Unless told, it takes the step of the times if they are heavily tied.
 * @since 0.2
 */
BCAT_API bcat_status bcat_model_options_set_step(bcat_model_options *options, double step,
                                                 bcat_error *err);

/** Let a share never have the event. It depends on the group and every covariate. @since 0.2 */
BCAT_API bcat_status bcat_model_options_set_cure(bcat_model_options *options, bool cure,
                                                 bcat_error *err);

/**
 * Let a share never have the event, and depend only on the columns added here. NULL adds none.
 * @since 0.2
 */
BCAT_API bcat_status bcat_model_options_add_cure_input(bcat_model_options *options,
                                                       const char *column, bcat_error *err);

/**
 * Set the draws in each of the chains of bcat_fit_sample(). By default there are 1,000; a model of
 * over 2,000 parameters gets 300, unless those cannot be trusted.
 * @since 0.2
 */
BCAT_API bcat_status bcat_model_options_set_length(bcat_model_options *options, size_t draws,
                                                   bcat_error *err);

/**
 * Have bcat_fit_sample() pass over every row for every gradient, however many rows there are.
 * @since 0.2
 */
BCAT_API bcat_status bcat_model_options_set_exact(bcat_model_options *options, bool exact,
                                                  bcat_error *err);

/** Release options. @since 0.1 */
BCAT_API void bcat_model_options_free(bcat_model_options *options);

/**
 * A likelihood and priors, over a dataset. Immutable.
 *
 * A named coding without covariates, pooling or breaks has one rate per group and cause. Any other
 * model is a regression. The imputation and observed-only codings have only the first form.
 */
typedef struct bcat_model bcat_model;

/**
 * Create a model, in O(rows) time. @p options may be NULL. Release it with bcat_model_free().
 * @retval BCAT_ERR_DATA The coding needs whole days, and a row has none.
 * @retval BCAT_ERR_LIMIT There are over 2,000 coefficients a cause, or 10 million latent waits.
 * @since 0.1
 */
BCAT_API bcat_status bcat_model_new(const bcat_dataset *data, bcat_coding coding,
                                    const bcat_model_options *options, bcat_model **out,
                                    bcat_error *err);

/** The posterior, for any sampler. Release it with bcat_density_free(). @since 0.1 */
BCAT_API bcat_status bcat_model_density(const bcat_model *model, bcat_density **out,
                                        bcat_error *err);

/** The number of parameters: the density's variables, less any latent waits. @since 0.1 */
BCAT_API size_t bcat_model_parameters(const bcat_model *model);

/** A parameter's name, or NULL if out of range. Valid while the model lives. @since 0.1 */
BCAT_API const char *bcat_model_name(const bcat_model *model, size_t parameter);

/**
 * The log-likelihood and the log prior density at natural-scale @p parameters. Either output may
 * be NULL. Latent waits are integrated out, and a Poisson model scores the waits, not counts.
 * @since 0.1
 */
BCAT_API bcat_status bcat_model_eval(const bcat_model *model, size_t count,
                                     const double *parameters, double *log_likelihood,
                                     double *log_prior, bcat_error *err);

/** A row per cause and piece of the baseline: cause, from, to, events, exposure. @since 0.1 */
BCAT_API bcat_status bcat_model_pieces(const bcat_model *model, bcat_table **out, bcat_error *err);

/**
 * What the data cannot tell, so that the prior decides: a row per finding, with variable, message
 * and severity ("problem" or "note"). It names constant and collinear covariates, values far from
 * the rest of their column, and groups, levels and pieces without an event. Takes O(rows *
 * coefficients^2) time.
 * @since 0.1
 */
BCAT_API bcat_status bcat_model_diagnose(const bcat_model *model, const bcat_control *control,
                                         bcat_table **out, bcat_error *err);

/** Release a model. @since 0.1 */
BCAT_API void bcat_model_free(bcat_model *model);

#ifdef __cplusplus
}
#endif
#endif
