/** @file
 * The families that a built-in model is chosen from.
 */
#ifndef BAYESCAT_FAMILIES_H
#define BAYESCAT_FAMILIES_H

#include <bayescat/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a wait is written as a likelihood. All but the Poisson and the default need whole days. */
typedef enum bcat_coding {
    BCAT_CODING_GEOMETRIC = 0,         /**< A chance per day, with censoring marginalised. */
    BCAT_CODING_POISSON = 1,           /**< A rate in continuous time. */
    BCAT_CODING_IMPUTATION = 2,        /**< Geometric, with a latent wait per censored row. */
    BCAT_CODING_IMPUTATION_PINNED = 3, /**< The same, with a latent for every row. */
    BCAT_CODING_OBSERVED = 4,          /**< Ignores censored rows: wrong on purpose. */
    BCAT_CODING_BETA_GEOMETRIC = 5,    /**< Each subject has its own chance, marginalised. */
    BCAT_CODING_AUTO = 6               /**< The default: a flexible hazard, on a suitable clock. */
} bcat_coding;

/** The name of a baseline, counting from 0, or NULL past the last. @since 0.2 */
BCAT_API const char *bcat_baseline_name(size_t index);

#ifdef __cplusplus
}
#endif
#endif
