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
 * Fails as bcat_nuts_run() does.
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_sample(const bcat_model *model, uint64_t seed,
                                     const bcat_control *control, bcat_fit **out, bcat_error *err);

/**
 * Join a model to @p draws from any sampler. Release the fit with bcat_fit_free().
 * @retval BCAT_ERR_DATA The draws lack a parameter, or hold a value outside its range.
 * @since 0.1
 */
BCAT_API bcat_status bcat_fit_new(const bcat_model *model, const bcat_draws *draws, bcat_fit **out,
                                  bcat_error *err);

/** The draws. Valid while the fit lives. @since 0.1 */
BCAT_API const bcat_draws *bcat_fit_draws(const bcat_fit *fit);

/** Release a fit. @since 0.1 */
BCAT_API void bcat_fit_free(bcat_fit *fit);

#ifdef __cplusplus
}
#endif
#endif
