/* The one likelihood, for any family and any kind of censoring:
 * log(S(lower) - S(upper)) - log S(entry), or log h(lower) in place of the first for an exact time.
 *
 * A cure makes S(t) = cure + (1 - cure) S(t) of the family. */
#ifndef BCAT_BASELINES_LIKELIHOOD_H
#define BCAT_BASELINES_LIKELIHOOD_H

#include "baselines/baseline.h"

/* One cause's part in a row: at risk over (entry, lower], and then ended by it in (lower, upper].
 * The upper is the lower for an exact time, and infinite if this cause did not end it. */
typedef struct bcat__observation {
    double entry, lower, upper;
} bcat__observation;

typedef struct bcat__likelihood_kernels {
    const bcat__baseline *const *baselines; /* Ends with NULL. */

    /* Turns the linear predictors of a weighted basis into its rates, in place. */
    void (*link)(const bcat__family *family, size_t count, double *values);
    /* The same from their exponentials, which are finite. */
    void (*link_exponentials)(const bcat__family *family, size_t count, double *values);

    /* Subtracts from `sums` the cumulative hazard before piece `lanes->first`, whose parameter
     * holds odds per day. `ratios` relates the pieces' odds, as [piece][stride], with padding. */
    void (*subtract_past_days)(const bcat__family *family, const bcat__lanes *lanes,
                               const double *ratios, size_t stride, double *sums);

    /* Writes whole vectors. `log_hazard` may be NULL. */
    void (*hazards)(const bcat__family *family, const bcat__lanes *lanes, bcat__span span,
                    double *cumulative, double *log_hazard);

    /* Adds an observation's log-likelihood in each lane to `sums`. */
    void (*add_observation)(const bcat__family *family, const bcat__lanes *lanes,
                            bcat__observation observed, double *sums);

    /* Returns a cause's log-likelihood over a design that is not collapsed, and adds its gradient.
     * `cure` is used if it has coefficients. */
    double (*over_blocks)(const bcat__family *family, const bcat__design *design, size_t cause,
                          bcat__predictor_slots slots, bcat__predictor_slots cure, double *scratch);
} bcat__likelihood_kernels;

BCAT_DECLARE_KERNELS(bcat__likelihood_kernels)

/* The doubles that a pass over a design needs, whether or not it is collapsed. */
static inline size_t bcat__design_scratch(const bcat__family *family, const bcat__design *design)
{
    size_t parameters = bcat__padded(family->parameters + 1);
    return 2 * (BCAT_MAX_LANES + 1) * bcat__padded(design->steady + design->changing) +
           (6 * BCAT_BLOCK_WIDTH + (design->changing + 1) * BCAT_MAX_LANES) * parameters;
}

#endif
