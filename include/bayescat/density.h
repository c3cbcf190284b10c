/** @file
 * Log-densities with gradients: a user's own, or a built-in model's.
 */
#ifndef BAYESCAT_DENSITY_H
#define BAYESCAT_DENSITY_H

#include <bayescat/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A log-density over unconstrained coordinates, with the map from them to named variables on
 * their natural scale.
 */
typedef struct bcat_density bcat_density;

/**
 * Computes a log-density, up to a constant, and its gradient.
 * A log-density of -INFINITY or NaN rejects the point; any status but ::BCAT_OK ends the run.
 * Neither output starts at 0. One that is left unwritten, or only added to, is reported as
 * ::BCAT_ERR_CALLBACK; a rejected point needs no gradient.
 */
typedef bcat_status (*bcat_density_fn)(void *user, const double *x, double *log_density,
                                       double *gradient);

/**
 * Create a density from a callback. Release it with bcat_density_free().
 *
 * Its variables are unbounded and named `x[1]`, `x[2]` and so on. Change that before the density
 * is shared with a sampler or a thread. @p user must outlive every use.
 * @since 0.1
 */
BCAT_API bcat_status bcat_density_new(size_t dimension, bcat_density_fn fn, void *user,
                                      bcat_density **out, bcat_error *err);

/** Give each variable of a callback's density a distinct name that is not empty. @since 0.1 */
BCAT_API bcat_status bcat_density_set_names(bcat_density *density, size_t variables,
                                            const char *const *names, bcat_error *err);

/**
 * Confine each variable of a callback's density to an open interval.
 *
 * The callback still takes and differentiates by the variables themselves, and sees only values
 * strictly within the bounds. The library adds the log or logit transform and its Jacobian.
 * @param density   From bcat_density_new().
 * @param variables The length of both arrays.
 * @param lower     -INFINITY where there is no bound, or NULL for none at all.
 * @param upper     INFINITY where there is no bound, or NULL for none at all.
 * @param[out] err  May be NULL.
 * @since 0.1
 */
BCAT_API bcat_status bcat_density_set_bounds(bcat_density *density, size_t variables,
                                             const double *lower, const double *upper,
                                             bcat_error *err);

/** A constraint on several adjacent variables. Later releases may add values. */
typedef enum bcat_block {
    BCAT_BLOCK_SIMPLEX = 0,          /**< Positive, with a sum of 1. */
    BCAT_BLOCK_ORDERED = 1,          /**< Strictly increasing. */
    BCAT_BLOCK_POSITIVE_ORDERED = 2, /**< Positive and strictly increasing. */
    /** The lower Cholesky factor of a correlation matrix, whole and row after row. Its first entry
     * and those above the diagonal are fixed, and need no derivative. */
    BCAT_BLOCK_CORRELATION_CHOLESKY = 3
} bcat_block;

/**
 * Constrain a block of a callback's variables, which have no bounds and are in no other block.
 *
 * The callback takes all the block's variables, and differentiates by each as if it were free. The
 * library adds the transform and its Jacobian, so a density is written as for the same type in
 * Stan. A simplex or a Cholesky factor lowers bcat_density_dimension().
 * @param density  From bcat_density_new(), and not yet given to a sampler.
 * @param kind     The constraint.
 * @param first    The index of the block's first variable.
 * @param size     The length of a vector. A factor has @p size rows, and so its square in
 * variables.
 * @param[out] err May be NULL.
 * @since 0.2
 */
BCAT_API bcat_status bcat_density_add_block(bcat_density *density, bcat_block kind, size_t first,
                                            size_t size, bcat_error *err);

/**
 * Set where chains start, on the natural scale: chain c takes point `c % points`.
 *
 * @p values holds the points one after another. With 0 points the sampler chooses again. Give
 * each chain its own point if you can, so that R-hat can see a second mode.
 * @since 0.1
 */
BCAT_API bcat_status bcat_density_set_starts(bcat_density *density, size_t points, size_t variables,
                                             const double *values, bcat_error *err);

/** The number of unconstrained coordinates. @since 0.1 */
BCAT_API size_t bcat_density_dimension(const bcat_density *density);

/** The number of natural-scale variables, which may exceed the dimension. @since 0.1 */
BCAT_API size_t bcat_density_variables(const bcat_density *density);

/** A variable's name, or NULL if out of range. Valid while the density lives. @since 0.1 */
BCAT_API const char *bcat_density_name(const bcat_density *density, size_t variable);

/** Evaluate at unconstrained @p x, Jacobian included. @p gradient may be NULL. @since 0.1 */
BCAT_API bcat_status bcat_density_eval(const bcat_density *density, size_t dimension,
                                       const double *x, double *log_density, double *gradient,
                                       bcat_error *err);

/** Map unconstrained @p x to one natural-scale value per variable. @since 0.1 */
BCAT_API bcat_status bcat_density_constrain(const bcat_density *density, size_t dimension,
                                            const double *x, size_t variables, double *values,
                                            bcat_error *err);

/** Map one natural-scale value per variable to unconstrained @p x. @since 0.1 */
BCAT_API bcat_status bcat_density_unconstrain(const bcat_density *density, size_t variables,
                                              const double *values, size_t dimension, double *x,
                                              bcat_error *err);

/**
 * Compare the gradient with extrapolated finite differences, in about ten evaluations for each
 * coordinate.
 * @param density   Any density.
 * @param dimension The length of @p x.
 * @param x         An unconstrained point, or NULL for one where a chain might start.
 * @param seed      Chooses that point.
 * @param control   May be NULL.
 * @param[out] agrees  Whether every coordinate agrees.
 * @param[out] details A row per coordinate: `variable`, `x`, `gradient`, `finite_difference`, the
 *                     `tolerance` between them, and `agrees` (1 or 0). May be NULL. Release it
 *                     with bcat_table_free().
 * @param[out] err     May be NULL.
 * @retval BCAT_ERR_NUMERIC The log-density is not finite at the point.
 * @since 0.1
 */
BCAT_API bcat_status bcat_density_check_gradient(const bcat_density *density, size_t dimension,
                                                 const double *x, uint64_t seed,
                                                 const bcat_control *control, bool *agrees,
                                                 bcat_table **details, bcat_error *err);

/** Release a density. @since 0.1 */
BCAT_API void bcat_density_free(bcat_density *density);

#ifdef __cplusplus
}
#endif
#endif
