/* The loops over columns behind the regressions that match rows. A column's length is a whole
 * number of the widest vectors. */
#ifndef BCAT_KERNELS_COLUMN_KERNELS_H
#define BCAT_KERNELS_COLUMN_KERNELS_H

#include "kernels/isa.h"

#include <stdint.h>

/* Screening takes BCAT_SCREENED columns at once, interleaved. It sums them within each of
 * BCAT_BINS bins of another, and scores the sums against as many functions of the bin. */
enum { BCAT_SCREENED = BCAT_MAX_LANES, BCAT_BINS = 64, BCAT_BINNED_AT_ONCE = 4 };

/* A function of x with a parameter t. */
typedef enum bcat__function {
    BCAT_LINEAR,
    BCAT_SQUARE,
    BCAT_STEP_UP,    /* x > t */
    BCAT_STEP_DOWN,  /* x <= t */
    BCAT_HINGE_UP,   /* max(x - t, 0) */
    BCAT_HINGE_DOWN, /* max(t - x, 0) */
    BCAT_COSINE,     /* cos(t x) */
    BCAT_SINE,
    BCAT_EQUAL /* x == t */
} bcat__function;

/* The dictionary, in order: the line and the square; steps and then hinges, at evenly spaced edges
 * of bins about the middle one; and a cosine and a sine of each frequency. */
enum { BCAT_STEPS = 21, BCAT_BINS_PER_STEP = 2, BCAT_HINGES = 9, BCAT_BINS_PER_HINGE = 5 };
enum {
    BCAT_FIRST_STEP = 2,
    BCAT_FIRST_HINGE = BCAT_FIRST_STEP + BCAT_STEPS,
    BCAT_FIRST_WAVE = BCAT_FIRST_HINGE + BCAT_HINGES
};

/* With s[k] the sum of a column times function k, and t its plain sum, the score of that function
 * is scale[k] (s[k] - mean[k] t - slope[k] s[0])^2. */
typedef struct bcat__score_terms {
    double mean[BCAT_BINS], slope[BCAT_BINS], scale[BCAT_BINS];
} bcat__score_terms;

typedef double bcat__screened[BCAT_BINS][BCAT_SCREENED];

typedef struct bcat__column_kernels {
    /* out[i * b_count + j] is the inner product of a[i] and b[j]. */
    void (*dots)(size_t length, size_t a_count, const double *const *a, size_t b_count,
                 const double *const *b, double *out);
    /* out = keep * out + the sum of factors[i] * columns[i]. */
    void (*combine)(size_t length, size_t count, const double *const *columns,
                    const double *factors, double keep, double *out);
    /* out = in * function(x). `out` may be `in`. */
    void (*multiply)(size_t length, const double *in, bcat__function function, double t,
                     const double *x, double *out);
    /* The sum of (residuals / (1 - leverage))^2, with the leverage capped at `cap`. */
    double (*press)(size_t length, const double *residuals, const double *leverage, double cap);
    /* Interleaves BCAT_SCREENED columns, each times `weights`. */
    void (*interleave)(size_t length, const double *const *columns, const double *weights,
                       double *out);
    /* sums[i] by bins[i], for each of up to BCAT_BINNED_AT_ONCE. */
    void (*bin)(size_t length, const double *interleaved, size_t count, const uint8_t *const *bins,
                bcat__screened *sums);
    /* `functions` is the dictionary as [function][bin], over bins that lie evenly about 0, or NULL
     * for the bins' indicators. Each score is multiplied by its column's `scales`. `best` receives
     * the greatest of each column. */
    void (*score)(const double *sums, const double *functions, const bcat__score_terms *terms,
                  const double *scales, double *scores, double *best);
} bcat__column_kernels;

BCAT_DECLARE_KERNELS(bcat__column_kernels)

#endif
