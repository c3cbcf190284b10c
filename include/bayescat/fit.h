/** @file
 * A model with draws from its posterior: where answers and checks start.
 */
#ifndef BAYESCAT_FIT_H
#define BAYESCAT_FIT_H

#include <bayescat/draws.h>
#include <bayescat/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A fitted model. Immutable. */
typedef struct bcat_fit bcat_fit;

/**
 * Fit a model with the sampler's defaults. Release the fit with bcat_fit_free().
 * Fails as bcat_nuts_run() does. On very many rows it samples a cheaper density, and checks that
 * against the exact one: see bcat_fit_approximation().
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_sample(const bcat_model *model, uint64_t seed,
                                     const bcat_control *control, bcat_fit **out, bcat_error *err);

/**
 * Join a model to @p draws from any sampler. Release the fit with bcat_fit_free().
 * @retval BCAT_ERR_DATA The draws lack a parameter, hold a value outside its range, or are of
 * another model: they hold an effect, a shape or a cure that this one lacks, or this library drew
 * them for another event, baseline, step of time or set of knots.
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_new(const bcat_model *model, const bcat_draws *draws, bcat_fit **out,
                                  bcat_error *err);

/**
 * One row on how the fit was made: rows; sampled_rows, those in each gradient; error_sd and
 * largest_error, of the log-density at draws_checked of the draws; and samples_tried. Where every
 * row was used, the errors are 0.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_approximation(const bcat_fit *fit, bcat_table **out, bcat_error *err);

/** Create a fit of at most @p most evenly spaced draws, and at least one a chain. @since 0.2 */
BCAT_API bcat_status bcat_fit_thin(const bcat_fit *fit, size_t most, bcat_fit **out,
                                   bcat_error *err);

/**
 * Write the log-likelihood of @p count rows of the fit's dataset, from row @p first, under every
 * draw: as bcat_loo_from_array() takes them. Counts and weights are not applied.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_log_likelihood(const bcat_fit *fit, size_t first, size_t count,
                                             double *log_likelihoods, bcat_error *err);

/**
 * Write a fit to a file, whole or not at all: its specification and its draws, and no training
 * row. Every later release opens it, on any machine.
 * @retval BCAT_ERR_IO It cannot be written. Any earlier file is left as it was.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_save(const bcat_fit *fit, const char *path, bcat_error *err);

/**
 * The same to memory. Sets @p size to the bytes that the fit takes; with @p bytes NULL, that is
 * all.
 * @retval BCAT_ERR_ARGUMENT @p capacity is too small. Nothing is written.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_save_bytes(const bcat_fit *fit, size_t capacity, void *bytes,
                                         size_t *size, bcat_error *err);

/**
 * Read a saved fit. It answers about new rows exactly as the original did, and a question that
 * needs the training rows fails, saying so. Release it with bcat_fit_free().
 * @retval BCAT_ERR_DATA The file is something else, cut short, damaged, or of a newer format.
 * @retval BCAT_ERR_LIMIT It would take memory out of proportion to its size.
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_load(const char *path, bcat_fit **out, bcat_error *err);

/** The same from memory, which the fit does not keep. @since 0.2 */
BCAT_API bcat_status bcat_fit_load_bytes(size_t size, const void *bytes, bcat_fit **out,
                                         bcat_error *err);

/**
 * The name of the event, for 0, and then of each competing cause; NULL past the last. Valid while
 * the fit lives.
 * @since 0.2
 */
BCAT_API const char *bcat_fit_cause(const bcat_fit *fit, size_t cause);

/** The draws. Valid while the fit lives. @since 0.1 */
BCAT_API const bcat_draws *bcat_fit_draws(const bcat_fit *fit);

/** Release a fit. @since 0.1 */
BCAT_API void bcat_fit_free(bcat_fit *fit);

#ifdef __cplusplus
}
#endif
#endif
