/** @file
 * The no-U-turn sampler.
 */
#ifndef BAYESCAT_NUTS_H
#define BAYESCAT_NUTS_H

#include <bayescat/density.h>
#include <bayescat/draws.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A density with the settings to sample it. By default 4 chains keep 1000 draws each. */
typedef struct bcat_nuts bcat_nuts;

/** Create a sampler. Release it with bcat_nuts_free(). @since 0.1 */
BCAT_API bcat_status bcat_nuts_new(const bcat_density *density, bcat_nuts **out, bcat_error *err);

/** Set the seed. One seed gives the same draws on any number of threads. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_seed(bcat_nuts *nuts, uint64_t seed, bcat_error *err);

/** Set the number of chains. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_chains(bcat_nuts *nuts, size_t chains, bcat_error *err);

/** Set the number of draws that each chain keeps. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_length(bcat_nuts *nuts, size_t length, bcat_error *err);

/** Set the threads and the progress callback. @since 0.1 */
BCAT_API bcat_status bcat_nuts_set_control(bcat_nuts *nuts, const bcat_control *control,
                                           bcat_error *err);

/** Warm up and sample. Release the result with bcat_draws_free(). @since 0.1 */
BCAT_API bcat_status bcat_nuts_run(const bcat_nuts *nuts, bcat_draws **out, bcat_error *err);

/** Release a sampler. @since 0.1 */
BCAT_API void bcat_nuts_free(bcat_nuts *nuts);

#ifdef __cplusplus
}
#endif
#endif
