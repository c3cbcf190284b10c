#include "kernels/column_kernels.h"

#include "kernels/vec.h"

#include <math.h>

/* Inner products go by blocks whose sums fill about half of the registers. */
enum { BLOCK_ROWS = 4, BLOCK_COLUMNS = LANES == 8 ? 4 : 2, CHAINS = 8 };

/* Past the last column it repeats that one, and drops the result. */
[[gnu::always_inline]] static inline void dot_block(size_t length, size_t a_count,
                                                    const double *const *a, size_t width,
                                                    const double *const *b, size_t stride,
                                                    double *out)
{
    const double *left[BLOCK_ROWS];
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        left[i] = a[i < a_count ? i : a_count - 1];
    vec sums[BLOCK_ROWS][BLOCK_COLUMNS] = {{{}}};
    for (size_t at = 0; at < length; at += LANES)
        for (size_t i = 0; i < BLOCK_ROWS; i++)
            for (size_t j = 0; j < width; j++)
                sums[i][j] += vec_load(left[i] + at) * vec_load(b[j] + at);
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        for (size_t j = 0; j < width && i < a_count; j++)
            out[i * stride + j] = vec_sum(sums[i][j]);
}

static void dots(size_t length, size_t a_count, const double *const *a, size_t b_count,
                 const double *const *b, double *out)
{
    for (size_t i = 0; i < a_count; i += BLOCK_ROWS, out += BLOCK_ROWS * b_count) {
        size_t j = 0;
        for (; j + BLOCK_COLUMNS <= b_count; j += BLOCK_COLUMNS)
            dot_block(length, a_count - i, a + i, BLOCK_COLUMNS, b + j, b_count, out + j);
        for (; j < b_count; j++)
            dot_block(length, a_count - i, a + i, 1, b + j, b_count, out + j);
    }
}

[[gnu::always_inline]] static inline void combine_run(size_t at, size_t vectors, size_t count,
                                                      const double *const *columns,
                                                      const double *factors, double keep,
                                                      double *out)
{
    vec sums[CHAINS] = {{}};
    for (size_t c = 0; c < vectors && keep != 0; c++)
        sums[c] = keep * vec_load(out + at + c * LANES);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < vectors; c++)
            sums[c] += factors[i] * vec_load(columns[i] + at + c * LANES);
    for (size_t c = 0; c < vectors; c++)
        vec_store(out + at + c * LANES, sums[c]);
}

static void combine(size_t length, size_t count, const double *const *columns,
                    const double *factors, double keep, double *out)
{
    size_t at = 0;
    for (; at + CHAINS * LANES <= length; at += CHAINS * LANES)
        combine_run(at, CHAINS, count, columns, factors, keep, out);
    for (; at < length; at += LANES)
        combine_run(at, 1, count, columns, factors, keep, out);
}

static inline vec indicator(vec_mask mask)
{
    return (vec)(mask & (vec_mask)vec_fill(1));
}

static inline vec apply(bcat__function function, double t, vec x)
{
    vec cosine, sine;
    switch (function) {
    case BCAT_LINEAR:
        return x;
    case BCAT_SQUARE:
        return x * x;
    case BCAT_STEP_UP:
        return indicator(x > t);
    case BCAT_STEP_DOWN:
        return indicator(x <= t);
    case BCAT_HINGE_UP:
        return vec_max(x - t, vec_fill(0));
    case BCAT_HINGE_DOWN:
        return vec_max(t - x, vec_fill(0));
    case BCAT_EQUAL:
        return indicator(x == t);
    default:
        sine = vec_sincospi(x * (t / M_PI), &cosine);
        return function == BCAT_SINE ? sine : cosine;
    }
}

static void multiply(size_t length, const double *in, bcat__function function, double t,
                     const double *x, double *out)
{
    for (size_t i = 0; i < length; i += LANES)
        vec_store(out + i, vec_load(in + i) * apply(function, t, vec_load(x + i)));
}

static double press(size_t length, const double *residuals, const double *leverage, double cap)
{
    vec sum = {};
    for (size_t i = 0; i < length; i += LANES) {
        vec error = vec_load(residuals + i) / (1 - vec_min(vec_load(leverage + i), vec_fill(cap)));
        sum += error * error;
    }
    return vec_sum(sum);
}

static void interleave(size_t length, const double *const *columns, const double *weights,
                       double *restrict out)
{
    for (size_t i = 0; i < length; i++)
        for (size_t k = 0; k < BCAT_SCREENED; k++)
            out[i * BCAT_SCREENED + k] = columns[k][i] * weights[i];
}

/* Several at once, so that a run of rows in one bin does not wait on a single sum. */
static void bin(size_t length, const double *interleaved, size_t count, const uint8_t *const *bins,
                bcat__screened *sums)
{
    memset(sums, 0, count * sizeof *sums);
    const uint8_t *local[BCAT_BINNED_AT_ONCE] = {}; /* Stores could otherwise alias them. */
    memcpy(local, bins, count * sizeof *bins);
    for (size_t i = 0; i < length; i++)
        for (size_t lane = 0; lane < BCAT_SCREENED; lane += LANES) {
            vec value = vec_load(interleaved + i * BCAT_SCREENED + lane);
            for (size_t k = 0; k < BCAT_BINNED_AT_ONCE; k++)
                if (k < count) {
                    double *sum = sums[k][local[k][i]] + lane;
                    vec_store(sum, vec_load(sum) + value);
                }
        }
}

/* Steps and hinges follow from the sums beyond each edge. The other functions are even or odd, and
 * so need only half of the bins. */
static inline void sum_functions(const double *sums, const double *functions, vec s[BCAT_BINS])
{
    enum { HALF = BCAT_BINS / 2 };
    const double *x = functions, *squares = functions + BCAT_BINS;
    vec beyond[BCAT_BINS], moments[BCAT_BINS], tail = {}, moment = {};
    for (size_t b = BCAT_BINS; b-- > 0;) {
        vec sum = vec_load(sums + b * BCAT_SCREENED);
        beyond[b] = tail += sum;
        moments[b] = moment += x[b] * sum;
    }
    for (size_t k = 0; k < BCAT_STEPS; k++)
        s[BCAT_FIRST_STEP + k] = beyond[HALF + (k - BCAT_STEPS / 2) * BCAT_BINS_PER_STEP];
    for (size_t k = 0; k < BCAT_HINGES; k++) {
        size_t b = HALF + (k - BCAT_HINGES / 2) * BCAT_BINS_PER_HINGE;
        s[BCAT_FIRST_HINGE + k] = moments[b] - (x[b - 1] + x[b]) / 2 * beyond[b];
    }
    vec folded[HALF][2], square = {};
    for (size_t b = 0; b < HALF; b++) {
        vec low = vec_load(sums + b * BCAT_SCREENED),
            high = vec_load(sums + (BCAT_BINS - 1 - b) * BCAT_SCREENED);
        folded[b][0] = low + high;
        folded[b][1] = low - high;
        square += squares[b] * folded[b][0];
    }
    s[0] = moment;
    s[1] = square;
    for (size_t k = BCAT_FIRST_WAVE; k < BCAT_BINS; k += CHAINS) {
        vec waves[CHAINS] = {};
        for (size_t b = 0; b < HALF; b++)
            for (size_t c = 0; c < CHAINS; c++)
                waves[c] += functions[(k + c) * BCAT_BINS + b] * folded[b][c % 2];
        for (size_t c = 0; c < CHAINS; c++)
            s[k + c] = waves[c];
    }
}

static void score(const double *sums, const double *functions, const bcat__score_terms *terms,
                  const double *scales, double *scores, double *greatest)
{
    for (size_t lane = 0; lane < BCAT_SCREENED; lane += LANES, sums += LANES, scores += LANES) {
        vec s[BCAT_BINS], total = {}, best = {}, scale = vec_load(scales + lane);
        for (size_t b = 0; b < BCAT_BINS; b++)
            total += s[b] = vec_load(sums + b * BCAT_SCREENED);
        if (functions)
            sum_functions(sums, functions, s);
        for (size_t k = 0; k < BCAT_BINS; k++) {
            vec value = s[k] - terms->mean[k] * total - terms->slope[k] * s[0];
            value *= value * terms->scale[k] * scale;
            vec_store(scores + k * BCAT_SCREENED, value);
            best = vec_max(best, value);
        }
        vec_store(greatest + lane, best);
    }
}

BCAT_DEFINE_KERNELS(bcat__column_kernels) = {.dots = dots,
                                             .combine = combine,
                                             .multiply = multiply,
                                             .press = press,
                                             .interleave = interleave,
                                             .bin = bin,
                                             .score = score};
